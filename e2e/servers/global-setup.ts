// The global setup of both Vitest and Playwright. Each runner calls the returned function when its run ends.
import { openScope } from './scope.ts';

export default function setUpServerScope(): () => Promise<void> {
  return openScope();
}

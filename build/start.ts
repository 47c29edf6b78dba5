// Entry point of `npm start -- [JOB] [Electron flags]`.
import { buildBundles } from './bundle.ts';
import { openWindow } from './open-window.ts';

await buildBundles();
process.exitCode = await openWindow(process.argv.slice(2));

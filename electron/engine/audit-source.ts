import type { Source } from '../connectors/api/connector.ts';
import { GuardError } from '../connectors/api/guards.ts';
import { type RetryContext, withRetry } from './retry.ts';

/**
 * Runs `readRows`, which returns the number of source rows that it read, while the source counts its rows separately.
 * Throws `check.sourceCount` if the two counts differ. `fail` stops the read when the count fails.
 */
export async function auditSourceRead(
  source: Source,
  context: RetryContext & { fail: (cause: unknown) => void },
  readRows: () => Promise<number>,
): Promise<void> {
  const pendingSourceCount = withRetry(context, async () => (await source.auditRowCount?.()) ?? null);
  pendingSourceCount.catch(context.fail);
  const readCount = await readRows();
  const sourceCount = await pendingSourceCount;
  if (sourceCount !== null && sourceCount !== readCount)
    throw new GuardError('fatal', 'check.sourceCount', { sourceCount, readCount });
}

import { type RowCounts, type Receipt, SYNC_COUNT_NAMES } from './run.ts';

/** Returns the number of rows that were written, rejected or skipped. */
export const getProcessedCount = ({ written, rejected, skipped }: RowCounts): number => written + rejected + skipped;

/** Returns the number of rows that were read but are not yet written, rejected or skipped. */
export const getPendingCount = (counts: RowCounts): number => Math.max(0, counts.read - getProcessedCount(counts));

/** Returns the total duration of all phases, which excludes the time between an interruption and its resume. */
export const getElapsedMs = ({ phases }: Receipt): number =>
  Object.values(phases).reduce((sum, durationMs) => sum + durationMs, 0);

export function getAverageRowsPerSecond(receipt: Receipt): number {
  const { transfer } = receipt.phases;
  return transfer ? (getProcessedCount(receipt) * 1000) / transfer : 0;
}

/**
 * Returns the progress from 0 to 1, or undefined if `total` is unknown or stale (less than the processed row count).
 */
export function getCompletedFraction(receipt: Receipt): number | undefined {
  const { status, total } = receipt;
  if (status === 'done') return 1;
  const processedCount = getProcessedCount(receipt);
  return total && processedCount <= total ? Math.min(processedCount / total, 0.99) : undefined;
}

/** Returns what has happened to the rows that `receipt.written` counts. */
export function getWrittenKind({ mode, written, targetStateMessage }: Receipt): 'written' | 'deleted' | 'unpublished' {
  if (written > 0 && targetStateMessage?.code === 'run.remains.unchanged') return 'unpublished';
  return mode === 'delete' ? 'deleted' : 'written';
}

/** Returns the four counts of a sync as message parameters, or undefined if `receipt` has none. */
export function formatSyncCounts(
  receipt: Receipt,
  formatCount: (count: number) => string,
): Record<string, string> | undefined {
  if (receipt.unchanged === undefined) return undefined;
  return Object.fromEntries(SYNC_COUNT_NAMES.map((name) => [name, formatCount(receipt[name] ?? 0)]));
}

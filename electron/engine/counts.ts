import type { RowCounts } from '#shared/model/run.ts';

export const createEmptyCounts = (): RowCounts => ({ read: 0, written: 0, rejected: 0, skipped: 0, overwritten: 0 });

/** Adds `increments` to `counts` in place. If either `overwritten` is null, the sum is null. */
export function addCounts(counts: RowCounts, increments: Partial<RowCounts>): RowCounts {
  counts.read += increments.read ?? 0;
  counts.written += increments.written ?? 0;
  counts.rejected += increments.rejected ?? 0;
  counts.skipped += increments.skipped ?? 0;
  counts.overwritten =
    counts.overwritten === null || increments.overwritten === null
      ? null
      : counts.overwritten + (increments.overwritten ?? 0);
  return counts;
}

export const sumCounts = (countsList: RowCounts[]): RowCounts => countsList.reduce(addCounts, createEmptyCounts());

import { selectRows, type SourceBatch } from '#shared/model/batch.ts';

/** Truncates `batches` to `maxRowCount` rows without copying cell data. Only the last batch may exceed the limit. */
export function truncateBatches(batches: SourceBatch[], maxRowCount: number): SourceBatch[] {
  let remainingRowCount = maxRowCount;
  return batches.map((batch) => {
    const rowCount = Math.min(batch.rowCount, remainingRowCount);
    remainingRowCount -= rowCount;
    if (rowCount === batch.rowCount) return batch;
    const rowIndices = Array.from({ length: rowCount }, (_, row) => row);
    const columns = new Map([...batch.columns].map(([name, column]) => [name, selectRows(column, rowIndices)]));
    return { rowCount, columns, problems: batch.problems?.filter(({ row }) => row < rowCount) };
  });
}

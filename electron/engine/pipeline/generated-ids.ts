import { type Column, ColumnBuilder } from '#shared/model/batch.ts';
import { encodeText } from '#shared/values/bytes.ts';

const ID_BATCH_SIZE = 5000;

/**
 * Generates ids for keyless rows from the run id, split index and row offset, so that resending a row is idempotent.
 */
export function generateIds(runId: string, splitIndex: number, startOffset: number, rowCount: number): Column {
  const prefix = encodeText(`${runId}-${splitIndex}-`);
  const ids = new ColumnBuilder(rowCount, rowCount * (prefix.length + String(startOffset + rowCount).length));
  for (let row = 0; row < rowCount; row++) {
    ids.out.writeBytes(prefix);
    ids.out.writeDigits(startOffset + row);
    ids.finishCell(row);
  }
  return ids.build();
}

/** Yields the ids from `startOffset` up to `endOffset` (exclusive), in batches of `ID_BATCH_SIZE`. */
export function* generateIdRange(
  runId: string,
  splitIndex: number,
  startOffset: number,
  endOffset: number,
): Iterable<Column> {
  for (let offset = startOffset; offset < endOffset; offset += ID_BATCH_SIZE)
    yield generateIds(runId, splitIndex, offset, Math.min(ID_BATCH_SIZE, endOffset - offset));
}

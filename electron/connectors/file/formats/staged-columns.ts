import { createEmptyColumn, type TargetBatch, VALUE } from '#shared/model/batch.ts';
import type { ByteWriter } from '#shared/values/bytes.ts';
import type { StagedColumns } from './file-format.ts';

// A chunk is the row count and the column count, and then the cells in column order. A cell is one 32-bit word with
// its byte length and its state, followed by its bytes.

const STATE_BITS = 2;

function writeWord(value: number, out: ByteWriter): void {
  out.reserve(4);
  out.dataView.setUint32(out.length, value, true);
  out.length += 4;
}

/** A `FileEncoder.encodeRows` that stages the cells unchanged. */
export function serializeColumns({ columns }: TargetBatch, rows: Uint32Array, out: ByteWriter): number {
  writeWord(rows.length, out);
  writeWord(columns.length, out);
  for (const { data, starts, ends, states } of columns) {
    for (const row of rows) {
      const length = states[row] === VALUE ? ends[row]! - starts[row]! : 0;
      writeWord((length << STATE_BITS) | states[row]!, out);
      out.writeBytes(data, starts[row], starts[row]! + length);
    }
  }
  return 0;
}

/** Parses a chunk from `serializeColumns`. The columns share `chunk`. */
export function parseColumns(chunk: Uint8Array): StagedColumns {
  const view = new DataView(chunk.buffer, chunk.byteOffset, chunk.byteLength);
  const rowCount = view.getUint32(0, true);
  let offset = 8;
  const columns = Array.from({ length: view.getUint32(4, true) }, () => {
    const column = createEmptyColumn(rowCount, 'text', chunk);
    for (let row = 0; row < rowCount; row++) {
      const word = view.getUint32(offset, true);
      column.states[row] = word & ((1 << STATE_BITS) - 1);
      column.starts[row] = offset + 4;
      column.ends[row] = offset += 4 + (word >>> STATE_BITS);
    }
    return column;
  });
  return { rowCount, columns };
}

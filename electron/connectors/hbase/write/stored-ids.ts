import { formatEscapedBytes } from '#shared/connectors/hbase/byte-text.ts';
import { FIRST_SEPARATOR } from '#shared/connectors/hbase/cell-types.ts';
import { createFieldDecoder } from '#shared/connectors/hbase/decode-cell.ts';
import { ROW_KEY } from '#shared/connectors/hbase/field-names.ts';
import { getKeyEncoding } from '#shared/connectors/hbase/row-key.ts';
import { joinKeyParts } from '#shared/mapping/join-key-parts.ts';
import { type Column, ColumnBuilder } from '#shared/model/batch.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import { InvalidValueError } from '#shared/values/cast.ts';
import type { CellTable } from '../client/cell-table.ts';

/**
 * Returns the ids of the rows in `page`. A key that `writeSchema` cannot decode is returned as escaped bytes, so it
 * matches no source row.
 */
export function decodeRowIds(writeSchema: WriteSchema, page: CellTable): Column {
  const encoding = getKeyEncoding(writeSchema);
  const parts = writeSchema.key.map(({ type }, index) => {
    const decode = createFieldDecoder(ROW_KEY, type, encoding, writeSchema.timezone);
    const part = new ColumnBuilder(page.rowCount);
    for (let row = 0; row < page.rowCount; row++) {
      const bytes = getKeyPart(page.getKey(row), index, writeSchema.key.length);
      const start = part.out.length;
      try {
        if (decode(bytes, 0, bytes.length, part.out)) {
          part.finishCell(row);
          continue;
        }
      } catch (error) {
        if (!(error instanceof InvalidValueError)) throw error;
      }
      part.out.length = start;
      part.out.writeText(formatEscapedBytes(bytes));
      part.finishCell(row);
    }
    return part.build();
  });
  return joinKeyParts(parts, page.rowCount);
}

function getKeyPart(key: Uint8Array, index: number, partCount: number): Uint8Array {
  for (let skippedCount = 0; skippedCount < index; skippedCount++)
    key = key.subarray(key.indexOf(FIRST_SEPARATOR) + 1 || key.length);
  const end = index === partCount - 1 ? -1 : key.indexOf(FIRST_SEPARATOR);
  return end < 0 ? key : key.subarray(0, end);
}

import { formatHexExcerpt } from '#shared/connectors/hbase/byte-text.ts';
import { createFieldDecoder } from '#shared/connectors/hbase/decode-cell.ts';
import {
  ColumnBuilder,
  NULL,
  selectRows,
  type StoredBatch,
  type TargetBatch,
  VALUE as HAS_VALUE,
} from '#shared/model/batch.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import { InvalidValueError } from '#shared/values/cast.ts';
import { toBytesId, CellTable } from '../client/cell-table.ts';
import { createPageConverter } from '../read/page-batch.ts';
import { createRowEncoder, findTimestampColumnIndex } from './encode-rows.ts';
import type { TableAccess } from './table-access.ts';

/**
 * Decodes the cells of `page` as the fields of `writeSchema`. An undecodable cell is returned in hex, so it differs
 * from the sent value.
 */
export function decodeStoredValues(writeSchema: WriteSchema, page: CellTable): StoredBatch['values'] {
  const { columns } = createPageConverter({ fields: writeSchema.fields.map((field) => field.path[0]!) })(page);
  return {
    columns: writeSchema.fields.map(({ path: [name = ''], type, encoding = 'text' }) => {
      const decode = createFieldDecoder(name, type, encoding, writeSchema.timezone);
      const { data, starts, ends, states } = columns.get(name)!;
      const values = new ColumnBuilder(page.rowCount);
      for (let row = 0; row < page.rowCount; row++) {
        if (states[row] !== HAS_VALUE) continue;
        try {
          values.finishCell(row, decode(data, starts[row]!, ends[row]!, values.out) ? HAS_VALUE : NULL);
        } catch (error) {
          if (!(error instanceof InvalidValueError)) throw error;
          values.finishCell(row, NULL);
          values.out.writeText(`"0x${formatHexExcerpt(data, starts[row]!, ends[row]!)}"`);
          values.finishCell(row);
        }
      }
      return values.build();
    }),
  };
}

/**
 * Returns the stored values of the columns that `requestedRows` put or cleared. Other columns are ignored because the
 * write did not affect them.
 */
export async function fetchStoredRows(
  table: TableAccess,
  writeSchema: WriteSchema,
  options: { versions: number; storedVersions: number; isDelete: boolean },
  batch: TargetBatch,
  requestedRows: Uint32Array,
): Promise<StoredBatch> {
  const { puts, clears, rows } = createRowEncoder(
    writeSchema,
    options.versions,
    options.isDelete,
  )(batch, requestedRows);
  const hasTimestamps = findTimestampColumnIndex(writeSchema) >= 0;
  const keys = new Map(rows.map((_, index) => [toBytesId(puts.getKey(index)), puts.getKey(index)]));
  const stored = await table.get([...keys.values()], {
    detail: 'values',
    versions: hasTimestamps ? options.storedVersions : 1,
  });
  const storedRows = stored.indexRowsByKey();
  const matchedCells = new CellTable(stored.data);
  const matchedRows = rows.filter((_, index) => {
    const storedRow = storedRows.get(toBytesId(puts.getKey(index)));
    const [putCells, clearedCells] = [puts.listCells(index), clears.listCells(index)];
    // A row whose cells were all cleared is expected to be absent.
    if (storedRow === undefined && (options.isDelete || putCells.length > 0)) return false;
    const timestamp = putCells.length > 0 ? puts.getTimestamp(putCells[0]!) : undefined;
    const writtenColumnIds = new Set([
      ...putCells.map((cell) => puts.getColumnId(cell)),
      ...clearedCells.map((cell) => clears.getColumnId(cell)),
    ]);
    const cellsByColumn = new Map<string, number>();
    for (const cell of storedRow === undefined ? [] : stored.listCells(storedRow)) {
      const columnId = stored.getColumnId(cell);
      if (writtenColumnIds.has(columnId) && (!cellsByColumn.has(columnId) || stored.getTimestamp(cell) === timestamp))
        cellsByColumn.set(columnId, cell);
    }
    for (const cell of cellsByColumn.values()) matchedCells.copyCell(stored, cell);
    matchedCells.endRow(0, 0);
    return true;
  });
  return {
    rowCount: matchedRows.length,
    ids: batch.ids && selectRows(batch.ids, matchedRows),
    values: decodeStoredValues(writeSchema, matchedCells),
  };
}

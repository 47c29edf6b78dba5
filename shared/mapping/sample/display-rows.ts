import type { Column, RowProblem } from '#shared/model/batch.ts';
import { getSingleValueType } from '#shared/model/logical-type.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import { type Cast, copyValue } from '#shared/values/cast.ts';
import { QUOTE } from '#shared/values/json-scan.ts';
import { unquoteJsonString } from '#shared/values/json-value.ts';
import { applyCast } from '../convert/cast-column.ts';
import type { ConvertedBatch } from '../converter.ts';

const unquoteString: Cast = (bytes, start, end, out) =>
  (bytes[start] === QUOTE ? unquoteJsonString : copyValue)(bytes, start, end, out);

/**
 * Returns `columns` formatted for a preview. A column that can contain arrays is JSON, so its scalar strings are
 * unquoted.
 */
const toDisplayColumns = (columns: Column[], { fields }: WriteSchema): Column[] =>
  fields.map(({ type }, index) =>
    getSingleValueType(type) === type ? columns[index]! : applyCast(columns[index]!, unquoteString, () => undefined),
  );

export interface DisplayRow {
  key?: string;
  /** One value for each field of the write schema. Null means NULL, and undefined means that the field is absent. */
  values: (string | null | undefined)[];
  problems: RowProblem[];
}

/** Returns the first `maxRows` rows of `batch`, with the key and each value formatted by `formatValue`. */
export function listDisplayRows(
  batch: ConvertedBatch,
  writeSchema: WriteSchema,
  maxRows: number,
  formatValue: (column: Column, row: number) => string | null | undefined,
): DisplayRow[] {
  const columns = toDisplayColumns(batch.columns, writeSchema);
  const problemsByRow = Map.groupBy(batch.problems, ({ row }) => row);
  return Array.from({ length: Math.min(batch.rowCount, maxRows) }, (_, row) => ({
    key: (batch.ids && formatValue(batch.ids, row)) ?? undefined,
    values: columns.map((column) => formatValue(column, row)),
    problems: problemsByRow.get(row) ?? [],
  }));
}

import { HIT_FIELD } from '#shared/connectors/elasticsearch/field-types.ts';
import { type Column, createColumn, getCellText } from '#shared/model/batch.ts';
import { TEXT } from '#shared/model/logical-type.ts';
import type { SourceField } from '#shared/model/schema.ts';

export const HIT_FIELD_DEFINITION: SourceField = {
  name: HIT_FIELD,
  type: { kind: 'map', key: TEXT, value: TEXT },
  portableName: 'doc_metadata',
  metadata: true,
  optional: true,
};

/** The metadata columns that `createHitColumn` requires. */
export const HIT_MEMBERS = ['_index', '_type', '_id', '_score', '_routing'];

/** Builds the column of `HIT_FIELD`. It has the members of `HIT_MEMBERS` that a hit contains. */
export function createHitColumn(columns: Map<string, Column>, rowCount: number): Column {
  const formatRow = (row: number) => {
    const members = HIT_MEMBERS.flatMap((name) => {
      const column = columns.get(name)!;
      const text = getCellText(column, row);
      return text ? `"${name}":${column.form === 'json' ? text : JSON.stringify(text)}` : [];
    });
    return `{${members.join()}}`;
  };
  return createColumn(
    Array.from({ length: rowCount }, (_, row) => formatRow(row)),
    'json',
  );
}

import { NULL_PARTITION, quoteIdentifier, quoteLiteral } from './sql.ts';
import type { SourceSchema } from '#shared/model/schema.ts';
import { RESERVED_WORDS } from '#shared/sql/reserved-words.ts';

export const formatSqlIdentifier = (name: string): string =>
  /^[a-z]\w*$/i.test(name) && !RESERVED_WORDS.has(name.toLowerCase()) ? name : quoteIdentifier(name);

function buildColumnPredicate(name: string, value: string, { fields }: SourceSchema): string {
  const column = formatSqlIdentifier(name);
  const equalsPredicate = `${column} = ${quoteLiteral(value)}`;
  if (value !== NULL_PARTITION) return equalsPredicate;
  // For a string column, Hive matches the NULL partition only by its name. For any other type, Hive rejects that name.
  const isText = fields.find((field) => field.name === name)?.type.kind === 'string';
  return isText ? `(${column} IS NULL OR ${equalsPredicate})` : `${column} IS NULL`;
}

const buildPartitionFilter = (schema: SourceSchema, values: string[]): string =>
  values.map((value, index) => buildColumnPredicate(schema.partitions!.columns[index]!, value, schema)).join(' AND ');

/** Returns a filter for each partition and each partition prefix, such as all hours of one day, newest first. */
export function listPartitionFilters(schema: SourceSchema): string[] {
  const filters = schema.partitions?.values
    .toReversed()
    .flatMap((values) => values.map((_, lastIndex) => buildPartitionFilter(schema, values.slice(0, lastIndex + 1))));
  return [...new Set(filters)];
}

export function findNewestPartitionFilter(schema: SourceSchema): string | undefined {
  const newestValues = schema.partitions?.values.findLast((values) => !values.includes(NULL_PARTITION));
  return newestValues && buildPartitionFilter(schema, newestValues);
}

import { formatTableName, quoteTable, type TableName } from '#shared/connectors/hive/sql.ts';
import { parseHiveType } from '#shared/connectors/hive/types.ts';
import type { TargetSpec } from '#shared/model/job.ts';
import { type Member, TEXT } from '#shared/model/logical-type.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import { type DeclaredColumn, isTransactionalTable, type TableDescription } from '../describe-table.ts';
import {
  ESCAPED_TEXT_PROPERTIES,
  LAZY_SIMPLE_SERDE,
  type TextFormat,
  parseTextFormat,
} from '#shared/connectors/hive/text-format.ts';

export interface TargetColumn extends Member {
  /** The name of the corresponding column in a staging table. */
  stagingName: string;
  /** The index in the write schema's fields, or undefined if no field maps to this column. */
  fieldIndex?: number;
  /** The DEFAULT expression of an unmapped column, which new rows get instead of NULL. */
  defaultExpression?: string;
}

/** The target table's schema at publish time, with the field that maps to each column. */
export interface Destination {
  name: TableName;
  /** The table name for messages. `quotedName` is the name for statements. */
  label: string;
  quotedName: string;
  /** The data columns in table order, with `addedColumns` last. */
  columns: TargetColumn[];
  partitionColumns: TargetColumn[];
  /** Columns that an existing table lacks. */
  addedColumns: TargetColumn[];
  /** Partition and bucket columns, which a MERGE cannot change. */
  immutableColumns: TargetColumn[];
  /** The key columns. A key field that is not written to the table is omitted. */
  keyColumns: TargetColumn[];
  storage: 'orc' | 'parquet' | 'text' | 'avro' | 'other';
  textFormat?: TextFormat;
  /** An `insert-only` table does not support MERGE. */
  transactionMode: 'none' | 'insert-only' | 'full';
}

function detectStorageFormat({ serde = '' }: TableDescription): Destination['storage'] {
  if (serde === LAZY_SIMPLE_SERDE) return 'text';
  if (serde.endsWith('.AvroSerDe')) return 'avro';
  return /orc/i.test(serde) ? 'orc' : /parquet/i.test(serde) ? 'parquet' : 'other';
}

export function findTableTextFormat(table: TableDescription): TextFormat | undefined {
  if (detectStorageFormat(table) !== 'text') return undefined;
  const format = parseTextFormat({ ...table.serdeProperties, ...table.properties });
  // A SequenceFile has its own record boundaries, so a line break does not end a row.
  return /SequenceFile/.test(table.inputFormat ?? '') ? { ...format, escapesLineBreaks: true } : format;
}

function getTransactionMode(properties: Record<string, unknown>): Destination['transactionMode'] {
  if (!isTransactionalTable(properties)) return 'none';
  return properties.transactional_properties === 'insert_only' ? 'insert-only' : 'full';
}

export const listPartitionSpecEntries = ({ partition }: TargetSpec<'hive'>): [string, string][] =>
  Object.entries(typeof partition === 'object' ? partition : {}).map(([name, value]) => [name.toLowerCase(), value]);

/** Returns whether the staged rows determine which partitions a `replace` overwrites. */
export const isDynamicOverwrite = (spec: TargetSpec<'hive'>): boolean =>
  spec.partition === '*' || listPartitionSpecEntries(spec).some(([, value]) => value === '*');

/** Returns the lower-case names of a new table's partition columns. */
export const listNewPartitionColumnNames = (spec: TargetSpec<'hive'>): string[] =>
  spec.partitionBy?.map((name) => name.toLowerCase()) ?? listPartitionSpecEntries(spec).map(([name]) => name);

export function buildDestination(
  name: TableName,
  spec: TargetSpec<'hive'>,
  writeSchema: WriteSchema,
  table: TableDescription | undefined,
): Destination {
  const mappedColumns = new Map<string, TargetColumn>(
    writeSchema.fields.map(({ path, type }, fieldIndex) => [
      path[0]!,
      { name: path[0]!, type, stagingName: `c${fieldIndex}`, fieldIndex },
    ]),
  );
  const toTargetColumn = (column: DeclaredColumn, index: number, prefix: string): TargetColumn =>
    mappedColumns.get(column.name) ?? {
      name: column.name,
      type: parseHiveType(column.type) ?? TEXT,
      stagingName: `${prefix}${index}`,
      defaultExpression: table?.defaults.get(column.name),
    };
  const partitionColumns = table
    ? table.partitionColumns.map((column, index) => toTargetColumn(column, index, 'p'))
    : listNewPartitionColumnNames(spec).flatMap((column) => mappedColumns.get(column) ?? []);
  const declaredColumns = table?.columns.map((column, index) => toTargetColumn(column, index, 'u')) ?? [];
  const assignedColumns = new Set([...declaredColumns, ...partitionColumns]);
  const undeclaredColumns = [...mappedColumns.values()].filter((targetColumn) => !assignedColumns.has(targetColumn));
  const storage = table ? detectStorageFormat(table) : (spec.format ?? (spec.impala ? 'parquet' : 'orc'));
  return {
    name,
    label: formatTableName(name),
    quotedName: quoteTable(name),
    columns: [...declaredColumns, ...undeclaredColumns],
    partitionColumns,
    addedColumns: table ? undeclaredColumns : [],
    immutableColumns: [
      ...partitionColumns,
      ...declaredColumns.filter((targetColumn) => table?.bucketColumns.includes(targetColumn.name)),
    ],
    keyColumns: writeSchema.key.flatMap(({ path }) => mappedColumns.get(path[0] ?? '') ?? []),
    storage,
    textFormat: table
      ? findTableTextFormat(table)
      : storage === 'text'
        ? parseTextFormat(spec.serdeProperties ?? ESCAPED_TEXT_PROPERTIES)
        : undefined,
    transactionMode: getTransactionMode(table?.properties ?? spec.settings ?? {}),
  };
}

export const listAllColumns = ({ columns, partitionColumns }: Destination): TargetColumn[] => [
  ...columns,
  ...partitionColumns,
];

export const isKeyedMode = ({ mode }: TargetSpec<'hive'>): boolean => mode !== 'append' && mode !== 'replace';

import { formatTableName, quoteIdentifier, type TableName } from '#shared/connectors/hive/sql.ts';
import type { FieldEntry, TargetSpec } from '#shared/model/job.ts';
import type { ColumnDefinition, CreateTable, Delete, Insert } from '../parse/statement.ts';
import { importTableStorage } from './table-storage.ts';

/** The state of a Hive table without a storage handler, after the statements processed so far. */
export interface NativeTableState {
  definition?: CreateTable & { offset: number };
  /** Whether the script dropped the table, in which case its previous rows must be replaced. */
  wasDropped: boolean;
  wasWritten: boolean;
}

/**
 * Returns the columns that an INSERT writes: its column list if it has one, or else all columns followed by the dynamic
 * partition columns.
 */
export function listInsertColumns(
  { columns, partition }: Insert,
  table: Pick<CreateTable, 'columns' | 'partitionColumns'>,
): ColumnDefinition[] {
  const allColumns = [...table.columns, ...table.partitionColumns];
  if (columns)
    return columns.map(
      (name) => allColumns.find((column) => column.name.toLowerCase() === name) ?? { name, type: 'STRING' },
    );
  const staticPartitionNames = new Set(partition.filter(({ value }) => value !== undefined).map(({ name }) => name));
  return allColumns.filter(({ name }) => !staticPartitionNames.has(name.toLowerCase()));
}

/** Returns the clauses of the table and of `insert` that a job which writes the table does not reproduce. */
export function listUnsupportedClauses(
  { definition, wasDropped, wasWritten }: NativeTableState,
  insert?: Insert,
): string[] {
  // Hive leaves an existing table or partition unchanged under IF NOT EXISTS.
  const isConditional = insert ? insert.ifNotExists : definition?.ifNotExists && !wasDropped;
  const declaredColumns = definition && !wasWritten ? definition.columns : [];
  // The job would create the table without the unlisted columns.
  const omitsColumns = declaredColumns.some(({ name }) => insert?.columns?.includes(name.toLowerCase()) === false);
  const isPartitioned = Boolean(definition?.partitionColumns.length || insert?.partition.length);
  return [
    ...(isConditional ? ['IF NOT EXISTS'] : []),
    ...(definition?.modifiers.includes('temporary') ? ['TEMPORARY'] : []),
    ...(omitsColumns ? ['INSERT (columns)'] : []),
    // A replace of a partitioned table retains the partitions that get no rows.
    ...(wasDropped && !wasWritten && isPartitioned ? ['DROP TABLE'] : []),
    ...(definition ? importTableStorage(definition).unsupported : []),
  ];
}

/** Whether `deletion` removes exactly the rows that a `replace` with the partition of `insert` removes. */
export function isReplacedBy({ scope }: Delete, { partition }: Insert, { definition }: NativeTableState): boolean {
  const staticValues = partition.filter(({ value }) => value !== undefined);
  if (staticValues.length === 0 && (partition.length > 0 || definition?.partitionColumns.length)) return false;
  return (
    scope?.length === staticValues.length &&
    scope.every((deleted) => staticValues.some(({ name, value }) => name === deleted.name && value === deleted.value))
  );
}

/** Returns a constant field for each static partition column that is not a STRING, which is a constant's default type. */
export function listTypedPartitionFields({ partition }: Insert, { definition }: NativeTableState): FieldEntry[] {
  return partition.flatMap(({ name, value }) => {
    const type = definition?.partitionColumns.find((column) => column.name.toLowerCase() === name)?.type ?? 'STRING';
    return value === undefined || type === 'STRING' ? [] : [{ to: name, type, transforms: [{ constant: value }] }];
  });
}

/** Hive stores the names of struct members in lower case, and a handler writes those names. */
const foldMemberNames = (type: string) =>
  type.replace(/(?<=[<,])(`[^`]*`|[^<>,:`]+):/g, (memberName) => memberName.toLowerCase());

/** Formats a column as an entry of a source's `columns` setting. */
export const formatColumnDefinition = ({ name, type }: ColumnDefinition): string =>
  `${/^[\p{L}\p{N}_]+$/u.test(name) ? name.toLowerCase() : quoteIdentifier(name.toLowerCase())} ${foldMemberNames(type)}`;

/** With `replacesDeletedRows`, the script deleted the rows in the partition of `insert` before it. */
export function buildHiveTarget(
  connection: string,
  name: TableName,
  { definition, wasDropped, wasWritten }: NativeTableState,
  insert?: Insert,
  replacesDeletedRows = false,
): TargetSpec<'hive'> {
  const partitionBy =
    definition?.partitionColumns.map((column) => column.name.toLowerCase()) ??
    insert?.partition.map((column) => column.name) ??
    [];
  const partitionValues = new Map(insert?.partition.map((column) => [column.name, column.value]));
  const isReplace = replacesDeletedRows || insert?.overwrite === true || (wasDropped && !wasWritten);
  const values = partitionBy.flatMap((column) =>
    // After a delete, the replace must also cover the subpartitions that get no rows.
    partitionValues.get(column) !== undefined || (isReplace && !replacesDeletedRows)
      ? [[column, partitionValues.get(column) ?? '*'] as const]
      : [],
  );
  const partition = values.every(([, value]) => value === '*') ? '*' : Object.fromEntries(values);
  // Under IF NOT EXISTS, the live table may have other columns than `definition`.
  const hasKnownColumns = Boolean(definition?.columns.length) && (wasDropped || !definition!.ifNotExists);
  return {
    store: 'hive',
    connection,
    table: formatTableName(name),
    mode: isReplace ? 'replace' : 'append',
    ...(definition && importTableStorage(definition).storage),
    partitionBy: partitionBy.length > 0 ? partitionBy : undefined,
    partition: values.length > 0 ? partition : undefined,
    byPosition: insert && !insert.columns && !hasKnownColumns ? true : undefined,
  };
}

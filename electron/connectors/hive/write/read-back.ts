import {
  countValueBytes,
  createEmptyColumn,
  getCellText,
  type Column,
  selectRows,
  type TargetBatch,
} from '#shared/model/batch.ts';
import type { LogicalType } from '#shared/model/logical-type.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import type { StoredBatch } from '#electron/connectors/api/connector.ts';
import { SAMPLE_BYTES } from '#electron/connectors/api/page-size.ts';
import { UnmatchedRows } from '#electron/connectors/api/unmatched-rows.ts';
import type { HiveSessionPool } from '../client/session-pool.ts';
import { readRows, type RowReadRequest } from '../read/read-rows.ts';
import type { Destination, TargetColumn } from './destination.ts';
import { buildInCondition } from './statements.ts';

/** Conditions on more than `MAX_FILTER_COLUMN_COUNT` columns cost more server time than they save. */
const MAX_FILTER_COLUMN_COUNT = 2;
const MAX_FILTER_VALUE_BYTES = 3_000;
/** After `MAX_RETAINED_ROW_COUNT` rows or `SAMPLE_BYTES`, only rows that match a requested row are retained. */
const MAX_RETAINED_ROW_COUNT = 10_000;

/** The columns in `missingNames` do not exist yet, and are returned as absent. */
type ScannedTable = Destination & { missingNames?: string[] };

/** Yields the table's rows that meet `conditions`, with one column for each field of `writeSchema`. */
export async function* readTargetRows(
  sessions: HiveSessionPool,
  { quotedName, transactionMode, missingNames = [] }: ScannedTable,
  writeSchema: WriteSchema,
  conditions: string[],
  scanExtent: RowReadRequest['scanExtent'] = 'all',
): AsyncGenerator<StoredBatch & { values: { columns: Column[] } }> {
  const allMembers = writeSchema.fields.map(({ path, type }) => ({ name: path[0]!, type }));
  const members = allMembers.filter(({ name }) => !missingNames.includes(name));
  const relation = { table: quotedName, conditions };
  // A selective read is brief, and a job would slow down every run's check.
  const isTransactional = transactionMode !== 'none' && scanExtent === 'all';
  for await (const { rowCount, columns } of readRows(sessions, { relation, members, scanExtent, isTransactional })) {
    const getColumn = (name: string) => columns.get(name) ?? createEmptyColumn(rowCount, 'text');
    yield { rowCount, values: { columns: allMembers.map(({ name }) => getColumn(name)) } };
  }
}

const buildStoredBatch = (columns: Column[], rows: number[]): StoredBatch => ({
  rowCount: rows.length,
  values: { columns: columns.map((column) => selectRows(column, rows)) },
});

/** Returns the JSON of the partition values of `row`. `columns` are in write schema order. */
export const getPartitionKey = ({ partitionColumns }: Destination, columns: Column[], row: number): string =>
  JSON.stringify(
    partitionColumns.map(({ fieldIndex }) =>
      fieldIndex === undefined ? null : getCellText(columns[fieldIndex]!, row),
    ),
  );

/** Yields the rows that meet `conditions` in the partitions identified by `partitionKeys`. */
export async function* readPartitions(
  sessions: HiveSessionPool,
  destination: ScannedTable,
  writeSchema: WriteSchema,
  conditions: string[],
  partitionKeys: ReadonlySet<string>,
): AsyncGenerator<StoredBatch> {
  // A row with a NULL or empty partition value is rejected, so it replaces no partition.
  const partitions = [...partitionKeys]
    .map((key) => JSON.parse(key) as string[])
    .filter((values) => values.every(Boolean));
  if (partitions.length === 0) return;
  const getColumnValues = (index: number) => partitions.map((values) => values[index]!);
  const partitionConditions = destination.partitionColumns.map((column, index) =>
    buildInCondition(column, getColumnValues(index)),
  );
  for await (const { rowCount, values } of readTargetRows(sessions, destination, writeSchema, [
    ...conditions,
    ...partitionConditions,
  ])) {
    const rows = Array.from({ length: rowCount }, (_, row) => row);
    const matchingRows = rows.filter((row) => partitionKeys.has(getPartitionKey(destination, values.columns, row)));
    yield buildStoredBatch(values.columns, matchingRows);
  }
}

/** Returns whether SQL's `=` operator matches a value of `type` by its canonical text. */
export const isComparable = (type: LogicalType): boolean =>
  type.kind === 'string'
    ? !type.padded && !type.nullIsEmpty
    : ['integer', 'decimal', 'boolean', 'date', 'timestamp'].includes(type.kind);

/**
 * Fetches the stored rows that may match `rows`. Hive rows have no ids, so the query filters by the key columns, or
 * else by the partition columns and the most selective data columns.
 */
export async function fetchMatchingRows(
  sessions: HiveSessionPool,
  destination: Destination,
  writeSchema: WriteSchema,
  {
    batch,
    rows,
    shouldMatchByKey,
    scopeConditions,
  }: { batch: TargetBatch; rows: Uint32Array; shouldMatchByKey: boolean; scopeConditions: string[] },
): Promise<StoredBatch[]> {
  const getDistinctValues = ({ fieldIndex }: TargetColumn) =>
    new Set(Array.from(rows, (row) => getCellText(batch.columns[fieldIndex!]!, row) ?? null));
  const hasShortValues = ({ starts, ends }: Column) =>
    rows.every((row) => ends[row]! - starts[row]! <= MAX_FILTER_VALUE_BYTES);
  const listFilterCandidates = (columns: TargetColumn[]) =>
    columns
      .filter(
        ({ fieldIndex, type }) =>
          fieldIndex !== undefined && isComparable(type) && hasShortValues(batch.columns[fieldIndex]!),
      )
      .map((column) => ({ column, values: getDistinctValues(column) }));
  // Excludes dates, because Hive's file indexes compare early dates in two calendars. Prefers integers, which are the
  // fastest to compare.
  const getSelectivityScore = ({ column: { type }, values }: { column: TargetColumn; values: Set<unknown> }) =>
    type.kind === 'date' || type.kind === 'timestamp' ? 0 : values.size + (type.kind === 'integer' ? 0.5 : 0);
  const filters = shouldMatchByKey
    ? destination.keyColumns.map((column) => ({ column, values: getDistinctValues(column) }))
    : [
        ...listFilterCandidates(destination.partitionColumns),
        ...listFilterCandidates(destination.columns)
          .filter((candidate) => getSelectivityScore(candidate) > 0)
          .sort((left, right) => getSelectivityScore(right) - getSelectivityScore(left))
          .slice(0, MAX_FILTER_COLUMN_COUNT),
      ];
  const conditions = [...scopeConditions, ...filters.map(({ column, values }) => buildInCondition(column, values))];

  const resultBatches: StoredBatch[] = [];
  const unmatchedRows = shouldMatchByKey ? undefined : new UnmatchedRows(writeSchema, batch, rows);
  let [scannedRowCount, scannedBytes] = [0, 0];
  for await (const storedBatch of readTargetRows(sessions, destination, writeSchema, conditions, 'selective')) {
    const matches = unmatchedRows?.consumeMatches(storedBatch);
    for (const column of storedBatch.values.columns) scannedBytes += countValueBytes(column);
    const isWithinLimits = scannedRowCount < MAX_RETAINED_ROW_COUNT && scannedBytes < SAMPLE_BYTES;
    if (!unmatchedRows || isWithinLimits) resultBatches.push(storedBatch);
    else if (matches) resultBatches.push(matches);
    scannedRowCount += storedBatch.rowCount;
    if (unmatchedRows?.remainingCount === 0) break;
  }
  return resultBatches;
}

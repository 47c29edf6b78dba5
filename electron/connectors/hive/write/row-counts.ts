import { quoteIdentifier } from '#shared/connectors/hive/sql.ts';
import type { StatementSettings } from './job-session-pool.ts';
import type { PartitionValues } from './partition-list.ts';
import { buildInCondition } from './statements.ts';
import type { WriteContext } from './write-context.ts';

/** Row counts by partition. A key is the JSON of the partition's values, and an empty partition has no entry. */
export type RowCounts = Map<string, number>;

export const parsePartitionKey = (key: string): string[] => JSON.parse(key) as string[];

export const sumRowCounts = (counts: RowCounts): number => counts.values().reduce((sum, count) => sum + count, 0);

export function countStagedRows(
  context: WriteContext,
  stagedSubquery: string,
  settings: StatementSettings,
): Promise<RowCounts> {
  const columns = context.destination.partitionColumns.map((column) => column.stagingName);
  return countByGroup(context, `${stagedSubquery} s`, columns, settings);
}

/** Counts the rows in `partitions` of `quotedTable`, which is the target or a table with the same partition columns. */
export async function countPartitionRows(
  context: WriteContext,
  partitions: PartitionValues[],
  quotedTable = context.destination.quotedName,
): Promise<RowCounts> {
  if (partitions.length === 0) return new Map();
  const getValues = (index: number) => partitions.map((values) => values[index] ?? null);
  const conditions = context.destination.partitionColumns.map((column, index) =>
    buildInCondition(column, getValues(index)),
  );
  const keys = new Set(partitions.map((values) => JSON.stringify(values)));
  const counts = await countMatchingRows(context, conditions, quotedTable);
  return new Map(counts.entries().filter(([key]) => keys.has(key)));
}

export async function countMatchingRows(
  context: WriteContext,
  conditions: string[],
  quotedTable = context.destination.quotedName,
): Promise<RowCounts> {
  // A Spark session caches a table's file list, and would not count the files that another writer has added since.
  if (context.server.sqlEngine === 'spark') await context.jobSessions.execute(`REFRESH TABLE ${quotedTable}`);
  const fromClause = conditions.length > 0 ? `${quotedTable} WHERE ${conditions.join(' AND ')}` : quotedTable;
  const columns = context.destination.partitionColumns.map(({ name }) => quoteIdentifier(name));
  return countByGroup(context, fromClause, columns, {});
}

async function countByGroup(
  { jobSessions }: WriteContext,
  fromClause: string,
  columns: string[],
  settings: StatementSettings,
) {
  const groupByClause = columns.length > 0 ? ` GROUP BY ${columns.join(', ')}` : '';
  const rows = await jobSessions.queryRows(
    `SELECT ${['count(*)', ...columns].join(', ')} FROM ${fromClause}${groupByClause}`,
    settings,
  );
  return new Map(
    rows.filter(([count]) => count !== '0').map(([count, ...values]) => [JSON.stringify(values), Number(count)]),
  );
}

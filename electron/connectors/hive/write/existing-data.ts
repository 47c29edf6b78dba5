import { setTimeout as sleep } from 'node:timers/promises';
import type { HiveSessionPool } from '../client/session-pool.ts';
import { ignoreServerError } from '../client/session.ts';
import type { TableDescription } from '../describe-table.ts';
import type { WriteRequest } from './check-write.ts';
import type { Destination } from './destination.ts';
import { JobSessionPool } from './job-session-pool.ts';
import { listMatchingPartitions, type PartitionValues } from './partition-list.ts';
import { buildStaticPartitionConditions, getStaticPartitionValues } from './partition-scope.ts';
import { PURGE_PROPERTY } from './statements.ts';

/** Planning scans a table for its row count only if its size is at most `MAX_COUNT_SCAN_BYTES`. */
const MAX_COUNT_SCAN_BYTES = 1024 ** 3;
const COUNT_TIMEOUT_MS = 15_000;

/**
 * The data that the target already contains. For a `replace`, it describes only the partitions that the job may
 * overwrite.
 */
export interface ExistingData {
  rowCount?: number;
  partitions?: PartitionValues[];
}

export async function inspectExistingData(sessions: HiveSessionPool, request: WriteRequest): Promise<ExistingData> {
  const { spec, writeSchema, destination, table } = request;
  if (!table) return {};
  if (spec.mode !== 'replace' || destination.partitionColumns.length === 0)
    return { rowCount: await countExistingRows(sessions, destination, table, []) };
  const staticValues = getStaticPartitionValues(spec, destination, writeSchema.timezone);
  const [rowCount, partitions] = await Promise.all([
    countExistingRows(sessions, destination, table, buildStaticPartitionConditions(staticValues)),
    sessions.withSession((session) =>
      ignoreServerError(listMatchingPartitions(session, destination, staticValues), undefined),
    ),
  ]);
  return { rowCount, partitions };
}

/**
 * Counts the existing rows from the table's statistics if they are reliable and `conditions` is empty, or else by a
 * scan with a timeout.
 */
async function countExistingRows(
  sessions: HiveSessionPool,
  { quotedName, transactionMode }: Destination,
  { properties, tableType }: TableDescription,
  conditions: string[],
): Promise<number | undefined> {
  const isAccurate =
    conditions.length === 0 && /"BASIC_STATS":"true"|^true$/.test(properties.COLUMN_STATS_ACCURATE ?? '');
  // Other programs may add files to an external table without updating Hive's statistics.
  const ownsFiles = tableType === 'MANAGED_TABLE' || properties[PURGE_PROPERTY]?.toLowerCase() === 'true';
  const statsRowCount = isAccurate && Number(properties.numRows) > 0 ? Number(properties.numRows) : undefined;
  const isLarge = Number(properties.totalSize) > MAX_COUNT_SCAN_BYTES;
  if (isLarge || (statsRowCount !== undefined && ownsFiles && transactionMode === 'none')) return statsRowCount;
  const jobSessions = new JobSessionPool(sessions);
  const fromClause = conditions.length > 0 ? `${quotedName} WHERE ${conditions.join(' AND ')}` : quotedName;
  try {
    const timeout = sleep(COUNT_TIMEOUT_MS, statsRowCount, { ref: false });
    return await Promise.race([ignoreServerError(jobSessions.countRows(fromClause), undefined), timeout]);
  } finally {
    // Closing the sessions also cancels a count query that timed out.
    void jobSessions.close();
  }
}

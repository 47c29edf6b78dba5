import { quoteLiteral, quoteTable, type TableName } from '#shared/connectors/hive/sql.ts';
import { ForagerError } from '#shared/model/errors.ts';
import { describePartition } from '../describe-table.ts';
import { getFileStatus } from './file-status.ts';
import { formatPartitionName, formatPartitionSpec } from './partition-list.ts';
import { withProbeTable } from './probe-table.ts';
import { isPartitionModifiedSince } from './replace-baseline.ts';
import { countPartitionRows, parsePartitionKey, type RowCounts } from './row-counts.ts';
import { buildProbeStatement } from './table-directory.ts';
import type { WriteContext } from './write-context.ts';

// When Hive loads a partition that the metastore does not list, it deletes the files in that partition's directory,
// even for INSERT INTO. Such files are common: Spark writes them, and MSCK registers them later.

const PARTITIONS_PER_STATEMENT = 500;

export async function registerPartitions(
  { jobSessions, destination }: WriteContext,
  partitions: string[][],
  quotedTable = destination.quotedName,
): Promise<void> {
  const clauses = partitions.map(
    (values) => `PARTITION (${formatPartitionSpec(destination.partitionColumns, values)})`,
  );
  for (let start = 0; start < clauses.length; start += PARTITIONS_PER_STATEMENT) {
    const batch = clauses.slice(start, start + PARTITIONS_PER_STATEMENT);
    await jobSessions.execute(`ALTER TABLE ${quotedTable} ADD IF NOT EXISTS ${batch.join(' ')}`);
  }
}

/**
 * Counts the rows in the directories of unregistered `partitions`. Returns undefined if the directories contain no
 * files. It reads through a probe table, because a partition of the target that appears early would trigger downstream
 * jobs. Throws if a `replace` would overwrite rows that were written there during the load.
 */
export async function countUnregisteredRows(
  context: WriteContext,
  tableLocation: string,
  partitions: string[][],
): Promise<RowCounts | undefined> {
  const { jobSessions, server, destination, state } = context;
  const fileStartTime = state.publishSessionId === undefined ? state.baseline?.fileStartTime : undefined;
  const statuses = new Map<string[], { location?: string; modificationTime?: number }>();
  const countRows = async (table: TableName) => {
    const counts = await countPartitionRows(context, partitions, quoteTable(table));
    if (fileStartTime === undefined) return counts;
    for (const values of counts.keys().map(parsePartitionKey)) {
      const partitionSpec = formatPartitionSpec(destination.partitionColumns, values);
      const status = await jobSessions.withSession(
        async (session) =>
          (await getFileStatus(session, table, partitionSpec)) ?? describePartition(session, table, partitionSpec),
      );
      if (status) statuses.set(values, status);
    }
    return counts;
  };
  // Spark's LIKE takes no EXTERNAL keyword, and a LOCATION implies it.
  const createKeywords = server.sqlEngine === 'hive' ? 'CREATE EXTERNAL TABLE' : 'CREATE TABLE';
  const probeResult = await withProbeTable(
    context,
    (probeTable) =>
      state.isStagingTemporary
        ? buildProbeStatement(probeTable, tableLocation, destination.partitionColumns)
        : `${createKeywords} ${probeTable} LIKE ${destination.quotedName} LOCATION ${quoteLiteral(tableLocation)}`,
    async (probeTable) => {
      await registerPartitions(context, partitions, quoteTable(probeTable));
      const status = await jobSessions.withSession((session) => getFileStatus(session, probeTable));
      if (status?.fileCount === 0) return {};
      // A probe that could count the rows would also expose those rows without the target's column masks.
      return state.isStagingTemporary ? undefined : { counts: await countRows(probeTable) };
    },
  );
  // Without a readable probe, only the target itself can read the files.
  if (!probeResult) await registerPartitions(context, partitions);
  const counts = probeResult ? probeResult.counts : await countRows(destination.name);
  for (const [values, status] of statuses) {
    if (!(await isPartitionModifiedSince(context, status, fileStartTime))) continue;
    const name = `${destination.label}/${formatPartitionName(destination, values)}`;
    throw new ForagerError('fatal', 'hive.write.concurrent-change', { name });
  }
  return counts;
}

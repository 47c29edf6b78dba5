import { quoteIdentifier, quoteLiteral, quoteTable, type TableName } from '#shared/connectors/hive/sql.ts';
import type { Member } from '#shared/model/logical-type.ts';
import { ignoreServerError } from '../client/session.ts';
import { getFileStatus } from './file-status.ts';
import { isExecutionError } from './job-session-pool.ts';
import { withProbeTable } from './probe-table.ts';
import { buildPartitionClause } from './statements.ts';
import type { WriteContext } from './write-context.ts';

/** Hive 1 rejects a recursive input directory unless support for subdirectories is also enabled. */
const RECURSIVE_READ_SETTINGS = {
  'mapreduce.input.fileinputformat.input.dir.recursive': 'true',
  'hive.mapred.supports.subdirectories': 'true',
};

export interface DirectoryState {
  /** The directory's URI, in the server's normalized form if it reports that form. */
  location: string;
  isEmpty: boolean;
}

/**
 * Returns the directory in which the server is expected to create the target. Returns undefined for a managed table on
 * Spark, which itself rejects a non-empty directory.
 */
export async function predictLocation(context: WriteContext): Promise<string | undefined> {
  const { jobSessions, sessions, server, spec, destination } = context;
  if (spec.location !== undefined || server.sqlEngine !== 'hive') return spec.location;
  const { database = sessions.url.database ?? 'default', table } = destination.name;
  const [row = []] = await ignoreServerError(
    jobSessions.queryRows(`DESCRIBE DATABASE ${quoteIdentifier(database)}`),
    [],
  );
  // The fourth column is the managed location if the server has a managed location, and the owner otherwise.
  const [externalRoot, managedRoot = externalRoot] = row.slice(2, 4).filter((cell) => cell?.includes(':/'));
  const root = destination.transactionMode === 'none' ? externalRoot : managedRoot;
  return root ? `${root}/${table.toLowerCase()}` : undefined;
}

/**
 * Builds the CREATE statement of a probe table. Every line reads as NULL, so the table detects files without exposing
 * data that a policy may mask.
 */
export function buildProbeStatement(quotedName: string, location: string, partitionColumns: Member[] = []): string {
  const partitioning = partitionColumns.length > 0 ? ` ${buildPartitionClause(partitionColumns)}` : '';
  const storage = `ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\002' STORED AS TEXTFILE LOCATION ${quoteLiteral(location)}`;
  return `CREATE EXTERNAL TABLE ${quotedName} (forager_line BOOLEAN)${partitioning} ${storage}`;
}

/** Returns the state of the directory `location`, or undefined if the user may not create an external table there. */
export function probeDirectory(context: WriteContext, location: string): Promise<DirectoryState | undefined> {
  return withProbeTable(
    context,
    (probeTable) => buildProbeStatement(probeTable, location),
    (probeTable) => inspectTableDirectory(context, probeTable, location),
    // Only managed tables can use this location, and dropping a managed table deletes its files.
    (reason) => (reason.includes('should not be located within managed') ? { location, isEmpty: true } : undefined),
  );
}

/** `name` must be unpartitioned, because a partitioned table lists only its registered partitions. */
export async function inspectTableDirectory(
  { jobSessions }: WriteContext,
  name: TableName,
  location: string,
): Promise<DirectoryState> {
  const status = await jobSessions.withSession((session) => getFileStatus(session, name));
  if (status) return { location: status.location, isEmpty: status.fileCount === 0 };
  const rows = await jobSessions
    .queryRows(`SELECT 1 FROM ${quoteTable(name)} LIMIT 1`, RECURSIVE_READ_SETTINGS)
    .catch((error: unknown) => {
      // Files of another format make the read fail.
      if (isExecutionError(error)) return [error];
      throw error;
    });
  return { location, isEmpty: rows.length === 0 };
}

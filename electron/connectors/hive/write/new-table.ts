import { quoteIdentifier, quoteTable } from '#shared/connectors/hive/sql.ts';
import { ForagerError, toErrorRecord } from '#shared/model/errors.ts';
import { NO_SIGNAL } from '#electron/connectors/api/call-options.ts';
import type { HiveSession } from '../client/session.ts';
import { describeTable, type TableDescription } from '../describe-table.ts';
import { encodeOriginProperties } from '../origins-properties.ts';
import { listAllColumns } from './destination.ts';
import { dropTable } from './drop-table.ts';
import type { StatementSettings } from './job-session-pool.ts';
import { countPartitionRows, countStagedRows, parsePartitionKey } from './row-counts.ts';
import { getStagedRowCount } from './staging/upload-manifest.ts';
import { buildCreateTableStatement } from './statements.ts';
import { type DirectoryState, inspectTableDirectory, predictLocation, probeDirectory } from './table-directory.ts';
import { registerPartitions } from './unregistered-partitions.ts';
import type { WriteContext } from './write-context.ts';
import type { WriterState } from './writer-state.ts';

/** The table property with the id of the run that created the table. Only that run may drop the table. */
const CREATOR_RUN_PROPERTY = 'forager.run';
/** Hive lists every column in one statistics property, which metastores limit to 4,000 characters. */
const MAX_STATISTICS_PROPERTY_LENGTH = 3_500;

/**
 * Creates the target table, unless an earlier attempt of this run has created it. Its directory is checked first:
 * existing files, such as those of a dropped external table, would become its rows and be deleted with it.
 */
export async function ensureTargetTable(context: WriteContext): Promise<void> {
  const { jobSessions, spec, destination, state } = context;
  let table = state.manifest.attempt > 1 ? await describeNewTable(context) : undefined;
  let emptyLocation: string | undefined;
  if (table?.properties[CREATOR_RUN_PROPERTY] !== state.runId) {
    state.ownsFiles = false;
    const location = await predictLocation(context);
    const directory = location === undefined ? undefined : await probeDirectory(context, location);
    assertDirectoryEmpty(directory);
    emptyLocation = directory?.location;
    table = await createTargetTable(context, spec.location !== undefined, emptyLocation);
  }
  await claimDirectory(context, table, emptyLocation);
  if (spec.impala && table?.properties.transactional === 'true') {
    // Some distributions make every managed table transactional. An external table with the purge flag is not
    // transactional.
    await jobSessions.withSession((session) => dropTable(session, destination.name, 'delete'));
    state.ownsFiles = false;
    await context.saveState();
    table = await createTargetTable(context, true, emptyLocation);
    await claimDirectory(context, table, emptyLocation);
  }

  const columnNames = new Set([...(table?.columns ?? []), ...(table?.partitionColumns ?? [])].map(({ name }) => name));
  const misencodedColumn = listAllColumns(destination).find(({ name }) => !columnNames.has(name));
  if (misencodedColumn) throw new ForagerError('fatal', 'hive.write.garbled-name', { column: misencodedColumn.name });
}

const describeNewTable = ({ jobSessions, destination }: WriteContext) =>
  jobSessions.withSession((session) => describeTable(session, destination.name));

function assertDirectoryEmpty(directory: DirectoryState | undefined): void {
  if (directory?.isEmpty === false)
    throw new ForagerError('usage', 'hive.write.location-in-use', { location: directory.location });
}

async function createTargetTable(
  context: WriteContext,
  isExternal: boolean,
  emptyLocation: string | undefined,
): Promise<TableDescription | undefined> {
  const { jobSessions, spec, writeSchema, destination, state } = context;
  const statisticsLength = listAllColumns(destination).reduce((sum, { name }) => sum + `"${name}":"true",`.length, 0);
  const foragerProperties = { [CREATOR_RUN_PROPERTY]: state.runId, ...encodeOriginProperties(writeSchema.origins) };
  const settings: StatementSettings =
    statisticsLength > MAX_STATISTICS_PROPERTY_LENGTH ? { 'hive.stats.autogather': 'false' } : {};
  const createAtLocation = (location?: string) =>
    jobSessions.execute(
      buildCreateTableStatement(destination, { ...spec, location }, { isExternal, foragerProperties }),
      settings,
    );
  await createAtLocation(spec.location).catch((error: unknown) => {
    // With the location mode `prohibit`, the metastore rejects the default directory because the probe created it.
    if (!emptyLocation || !toErrorRecord(error).detail?.includes('Default location is not available')) throw error;
    return createAtLocation(emptyLocation);
  });
  return describeNewTable(context);
}

/**
 * Sets `state.ownsFiles`, which allows a DROP to delete the table's files. The directory is checked first if it differs
 * from `emptyLocation`, which happens if the server chose another location or rejected the probe.
 */
async function claimDirectory(
  context: WriteContext,
  table: TableDescription | undefined,
  emptyLocation: string | undefined,
): Promise<void> {
  const { destination, state, saveState } = context;
  const location = table?.location ?? '';
  if (!state.ownsFiles && location !== emptyLocation) {
    const directory = await (destination.partitionColumns.length === 0
      ? inspectTableDirectory(context, destination.name, location)
      : probeDirectory(context, location));
    assertDirectoryEmpty(directory);
    if (!directory) return;
  }
  state.ownsFiles = true;
  await saveState();
}

/**
 * Registers the partitions of the staged rows, so that the INSERT deletes no files in them, and throws if they contain
 * rows. This check is used for a partitioned table whose directory could not be probed.
 */
export async function assertPartitionsEmpty(
  context: WriteContext,
  stagedSubquery: string,
  settings: StatementSettings,
): Promise<void> {
  const counts = await countStagedRows(context, stagedSubquery, settings);
  const partitions = [...counts.keys()].map(parsePartitionKey);
  await registerPartitions(context, partitions);
  const isEmpty = (await countPartitionRows(context, partitions)).size === 0;
  assertDirectoryEmpty({ location: (await describeNewTable(context))?.location ?? '', isEmpty });
}

/** Drops the table if this run created it and no other writer has added rows to the table. */
export async function dropCreatedTable(session: HiveSession, state: WriterState): Promise<void> {
  const table = await describeTable(session, state.table, NO_SIGNAL);
  if (table?.properties[CREATOR_RUN_PROPERTY] !== state.runId) return;
  if (state.ownsFiles || state.publishSessionId !== undefined) {
    const [partitionColumn] = table.partitionColumns;
    // This filter matches every partition, so the rollback also works where strict mode cannot be disabled.
    const whereClause = partitionColumn
      ? ` WHERE coalesce(length(CAST(${quoteIdentifier(partitionColumn.name)} AS STRING)), 0) >= 0`
      : '';
    const fromClause = quoteTable(state.table) + whereClause;
    const runRowCount = state.publishSessionId === undefined ? 0 : getStagedRowCount(state.manifest);
    const query = runRowCount > 0 ? `SELECT count(*) FROM ${fromClause}` : `SELECT 1 FROM ${fromClause} LIMIT 1`;
    if (Number((await session.queryRows(query, NO_SIGNAL))[0]?.[0] ?? 0) > runRowCount) return;
  }
  await dropTable(session, state.table, state.ownsFiles ? 'delete' : 'keep', NO_SIGNAL);
}

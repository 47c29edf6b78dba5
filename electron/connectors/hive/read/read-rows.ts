import type { SourceBatch } from '#shared/model/batch.ts';
import { ForagerError, hasReason, toErrorRecord } from '#shared/model/errors.ts';
import { formatTypeName } from '#shared/model/logical-type.ts';
import type { HiveServer } from '../client/server-kind.ts';
import type { HiveSessionPool } from '../client/session-pool.ts';
import type { HiveSession, StatementOptions } from '../client/session.ts';
import { compileBatchAssembler } from './assemble-batch.ts';
import { runsAsFetchTask } from './fetch-task.ts';
import { fetchPages, alignPagesToSourceRows } from './pages.ts';
import {
  addValueChecks,
  isReadable,
  type Projection,
  buildHiveProjection,
  buildSparkProjection,
  buildIdentityProjection,
  type SelectedField,
  type ValueCheck,
} from './projection.ts';
import { assertRejectedSettingsAreSafe } from './rejected-settings.ts';
import { type Relation, buildSelect } from './relation.ts';
import { getResultRowLimit, preserveSortOrder } from './row-cap.ts';

export interface RowReadRequest {
  relation: Relation;
  members: SelectedField[];
  limit?: number;
  /** True if `members` are all of a query's columns in order, so the query can run unmodified. */
  hasAllColumns?: boolean;
  /**
   * The expected fraction of stored rows that match, if known. For `'all'`, a job would only copy the rows before the
   * server sends them. For `'selective'`, the server's single-threaded fetch task is faster than a job only on small
   * files.
   */
  scanExtent?: 'all' | 'selective';
  valueChecks?: ValueCheck[];
  /** True if `relation` reads a transactional table. */
  isTransactional?: boolean;
  /** True after a compaction has interrupted a read of `relation`. A job keeps its transaction open while it reads. */
  requiresJob?: boolean;
}

const SMALL_INPUT_FETCH_TASK_SETTINGS = { 'hive.fetch.task.conversion': 'more' };
const FETCH_TASK_SETTINGS = { ...SMALL_INPUT_FETCH_TASK_SETTINGS, 'hive.fetch.task.conversion.threshold': '-1' };
const JOB_SETTINGS = { 'hive.fetch.task.conversion': 'none' };
/**
 * A streaming fetch task outlives its transaction, so a compaction can delete its files (HIVE-25976). Hive 4 then skips
 * the compacted directory, which a later transaction wrote, without an error. With these settings it reads up to 8 MB
 * into its heap within the transaction, and runs a job for more.
 */
const SNAPSHOT_READ_SETTINGS = {
  ...SMALL_INPUT_FETCH_TASK_SETTINGS,
  'hive.fetch.task.caching': 'true',
  'hive.fetch.task.conversion.threshold': String(8 * 1024 * 1024),
};
const DELETED_FILE_PATTERN = /FileNotFoundException|File does not exist|BlockMissingException|Not enough history/;

function getPreferredSettings(
  { scanExtent, members, limit, isTransactional, requiresJob }: RowReadRequest,
  { major }: HiveServer,
  rejectedSettings: string[],
): StatementOptions['statementSettings'] {
  if (rejectedSettings.includes('hive.fetch.task.caching')) return undefined;
  // A job's result file may be TextFile, which Hive 1 enforces under SQL-standard authorization.
  if (major < 4 && rejectedSettings.includes('hive.query.result.fileformat')) return FETCH_TASK_SETTINGS;
  const canUseJob = members.every(({ type }) => isReadable(type, 'job'));
  if (isTransactional && canUseJob && limit === undefined) {
    if (requiresJob) return JOB_SETTINGS;
    if (major >= 4) return SNAPSHOT_READ_SETTINGS;
  }
  if (scanExtent !== 'selective') return scanExtent && FETCH_TASK_SETTINGS;
  return canUseJob ? SMALL_INPUT_FETCH_TASK_SETTINGS : FETCH_TASK_SETTINGS;
}

/** Returns a transient error if `error` reports that a compaction deleted a file during the read, or else `error`. */
function translateFetchError(error: unknown, { isTransactional }: RowReadRequest): unknown {
  const { detail = '' } = toErrorRecord(error);
  return isTransactional && hasReason(error, 'execution-failed') && DELETED_FILE_PATTERN.test(detail)
    ? new ForagerError('connection', 'hive.read.compacted', undefined, detail).withReason('cursor-expired')
    : error;
}

/**
 * Runs one SELECT and yields its rows as lossless canonical text. Returning from the generator closes the operation on
 * the server.
 */
export async function* readRows(sessions: HiveSessionPool, request: RowReadRequest): AsyncGenerator<SourceBatch> {
  const session = await sessions.acquire();
  try {
    const rejectedSettings = await session.rejectedSettings;
    const { server } = session;
    const options: StatementOptions = {
      statementSettings:
        server.sqlEngine === 'hive' ? getPreferredSettings(request, server, rejectedSettings) : undefined,
      keepsStrictMode: 'query' in request.relation,
    };
    const projection = addValueChecks(await selectProjection(session, request, options), request.valueChecks ?? []);
    const assembleBatch = compileBatchAssembler(projection);
    const sortedRelation = preserveSortOrder(request.relation, rejectedSettings);
    const statement = buildStatement({ ...request, relation: sortedRelation ?? request.relation }, projection);
    await assertRejectedSettingsAreSafe({ session, statement, options, members: request.members });
    const rowCap =
      request.limit === undefined ? await getResultRowLimit(session, sortedRelation !== undefined) : undefined;
    const operation = await session.startQuery(statement, options);
    let rowCount = 0;
    let isExhausted = false;
    // A selective fetch scans the table until its page is full, even if the consumer already has the rows that it needs.
    const shouldPrefetch = request.scanExtent !== 'selective';
    try {
      const { levelColumnIndex, expressions } = projection;
      const pages = fetchPages(operation, { shouldPrefetch });
      for await (const page of levelColumnIndex === undefined
        ? pages
        : alignPagesToSourceRows(pages, levelColumnIndex)) {
        if (page.columns.length !== expressions.length) throw new ForagerError('fatal', 'hive.read.columnsChanged');
        const batch = assembleBatch(page);
        rowCount += batch.rowCount;
        yield batch;
      }
      isExhausted = true;
      if (rowCount === rowCap?.rowCount) throw new ForagerError('fatal', 'hive.read.capReached', rowCap);
    } catch (error) {
      throw translateFetchError(error, request);
    } finally {
      const closePromise = operation.close();
      if (sessions.context.signal.aborted) await closePromise;
      // Pending prefetches have no timeout and would block the next statement, so the session is closed.
      if (shouldPrefetch && !isExhausted) void session.close();
    }
  } finally {
    sessions.release(session);
  }
}

async function selectProjection(
  session: HiveSession,
  request: RowReadRequest,
  options: StatementOptions,
): Promise<Projection> {
  const { members } = request;
  if (members.length === 0) return { expressions: ['1'], views: [], fields: [] };
  if (session.server.sqlEngine === 'spark') return buildSparkProjection(members);
  if (session.server.sqlEngine === 'impala') return buildIdentityProjection(members);
  const fetchProjection = buildHiveProjection(members, 'fetch');
  const jobProjection = buildHiveProjection(members, 'job');
  const unreadableMember = members.find(({ type }) => !isReadable(type, 'job'));
  if (!unreadableMember && String(fetchProjection.expressions) === String(jobProjection.expressions))
    return fetchProjection;
  if (await runsAsFetchTask(session, buildStatement(request, fetchProjection), options)) return fetchProjection;
  if (unreadableMember)
    throw new ForagerError('usage', 'hive.read.unreadableType', {
      field: unreadableMember.name,
      type: formatTypeName(unreadableMember.type),
    });
  return jobProjection;
}

function buildStatement(
  { relation, members, limit, hasAllColumns }: RowReadRequest,
  { expressions, views }: Projection,
): string {
  const isUnmodified = hasAllColumns && String(expressions) === String(buildIdentityProjection(members).expressions);
  return buildSelect(relation, isUnmodified ? { limit } : { expressions, views, limit });
}

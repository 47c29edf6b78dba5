import { quoteTable } from '#shared/connectors/hive/sql.ts';
import { ForagerError } from '#shared/model/errors.ts';
import type { Job, TargetSpec } from '#shared/model/job.ts';
import { NO_SIGNAL } from '#electron/connectors/api/call-options.ts';
import type { Client } from '#electron/connectors/api/connector.ts';
import { type SqlSession, requireSqlPushdown } from '#electron/connectors/api/sql-pushdown.ts';
import type { OpenTransfer } from '#electron/engine/open-transfer.ts';
import type { HandlerDirection } from '#electron/storage-handlers/plan/handler-direction.ts';

/** Matches a valid jar path. ADD JAR reads the rest of the line literally, so the path cannot be quoted. */
const JAR_PATH_PATTERN = /^[^\s;'"`$]+$/;

export const getHiveClient = (openTransfer: OpenTransfer, direction: HandlerDirection): Client =>
  direction.hiveSide === 'from' ? openTransfer.sourceClient! : openTransfer.targetClient;

/** Opens a dedicated session and adds `jars` to it, because added jars cannot be removed from a session. */
export async function openHandlerSession(
  { jars = [] }: Job,
  openTransfer: OpenTransfer,
  direction: HandlerDirection,
): Promise<SqlSession> {
  const invalidJar = jars.find((jar) => !JAR_PATH_PATTERN.test(jar));
  if (invalidJar !== undefined) throw new ForagerError('usage', 'cluster.bad-jar', { jar: invalidJar });
  const session = await requireSqlPushdown(getHiveClient(openTransfer, direction)).openSqlSession();
  for (const jar of jars) {
    await session.execute(`ADD JAR ${jar}`).catch((error: unknown) => {
      if (!(error instanceof ForagerError) || error.record.class !== 'fatal') throw error;
      throw new ForagerError('usage', 'cluster.jar-refused', { jar }, error.record.detail);
    });
  }
  return session;
}

/**
 * Returns the quoted name of the handler table. It is derived from `runId`, so the table can be dropped after a crash
 * without a journal entry.
 */
export function getHandlerTableName({ to }: Job, runId: string): string {
  const { stagingDatabase } = to as Partial<TargetSpec<'hive'>>;
  return quoteTable({ database: stagingDatabase, table: `forager_${runId.replaceAll('-', '_')}_handler` });
}

/**
 * Drops the handler tables of `runIds`, even after cancellation. The tables are external, so the store's data is
 * unaffected.
 */
export async function dropHandlerTables(hiveClient: Client, job: Job, runIds: string[]): Promise<void> {
  if (runIds.length === 0) return;
  const session = await requireSqlPushdown(hiveClient).openSqlSession(NO_SIGNAL);
  try {
    for (const runId of runIds)
      await session.execute(`DROP TABLE IF EXISTS ${getHandlerTableName(job, runId)}`, NO_SIGNAL);
  } finally {
    await session.close();
  }
}

import { quoteTable, type TableName } from '#shared/connectors/hive/sql.ts';
import { toErrorRecord } from '#shared/model/errors.ts';
import { isServerError } from '../client/server-error.ts';
import type { HiveSession } from '../client/session.ts';
import { dropTable } from './drop-table.ts';
import { NO_PURGE_CLAUSE } from './statements.ts';
import type { WriteContext } from './write-context.ts';
import { type WriterState, getScratchNamePrefix } from './writer-state.ts';

/**
 * Runs `inspect` on a short-lived external table that does not own its directory. `buildCreateStatement` builds the
 * CREATE statement up to its LOCATION clause. If the server rejects the statement, returns the result of
 * `onServerError`. The table exists until `dropProbeTable`, the next probe or `removeStagingData`.
 */
export async function withProbeTable<T>(
  { jobSessions, spec, destination, state, saveState }: WriteContext,
  buildCreateStatement: (quotedName: string) => string,
  inspect: (name: TableName) => Promise<T>,
  onServerError?: (reason: string) => T | undefined,
): Promise<T | undefined> {
  const name = {
    database: spec.stagingDatabase ?? destination.name.database,
    table: `${getScratchNamePrefix(state)}_probe`,
  };
  if (state.probeTable) await jobSessions.withSession((session) => dropProbeTable(session, state));
  state.probeTable = name;
  await saveState();
  try {
    await jobSessions.execute(`${buildCreateStatement(quoteTable(name))} ${NO_PURGE_CLAUSE}`);
  } catch (error) {
    if (isServerError(error)) return onServerError?.(toErrorRecord(error).detail ?? '');
    throw error;
  }
  return inspect(name);
}

export async function dropProbeTable(session: HiveSession, state: WriterState): Promise<void> {
  if (state.probeTable) await dropTable(session, state.probeTable, 'keep');
  state.probeTable = undefined;
}

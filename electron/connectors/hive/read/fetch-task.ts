import type { HiveSession, StatementOptions } from '../client/session.ts';

/** Returns whether HiveServer2 reads the table's files itself for `statement`, so no job writes a result file. */
export async function runsAsFetchTask(
  session: HiveSession,
  statement: string,
  options: StatementOptions,
): Promise<boolean> {
  const plan = (await session.queryRows(`EXPLAIN FORMATTED ${statement}`, options)).flat().join('');
  // A cached result also uses a fetch task, but reads a file that a job wrote.
  return new Set(plan.match(/"Stage-\d+"/g)).size === 1 && !plan.includes('Cached Query Result');
}

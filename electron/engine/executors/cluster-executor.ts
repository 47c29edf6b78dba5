import { dropHandlerTables, getHiveClient } from './cluster/handler-session.ts';
import { writeViaStorageHandler } from './cluster/write-via-storage-handler.ts';
import { findHandlerDirection } from '#electron/storage-handlers/plan/handler-direction.ts';
import { withRetry } from '../retry.ts';
import { commitRun, reportEmptyFields } from '../run/commit-run.ts';
import { recordFinalTarget } from '../run/dataset-identity.ts';
import { localExecutor } from './local-executor.ts';
import { openRun, ownsTarget } from './open-run.ts';
import type { RunExecutor } from './run-executor.ts';

/** Transfers all rows with one Hive statement, so the run has one split. */
export const clusterExecutor: RunExecutor = {
  ...localExecutor,
  runsOnCluster: true,
  dropTemporaryTables: ({ task, context }, openTransfer, stoppedRuns) =>
    withRetry(context, () =>
      dropHandlerTables(getHiveClient(openTransfer, findHandlerDirection(task.job)!), task.job, stoppedRuns),
    ),
  listSplits: () => Promise.resolve([{ id: 'cluster', definition: null }]),
  async executeRun(session, preparedRun) {
    const run = await openRun(session, preparedRun);
    await run.tracker.disablePause(run.signal);
    const counts = await writeViaStorageHandler(run, {
      transfer: session.task,
      openTransfer: preparedRun.openTransfer,
      sample: preparedRun.sample,
      isExclusiveTarget: ownsTarget(session),
    });
    await commitRun(run, session.lockedRun.record, counts);
    reportEmptyFields(run);
    await recordFinalTarget(session);
  },
};

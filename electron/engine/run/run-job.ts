import { skipsStoredKeys } from '#shared/mapping/resolve/check-incremental.ts';
import { serializePlannedEvent } from '#electron/persistence/formats/run-log.ts';
import { clusterExecutor } from '../executors/cluster-executor.ts';
import { dryRunExecutor } from '../executors/dry-run-executor.ts';
import { withStoredKeysSkipped } from '../executors/new-rows-executor.ts';
import { localExecutor } from '../executors/local-executor.ts';
import { createReplayExecutor } from '../executors/replay-executor.ts';
import type { RunExecutor } from '../executors/run-executor.ts';
import { createSyncExecutor } from '../executors/sync-executor.ts';
import { comparesWithTarget } from '../write-rules.ts';
import { prepareNewRun, prepareResumedRun } from './prepare-run.ts';
import { releaseCommittedWriter } from './release-writer.ts';
import type { RunSession } from './run-session.ts';
import { abandonCheckpoint, removeWorkFiles } from './stopped-run.ts';

/** Dry runs and replays inspect each row, so they run on the client regardless of `job.engine`. */
function selectExecutor({ task, tracker: { receipt } }: RunSession): RunExecutor {
  if (receipt.mode === 'sync') return createSyncExecutor(receipt.dryRun);
  if (receipt.dryRun) return dryRunExecutor;
  if (receipt.replayOf) return createReplayExecutor(receipt.replayOf);
  return task.job.engine === 'cluster' ? clusterExecutor : localExecutor;
}

/** Executes a run from planning to commit. The caller handles errors. */
export async function runJob(session: RunSession): Promise<void> {
  const baseExecutor = selectExecutor(session);
  const executor = skipsStoredKeys(session.task.job) ? withStoredKeysSkipped(baseExecutor) : baseExecutor;
  const { record } = session.lockedRun;
  // The differences that an earlier attempt found may be outdated, so a resume compares again.
  if (comparesWithTarget(record.job) && record.state.checkpoint) abandonCheckpoint(record);
  await prepareAndExecuteRun(session, executor);
  if (!session.openTransfer?.incrementalRead?.hasNewSource) return;
  // The watermark does not apply to this source. Writing a row of an incremental run twice has no effect.
  releaseCommittedWriter(session);
  await removeWorkFiles(session.history, session.task.run);
  session.tracker.enterPhase('prepare');
  await prepareAndExecuteRun(session, executor);
}

async function prepareAndExecuteRun(session: RunSession, executor: RunExecutor): Promise<void> {
  const { checkpoint } = session.lockedRun.record.state;
  const preparedRun = await (checkpoint
    ? prepareResumedRun(session, executor, checkpoint)
    : prepareNewRun(session, executor));
  const splitCount = preparedRun.checkpoint.splits.length;
  session.log.info(serializePlannedEvent({ isResumed: preparedRun.isResumed, splitCount }), 'planned');
  await executor.executeRun(session, preparedRun);
}

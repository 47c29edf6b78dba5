import { openReplaySource } from '../rejects/replay-source.ts';
import { recordFinalTarget } from '../run/dataset-identity.ts';
import { localExecutor, transferAndCommitRows } from './local-executor.ts';
import type { RunExecutor } from './run-executor.ts';

/** Returns an executor whose source is the rejects file of the run `replayOf`. */
export const createReplayExecutor = (replayOf: string): RunExecutor => ({
  ...localExecutor,
  openSource: ({ history, task }) => openReplaySource(history, replayOf, task.job),
  async executeRun(session, preparedRun) {
    await transferAndCommitRows(session, preparedRun, {
      // The rows already have every field that the original run read.
      request: preparedRun.mapping.readRequest,
      // The pages are already of maximum size, and merging would drop `replayedElements`.
      mergesPages: false,
    });
    await recordFinalTarget(session);
  },
});

import type { JobInput } from '#shared/model/run.ts';
import type { RunHistory } from '#electron/persistence/runs/run-history.ts';
import type { RecordedProgress, RunRecord } from '#electron/persistence/runs/run-record.ts';
import { INITIAL_RUN_STATE } from '#electron/persistence/runs/run-state.ts';
import { createEmptyCounts } from '../counts.ts';
import type { Transfer } from '../task.ts';
import { buildDatasetRefs, computeRunDigests } from '../transfer-identity.ts';

export function createRunRecord(
  history: RunHistory,
  transfer: Transfer,
  input: JobInput,
  { dryRun = false, again = false, replayOf }: { dryRun?: boolean; again?: boolean; replayOf?: string },
): RunRecord {
  const { job } = transfer;
  const digests = computeRunDigests(transfer, replayOf);
  const now = new Date();
  const runId = history.createRunId(digests.transferDigest, now);
  const receipt: RecordedProgress['receipt'] = {
    run: runId,
    ...createEmptyCounts(),
    verified: false,
    rejects: history.getFilePath(runId, 'rejects.jsonl'),
    warnings: [],
    ...buildDatasetRefs(transfer),
    mode: job.to.mode,
    job: input.file,
    dryRun,
    replayOf,
    startedAt: now.toISOString(),
    phases: { prepare: 0 },
    total: null,
    retries: 0,
    throttled: 0,
    resumable: false,
    discardable: false,
  };
  const initialProgress = { paused: false, rowsPerSecond: 0, throughput: [], log: [], splits: [], rejectGroups: [] };
  return {
    state: INITIAL_RUN_STATE,
    progress: { receipt, phase: 'prepare', maxRowsPerSecond: job.maxRowsPerSecond ?? null, ...initialProgress },
    input,
    job,
    connections: { from: transfer.from.connection, to: transfer.to.connection },
    ...digests,
    again,
    orphanedIdRanges: [],
  };
}

import type { RunProgress, RunStatus } from '#shared/model/run.ts';
import type { CommitResult } from '#electron/connectors/api/connector.ts';
import { type Checkpoint, type RunRecord, toRunProgress } from '../runs/run-record.ts';
import type { CommitChecks, RunState } from '../runs/run-state.ts';

export type StoredCommit = CommitChecks & { commitResult?: CommitResult };
export type StoredCheckpoint = Checkpoint & { commit?: StoredCommit };

/** With the receipt's status, these members encode a `RunState` in `run.json`. */
interface StoredState {
  checkpoint?: StoredCheckpoint;
  hasAbandonedCommit?: boolean;
  isClosed?: boolean;
}

export type StoredRunRecord = Omit<RunRecord, 'state' | 'progress'> & StoredState & { progress: RunProgress };

function decodeState(status: RunStatus, stored: StoredState): RunState {
  const { hasAbandonedCommit = false } = stored;
  if (status === 'done') return { stage: 'done', status, hasAbandonedCommit };
  const common = { status, hasAbandonedCommit };
  if (stored.isClosed) return { ...common, stage: 'closed' };
  if (!stored.checkpoint) return { ...common, stage: 'preparing' };
  const { commit, ...checkpoint } = stored.checkpoint;
  if (!commit) return { ...common, stage: 'transferring', checkpoint };
  const { commitResult, ...commitChecks } = commit;
  return commitResult
    ? { ...common, stage: 'committed', checkpoint, commitChecks, commitResult }
    : { ...common, stage: 'committing', checkpoint, commitChecks };
}

function encodeCommit(state: RunState): StoredCommit | undefined {
  if (state.stage === 'committed') return { ...state.commitChecks, commitResult: state.commitResult };
  return state.stage === 'committing' ? state.commitChecks : undefined;
}

export function decodeRunRecord(stored: StoredRunRecord): RunRecord {
  const { checkpoint, hasAbandonedCommit, isClosed, progress, ...record } = stored;
  const { status, ...receipt } = progress.receipt;
  const state = decodeState(status, { checkpoint, hasAbandonedCommit, isClosed });
  return { ...record, state, progress: { ...progress, receipt } };
}

export function encodeRunRecord(record: RunRecord): StoredRunRecord {
  const { state } = record;
  return {
    ...record,
    progress: toRunProgress(record),
    checkpoint: state.checkpoint && { ...state.checkpoint, commit: encodeCommit(state) },
    hasAbandonedCommit: state.hasAbandonedCommit || undefined,
    isClosed: state.stage === 'closed' || undefined,
  };
}

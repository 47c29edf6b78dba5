import type { RunStatus } from '#shared/model/run.ts';
import type { CommitResult } from '#electron/connectors/api/connector.ts';
import type { Checkpoint } from './run-record.ts';

export type StoppedStatus = Exclude<RunStatus, 'running' | 'done'>;

/** The results of the checks that precede the commit. */
export interface CommitChecks {
  targetRowCount: number | null;
  /** True if the read-back sample was verified before the commit. */
  isVerified: boolean;
}

/** The step that a running run executes, and from which a stopped run resumes. */
type Stage =
  /** Writing has not begun, or the checkpoint was abandoned. */
  | { stage: 'preparing'; checkpoint?: undefined }
  | { stage: 'transferring'; checkpoint: Checkpoint }
  /** The guards have passed, and the commit may have begun. */
  | { stage: 'committing'; checkpoint: Checkpoint; commitChecks: CommitChecks }
  | { stage: 'committed'; checkpoint: Checkpoint; commitChecks: CommitChecks; commitResult: CommitResult }
  /** The run cannot be resumed. Its status is `running` until its cleanup ends. */
  | { stage: 'closed'; checkpoint?: undefined };

export type RunState = Readonly<
  ((Stage & { status: 'running' | StoppedStatus }) | { stage: 'done'; status: 'done'; checkpoint?: undefined }) & {
    /** True if an attempt was abandoned during or after its commit, so all the run's rows may be in the target. */
    hasAbandonedCommit: boolean;
  }
>;

export type RunEvent =
  | { type: 'openWriter'; checkpoint: Checkpoint }
  | { type: 'prepareCommit'; commitChecks: CommitChecks }
  /** A precondition of the commit failed, so the commit changed nothing. */
  | { type: 'revokeCommit' }
  | { type: 'commit'; commitResult: CommitResult }
  | { type: 'complete' }
  | { type: 'stop'; status: StoppedStatus }
  | { type: 'resume' }
  /** Deletes the checkpoint. Unless `isCommitIdempotent` is set, a run whose commit may have begun is closed. */
  | { type: 'abandon'; isCommitIdempotent: boolean }
  | { type: 'close' };

export const INITIAL_RUN_STATE: RunState = { stage: 'preparing', status: 'running', hasAbandonedCommit: false };

export const isRunStopped = ({ status }: RunState): boolean => status !== 'running' && status !== 'done';

/** Returns whether the commit of the current checkpoint may have begun. */
export const hasStartedCommit = ({ stage }: RunState): boolean => stage === 'committing' || stage === 'committed';

/** Returns the state that follows `event`. Throws if `event` is not valid in `state`. */
export function transitionRunState(state: RunState, event: RunEvent): RunState {
  if (state.stage !== 'done') {
    const { stage, status, hasAbandonedCommit } = state;
    const common = { status, hasAbandonedCommit };
    const isRunning = status === 'running';
    switch (event.type) {
      case 'openWriter':
        if (!isRunning || stage === 'closed') break;
        // A resume continues in the stage that was saved with its checkpoint.
        return stage === 'preparing' ? { ...common, stage: 'transferring', checkpoint: event.checkpoint } : state;
      case 'prepareCommit':
        if (!isRunning || stage !== 'transferring') break;
        return { ...state, stage: 'committing', commitChecks: event.commitChecks };
      case 'revokeCommit':
        if (!isRunning || stage !== 'committing') break;
        return { ...common, stage: 'transferring', checkpoint: state.checkpoint };
      case 'commit':
        if (!isRunning || stage !== 'committing') break;
        return { ...state, stage: 'committed', commitResult: event.commitResult };
      case 'complete':
        // A dry run opens no writer, so it completes from `preparing`.
        if (!isRunning || (stage !== 'committed' && stage !== 'preparing')) break;
        return { stage: 'done', status: 'done', hasAbandonedCommit };
      case 'stop':
        return { ...state, status: event.status };
      case 'resume':
        if (isRunning || stage === 'closed') break;
        return { ...state, status: 'running' };
      case 'abandon':
        if (!hasStartedCommit(state)) return { ...common, stage: stage === 'closed' ? 'closed' : 'preparing' };
        return { status, hasAbandonedCommit: true, stage: event.isCommitIdempotent ? 'preparing' : 'closed' };
      case 'close':
        if (state.checkpoint) break;
        return { hasAbandonedCommit, stage: 'closed', status: status === 'interrupted' ? 'cancelled' : status };
    }
  }
  throw new Error(`Run event ${event.type} is not valid in stage ${state.stage} with status ${state.status}.`);
}

export function applyRunEvent(record: { state: RunState }, event: RunEvent): void {
  record.state = transitionRunState(record.state, event);
}

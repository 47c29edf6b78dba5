import { applyRunEvent } from '#electron/persistence/runs/run-state.ts';
import type { RunSession } from './run-session.ts';

/** Lets a run open a second writer. The first has committed and has nothing to revert, so its journal is deleted. */
export function releaseCommittedWriter(session: RunSession): void {
  const { lockedRun, tracker } = session;
  applyRunEvent(lockedRun.record, { type: 'abandon', isCommitIdempotent: true });
  lockedRun.record.writerState = session.writer = tracker.progress.isPauseDisabled = undefined;
}

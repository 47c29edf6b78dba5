import type { TargetSpec } from '#shared/model/job.ts';
import type { RowCounts } from '#shared/model/run.ts';
import type { PreparedCommit } from '../connectors/api/connector.ts';
import { GuardError } from '../connectors/api/guards.ts';

const FAIL_FAST_REJECT_COUNT = 2000;

export function assertRejectLimit({ mode, maxRejects }: TargetSpec, { rejected }: RowCounts): void {
  if (maxRejects !== undefined && rejected > maxRejects) {
    throw new GuardError('fatal', 'run.tooManyRejects', { count: rejected, limit: maxRejects });
  }
  if (maxRejects === undefined && mode === 'replace' && rejected > 0) {
    throw new GuardError('fatal', 'run.replaceWithRejects', { count: rejected });
  }
}

/**
 * Throws `run.hopeless` if at least `FAIL_FAST_REJECT_COUNT` rows were rejected and no row was accepted.
 * `acknowledgedCounts` excludes rows in flight, which may still be written.
 */
export function assertSomeRowsAccepted(acknowledgedCounts: RowCounts, liveCounts: RowCounts): void {
  if (acknowledgedCounts.rejected >= FAIL_FAST_REJECT_COUNT && liveCounts.written + liveCounts.skipped === 0) {
    throw new GuardError('fatal', 'run.hopeless', { count: acknowledgedCounts.rejected });
  }
}

/** Throws `run.allRejected` if every row was rejected, unless `maxRejects` is set. */
export function assertNotAllRejected({ maxRejects }: TargetSpec, { read, rejected }: RowCounts): void {
  if (maxRejects === undefined && read > 0 && rejected === read) {
    throw new GuardError('fatal', 'run.allRejected', { count: rejected });
  }
}

export function assertShrinkAllowed({ allowShrink }: TargetSpec, { replacements }: PreparedCommit): void {
  const shrunkDataset = replacements.find(({ before, after }) => after * 2 < before);
  if (shrunkDataset && !allowShrink) throw new GuardError('fatal', 'run.wouldShrink', shrunkDataset);
}

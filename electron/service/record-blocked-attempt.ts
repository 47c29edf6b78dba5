import type { BlockedAttempt } from '#shared/model/attempt.ts';
import type { JobInput } from '#shared/model/run.ts';
import { sanitizeError } from '../engine/sanitize-error.ts';
import { computeDigest } from '../persistence/runs/run-index.ts';
import type { RunHistory } from '../persistence/runs/run-history.ts';

type AttemptOutcome = Pick<BlockedAttempt, 'error'> &
  Partial<Pick<BlockedAttempt, 'dryRun' | 'from' | 'to' | 'blockers'>>;

export function recordBlockedAttempt(
  history: RunHistory,
  { file, params }: JobInput,
  outcome: AttemptOutcome,
): Promise<void> {
  const now = new Date();
  const id = history.createRunId(computeDigest(file), now);
  const defaults = { id, startedAt: now.toISOString(), file, params, dryRun: false, blockers: [] };
  return history.blockedAttempts.addAttempt({ ...defaults, ...outcome });
}

/** Returns the result of `operation`. Its error is recorded as a blocked attempt of `job`, unless it is a cancellation. */
export async function withAttemptRecording<Result>(
  history: RunHistory,
  job: JobInput,
  dryRun: boolean,
  operation: () => Promise<Result>,
): Promise<Result> {
  try {
    return await operation();
  } catch (cause) {
    const error = sanitizeError(cause);
    if (error.class !== 'cancelled') await recordBlockedAttempt(history, job, { error, dryRun });
    throw cause;
  }
}

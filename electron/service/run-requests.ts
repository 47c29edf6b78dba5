import { existsSync } from 'node:fs';
import { ForagerError } from '#shared/model/errors.ts';
import type { JobInput } from '#shared/model/run.ts';
import { getReplayMode } from '../engine/plan/history-check.ts';
import { assertResumable } from '../engine/run/stopped-run.ts';
import type { Transfer } from '../engine/task.ts';
import { computeRunDigests } from '../engine/transfer-identity.ts';
import { stripTombstoneSuffix } from '../persistence/jobs/job-moves.ts';
import { readJobFile } from '../persistence/jobs/saved-jobs.ts';
import type { RunRecord } from '../persistence/runs/run-record.ts';
import { assertSameServers } from './cleanup-service.ts';
import type { ServiceDependencies } from './service-dependencies.ts';

/** The resolved input of a run, a resume or a replay. Both planning and execution use it. */
export interface ResolvedRequest {
  transfer: Transfer;
  input: JobInput;
  replayOf?: string;
  resumedRecord?: RunRecord;
}

/** Resolves the request to resume `run`. Throws if `run` cannot be resumed. */
export async function resolveResume(
  { history, endpointResolver }: ServiceDependencies,
  run: string,
): Promise<ResolvedRequest & { resumedRecord: RunRecord }> {
  const resumedRecord = await history.readRecord(run);
  assertResumable(resumedRecord);
  const { replayOf } = resumedRecord.progress.receipt;
  const transfer = await endpointResolver.resolveTransfer(resumedRecord.job, { replay: replayOf !== undefined });
  assertSameServers(resumedRecord, transfer);
  return { transfer, input: resumedRecord.input, replayOf, resumedRecord };
}

/**
 * Resolves the request to replay the rejects of `run`. Throws if they cannot be replayed. Without `job`, the run's job
 * file is read again.
 */
export async function resolveReplay(
  { history, endpointResolver, jobMoves }: ServiceDependencies,
  run: string,
  job?: JobInput,
): Promise<ResolvedRequest> {
  const replayedRecord = await history.readRecord(run);
  const { status } = replayedRecord.state;
  const { mode, rejected, dryRun, prunedAt, startedAt } = replayedRecord.progress.receipt;
  if (status === 'running') throw new ForagerError('usage', 'run.busy', { run });
  if (mode === 'sync') throw new ForagerError('usage', 'sync.notReplayable');
  // After a dry run, a stopped run or a failed `replace`, the accepted rows are not in the target, so the rejects alone
  // would be an incomplete load.
  if (dryRun || (status !== 'done' && (status !== 'failed' || mode === 'replace')))
    throw new ForagerError('usage', 'run.notReplayable', { run });
  if (rejected === 0) throw new ForagerError('usage', 'run.noRejects', { run });
  if (prunedAt) throw new ForagerError('usage', 'run.rejectsPruned', { run });
  const input = job ?? (await readCurrentJob(await jobMoves.resolveJobFile(replayedRecord.input, startedAt)));
  const transfer = await endpointResolver.resolveTransfer(input, { replay: true });
  if (transfer.job.to.mode === 'sync') throw new ForagerError('usage', 'sync.notReplayable');
  transfer.job.to.mode = getReplayMode(transfer.job.to.mode);
  // The run passed its plan for overwriting these rows, so a replay into the same target needs no explicit mode.
  if (computeRunDigests(transfer).targetDigest === replayedRecord.targetDigest)
    transfer.job.to.isDefaultMode = undefined;
  return { transfer, input, replayOf: run };
}

/** Returns `input` with the current text of its file. Throws `replay.jobMissing` if the file no longer exists. */
export async function readCurrentJob(input: JobInput): Promise<JobInput> {
  const { file } = input;
  if (file === undefined) return input;
  if (!existsSync(file)) throw new ForagerError('usage', 'replay.jobMissing', { file: stripTombstoneSuffix(file) });
  return { ...input, text: await readJobFile(file) };
}

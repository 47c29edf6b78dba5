import type { Attempt, PruneCounts, PruneOptions } from '#shared/model/attempt.ts';
import { buildReceipt } from '../engine/run/build-receipt.ts';
import { getRunId, type RunHistory } from '../persistence/runs/run-history.ts';
import type { RunRecord } from '../persistence/runs/run-record.ts';
import { compareNewestFirst, toAttempt } from './attempt-service.ts';
import { findDeliveringRun } from './history-service.ts';
import { DAY_MS } from './retention-service.ts';
import type { ServiceDependencies } from './service-dependencies.ts';

/** Returns whether `record` is needed to finish the run, or to remove its staging or its rows from a server. */
function isUnfinished(record: RunRecord): boolean {
  const { status, resumable, discardable } = buildReceipt(record);
  return status === 'running' || resumable || discardable || record.orphanedIdRanges.length > 0;
}

async function hasUndeliveredRejects(history: RunHistory, record: RunRecord): Promise<boolean> {
  const { rejected, dryRun, prunedAt } = record.progress.receipt;
  return rejected > 0 && !dryRun && !prunedAt && (await findDeliveringRun(history, record)) === undefined;
}

const listTargetDigests = ({ targetDigest, aliases }: RunRecord) => [targetDigest, ...(aliases?.targetDigests ?? [])];

/**
 * Returns the ids of the last attempt and the last completed run of each job, and of the last completed run of each
 * appending transfer, which the duplicate-run guard reads. `attempts` must be sorted newest first.
 */
function findBaselineIds(attempts: Attempt[], records: Map<string, RunRecord>): Set<string> {
  const idsByKey = new Map<string, string>();
  for (const { id, jobFile, receipt, blocked } of attempts) {
    if ((receipt ?? blocked).dryRun) continue;
    const record = receipt && records.get(id);
    const isCompleted = receipt?.status === 'done';
    const hasAppended =
      receipt?.mode === 'append' && (isCompleted ? receipt.written > 0 : record!.state.hasAbandonedCommit);
    const keys = [
      jobFile && !receipt?.replayOf && `attempt ${jobFile}`,
      jobFile && !receipt?.replayOf && isCompleted && `completed ${jobFile}`,
      hasAppended && `transfer ${record!.transferDigest}`,
    ];
    for (const key of keys) if (key) idsByKey.getOrInsert(key, id);
  }
  return new Set(idsByKey.values());
}

/** Returns false if the run was resumed after it was listed. */
async function removeRun(history: RunHistory, runId: string): Promise<boolean> {
  const lockedRun = await history.lockRun(runId);
  try {
    if (!lockedRun || isUnfinished(lockedRun.record)) return false;
    await history.removeRun(lockedRun.record);
    return true;
  } finally {
    lockedRun?.release();
  }
}

/** Deletes the attempts that `options` selects. With `dryRun`, only counts them. An unreadable run is never deleted. */
export async function pruneHistory(
  { history, jobMoves }: ServiceDependencies,
  { minAgeDays, includesRejects, includesBaselines }: PruneOptions,
  dryRun: boolean,
): Promise<PruneCounts> {
  const cutoffTime = Date.now() - minAgeDays * DAY_MS;
  const { records } = await history.listRecords();
  const moves = await jobMoves.listMoves();
  const entries = [...records, ...(await history.blockedAttempts.listAttempts())];
  const attempts = entries.map((entry) => toAttempt(moves, entry)).sort(compareNewestFirst);
  const recordsById = new Map(records.map((record) => [getRunId(record), record]));
  const baselineIds = findBaselineIds(attempts, recordsById);
  // An unfinished replay reads the rejects of the run that it replays.
  const unfinishedIds = new Set(
    records.filter(isUnfinished).flatMap(({ progress: { receipt } }) => [receipt.run, receipt.replayOf]),
  );
  /** The targets of the retained runs that can be resumed or replayed. That is checked against every later run. */
  const guardedTargets = new Set<string>();
  const counts = { deletedCount: 0, unfinishedCount: 0, withRejectsCount: 0, baselineCount: 0 };
  const selectedAttempts: Attempt[] = [];

  for (const attempt of attempts.toReversed()) {
    const { id, receipt } = attempt;
    const record = receipt && recordsById.get(id);
    const targetDigests = record && !receipt.dryRun ? listTargetDigests(record) : [];
    let isRetained = Date.parse(receipt?.endedAt ?? attempt.startedAt) > cutoffTime;
    if (!isRetained && unfinishedIds.has(id)) {
      counts.unfinishedCount++;
      isRetained = true;
    } else if (!isRetained) {
      const hasRejects = record !== undefined && (await hasUndeliveredRejects(history, record));
      const isBaseline = baselineIds.has(id) || targetDigests.some((digest) => guardedTargets.has(digest));
      counts.withRejectsCount += Number(hasRejects);
      counts.baselineCount += Number(isBaseline);
      isRetained = (hasRejects && !includesRejects) || (isBaseline && !includesBaselines);
    }
    if (!isRetained) selectedAttempts.push(attempt);
    else if (receipt && (receipt.resumable || (receipt.rejected > 0 && !receipt.prunedAt)))
      for (const digest of targetDigests) guardedTargets.add(digest);
  }

  for (const { id, blocked } of selectedAttempts) {
    if (blocked && !dryRun) await history.blockedAttempts.removeAttempt(blocked);
    if (dryRun || blocked || (await removeRun(history, id))) counts.deletedCount++;
  }
  return counts;
}

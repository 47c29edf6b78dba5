import { rm, writeFile } from 'node:fs/promises';
import { buildReceipt } from '../engine/run/build-receipt.ts';
import { removeWorkFiles } from '../engine/run/stopped-run.ts';
import { readRetentionDays, writeRetentionDays } from '../persistence/runs/retention-setting.ts';
import {
  getRunId,
  type HistoryEntry,
  isReadable,
  parseStartTime,
  type RunHistory,
} from '../persistence/runs/run-history.ts';
import { getReplayKey, UNPRUNED_KEY } from '../persistence/runs/run-index.ts';
import type { RunRecord } from '../persistence/runs/run-record.ts';
import { pruneSpillDirectories } from '../persistence/runs/spill-directory.ts';
import { PRIVATE_FILE_MODE } from '../persistence/versioned-file.ts';
import { redactBlockedAttempt, redactRowData } from './redact-row-data.ts';
import type { ServiceDependencies } from './service-dependencies.ts';
import type { Service } from './service.ts';

export const DAY_MS = 86_400_000;

type RetentionService = Pick<Service, 'getRetentionDays' | 'setRetentionDays' | 'pruneRowData'>;

export function createRetentionService({ dataDirectory, history }: ServiceDependencies): RetentionService {
  return {
    getRetentionDays: () => readRetentionDays(dataDirectory),
    setRetentionDays: (days) => writeRetentionDays(dataDirectory, days),

    async pruneRowData() {
      const cutoffTime = Date.now() - (await readRetentionDays(dataDirectory)) * DAY_MS;
      let prunedCount = 0;
      for await (const entry of history.findRuns([UNPRUNED_KEY], (run) => parseStartTime(run) < cutoffTime)) {
        if (await pruneRun(history, entry, cutoffTime)) prunedCount++;
      }
      await history.blockedAttempts.redactAttempts((id) => parseStartTime(id) < cutoffTime, redactBlockedAttempt);
      await pruneSpillDirectories(dataDirectory, cutoffTime);
      return prunedCount;
    },
  };
}

function canContinue(record: RunRecord): boolean {
  const { status, resumable } = buildReceipt(record);
  return status === 'running' || resumable;
}

function isExpired(record: RunRecord, cutoffTime: number): boolean {
  const { startedAt, endedAt = startedAt } = record.progress.receipt;
  return !canContinue(record) && Date.parse(endedAt) < cutoffTime;
}

/** Returns false if the run, or an unfinished replay of it, still needs its row data. */
async function pruneRun(history: RunHistory, entry: HistoryEntry, cutoffTime: number): Promise<boolean> {
  const run = getRunId(entry);
  if (isReadable(entry) ? !isExpired(entry, cutoffTime) : entry.reason === 'newer-format') return false;
  for await (const replay of history.findRuns([getReplayKey(run)])) {
    if (isReadable(replay) && canContinue(replay)) return false;
  }
  if (isReadable(entry)) {
    const lockedRun = await history.lockRun(run);
    if (!lockedRun) return false;
    try {
      const { progress } = lockedRun.record;
      Object.assign(progress, redactRowData(progress), { log: [] });
      progress.receipt.prunedAt = new Date().toISOString();
      await lockedRun.save();
    } finally {
      lockedRun.release();
    }
  }
  // The mapping contains values from the sample, and the log contains the servers' error details.
  await Promise.all([
    writeFile(history.getFilePath(run, 'rejects.jsonl'), '', { mode: PRIVATE_FILE_MODE }),
    rm(history.getFilePath(run, 'mapping.json'), { force: true }),
    rm(history.getFilePath(run, 'log.jsonl'), { force: true }),
    removeWorkFiles(history, run),
  ]);
  await history.markPruned(run);
  return true;
}

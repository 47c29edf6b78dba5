import { writeFile } from 'node:fs/promises';
import { createTranslator } from '#shared/i18n/translate.ts';
import { ForagerError } from '#shared/model/errors.ts';
import type { Receipt, RunDetails } from '#shared/model/run.ts';
import { findNewerRuns, findRejectsDelivery, readReplayChain } from '../engine/plan/newer-runs.ts';
import { buildReceipt } from '../engine/run/build-receipt.ts';
import { isReadable, type RunHistory } from '../persistence/runs/run-history.ts';
import type { RunRecord } from '../persistence/runs/run-record.ts';
import { formatReport } from './format-receipt.ts';
import { writeRejectsCsv } from './rejects-csv.ts';
import type { ActiveRuns } from './run-service.ts';
import type { ServiceDependencies } from './service-dependencies.ts';
import type { Service } from './service.ts';

type HistoryService = Pick<Service, 'listRuns' | 'getRunDetails' | 'saveRejectsCsv' | 'saveReport'>;

/** Returns the id of the later run that delivered the rejects of `record`, if there is one. */
export async function findDeliveringRun(history: RunHistory, record: RunRecord): Promise<string | undefined> {
  const { rejected, dryRun } = record.progress.receipt;
  if (record.state.status === 'running' || rejected === 0 || dryRun) return undefined;
  const chain = await readReplayChain(history, record);
  const keys = [record.targetDigest, ...(record.aliases?.targetDigests ?? [])];
  return findRejectsDelivery(chain, await findNewerRuns(history, chain.at(-1)!, record.job.to, keys));
}

export function createHistoryService(
  { history, jobMoves, getLanguage }: ServiceDependencies,
  activeRuns: ActiveRuns,
): HistoryService {
  async function findPreviousReceipt({
    transferDigest,
    progress: { receipt },
  }: RunRecord): Promise<Receipt | undefined> {
    for await (const record of history.findTransferRuns([transferDigest])) {
      if (!isReadable(record)) continue;
      if (record.state.status === 'done' && record.progress.receipt.startedAt < receipt.startedAt)
        return buildReceipt(record);
    }
    return undefined;
  }

  async function getRunDetails(run: string): Promise<RunDetails> {
    const activeRun = activeRuns.get(run);
    const record = activeRun?.record ?? (await history.readRecord(run));
    const progress = activeRun?.progress ?? {
      ...record.progress,
      receipt: { ...buildReceipt(record), rejectsDeliveredBy: await findDeliveringRun(history, record) },
    };
    const job = await jobMoves.resolveJobFile(record.input, progress.receipt.startedAt);
    return { ...progress, job, previous: await findPreviousReceipt(record) };
  }

  return {
    getRunDetails,

    async listRuns() {
      const { records, unreadable } = await history.listRecords();
      return { runs: records.map(buildReceipt), unreadable };
    },

    async saveRejectsCsv(run, file) {
      if ((await history.readRecord(run)).progress.receipt.prunedAt)
        throw new ForagerError('usage', 'run.rejectsPruned', { run });
      await writeRejectsCsv(history.getFilePath(run, 'rejects.jsonl'), file, createTranslator(getLanguage()));
    },

    saveReport: async (run, file) =>
      writeFile(file, formatReport(await getRunDetails(run), createTranslator(getLanguage()))),
  };
}

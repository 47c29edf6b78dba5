import { createHash } from 'node:crypto';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { getNameKey } from '#shared/connectors/spec-settings.ts';
import type { Job } from '#shared/model/job.ts';
import type { JobInput } from '#shared/model/run.ts';
import { createPrivateDirectory, listDirectory, PRIVATE_FILE_MODE } from '../versioned-file.ts';
import type { RunRecord } from './run-record.ts';

/** The key under which every indexed run is listed. */
export const INDEXED_KEY = 'indexed';
/** The key under which the runs with unpruned row data are listed. */
export const UNPRUNED_KEY = 'unpruned';

export const computeDigest = (...parts: unknown[]): string =>
  createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 32);

export const getReplayKey = (replayOf: string): string => computeDigest('replay', replayOf);

// eslint-disable-next-line no-restricted-syntax -- 'file' is the stored label of the job file's path, not a store.
export const getJobFileKey = (file: string): string => computeDigest('file', file);

/** A job is identified by its file, and also by its connection and dataset names, because a file can move. */
export function getJobKeys({ from, to }: Job, { file }: JobInput): string[] {
  const names = [from, to].map((spec): unknown[] => [
    spec.connection.toLowerCase(),
    Reflect.get(spec, getNameKey(spec.store)),
  ]);
  return [computeDigest('job', names), ...(file === undefined ? [] : [getJobFileKey(file)])];
}

/** Returns the keys under which the guards look up a run. A dry run has no lookup keys. */
export function getLookupKeys({ job, input, targetDigest, aliases, progress: { receipt } }: RunRecord): string[] {
  if (receipt.dryRun) return [];
  return [
    targetDigest,
    ...(aliases?.targetDigests ?? []),
    ...(aliases?.transferDigests ?? []),
    ...(receipt.replayOf ? [getReplayKey(receipt.replayOf)] : getJobKeys(job, input)),
  ];
}

/**
 * Maps keys to run ids, so that a lookup does not read the whole history. Each entry is an empty file, `KEY/RUN`: it
 * needs no lock, and it remains valid when the run's record is damaged.
 */
export class RunIndex {
  readonly #directory: string;

  constructor(directory: string) {
    this.#directory = directory;
  }

  async addEntries(runId: string, keys: string[]): Promise<void> {
    await Promise.all(
      keys.map(async (key) => {
        await createPrivateDirectory(join(this.#directory, key));
        await writeFile(join(this.#directory, key, runId), '', { mode: PRIVATE_FILE_MODE });
      }),
    );
  }

  async removeEntries(runId: string, keys: string[]): Promise<void> {
    await Promise.all(keys.map((key) => rm(join(this.#directory, key, runId), { force: true })));
  }

  async listRunIds(keys: string[]): Promise<Set<string>> {
    return new Set((await Promise.all(keys.map((key) => listDirectory(join(this.#directory, key))))).flat());
  }
}

import { join } from 'node:path';
import pLimit from 'p-limit';
import { type JobMove, jobMovesFormat } from '../formats/attempts.ts';
import { createPrivateDirectory, readVersionedFile, writeVersionedFile } from '../versioned-file.ts';

const TOMBSTONE_SUFFIX_PATTERN = /\.deleted-\d+$/;

/**
 * Returns the path to which the deletion of `file` is recorded as a move. No file has this path, so a new job with the
 * same name does not inherit the runs of the deleted one.
 */
export const createTombstonePath = (file: string): string => `${file}.deleted-${Date.now()}`;

export const stripTombstoneSuffix = (file: string): string => file.replace(TOMBSTONE_SUFFIX_PATTERN, '');

/** Returns the current path of the job that was at `file` at `time`, an ISO 8601 instant. */
export const applyJobMoves = (moves: JobMove[], file: string, time: string): string =>
  moves.reduce((path, { from, to, movedAt }) => (from === path && movedAt >= time ? to : path), file);

/** Returns `file`, and every path from which a job may have been moved to it. */
export const listFormerPaths = (moves: JobMove[], file: string): string[] => [
  ...moves.reduceRight((paths, { from, to }) => (paths.has(to) ? paths.add(from) : paths), new Set([file])),
];

/** The log of renamed, relocated and deleted job files, oldest first. Run records keep the path that they started with. */
export class JobMoves {
  readonly #dataDirectory: string;
  readonly #file: string;
  readonly #runExclusive = pLimit(1);

  constructor(dataDirectory: string) {
    this.#dataDirectory = dataDirectory;
    this.#file = join(dataDirectory, 'job-moves.json');
  }

  /** Returns no moves if the file is unreadable, so that the history still opens. `addMove` then throws. */
  listMoves(): Promise<JobMove[]> {
    return this.#readMoves().catch(() => []);
  }

  addMove(from: string, to: string): Promise<void> {
    return this.#runExclusive(async () => {
      const moves = [...(await this.#readMoves()), { from, to, movedAt: new Date().toISOString() }];
      await createPrivateDirectory(this.#dataDirectory);
      await writeVersionedFile(this.#file, jobMovesFormat, { moves });
    });
  }

  /** Returns `job` with the current path of its file. `startedAt` is the time at which `job` was recorded. */
  async resolveJobFile<Job extends { file?: string }>(job: Job, startedAt: string): Promise<Job> {
    return job.file === undefined ? job : { ...job, file: applyJobMoves(await this.listMoves(), job.file, startedAt) };
  }

  async #readMoves(): Promise<JobMove[]> {
    return (await readVersionedFile(this.#file, jobMovesFormat))?.moves ?? [];
  }
}

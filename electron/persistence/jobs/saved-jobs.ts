import { createReadStream } from 'node:fs';
import { readFile, rename, rm, stat } from 'node:fs/promises';
import { basename, extname, join, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { parseJobDocument } from '#shared/job/job-document.ts';
import { createUniqueName } from '#shared/mapping/names.ts';
import { ForagerError } from '#shared/model/errors.ts';
import { JOB_VERSION } from '#shared/model/job.ts';
import { LIMITS } from '#shared/model/limits.ts';
import type { SavedJob } from '#shared/model/plan.ts';
import {
  encodeFileName,
  createPrivateDirectory,
  decodeFileName,
  listDirectory,
  ignoreNotFound,
} from '../versioned-file.ts';

const EXTENSION_PATTERN = /\.ya?ml$/i;

/** A character takes at most 4 bytes in a file name, whose limit is 255 bytes. */
const MAX_NAME_LENGTH = 60;

export const getJobName = (file: string): string => decodeFileName(basename(file).replace(EXTENSION_PATTERN, ''));

export const getJobsDirectory = (dataDirectory: string): string => join(dataDirectory, 'jobs');

export async function readJobFile(file: string): Promise<string> {
  try {
    // A pipe reports no size, so the read stops one byte after the limit.
    const bytes = Buffer.concat(await createReadStream(file, { end: LIMITS.jobFileBytes }).toArray());
    if (bytes.length > LIMITS.jobFileBytes) {
      throw new ForagerError('usage', 'job.tooLarge', { megabytes: LIMITS.jobFileBytes / 2 ** 20 });
    }
    return bytes.toString();
  } catch (error) {
    if (error instanceof ForagerError) throw error;
    throw new ForagerError('usage', 'store.jobUnreadable', { file }, (error as Error).message);
  }
}

/** Stores jobs in the data directory as ordinary job files. */
export class SavedJobs {
  readonly #directory: string;

  constructor(dataDirectory: string) {
    this.#directory = getJobsDirectory(dataDirectory);
  }

  async list(): Promise<SavedJob[]> {
    const names = (await listDirectory(this.#directory)).filter((name) => EXTENSION_PATTERN.test(name));
    const jobs = await Promise.all(names.map((name) => readJobMetadata(join(this.#directory, name))));
    return jobs.sort((a, b) => b.modifiedAt.localeCompare(a.modifiedAt));
  }

  async save(location: { name: string } | { file: string }, text: string): Promise<SavedJob> {
    const file = 'file' in location ? resolve(location.file) : await this.#findUnusedPath(location.name);
    const oldText = await ignoreNotFound(readFile(file, 'utf8'), '');
    if (Number(parseJobDocument(oldText).document.get('version')) > JOB_VERSION) {
      throw new ForagerError('usage', 'store.newer', { file }).withReason('newer-format');
    }
    await writeFileAtomic(file, text);
    return readJobMetadata(file);
  }

  /** Throws if `newName` is invalid or belongs to another job. Names are compared without case. */
  async rename(file: string, newName: string): Promise<SavedJob> {
    const name = newName.trim();
    if (name === '' || [...name].length > MAX_NAME_LENGTH)
      throw new ForagerError('usage', 'jobs.badName', { limit: MAX_NAME_LENGTH });
    const jobs = await this.list();
    if (!jobs.some((job) => job.file === file)) throw new ForagerError('usage', 'jobs.notInDataDirectory', { file });
    const otherJob = jobs.find((job) => job.file !== file && job.name.toLowerCase() === name.toLowerCase());
    if (otherJob) throw new ForagerError('usage', 'jobs.nameInUse', { name: otherJob.name });
    const newFile = join(this.#directory, encodeFileName(name) + extname(file));
    await rename(file, newFile);
    return readJobMetadata(newFile);
  }

  /** Returns the path of the deleted file, or undefined if there is no job `name`. */
  async remove(name: string): Promise<string | undefined> {
    const job = (await this.list()).find((savedJob) => savedJob.name === name);
    if (job) await rm(job.file);
    return job?.file;
  }

  /** Returns the path for a new job. A numeric suffix is appended if `name` is in use. */
  async #findUnusedPath(name: string): Promise<string> {
    await createPrivateDirectory(this.#directory);
    const usedNames = new Set((await this.list()).map((job) => job.name.toLowerCase()));
    const unusedName = createUniqueName(name, (candidate) => usedNames.has(candidate.toLowerCase()), ' ');
    return join(this.#directory, `${encodeFileName(unusedName)}.yaml`);
  }
}

async function readJobMetadata(file: string): Promise<SavedJob> {
  return { name: getJobName(file), file, modifiedAt: (await stat(file)).mtime.toISOString() };
}

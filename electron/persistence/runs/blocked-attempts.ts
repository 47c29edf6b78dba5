import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { BlockedAttempt } from '#shared/model/attempt.ts';
import { blockedAttemptFormat } from '../formats/attempts.ts';
import { createPrivateDirectory, listDirectory, readVersionedFile, writeVersionedFile } from '../versioned-file.ts';
import { getJobFileKey } from './run-index.ts';

const FILE_NAME_PATTERN = /^\d{8}-\d{6}-[0-9a-f]{8}\.[0-9a-f]{32}(\.redacted)?\.json$/;
const REDACTED_SUFFIX = '.redacted.json';

/**
 * Stores each blocked attempt in its own file, apart from the runs, so that the guards never read one. A file's name has
 * the attempt's id and a digest of its job's path, so a lookup opens only the files that match.
 */
export class BlockedAttempts {
  readonly #directory: string;

  constructor(dataDirectory: string) {
    this.#directory = join(dataDirectory, 'blocked');
  }

  /** Never rejects, because the caller reports the attempt's own error, which a disk error must not replace. */
  async addAttempt(attempt: BlockedAttempt): Promise<void> {
    await createPrivateDirectory(this.#directory)
      .then(() => writeVersionedFile(this.#getPath(attempt), blockedAttemptFormat, attempt))
      .catch(() => undefined);
  }

  /** Lists all attempts. An unreadable file is omitted. */
  listAttempts(): Promise<BlockedAttempt[]> {
    return Array.fromAsync(this.#iterateAttempts(() => true));
  }

  /** Yields the attempts of the jobs at `jobFiles` lazily, by descending id. */
  findJobAttempts(jobFiles: string[]): AsyncIterable<BlockedAttempt> {
    const digests = jobFiles.map(getJobFileKey);
    return this.#iterateAttempts((name) => digests.includes(name.split('.')[1]!));
  }

  /** Replaces each attempt that passes `includesId` with the result of `redactAttempt`, unless it is redacted already. */
  async redactAttempts(
    includesId: (id: string) => boolean,
    redactAttempt: (attempt: BlockedAttempt) => BlockedAttempt,
  ): Promise<void> {
    const isPending = (name: string) => !name.endsWith(REDACTED_SUFFIX) && includesId(name.split('.')[0]!);
    for await (const attempt of this.#iterateAttempts(isPending)) {
      await writeVersionedFile(this.#getPath(attempt, REDACTED_SUFFIX), blockedAttemptFormat, redactAttempt(attempt));
      await rm(this.#getPath(attempt), { force: true });
    }
  }

  async removeAttempt(attempt: BlockedAttempt): Promise<void> {
    for (const path of [this.#getPath(attempt), this.#getPath(attempt, REDACTED_SUFFIX)])
      await rm(path, { force: true });
  }

  #getPath({ id, file }: BlockedAttempt, suffix = '.json'): string {
    return join(this.#directory, `${id}.${getJobFileKey(file ?? '')}${suffix}`);
  }

  async *#iterateAttempts(includesName: (name: string) => boolean): AsyncIterable<BlockedAttempt> {
    const names = (await listDirectory(this.#directory)).filter(
      (name) => FILE_NAME_PATTERN.test(name) && includesName(name),
    );
    for (const name of names.sort().reverse()) {
      const attempt = await readVersionedFile(join(this.#directory, name), blockedAttemptFormat).catch(() => undefined);
      if (attempt && name.startsWith(`${attempt.id}.`)) yield attempt;
    }
  }
}

import { mkdtemp, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { createPrivateDirectory, listDirectory, ignoreNotFound } from '../versioned-file.ts';

const MAX_IDLE_MS = 7 * 86_400_000;

const getParentDirectory = (dataDirectory: string) => join(dataDirectory, 'verifying');

/** Creates a directory for the spill files of one `verify`. The files contain row keys. */
export async function createSpillDirectory(dataDirectory: string): Promise<string> {
  await pruneSpillDirectories(dataDirectory);
  await createPrivateDirectory(getParentDirectory(dataDirectory));
  return mkdtemp(join(getParentDirectory(dataDirectory), 'rows-'));
}

/**
 * Removes the spill directories of killed processes: the directories last modified before `cutoffTime`, or
 * `MAX_IDLE_MS` ago.
 */
export async function pruneSpillDirectories(dataDirectory: string, cutoffTime = 0): Promise<void> {
  const parent = getParentDirectory(dataDirectory);
  const expiryTime = Math.max(cutoffTime, Date.now() - MAX_IDLE_MS);
  for (const entry of await listDirectory(parent)) {
    if (!entry.startsWith('rows-')) continue;
    const directory = join(parent, entry);
    if ((await getLastModifiedTime(directory)) < expiryTime) await rm(directory, { recursive: true, force: true });
  }
}

/**
 * An append does not change the modification time of `directory`, so the modification times of its files are included.
 */
async function getLastModifiedTime(directory: string): Promise<number> {
  const paths = [directory, ...(await listDirectory(directory)).map((name) => join(directory, name))];
  const stats = await Promise.all(paths.map((path) => ignoreNotFound(stat(path), { mtimeMs: Infinity })));
  return Math.max(...stats.map(({ mtimeMs }) => mtimeMs));
}

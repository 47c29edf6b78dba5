import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { withLock } from '../lock.ts';
import { isRoot } from './programs.ts';

// Elasticsearch does not run as root, and the unprivileged user that runs it cannot access root's home directory.
const cacheHome = isRoot ? '/var/cache' : (process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'));

export const cacheDirectory = resolve(process.env.FORAGER_DEV_CACHE ?? join(cacheHome, 'forager-dev'));

/**
 * Returns the cache directory `name`, and calls `populate` on first use. After an interrupted `populate`, the directory
 * is emptied and populated again.
 */
export async function ensureCachedDirectory(
  name: string,
  populate: (directory: string) => Promise<unknown>,
): Promise<string> {
  const directory = join(cacheDirectory, name);
  const markerPath = `${directory}.complete`;
  const isPopulated = () => existsSync(markerPath) && existsSync(directory);
  if (isPopulated()) return directory;
  await withLock(`${directory}.lock`, async () => {
    if (isPopulated()) return;
    console.error(`Installing ${name} into ${cacheDirectory}`);
    await Promise.all([rm(markerPath, { force: true }), rm(directory, { recursive: true, force: true })]);
    await mkdir(directory, { recursive: true });
    await populate(directory);
    await writeFile(markerPath, '');
  });
  return directory;
}

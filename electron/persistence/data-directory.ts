import { resolve } from 'node:path';
import { ForagerError } from '#shared/model/errors.ts';

// The module calls `os.homedir()` on import, which throws if `HOME` is unset and the uid has no passwd entry.
const envPathsModule = await import('env-paths').catch((error: NodeJS.ErrnoException) => {
  if (error.code !== 'ERR_SYSTEM_ERROR') throw error;
});

/** Returns the directory that contains connections, jobs and runs. The GUI and the CLI share this directory. */
export function getDataDirectory(): string {
  const directory = process.env.FORAGER_HOME || envPathsModule?.default('forager', { suffix: '' }).data;
  if (directory === undefined) throw new ForagerError('usage', 'store.noDataDirectory');
  return resolve(directory);
}

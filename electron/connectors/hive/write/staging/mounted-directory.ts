import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { chmod, mkdir, open, rename, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { ForagerError } from '#shared/model/errors.ts';
import { findUserName } from '#electron/net/os-account.ts';
import {
  DIRECTORY_MODE,
  isModeClosedToOthers,
  FILE_MODE,
  type StagingDirectory,
  formatAclEntries,
  PRIVATE_MODE,
} from './directory-transport.ts';

const SETGID = 0o2000;

/** Runs setfacl with `args`. Returns false if setfacl is not installed or fails. */
const runSetfacl = (args: string[]): Promise<boolean> =>
  promisify(execFile)('setfacl', args).then(
    () => true,
    () => false,
  );

/** Opens a directory that is mounted on both the client and the cluster. */
export function openMountedDirectory(url: URL): StagingDirectory {
  const rootPath = fileURLToPath(url);
  const throwUnwritableError = (error: Error): never => {
    throw new ForagerError('fatal', 'hive.staging.unwritable', { folder: rootPath, reason: error.message }).withReason(
      'not-writable',
    );
  };

  async function writeFile(directory: string, name: string, bytes: Uint8Array): Promise<void> {
    await mkdir(join(rootPath, directory), { recursive: true, mode: DIRECTORY_MODE });
    // Hive ignores files whose names start with an underscore.
    const temporaryPath = join(rootPath, directory, `_${name}`);
    const file = await open(temporaryPath, 'w', FILE_MODE);
    await file.writeFile(bytes).finally(() => file.close());
    await rename(temporaryPath, join(rootPath, directory, name));
  }

  async function createPrivateDirectory(directory: string, readers: string[]): Promise<boolean> {
    const targetPath = join(rootPath, directory);
    await mkdir(rootPath, { recursive: true });
    await mkdir(targetPath, { recursive: true, mode: PRIVATE_MODE });
    const username = findUserName();
    // Runs setfacl once per user, because the whole command fails if one user name is unknown on the client.
    const canRead: boolean[] = [];
    for (const user of readers)
      canRead.push(user === username || (await runSetfacl(['-m', formatAclEntries([user]).join(), targetPath])));
    if (canRead[0]) return true;
    const { mode } = await stat(rootPath);
    if (!isModeClosedToOthers(mode)) return false;
    await chmod(targetPath, DIRECTORY_MODE | (mode & SETGID));
    return true;
  }

  async function renameDirectory(source: string, destination: string): Promise<void> {
    if (!existsSync(join(rootPath, destination))) await rename(join(rootPath, source), join(rootPath, destination));
  }

  return {
    createPrivateDirectory: (directory, readers) =>
      createPrivateDirectory(directory, readers).catch(throwUnwritableError),
    renameDirectory: (source, destination) => renameDirectory(source, destination).catch(throwUnwritableError),
    hasDirectory: (directory) => Promise.resolve(existsSync(join(rootPath, directory))),
    address: rootPath,
    concurrency: 2,
    writeFile: (directory, name, bytes) => writeFile(directory, name, bytes).catch(throwUnwritableError),
    // Hadoop does not decode percent escapes in a path.
    listLocations: () => Promise.resolve([`file://${decodeURIComponent(url.pathname)}`]),
    removeDirectory: (directory) =>
      rm(join(rootPath, directory), { recursive: true, force: true }).catch((error: NodeJS.ErrnoException) =>
        error.code === 'ENOTDIR' ? undefined : throwUnwritableError(error),
      ),
  };
}

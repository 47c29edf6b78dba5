import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** Returns whether every process of the server in `directory` is still running. */
export function isServerRunning(directory: string): boolean {
  const pids = readPids(directory);
  return pids.length > 0 && pids.every((pid) => isServerProcess(directory, pid));
}

/** Kills the server's processes and deletes `directory`. The data is disposable, so there is no graceful shutdown. */
export async function stopServer(directory: string): Promise<void> {
  for (const pid of readPids(directory).filter((recordedPid) => isServerProcess(directory, recordedPid))) {
    // Unlike `process.kill`, this does not throw if the process has already exited.
    spawnSync('sh', ['-c', `kill -9 -${pid}`]);
    while (isServerProcess(directory, pid)) await sleep(50);
  }
  await rm(directory, { recursive: true, force: true, maxRetries: 5 });
}

function readPids(directory: string): number[] {
  const file = join(directory, 'pids');
  return existsSync(file) ? readFileSync(file, 'utf8').trim().split('\n').map(Number) : [];
}

/**
 * A recorded `pid` may have been reused, for example after a reboot. A server process has `directory` in its arguments.
 */
function isServerProcess(directory: string, pid: number): boolean {
  const { stdout, error } = spawnSync('ps', ['-ww', '-o', 'args=', '-p', String(pid)], { encoding: 'utf8' });
  if (error)
    throw new Error('The server harness needs `ps`. On Debian or Ubuntu: sudo apt-get install procps', {
      cause: error,
    });
  return stdout.includes(directory);
}

import { mkdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** Runs `action` while holding the inter-process lock `path`. A lock whose owner has exited is removed. */
export async function withLock<T>(path: string, action: () => Promise<T>): Promise<T> {
  mkdirSync(dirname(path), { recursive: true });
  while (!tryCreateSymlink(String(process.pid), path)) {
    if (isLockStale(path)) rmSync(path, { force: true });
    else await sleep(200);
  }
  try {
    return await action();
  } finally {
    rmSync(path, { force: true });
  }
}

/**
 * Returns false if `path` exists. A symbolic link is created atomically with its content, so only one process can
 * succeed.
 */
export function tryCreateSymlink(target: string, path: string): boolean {
  try {
    symlinkSync(target, path);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  }
}

function isLockStale(path: string): boolean {
  try {
    process.kill(Number(readlinkSync(path)), 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}

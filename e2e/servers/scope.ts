import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { cacheDirectory } from './install/cache.ts';
import { stopServer } from './processes.ts';

/**
 * A scope is a directory of servers with a common lifetime. The servers of this scope stop only on `npm run servers --
 * down`.
 */
export const persistentScope = join(cacheDirectory, 'kept');

/**
 * Returns the scope directory of this test run, and opens the scope if needed. Its contents are deleted when the run
 * ends.
 */
export function getRunDirectory(): string {
  openScope();
  return process.env.FORAGER_SERVER_SCOPE as string;
}

/**
 * Opens a scope for the servers that this process or its children start. They run until the returned function is called
 * or this process exits. A nested call has no effect, so the outermost scope owns the servers.
 */
export function openScope(): () => Promise<void> {
  if (process.env.FORAGER_SERVER_SCOPE) return () => Promise.resolve();
  const scope = join(cacheDirectory, 'runs', `${process.pid}-${Date.now().toString(36)}`);
  mkdirSync(scope, { recursive: true });
  process.env.FORAGER_SERVER_SCOPE = scope;
  const reaper = spawn(process.execPath, [join(import.meta.dirname, 'reaper.ts'), scope], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  reaper.unref();
  return async () => {
    delete process.env.FORAGER_SERVER_SCOPE;
    await closeScope(scope);
    reaper.stdin.destroy();
  };
}

export function listServerInstances(scope: string): string[] {
  if (!existsSync(scope)) return [];
  return readdirSync(scope, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map((entry) => entry.name);
}

export async function closeScope(scope: string): Promise<void> {
  await Promise.all(listServerInstances(scope).map((name) => stopServer(join(scope, name))));
  await rm(scope, { recursive: true, force: true, maxRetries: 5 });
}

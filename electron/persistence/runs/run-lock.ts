import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';

/**
 * The process that owns a run listens on a local socket. The operating system closes the socket when the process dies,
 * and unlike a process id, its address is never reused by an unrelated process.
 */
export interface LockOwner {
  host: string;
  address: string;
  /** A killed process does not delete its socket file, so each new owner increments `generation`. */
  generation: number;
}

export interface RunLock {
  owner: LockOwner;
  release: () => void;
}

/** An active run saves its record every few seconds, which is the only heartbeat that another host can observe. */
const HEARTBEAT_TIMEOUT_MS = 60_000;

export async function isOwnerAlive(owner: LockOwner, getSaveTime: () => Promise<number>): Promise<boolean> {
  return owner.host === hostname()
    ? isListening(owner.address)
    : Date.now() - (await getSaveTime()) < HEARTBEAT_TIMEOUT_MS;
}

/** Acquires the lock after `previousOwner` has exited. Returns undefined if another process acquired it first. */
export async function acquireLock(
  directory: string,
  previousOwner: LockOwner | undefined,
): Promise<RunLock | undefined> {
  const digest = createHash('sha256').update(directory).digest('hex').slice(0, 16);
  for (let generation = (previousOwner?.generation ?? 0) + 1; ; generation++) {
    const address = join(process.platform === 'win32' ? '\\\\.\\pipe' : tmpdir(), `forager-${digest}-${generation}`);
    const server = createServer((socket) => socket.destroy()).unref();
    try {
      await once(server.listen(address), 'listening');
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
      if (await isListening(address)) return undefined;
      continue;
    }
    if (previousOwner) await rm(previousOwner.address, { force: true }).catch(() => undefined);
    return { owner: { host: hostname(), address, generation }, release: () => void server.close() };
  }
}

async function isListening(address: string): Promise<boolean> {
  const socket = connect(address);
  try {
    await once(socket, 'connect');
    return true;
  } catch (error) {
    // A suspended process accepts no connections, so its listen backlog fills and connecting fails with EAGAIN.
    return (error as NodeJS.ErrnoException).code === 'EAGAIN';
  } finally {
    socket.destroy();
  }
}

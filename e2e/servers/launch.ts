import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  appendFileSync,
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:net';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { cacheDirectory } from './install/cache.ts';
import { isRoot, runProgram } from './install/programs.ts';
import { tryCreateSymlink } from './lock.ts';

/** `test` minimizes startup time and memory. `bench` uses the full JIT, larger heaps and default settings. */
export type Profile = 'test' | 'bench';

const NOBODY_UID = 65_534;
const START_TIMEOUT_MS = 600_000;

export const unprivilegedUid = isRoot ? NOBODY_UID : process.getuid?.();

/** The directory, ports and processes of one server instance. Server definitions use it to start the server. */
export class Launch {
  readonly directory: string;
  readonly profile: Profile;
  #exitReason: string | undefined;

  constructor(directory: string, profile: Profile) {
    this.directory = directory;
    this.profile = profile;
  }

  resolvePath(name: string): string {
    return join(this.directory, name);
  }

  writeFile(name: string, content: string): string {
    const path = this.resolvePath(name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  }

  /**
   * Reserves a free port. A JVM binds its port many seconds after it is chosen, so the port is below the ephemeral
   * range, and is reserved by a symbolic link that is valid while this server's directory exists.
   */
  async allocatePort(): Promise<number> {
    const claimsDirectory = join(cacheDirectory, 'ports');
    mkdirSync(claimsDirectory, { recursive: true });
    for (;;) {
      const port = 23_000 + Math.floor(Math.random() * 9000);
      const claimPath = join(claimsDirectory, String(port));
      if (!existsSync(claimPath)) rmSync(claimPath, { force: true });
      if (tryCreateSymlink(this.directory, claimPath) && (await canListen(port))) return port;
    }
  }

  /**
   * Starts `program` in a new process group. `args` must include the directory, by which `stopServer` identifies the
   * process. Returns its pid.
   */
  spawn(
    program: string,
    args: string[],
    options: { env?: NodeJS.ProcessEnv; uid?: number; gid?: number } = {},
  ): number | undefined {
    const logDescriptor = openSync(this.resolvePath('log'), 'a');
    const child = spawn(program, args, {
      ...options,
      env: { ...process.env, ...options.env },
      cwd: this.directory,
      detached: true,
      stdio: ['ignore', logDescriptor, logDescriptor],
    });
    closeSync(logDescriptor);
    child.on('error', (error) => (this.#exitReason = error.message));
    child.on('exit', (code, signal) => (this.#exitReason = `${basename(program)} exited with ${code ?? signal}`));
    child.unref();
    if (child.pid) appendFileSync(this.resolvePath('pids'), `${child.pid}\n`);
    return child.pid;
  }

  /** Like `spawn`, but under root it transfers the directory to the user `nobody` and runs `program` as that user. */
  async spawnUnprivileged(program: string, args: string[], env: NodeJS.ProcessEnv = {}): Promise<void> {
    if (isRoot) await runProgram('chown', ['-R', `${NOBODY_UID}:${NOBODY_UID}`, this.directory]);
    this.spawn(program, args, { env, ...(isRoot && { uid: NOBODY_UID, gid: NOBODY_UID }) });
  }

  /** Retries `request` until it succeeds, because an open port does not imply that the server is ready. */
  async waitUntil<T>(request: () => Promise<T>): Promise<T> {
    const deadline = Date.now() + START_TIMEOUT_MS;
    for (;;) {
      try {
        return await request();
      } catch (error) {
        if (this.#exitReason !== undefined || Date.now() > deadline) {
          const logTail = readFileSync(this.resolvePath('log'), 'utf8').slice(-6000);
          throw new Error(`${basename(this.directory)} did not start: ${this.#exitReason ?? 'timed out'}\n${logTail}`, {
            cause: error,
          });
        }
      }
      await sleep(300);
    }
  }
}

async function canListen(port: number): Promise<boolean> {
  const probe = createServer().listen(port, '127.0.0.1');
  try {
    await once(probe, 'listening');
    await once(probe.close(), 'close');
    return true;
  } catch {
    return false;
  }
}

import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { stringify } from 'yaml';
import { projectDirectory } from '#build/project.ts';
import { getRunDirectory } from '../servers/scope.ts';
import { parseExactJson, type Reply } from './http.ts';

// `npm test` sets this variable to the built program. If it is unset, tests run the sources and need no build.
export const DEFAULT_PROGRAM = process.env.FORAGER_TEST_PROGRAM ?? join(projectDirectory, 'electron/cli/main.ts');

// A large initial young generation saves a tenth of a short run's CPU time. Benchmarks run with the default.
const NODE_FLAGS = process.env.VITEST ? ['--min-semi-space-size=32'] : [];

export interface ForagerOptions {
  /**
   * A job, as an object (`version` is optional) or as the file's text. Its path is inserted after the first argument.
   */
  job?: object | string;
  /** `FORAGER_HOME`. Defaults to a new directory. Pass an earlier result's `home` to reuse its runs and connections. */
  home?: string;
  env?: Record<string, string | undefined>;
  /** If false, `--json` is omitted, so the output is human-readable. */
  json?: boolean;
  /** The command line's entry point, for a test that runs another version. */
  program?: string;
}

export interface ForagerResult {
  /** The exit code, or null if a signal terminated the process. */
  code: number | null;
  json: Reply;
  stdout: string;
  stderr: string;
  home: string;
}

/** Runs the real CLI to completion: `await runForager(['run', '--param', 'day=1'], { job })`. */
export function runForager(args: string[], options: ForagerOptions = {}): Promise<ForagerResult> {
  return startForager(args, options).finished;
}

/** Starts the real CLI, for a test that signals or kills it while it runs. */
export function startForager(
  args: string[],
  { job, home = createTempDirectory(), env, json = true, program = DEFAULT_PROGRAM }: ForagerOptions = {},
): { child: ChildProcess; home: string; finished: Promise<ForagerResult> } {
  const argsWithJob = job === undefined ? args : args.toSpliced(1, 0, writeJob(job));
  const child = spawn(process.execPath, [...NODE_FLAGS, program, ...argsWithJob, ...(json ? ['--json'] : [])], {
    env: { ...process.env, LC_ALL: 'C.UTF-8', FORAGER_HOME: home, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const finished = Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]).then(
    ([stdout, stderr]) => ({
      code: child.exitCode,
      json: json && stdout ? (parseExactJson(stdout) as unknown) : undefined,
      stdout,
      stderr,
      home,
    }),
  );
  return { child, home, finished };
}

/** Writes `job` to a temporary file, and returns its path. */
export function writeJob(job: object | string): string {
  const path = join(createTempDirectory(), 'job.yaml');
  writeFileSync(path, typeof job === 'string' ? job : stringify({ version: 1, ...job }));
  return path;
}

/** Returns the parsed lines of the rejects file of `receipt`. */
export function readRejects(receipt: { rejects: string }): Reply[] {
  return readFileSync(receipt.rejects, 'utf8').split('\n').filter(Boolean).map(parseExactJson);
}

/** Creates a directory that is deleted when the test run ends. */
export function createTempDirectory(): string {
  return mkdtempSync(join(getRunDirectory(), 'files-'));
}

import { execFile, type ExecFileOptions } from 'node:child_process';
import { existsSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';

export const isRoot = process.getuid?.() === 0;

export function findProgram(name: string): string | undefined {
  return (process.env.PATH ?? '')
    .split(delimiter)
    .map((directory) => join(directory, name))
    .find((path) => existsSync(path));
}

/** Runs `program` to completion and returns its stdout. On failure, the error includes the end of its output. */
export function runProgram(program: string, args: string[], options: ExecFileOptions = {}): Promise<string> {
  const execOptions = {
    maxBuffer: 2 ** 28,
    ...options,
    env: { ...process.env, ...options.env },
    encoding: 'utf8' as const,
  };
  return new Promise((resolve, reject) => {
    execFile(program, args, execOptions, (error, stdout, stderr) => {
      if (error) reject(new Error(`${basename(program)} failed:\n${(stdout + stderr).slice(-3000) || error.message}`));
      else resolve(stdout);
    });
  });
}

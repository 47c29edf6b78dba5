import { rmdir } from 'node:fs/promises';
import { ensureCachedDirectory } from './cache.ts';
import { findProgram, runProgram } from './programs.ts';

export function runMicromamba(purpose: string, args: string[]): Promise<string> {
  const program = findProgram('micromamba');
  if (!program) {
    throw new Error(`${purpose} is missing. Put micromamba on your PATH, and it will be installed from conda-forge.`);
  }
  return runProgram(program, [...args, '--channel', 'conda-forge']);
}

/** Returns the path of a cached conda-forge environment that contains `packages`. */
export function ensureCondaEnvironment(name: string, packages: string[]): Promise<string> {
  return ensureCachedDirectory(`conda/${name}`, async (directory) => {
    await rmdir(directory); // micromamba must create the directory itself.
    await runMicromamba(name, ['create', '--yes', '--quiet', '--prefix', directory, ...packages]);
  });
}

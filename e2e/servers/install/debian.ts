import { join } from 'node:path';
import { withLock } from '../lock.ts';
import { cacheDirectory } from './cache.ts';
import { findProgram, isRoot, runProgram } from './programs.ts';

/** Installs `packages` with apt-get. Throws an error that lists them if the user is not root or apt-get is missing. */
export async function installSystemPackages(purpose: string, packages: string[]): Promise<void> {
  if (!isRoot || !findProgram('apt-get')) {
    throw new Error(
      `${purpose} needs system packages. On Debian or Ubuntu: sudo apt-get install ${packages.join(' ')}`,
    );
  }
  const runAptGet = (...args: string[]) =>
    runProgram('apt-get', ['-qq', '-o', 'DPkg::Lock::Timeout=300', ...args], {
      env: { DEBIAN_FRONTEND: 'noninteractive' },
    });
  await withLock(join(cacheDirectory, 'apt.lock'), async () => {
    console.error(`Installing ${packages.join(', ')} with apt-get`);
    // One unreachable package source fails the update, although the other sources may suffice for the installation.
    await runAptGet('update').catch(() => undefined);
    await runAptGet('install', '--yes', '--no-install-recommends', ...packages);
  });
}

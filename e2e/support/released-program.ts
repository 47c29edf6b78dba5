import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { projectDirectory } from '#build/project.ts';
import { ensureCachedDirectory } from '../servers/install/cache.ts';
import { runProgram } from '../servers/install/programs.ts';

/** The commit of version 0.1.0, which wrote version 1 of every stored format. */
const RELEASED_COMMIT = '5570829';

/** Installs the released command line from the repository's history, and returns the path of its entry point. */
export async function installReleasedProgram(): Promise<string> {
  const directory = await ensureCachedDirectory(`forager-${RELEASED_COMMIT}`, async (target) => {
    const archive = join(target, 'source.tar');
    await mkdir(target, { recursive: true });
    await runProgram('git', ['-C', projectDirectory, 'archive', '--output', archive, RELEASED_COMMIT]);
    await runProgram('tar', ['-xf', archive, '-C', target]);
    await runProgram('npm', ['ci', '--prefix', target, '--omit=dev', '--ignore-scripts']);
  });
  return join(directory, 'electron/cli/main.ts');
}

// npm run test:packages: builds each package from the last commit, installs it in a temporary directory, and runs a
// transfer with it.
import assert from 'node:assert/strict';
import { existsSync, globSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { projectDirectory } from '#build/project.ts';
import { runPhases } from '#build/stages.ts';
import { getServer } from '../servers/index.ts';
import { runProgram } from '../servers/install/programs.ts';
import { openScope } from '../servers/scope.ts';
import { createTempDirectory, writeJob } from '../support/forager.ts';
import { queryHive } from '../support/hive.ts';
import { createScratchNames } from '../support/scratch.ts';
import { fetchDocuments } from '../support/search.ts';
import { runInPackagedWindow } from './packaged-window.ts';

const stopServers = openScope();
const [hive, search] = await Promise.all([getServer('hive4'), getServer('es8')]);
const names = createScratchNames({ hive, search });
const table = names.getName('source');
await queryHive(hive, `CREATE TABLE ${table} STORED AS ORC AS SELECT 9007199254740993 AS id, '上海' AS city`);

const checkoutDirectory = createTempDirectory();
const findArtifact = (pattern: string) =>
  globSync(join(checkoutDirectory, pattern))[0] ?? assert.fail(`No ${pattern} was built`);

// Simulates a user's shell: removes the `npm_` variables of the parent process, and the project's Node from `PATH`.
const userEnv = {
  ...Object.fromEntries(Object.keys(process.env).flatMap((name) => (/^npm_/.test(name) ? [[name, undefined]] : []))),
  PATH: process.env.PATH?.split(delimiter)
    .filter((directory) => !directory.includes('node_modules'))
    .join(delimiter),
};
const runNpm = (cwd: string, ...args: string[]) => runProgram('npm', args, { cwd, env: userEnv });

async function assertTransfer(
  label: string,
  run: (job: string, env: NodeJS.ProcessEnv) => Promise<unknown>,
): Promise<void> {
  const index = names.getName(label);
  const job = writeJob({ from: { hive: hive.url, table }, to: { elasticsearch: search.url, index }, key: ['id'] });
  await run(job, { ...userEnv, FORAGER_HOME: createTempDirectory() });
  assert.deepEqual(await fetchDocuments(search, index), {
    '9007199254740993': { id: 9007199254740993n, city: '上海' },
  });
}

function assertCliTransfer(label: string, program: string): Promise<void> {
  return assertTransfer(label, (job, env) =>
    runProgram(program, ['run', job], { env: { ...env, DISPLAY: undefined } }),
  );
}

async function assertNpmInstall(label: string, source: string): Promise<void> {
  const prefix = createTempDirectory();
  await runNpm(prefix, 'install', '--global', '--install-links', '--prefix', prefix, source);
  assert.ok(!existsSync(join(prefix, 'lib/node_modules/forager/node_modules/electron')), 'Electron was installed');
  await assertCliTransfer(label, join(prefix, 'bin/forager'));
}

const [tarDirectory, debDirectory] = [createTempDirectory(), createTempDirectory()];
const hasPassed = await runPhases([
  [
    Object.entries({
      build: async () => {
        await runProgram('git', ['clone', projectDirectory, checkoutDirectory]);
        await runNpm(checkoutDirectory, 'run', 'package', '--', '--allow-test-runtime');
        await runNpm(checkoutDirectory, 'pack');
      },
      'tar.gz': async () => {
        await runProgram('tar', ['-xzf', findArtifact('release/*.tar.gz'), '-C', tarDirectory]);
        await assertCliTransfer('tar', join(tarDirectory, 'forager/forager'));
      },
      deb: async () => {
        await runProgram('dpkg-deb', ['--extract', findArtifact('release/*.deb'), debDirectory]);
        await assertCliTransfer('deb', join(debDirectory, 'opt/forager/forager'));
      },
      // The window opens despite ELECTRON_RUN_AS_NODE only if the RunAsNode fuse is off.
      window: () =>
        assertTransfer('window', (job, env) =>
          runInPackagedWindow(join(tarDirectory, 'forager/forager-desktop'), job, {
            ...env,
            ELECTRON_RUN_AS_NODE: '1',
          }),
        ),
      tarball: () => assertNpmInstall('tarball', findArtifact('*.tgz')),
      git: () => assertNpmInstall('git', `git+${pathToFileURL(checkoutDirectory).href}`),
    }),
  ],
]);
await names.cleanUp();
await stopServers();
process.exitCode = hasPassed ? 0 : 1;

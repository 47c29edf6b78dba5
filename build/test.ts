// Entry point of `npm test -- [STAGE...] [--all]`.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Argument, Command } from 'commander';
import { getServer, type ServerName } from '#e2e/servers/index.ts';
import { openScope } from '#e2e/servers/scope.ts';
import { installReleasedProgram } from '#e2e/support/released-program.ts';
import { buildBundles } from './bundle.ts';
import { resolveElectronRuntime, getElectronVersion } from './electron-runtime.ts';
import { distDirectory, projectDirectory } from './project.ts';
import { createCommandStage, createParallelStage, runPhases, type Sequence, type Stage } from './stages.ts';

/** Returns a stage that runs the files of `project` that match `filters`, and saves their results and durations. */
function createVitestStage(project: string, filters: string[] = []): Stage {
  const reportFlags = ['--reporter=default', '--reporter=json', `--outputFile.json=test-results/${project}.json`];
  return createCommandStage('vitest', 'run', `--project=${project}`, ...reportFlags, ...filters);
}

const buildStages = { build: () => buildBundles() };

const checkStages = {
  format: createCommandStage('prettier', '--check', '--log-level', 'warn', '.'),
  lint: createCommandStage('eslint', '.'),
  // The e2e project includes build/.
  types: createParallelStage(
    ['shared', 'electron', 'renderer', 'e2e'].map((project) => createCommandStage('tsc', '-p', project)),
  ),
  imports: createCommandStage('depcruise', 'shared', 'electron', 'renderer'),
  unused: createCommandStage('knip'),
  unit: createVitestStage('unit'),
};

const windowStages = {
  window: async () => {
    const [runtime] = await Promise.all([resolveElectronRuntime(), getServer('hive4'), getServer('es8')]);
    console.log(`On Electron ${await getElectronVersion(runtime)}`);
    await createCommandStage('playwright', 'test')();
  },
};

/** The servers of the `servers` stage that `window` does not start first. Any other server starts on first use. */
const PRESTARTED_SERVERS: ServerName[] = [
  'solr',
  'hbase',
  'hdfs',
  'opensearch',
  'es7',
  'hive4-new-york',
  'es8-cluster',
];

/** Uses the core that is idle between the end of the checks and the end of `window`. */
async function prepareServerTests(): Promise<void> {
  for (const name of PRESTARTED_SERVERS) await getServer(name);
  await installReleasedProgram();
}

/** The subdirectories of e2e/ that each server test stage runs. */
const serverTestDirectories = {
  servers: readdirSync(join(projectDirectory, 'e2e')).filter((name) => name !== 'compatibility'),
  compatibility: ['compatibility'],
};

const stageNames = [buildStages, checkStages, windowStages, serverTestDirectories].flatMap(Object.keys);

/** Merges the selected server test stages, so that they share one worker pool and one queue of exclusive files. */
function createServerTestSequence(selectedNames: string[]): Sequence {
  const entries = Object.entries(serverTestDirectories).filter(([name]) => selectedNames.includes(name));
  if (entries.length === 0) return [];
  const filters = entries.flatMap(([, directories]) => directories.map((directory) => `e2e/${directory}/`));
  const stage = createParallelStage(['servers', 'exclusive'].map((project) => createVitestStage(project, filters)));
  return [[entries.map(([name]) => name).join(' + '), stage]];
}

await new Command('npm test --')
  .addArgument(new Argument('[stage...]', 'default: all stages except compatibility').choices(stageNames))
  .option('--all', 'run every stage')
  .action(async (requestedNames: string[], options: { all?: boolean }) => {
    const defaultNames = stageNames.filter((name) => name !== 'compatibility');
    const selectedNames = options.all ? stageNames : requestedNames.length > 0 ? requestedNames : defaultNames;
    const selectStages = (stages: Record<string, Stage>) =>
      Object.entries(stages).filter(([name]) => selectedNames.includes(name));
    if (selectedNames.includes('build')) process.env.FORAGER_TEST_PROGRAM = join(distDirectory, 'cli.js');
    const checkSequence = selectStages(checkStages);
    if (selectedNames.includes('window') && selectedNames.includes('servers'))
      checkSequence.push(['server startup', prepareServerTests]);
    const stopServers = openScope();
    const allPassed = await runPhases([
      [selectStages(buildStages)],
      // The window tests browse the servers' catalogs, so they run concurrently only with stages that change no data.
      [checkSequence, selectStages(windowStages)],
      [createServerTestSequence(selectedNames)],
    ]);
    await stopServers();
    const omittedNames = stageNames.filter((name) => !selectedNames.includes(name));
    if (omittedNames.length > 0)
      console.log(`Not run: ${omittedNames.join(', ')}. \`npm test -- --all\` runs every stage.`);
    process.exitCode = allPassed ? 0 : 1;
  })
  .parseAsync();

// Entry point of `npm run demo -- [--headless] [--all] [Electron flags]`.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Command } from 'commander';
import { buildBundles } from '#build/bundle.ts';
import { hasDisplay, openWindow } from '#build/open-window.ts';
import { distDirectory } from '#build/project.ts';
import { getServer, type ServerName } from '../servers/index.ts';
import { openScope } from '../servers/scope.ts';
import { createTempDirectory } from '../support/forager.ts';
import { loadBeatsIndices } from './beats.ts';
import { loadOrders } from './orders.ts';

const FIRST_JOB = 'orders-to-elasticsearch';
const cliPath = join(distDirectory, 'cli.js');

async function runDemo(electronFlags: string[], { headless = !hasDisplay, all = false }): Promise<number> {
  const connections: Record<string, ServerName> = {
    warehouse: 'hive4',
    search: 'es8',
    ...(all && { catalog: 'solr', lookup: 'hbase' }),
  };
  const jobs = [FIRST_JOB, 'beats-to-hive', ...(all ? ['orders-to-solr', 'orders-to-hbase'] : [])];
  // A separate data directory isolates the demo from the user's connections and history.
  const directory = createTempDirectory();
  const env = { ...process.env, FORAGER_HOME: join(directory, 'home') };
  const getJobPath = (job: string) => join(directory, `${job}.yaml`);

  console.log('Starting the servers and loading sample data. The first run also downloads them.');
  await Promise.all([
    buildBundles(headless ? ['cli'] : []),
    getServer('hive4').then(loadOrders),
    getServer('es8').then(loadBeatsIndices),
    ...Object.values(connections).map((name) => getServer(name)),
    ...jobs.map((job) => cp(join(import.meta.dirname, 'jobs', `${job}.yaml`), getJobPath(job))),
  ]);
  for (const [name, serverName] of Object.entries(connections)) {
    const { url } = (await getServer(serverName)) as { url: string };
    await promisify(execFile)(process.execPath, [cliPath, 'connections', 'add', name, url], { env });
    console.log(`  ${name.padEnd(10)} ${url}`);
  }

  if (!headless) {
    console.log(`The demo's jobs are in ${directory}\nClosing the window stops the servers and deletes their data.`);
    return openWindow([getJobPath(FIRST_JOB), ...electronFlags], { FORAGER_HOME: env.FORAGER_HOME });
  }
  for (const job of jobs) {
    console.log(`\n$ forager run ${job}.yaml`);
    const [exitCode] = (await once(
      spawn(process.execPath, [cliPath, 'run', getJobPath(job)], { env, stdio: 'inherit' }),
      'exit',
    )) as [number | null];
    if (exitCode !== 0) return exitCode ?? 1;
  }
  return 0;
}

await new Command('npm run demo --')
  .option('--headless', 'run the jobs on the command line and exit (the default where there is no display)')
  .option('--all', 'also start Solr and HBase')
  .argument('[Electron flags...]')
  .allowUnknownOption()
  .action(async (electronFlags: string[], options: { headless?: boolean; all?: boolean }) => {
    const stopServers = openScope();
    process.exitCode = await runDemo(electronFlags, options);
    await stopServers();
  })
  .parseAsync();

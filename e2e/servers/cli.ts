// Entry point of `npm run servers -- up|down|status [NAME...] [--bench]`.
import { join } from 'node:path';
import { Argument, Command } from 'commander';
import { serverDefinitions, type ServerName } from './catalog.ts';
import { findRunningServer, getInstanceName, startServerInScope } from './index.ts';
import { stopServer } from './processes.ts';
import { persistentScope, listServerInstances } from './scope.ts';

interface Options {
  bench?: boolean;
}

const getProfile = (options: Options) => (options.bench ? 'bench' : 'test');
const createNamesArgument = (syntax: string) => new Argument(syntax).choices(Object.keys(serverDefinitions));
const program = new Command('npm run servers --').description('Keeps real servers running between test runs.');

program
  .command('up')
  .description('install and start servers')
  .addArgument(createNamesArgument('<name...>'))
  .option('--bench', 'with the settings of the benchmarks')
  .action(async (serverNames: ServerName[], options: Options) => {
    const starts = serverNames.map(async (name) => {
      try {
        console.log(name, JSON.stringify(await startServerInScope(persistentScope, name, getProfile(options))));
      } catch (error) {
        console.error(error);
        process.exitCode = 1;
      }
    });
    await Promise.all(starts);
  });

program
  .command('down')
  .description('stop servers and delete their data; default: all servers')
  .addArgument(createNamesArgument('[name...]'))
  .option('--bench', 'those started with --bench')
  .action(async (serverNames: ServerName[], options: Options) => {
    const allInstances = listServerInstances(persistentScope).filter(
      (instance) => !options.bench || instance.endsWith('.bench'),
    );
    const instances =
      serverNames.length > 0 ? serverNames.map((name) => getInstanceName(name, getProfile(options))) : allInstances;
    await Promise.all(instances.map((instance) => stopServer(join(persistentScope, instance))));
  });

program
  .command('status')
  .description('show the addresses of running servers')
  .addArgument(createNamesArgument('[name...]'))
  .action((serverNames: ServerName[]) => {
    for (const instance of listServerInstances(persistentScope)) {
      if (serverNames.length > 0 && !serverNames.some((name) => instance.startsWith(`${name}.`))) continue;
      const descriptor = findRunningServer(join(persistentScope, instance));
      console.log(instance, descriptor ? JSON.stringify(descriptor) : 'is starting, or has exited');
    }
  });

await program.parseAsync();

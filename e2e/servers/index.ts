import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { EXCLUSIVE_SERVERS, serverDefinitions, type ServerName, type Servers } from './catalog.ts';
import { Launch, type Profile } from './launch.ts';
import { withLock } from './lock.ts';
import { isServerRunning, stopServer } from './processes.ts';
import { persistentScope, getRunDirectory } from './scope.ts';

export type { ServerName, Servers };

/**
 * Returns the descriptor of a real server that is ready for requests. A server started by `npm run servers -- up` is
 * reused. Otherwise the first caller starts it, all processes of the test run share it, and it stops when the run ends.
 * The first use downloads the server, so await this at the top level of a test file, where no timeout applies.
 */
export async function getServer<Name extends ServerName>(
  name: Name,
  profile: Profile = 'test',
): Promise<Servers[Name]> {
  if (EXCLUSIVE_SERVERS.includes(name) && process.env.VITEST && !process.env.FORAGER_TEST_EXCLUSIVE)
    throw new Error(`Server ${name} is exclusive. Add this test file to EXCLUSIVE_FILES in vitest.config.ts.`);
  const persistentServer = findRunningServer<Name>(join(persistentScope, getInstanceName(name, profile)));
  return persistentServer ?? startServerInScope(getRunDirectory(), name, profile);
}

export function startServerInScope<Name extends ServerName>(
  scope: string,
  name: Name,
  profile: Profile,
): Promise<Servers[Name]> {
  const directory = join(scope, getInstanceName(name, profile));
  return withLock(`${directory}.lock`, async () => {
    const runningServer = findRunningServer<Name>(directory);
    if (runningServer) return runningServer;
    await stopServer(directory);
    mkdirSync(directory);
    const launch = new Launch(directory, profile);
    const getDependency = <DependencyName extends ServerName>(dependencyName: DependencyName) =>
      scope === persistentScope
        ? startServerInScope(scope, dependencyName, profile)
        : getServer(dependencyName, profile);
    try {
      const descriptor = await serverDefinitions[name](launch, getDependency);
      launch.writeFile('addresses.json', JSON.stringify(descriptor));
      return descriptor;
    } catch (error) {
      await stopServer(directory);
      throw error;
    }
  });
}

export function getInstanceName(name: ServerName, profile: Profile): string {
  return `${name}.${profile}`;
}

export function findRunningServer<Name extends ServerName>(directory: string): Servers[Name] | undefined {
  const descriptorPath = join(directory, 'addresses.json');
  return existsSync(descriptorPath) && isServerRunning(directory)
    ? (JSON.parse(readFileSync(descriptorPath, 'utf8')) as Servers[Name])
    : undefined;
}

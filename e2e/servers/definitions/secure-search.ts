import { pbkdf2Sync, randomBytes, randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { compileLauncher } from '../install/java.ts';
import { runProgram } from '../install/programs.ts';
import type { Launch } from '../launch.ts';
import { createCertificate } from './certificate.ts';
import { formatAssignments } from './jvm.ts';
import { fetchHttpsText } from './readiness-probes.ts';
import {
  copyInstallation,
  installElasticsearch,
  HEALTH_PATH,
  spawnNode,
  type Distribution,
  type SearchServer,
} from './search.ts';

export interface SecureSearchServer extends SearchServer {
  /** The PEM file that a client must trust. */
  ca: string;
  /** A superuser, who can create API keys. */
  user: string;
  /**
   * The password of `user`, and of the users `owner`, `writer` and `reader`, who have privileges only on the indices
   * `own_*`.
   */
  password: string;
}

const VERSION = '8.7.1';

const PRIVILEGES = {
  owner: ['all'],
  writer: ['read', 'write', 'create_index', 'view_index_metadata'],
  reader: ['read', 'view_index_metadata'],
};

/** Starts Elasticsearch with TLS and mandatory authentication. */
export async function startSecureElasticsearch(launch: Launch): Promise<SecureSearchServer> {
  const distribution = await installElasticsearch(VERSION);
  await copyInstallation(launch, distribution);
  await addAnalysisPlugin(launch, distribution);
  const { ca, keyStore, keyStorePassword } = await createCertificate(launch, 'home/config');
  const [user, password] = ['admin', randomUUID()];
  writeUsers(launch, user, password);
  const port = await spawnNode(launch, {
    ...distribution,
    settings: {
      ...distribution.settings,
      'xpack.security.enabled': true,
      'xpack.security.http.ssl.enabled': true,
      'xpack.security.http.ssl.keystore.path': keyStore,
      'xpack.security.http.ssl.keystore.password': keyStorePassword,
    },
  });
  const url = `https://127.0.0.1:${port}`;
  await launch.waitUntil(() => fetchHttpsText(url + HEALTH_PATH, ca, `${user}:${password}`));
  return { url, port, ca, user, password };
}

/** Writes the file realm directly, because `elasticsearch-users` starts a JVM for each user. */
function writeUsers(launch: Launch, superuser: string, password: string): void {
  const [salt, iterationCount] = [randomBytes(32), 10_000];
  const key = pbkdf2Sync(password, salt, iterationCount, 32, 'sha512');
  const hash = ['{PBKDF2}' + iterationCount, salt.toString('base64'), key.toString('base64')].join('$');
  const restrictedUsers = Object.keys(PRIVILEGES);
  const roles = Object.entries(PRIVILEGES).map(
    ([role, privileges]) => `${role}:\n  ${JSON.stringify({ indices: [{ names: ['own_*'], privileges }] })}`,
  );
  launch.writeFile('home/config/roles.yml', roles.join('\n'));
  launch.writeFile('home/config/users', [superuser, ...restrictedUsers].map((user) => `${user}:${hash}`).join('\n'));
  launch.writeFile(
    'home/config/users_roles',
    [`superuser:${superuser}`, ...restrictedUsers.map((user) => `${user}:${user}`)].join('\n'),
  );
}

async function addAnalysisPlugin(launch: Launch, { home, javaHome }: Distribution): Promise<void> {
  const name = 'SecurityAnalysis';
  const descriptor = {
    name,
    classname: name,
    description: name,
    version: 1,
    'java.version': 17,
    'elasticsearch.version': VERSION,
  };
  launch.writeFile(`home/plugins/${name}/plugin-descriptor.properties`, formatAssignments(descriptor).join('\n'));
  const classDirectory = await compileLauncher(name, 17, [join(home, 'lib/*')]);
  await runProgram(join(javaHome, 'bin/jar'), [
    'cf',
    launch.resolvePath(`home/plugins/${name}/plugin.jar`),
    '-C',
    classDirectory,
    '.',
  ]);
}

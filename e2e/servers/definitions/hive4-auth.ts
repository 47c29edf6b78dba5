import { randomUUID } from 'node:crypto';
import { userInfo } from 'node:os';
import type { Launch } from '../launch.ts';
import { createCertificate } from './certificate.ts';
import type { HiveServer } from './hive-settings.ts';
import { HTTP_VARIABLES, spawnHive4 } from './hive4.ts';
import { writeSiteXml } from './jvm.ts';
import { startKdc, type Realm } from './kdc.ts';
import { exchangeBytes, encodeThriftCall } from './readiness-probes.ts';

export type KerberizedHiveServer = HiveServer & Realm;

export interface SecureHiveServer extends HiveServer {
  /** The PEM file that a client must trust. */
  ca: string;
  user: string;
  password: string;
  zooKeeperPort: number;
  zooKeeperNamespace: string;
}

// The test client cannot authenticate to these servers, so readiness is detected by the rejection of an invalid
// authentication request.
const UNKNOWN_MECHANISM = Buffer.from('\x01\0\0\0\x04NONE');
const ANONYMOUS_POST = Buffer.from('POST /cliservice HTTP/1.0\r\nContent-Length: 0\r\n\r\n');

export async function startHive4NoSasl(launch: Launch): Promise<HiveServer> {
  const port = await spawnHive4(launch, { settings: { 'hive.server2.authentication': 'NOSASL' } });
  await launch.waitUntil(() => exchangeBytes(port, encodeThriftCall('Unknown')));
  return { url: `jdbc:hive2://127.0.0.1:${port}/default;auth=noSasl`, port, directory: launch.directory };
}

/** Starts Hive 4 with TLS and password authentication, registered in the ZooKeeper at `zooKeeperPort`. */
export async function startSecureHive4(launch: Launch, zooKeeperPort: number): Promise<SecureHiveServer> {
  const { ca, keyStore, keyStorePassword } = await createCertificate(launch);
  const [user, password, zooKeeperNamespace] = ['analyst', randomUUID(), `hive-${randomUUID()}`];
  const port = await spawnHive4(launch, {
    classes: ['OneUserLogin'],
    properties: { 'login.user': user, 'login.password': password },
    settings: {
      'hive.server2.authentication': 'CUSTOM',
      'hive.server2.custom.authentication.class': 'OneUserLogin',
      'hive.server2.use.SSL': true,
      'hive.server2.keystore.path': keyStore,
      'hive.server2.keystore.password': keyStorePassword,
      'hive.server2.support.dynamic.service.discovery': true,
      'hive.server2.zookeeper.namespace': zooKeeperNamespace,
      'hive.zookeeper.quorum': `127.0.0.1:${zooKeeperPort}`,
    },
  });
  await launch.waitUntil(() => exchangeBytes(port, UNKNOWN_MECHANISM, ca));
  const url = `jdbc:hive2://127.0.0.1:${port}/default;ssl=true`;
  return { url, port, directory: launch.directory, ca, user, password, zooKeeperPort, zooKeeperNamespace };
}

export async function startHive4Kerberos(
  launch: Launch,
  { qop = 'auth', http = false } = {},
): Promise<KerberizedHiveServer> {
  const realm = await startKdc(launch);
  writeSiteXml(launch, 'core', {
    'hadoop.security.authentication': 'kerberos',
    // Tez requires the service user to own its local files, so the service principal is mapped to the operating system
    // user.
    'hadoop.security.auth_to_local': `RULE:[2:$1](hive)s/.+/${userInfo().username}/ DEFAULT`,
  });
  const port = await spawnHive4(launch, {
    http,
    properties: { 'java.security.krb5.conf': realm.krb5Config },
    settings: {
      'hive.server2.authentication': 'KERBEROS',
      'hive.server2.authentication.kerberos.principal': realm.servicePrincipal,
      'hive.server2.authentication.kerberos.keytab': realm.serviceKeytab,
      'hive.server2.authentication.spnego.principal': realm.httpPrincipal,
      'hive.server2.authentication.spnego.keytab': realm.serviceKeytab,
      'hive.server2.thrift.sasl.qop': qop,
      // Hadoop looks up the delegation token renewer before it reads any file, even without YARN.
      'yarn.resourcemanager.principal': realm.servicePrincipal,
    },
  });
  await launch.waitUntil(() => exchangeBytes(port, http ? ANONYMOUS_POST : UNKNOWN_MECHANISM));
  const variables = `;principal=${realm.servicePrincipal}${http ? HTTP_VARIABLES : `;saslQop=${qop}`}`;
  return { url: `jdbc:hive2://localhost:${port}/default${variables}`, port, directory: launch.directory, ...realm };
}

import { join } from 'node:path';
import { ensureJars } from '../install/maven.ts';
import type { Launch } from '../launch.ts';
import { createCertificate } from './certificate.ts';
import { spawnJava, writeSiteXml, type Settings } from './jvm.ts';
import { type Realm, startKdc } from './kdc.ts';
import { assertThriftResult, exchangeBytes, fetchText, encodeThriftCall } from './readiness-probes.ts';

export interface HBaseServer {
  /** The URL of the Thrift2 gateway with the unframed transport and the binary protocol. */
  url: string;
  port: number;
  /** The URL of the Thrift1 gateway to the same tables. */
  thrift1Url: string;
  thrift1Port: number;
  /** The URL of the Thrift2 gateway with the framed transport and the compact protocol. */
  compactUrl: string;
  compactPort: number;
  zooKeeperPort: number;
}

export interface SecureHBaseServer extends Realm {
  url: string;
  zooKeeperPort: number;
  /** The PEM file that a client must trust. */
  ca: string;
}

type ClusterRole = 'master' | 'regionServer1' | 'regionServer2';

export interface DistributedHBase extends Pick<HBaseServer, 'port' | 'zooKeeperPort'> {
  /** Sends SIGKILL, so that ZooKeeper notices the failure only when the session expires. */
  killServer(role: ClusterRole): void;
  startServer(role: ClusterRole): Promise<void>;
}

/** It exceeds the 40 s for which a run retries a lost connection, as HBase's default of 90 s does. */
const SESSION_TIMEOUT_MS = 60_000;

export async function startHBase(launch: Launch): Promise<HBaseServer> {
  const [port, thrift1Port, compactPort, zooKeeperPort] = await Promise.all([
    launch.allocatePort(),
    launch.allocatePort(),
    launch.allocatePort(),
    launch.allocatePort(),
  ]);
  await spawnCluster(launch, zooKeeperPort);
  await spawnDaemon(launch, ['thrift2.ThriftServer', '-p', String(port)]);
  await spawnDaemon(launch, ['thrift.ThriftServer', '-p', String(thrift1Port)]);
  await spawnDaemon(launch, ['thrift2.ThriftServer', '-p', String(compactPort), '--framed', '--compact']);
  await launch.waitUntil(() => assertThriftResult(port, 'listNamespaces'));
  await launch.waitUntil(() => assertThriftResult(thrift1Port, 'getTableNames'));
  const formatUrl = (gatewayPort: number) => `thrift://127.0.0.1:${gatewayPort}`;
  return {
    url: formatUrl(port),
    port,
    thrift1Url: formatUrl(thrift1Port),
    thrift1Port,
    compactUrl: formatUrl(compactPort),
    compactPort,
    zooKeeperPort,
  };
}

/** Starts a Thrift1 gateway to `hbase` that uses the HTTP transport. */
export async function startHttpGateway(launch: Launch, hbase: HBaseServer): Promise<{ url: string; port: number }> {
  const port = await launch.allocatePort();
  writeSiteXml(launch, 'hbase', {
    ...buildGatewaySettings(hbase.zooKeeperPort),
    'hbase.regionserver.thrift.http': true,
  });
  await spawnDaemon(launch, ['thrift.ThriftServer', '-p', String(port)]);
  const url = `http://127.0.0.1:${port}`;
  await launch.waitUntil(() => fetchText(url, 'POST', encodeThriftCall('getTableNames')));
  return { url, port };
}

/** Starts an HBase without a gateway that requires Kerberos with encryption, and also accepts TLS. */
export async function startSecureHBase(launch: Launch): Promise<SecureHBaseServer> {
  const [realm, zooKeeperPort] = [await startKdc(launch), await launch.allocatePort()];
  const { ca, keyStore, keyStorePassword } = await createCertificate(launch);
  writeSiteXml(launch, 'core', { 'hadoop.security.authentication': 'kerberos' });
  const settings = {
    'hbase.security.authentication': 'kerberos',
    'hbase.rpc.protection': 'privacy',
    'hbase.master.kerberos.principal': realm.servicePrincipal,
    'hbase.master.keytab.file': realm.serviceKeytab,
    'hbase.regionserver.kerberos.principal': realm.servicePrincipal,
    'hbase.regionserver.keytab.file': realm.serviceKeytab,
    'hbase.server.netty.tls.enabled': true,
    'hbase.server.netty.tls.client.auth.mode': 'NONE',
    'hbase.rpc.tls.keystore.location': keyStore,
    'hbase.rpc.tls.keystore.password': keyStorePassword,
  };
  await spawnCluster(launch, zooKeeperPort, settings, { 'java.security.krb5.conf': realm.krb5Config });
  await launch.waitUntil(() => exchangeBytes(zooKeeperPort, Buffer.from('srvr')));
  const url = `hbase://127.0.0.1:${zooKeeperPort}/hbase?principal=${realm.servicePrincipal.replace('localhost', '_HOST')}`;
  return { url, zooKeeperPort, ca, ...realm };
}

/** Starts ZooKeeper, the master, two region servers and a Thrift2 gateway, each in its own process. */
export async function startDistributedHBase(launch: Launch): Promise<DistributedHBase> {
  const [port, zooKeeperPort] = [await launch.allocatePort(), await launch.allocatePort()];
  await writeClusterSettings(launch, zooKeeperPort, {
    'hbase.cluster.distributed': true,
    'hbase.master.wait.on.regionservers.mintostart': 2,
    'hbase.zookeeper.property.clientPortAddress': '127.0.0.1',
    'hbase.zookeeper.property.admin.enableServer': false,
    'zookeeper.session.timeout': SESSION_TIMEOUT_MS,
  });
  const pids = new Map<ClusterRole, number | undefined>();
  const startServer = async (role: ClusterRole) =>
    void pids.set(
      role,
      await spawnDaemon(launch, [role === 'master' ? 'master.HMaster' : 'regionserver.HRegionServer']),
    );
  await spawnDaemon(launch, ['zookeeper.HQuorumPeer']);
  for (const role of ['master', 'regionServer1', 'regionServer2'] as const) await startServer(role);
  await spawnDaemon(launch, ['thrift2.ThriftServer', '-p', String(port)]);
  await launch.waitUntil(() => assertThriftResult(port, 'listNamespaces'));
  return { port, zooKeeperPort, startServer, killServer: (role) => void process.kill(pids.get(role)!, 'SIGKILL') };
}

/** Starts ZooKeeper, the master and the region servers in one process. */
async function spawnCluster(launch: Launch, zooKeeperPort: number, settings?: Settings, properties?: Settings) {
  await writeClusterSettings(launch, zooKeeperPort, settings);
  await spawnDaemon(launch, ['master.HMaster'], properties);
}

async function writeClusterSettings(launch: Launch, zooKeeperPort: number, settings?: Settings): Promise<void> {
  writeSiteXml(launch, 'hbase', {
    ...buildGatewaySettings(zooKeeperPort),
    'hbase.rootdir': `file://${launch.resolvePath('data')}`,
    'hbase.tmp.dir': launch.resolvePath('tmp'),
    'hbase.unsafe.stream.capability.enforce': false,
    'hbase.wal.provider': 'filesystem',
    'hbase.master.hostname': 'localhost',
    'hbase.master.ipc.address': '127.0.0.1',
    'hbase.master.port': await launch.allocatePort(),
    'hbase.master.info.port': -1,
    'hbase.unsafe.regionserver.hostname': 'localhost',
    'hbase.regionserver.ipc.address': '127.0.0.1',
    // The region servers share the master's process and configuration, so each binds an ephemeral port.
    'hbase.regionservers': launch.profile === 'bench' ? 1 : 2,
    'hbase.regionserver.port': 0,
    'hbase.regionserver.info.port': -1,
    ...settings,
  });
}

function buildGatewaySettings(zooKeeperPort: number): Settings {
  return {
    'hbase.zookeeper.quorum': '127.0.0.1',
    'hbase.zookeeper.property.clientPort': zooKeeperPort,
    'hbase.regionserver.thrift.ipaddress': '127.0.0.1',
    'hbase.thrift.info.port': -1,
    // Clients poll for the completion of each CREATE and DROP at multiples of `hbase.client.pause` milliseconds.
    'hbase.client.pause': 20,
  };
}

async function spawnDaemon(
  launch: Launch,
  [mainClass, ...args]: string[],
  properties?: Settings,
): Promise<number | undefined> {
  const jarDirectory = await ensureJars(
    'hbase-2.6.1',
    ['org.apache.hbase:hbase-thrift:2.6.1'],
    ['org.glassfish:javax.el'],
  );
  return spawnJava(launch, {
    heapMb: launch.profile === 'bench' ? 2048 : 1024,
    // Hadoop depends on an older servlet API, with which the HTTP gateway cannot start.
    classPath: [join(jarDirectory, 'javax.servlet-api-3.1.0.jar'), join(jarDirectory, '*')],
    properties,
    main: [`org.apache.hadoop.hbase.${mainClass}`, 'start', ...args],
  });
}

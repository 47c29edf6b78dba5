import { cp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { ensureCachedDirectory } from '../install/cache.ts';
import { compileLauncher, ensureInProcessShell, ensureJdk } from '../install/java.ts';
import { ensureJars, unpackArtifact } from '../install/maven.ts';
import { runProgram } from '../install/programs.ts';
import type { Launch } from '../launch.ts';
import { hiveProperties, buildHiveSettings, waitForHive, type HiveServer } from './hive-settings.ts';
import { spawnJava, writeSiteXml, type Settings } from './jvm.ts';

const VERSION = '4.0.1';

export const HTTP_VARIABLES = ';transportMode=http;httpPath=cliservice';

interface Variant {
  http?: boolean;
  /** The classes in `launchers/` that `settings` refers to. */
  classes?: string[];
  /** A class of `classes` and its arguments, to run instead of HiveServer2's own main class. */
  main?: string[];
  settings?: Settings;
  properties?: Settings;
}

export async function startHive4(launch: Launch, variant: Variant = {}): Promise<HiveServer> {
  return waitForHive(launch, await spawnHive4(launch, variant), variant.http ? HTTP_VARIABLES : '');
}

/** Spawns Hive 4, and returns the port that it will listen on. */
export async function spawnHive4(launch: Launch, variant: Variant): Promise<number> {
  const jarDirectory = await ensureJars(
    `hive-${VERSION}`,
    [
      ...['service', 'standalone-metastore-server'].map((name) => `org.apache.hive:hive-${name}:${VERSION}`),
      ...['client', 'hdfs'].map((name) => `org.apache.hadoop:hadoop-${name}:3.3.6`),
      ...['dag', 'mapreduce', 'runtime-library'].map((name) => `org.apache.tez:tez-${name}:0.10.4`),
    ],
    ['org.pac4j:pac4j-saml-opensamlv3', 'org.slf4j:slf4j-reload4j', 'org.apache.hadoop:hadoop-client-api'],
  );
  // hive-exec bundles its own versions of classes from other jars, so it must precede them on the class path.
  const execJar = join(jarDirectory, `hive-exec-${VERSION}.jar`);
  const classPath = [await ensureSessionJar(execJar), execJar, join(jarDirectory, '*')];
  if (launch.profile === 'test') classPath.unshift(...(await ensureInProcessShell(jarDirectory)));
  for (const name of [...(variant.classes ?? []), ...(variant.http ? ['LoopbackHttpHive'] : [])]) {
    classPath.push(await compileLauncher(name, 17, classPath));
  }
  const port = await launch.allocatePort();
  await cp(await ensureEmptyMetastore(jarDirectory), launch.resolvePath('metastore'), { recursive: true });
  writeSiteXml(launch, 'hive', {
    ...buildHiveSettings(launch, port),
    ...buildLocalTezSettings(launch),
    ...(launch.profile === 'test' && LOW_LATENCY_SETTINGS),
    'hive.scheduled.queries.executor.enabled': false,
    ...(variant.http && { 'hive.server2.transport.mode': 'http', 'hive.server2.thrift.http.port': 0 }),
    ...variant.settings,
  });
  const properties = { ...hiveProperties, ...variant.properties };
  const main = variant.http ? ['LoopbackHttpHive', String(port)] : ['org.apache.hive.service.server.HiveServer2'];
  await spawnJava(launch, { heapMb: 3072, classPath, properties, main: variant.main ?? main });
  return port;
}

/**
 * Returns a jar with only the `DagUtils` class of `execJar`. Each Tez session copies and checksums the jar that this
 * class was loaded from. Local tasks use the server's class path, so they need nothing else from that copy.
 */
async function ensureSessionJar(execJar: string): Promise<string> {
  const directory = await ensureCachedDirectory(`hive-${VERSION}-session-jar`, async (cwd) => {
    const jarTool = join(await ensureJdk(17), 'bin/jar');
    const classFile = 'org/apache/hadoop/hive/ql/exec/tez/DagUtils.class';
    await runProgram(jarTool, ['--extract', '--file', execJar, classFile], { cwd });
    await runProgram(jarTool, ['--create', '--file', 'session.jar', classFile], { cwd });
  });
  return join(directory, 'session.jar');
}

function buildLocalTezSettings(launch: Launch): Settings {
  return {
    'hive.execution.engine': 'tez',
    'tez.local.mode': true,
    'tez.local.mode.without.network': true,
    'tez.runtime.optimize.local.fetch': true,
    'tez.ignore.lib.uris': true,
    'tez.staging-dir': launch.resolvePath('tez-staging'),
    'hive.user.install.directory': launch.resolvePath('user'),
    'hive.jar.directory': launch.resolvePath('tez-jars'),
    'hive.server2.tez.initialize.default.sessions': false,
  };
}

/** Reduces Tez's polling intervals and buffer sizes, whose defaults are intended for a cluster. */
const LOW_LATENCY_SETTINGS: Settings = {
  'hive.stats.column.autogather': false,
  'tez.dag.status.pollinterval-ms': 20,
  'tez.task.get-task.sleep.interval-ms.max': 20,
  'tez.task.am.heartbeat.interval-ms.max': 20,
  'tez.runtime.io.sort.mb': 16,
  'tez.runtime.unordered.output.buffer.size-mb': 16,
};

/**
 * Returns a cached metastore with the official schema. Hive's auto-created schema has no transaction tables, and
 * shorter property columns.
 */
async function ensureEmptyMetastore(jarDirectory: string): Promise<string> {
  const directory = await ensureCachedDirectory(`hive-${VERSION}-metastore`, async (cwd) => {
    const toolsDirectory = await ensureJars('derby-tools', ['org.apache.derby:derbytools:10.14.2.0']);
    await unpackArtifact(`org.apache.hive:hive-standalone-metastore-server:${VERSION}:tar.gz:bin`, cwd);
    const releaseDirectory = join(cwd, `apache-hive-metastore-${VERSION}-bin`);
    const schemaPath = join(releaseDirectory, 'scripts/metastore/upgrade/derby/hive-schema-4.0.0.derby.sql');
    const databaseFlag = '-Dij.database=jdbc:derby:metastore;create=true';
    const classPath = `${jarDirectory}/*:${toolsDirectory}/*`;
    await runProgram(
      join(await ensureJdk(17), 'bin/java'),
      ['-cp', classPath, databaseFlag, 'org.apache.derby.tools.ij', schemaPath],
      { cwd },
    );
    await rm(releaseDirectory, { recursive: true });
  });
  return join(directory, 'metastore');
}

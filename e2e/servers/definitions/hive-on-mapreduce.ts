import { join } from 'node:path';
import { compileLauncher } from '../install/java.ts';
import { ensureJars } from '../install/maven.ts';
import type { Launch } from '../launch.ts';
import type { HBaseServer } from './hbase.ts';
import { hiveProperties, buildHiveSettings, waitForHive, type HiveServer } from './hive-settings.ts';
import { type Settings, spawnJava, writeSiteXml } from './jvm.ts';

// These artifacts are not on Maven Central, or conflict with the server's dependencies.
const EXCLUDED_ARTIFACTS = ['org.pentaho:*', 'org.glassfish:javax.el', 'org.apache.hbase:*', 'jdk.tools:*'];
// From version 2 on, Hive logs through Log4j 2.
const LOG4J_1_ARTIFACTS = ['org.slf4j:slf4j-log4j12', 'log4j:log4j'];

/** Starts Hive 1 or 2. `properties` are additional system properties. */
export function startLegacyHive(launch: Launch, version: string, properties: Settings = {}): Promise<HiveServer> {
  return startHiveOnMapReduce(launch, { hive: version, hadoop: '2.7.7' }, properties);
}

/** Starts Hive 3 with the storage handlers for Elasticsearch 7 and for `hbase`. */
export async function startHive3(launch: Launch, hbase: HBaseServer): Promise<HiveServer> {
  const handlerJarDirectory = await ensureJars(
    'hive-3.1.3-handlers',
    [
      'org.elasticsearch:elasticsearch-hadoop:7.17.11',
      'org.apache.hive:hive-hbase-handler:3.1.3',
      'org.apache.hbase:hbase-shaded-mapreduce:2.6.0-hadoop3',
      'io.opentelemetry:opentelemetry-api:1.15.0',
      'io.opentelemetry:opentelemetry-context:1.15.0',
      'io.opentelemetry:opentelemetry-semconv:1.15.0-alpha',
    ],
    ['*:*'],
  );
  writeSiteXml(launch, 'hbase', {
    'hbase.zookeeper.quorum': '127.0.0.1',
    'hbase.zookeeper.property.clientPort': hbase.zooKeeperPort,
  });
  return startHiveOnMapReduce(launch, { hive: '3.1.3', hadoop: '3.1.0' }, {}, join(handlerJarDirectory, '*'));
}

async function startHiveOnMapReduce(
  launch: Launch,
  versions: { hive: string; hadoop: string },
  properties: Settings,
  ...extraJars: string[]
): Promise<HiveServer> {
  const artifacts = [
    `org.apache.hive:hive-service:${versions.hive}`,
    `org.apache.hadoop:hadoop-common:${versions.hadoop}`,
    `org.apache.hadoop:hadoop-mapreduce-client-jobclient:${versions.hadoop}`,
  ];
  const jarDirectory = await ensureJars(`hive-${versions.hive}`, artifacts, [
    ...EXCLUDED_ARTIFACTS,
    ...(parseInt(versions.hive) > 1 ? LOG4J_1_ARTIFACTS : []),
  ]);
  const classPath = [join(jarDirectory, `hive-exec-${versions.hive}.jar`), join(jarDirectory, '*'), ...extraJars];
  classPath.push(await compileLauncher('LoopbackHive', 8, classPath));
  const port = await launch.allocatePort();
  writeSiteXml(launch, 'hive', {
    ...buildHiveSettings(launch, port),
    'datanucleus.schema.autoCreateAll': true,
    'hive.execution.engine': 'mr',
    'mapreduce.jobtracker.staging.root.dir': launch.resolvePath('mapreduce-staging'),
    ...(launch.profile === 'test' && { 'mapreduce.task.io.sort.mb': 16 }),
  });
  await spawnJava(launch, {
    version: 8,
    heapMb: 3072,
    classPath,
    properties: { ...hiveProperties, ...properties },
    main: ['LoopbackHive'],
  });
  return waitForHive(launch, port);
}

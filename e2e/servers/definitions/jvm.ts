import { mkdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { ensureJdk, type JavaVersion } from '../install/java.ts';
import type { Launch } from '../launch.ts';

export type Settings = Record<string, string | number | boolean>;

export interface JavaProgram {
  version?: JavaVersion;
  heapMb: number;
  classPath: string[];
  properties?: Settings;
  /** The main class and its arguments. */
  main: string[];
}

const OPENED_PACKAGES = [
  ...['io', 'lang', 'lang.invoke', 'lang.reflect', 'net', 'nio', 'time'].map((name) => `java.${name}`),
  ...['util', 'util.concurrent', 'util.concurrent.atomic', 'util.regex'].map((name) => `java.${name}`),
  'sun.nio.ch',
  'sun.util.calendar',
];

/** Returns the JVM flags that reduce the CPU time of a server in the `test` profile. */
export function getTuningFlags(launch: Launch): string[] {
  if (launch.profile === 'bench') return [];
  return [
    // The optimizing compiler and parallel garbage collection slow down short runs on few cores.
    ...['-XX:TieredStopAtLevel=1', '-XX:ReservedCodeCacheSize=200m', '-XX:+UseSerialGC', '-XX:-UsePerfData'],
    // Each time that the class metadata exceeds this threshold, the JVM runs a full collection.
    '-XX:MetaspaceSize=256m',
    // Page faults and TLB misses are expensive in a virtual machine.
    ...(process.platform === 'linux' ? ['-XX:+UseTransparentHugePages'] : []),
  ];
}

/** Returns the command that runs `program` with the `conf` directory of `launch` first on the class path. */
export async function prepareJavaCommand(launch: Launch, program: JavaProgram): Promise<[string, string[]]> {
  const { version = 17, heapMb, classPath, main } = program;
  writeLogSettings(launch);
  mkdirSync(launch.resolvePath('tmp'), { recursive: true });
  const properties: Settings = {
    'user.timezone': 'UTC',
    'file.encoding': 'UTF-8',
    'java.io.tmpdir': launch.resolvePath('tmp'),
    'java.net.preferIPv4Stack': true,
    // Without its native library, Hadoop spawns `chmod` for every local file. VFORK is the fastest launch mechanism.
    ...(process.platform === 'linux' && { 'jdk.lang.Process.launchMechanism': 'VFORK' }),
    ...program.properties,
  };
  const args = [
    `-Xmx${heapMb}m`,
    ...getTuningFlags(launch),
    // Bytecode verification and heap growth only slow down a test server.
    ...(launch.profile === 'test' ? ['-Xverify:none', `-Xms${heapMb / 2}m`] : []),
    ...(version > 8 ? OPENED_PACKAGES.map((name) => `--add-opens=java.base/${name}=ALL-UNNAMED`) : []),
    // Hadoop 2 reads the default Kerberos realm from this package.
    ...(version > 8 ? ['--add-exports=java.security.jgss/sun.security.krb5=ALL-UNNAMED'] : []),
    ...formatAssignments(properties).map((assignment) => `-D${assignment}`),
    ...['-cp', [launch.resolvePath('conf'), ...classPath].join(delimiter)],
    ...main,
  ];
  return [join(await ensureJdk(version), 'bin/java'), args];
}

export async function spawnJava(
  launch: Launch,
  program: JavaProgram,
  env: NodeJS.ProcessEnv = {},
): Promise<number | undefined> {
  // Java derives the file name encoding from the locale, and partition directory names may contain any character.
  return launch.spawn(...(await prepareJavaCommand(launch, program)), { env: { LC_ALL: 'C.UTF-8', ...env } });
}

/** Writes `settings` to `conf/<name>-site.xml`, in the configuration format of Hadoop, Hive and HBase. */
export function writeSiteXml(launch: Launch, name: string, settings: Settings): void {
  const properties = Object.entries(settings).map(
    ([key, value]) => `<property><name>${key}</name><value>${value}</value></property>`,
  );
  launch.writeFile(`conf/${name}-site.xml`, `<configuration>\n${properties.join('\n')}\n</configuration>\n`);
}

export function formatAssignments(settings: Settings): string[] {
  return Object.entries(settings).map(([key, value]) => `${key}=${value}`);
}

function writeLogSettings(launch: Launch): void {
  const pattern = '%d %p %c{1}: %.2000m%n';
  const log4j1 = formatAssignments({
    'log4j.rootLogger': 'WARN,console',
    'log4j.appender.console': 'org.apache.log4j.ConsoleAppender',
    'log4j.appender.console.layout': 'org.apache.log4j.PatternLayout',
    'log4j.appender.console.layout.ConversionPattern': pattern,
  });
  const log4j2 = formatAssignments({
    'rootLogger.level': 'WARN',
    'rootLogger.appenderRef.console.ref': 'console',
    'appender.console.type': 'Console',
    'appender.console.name': 'console',
    'appender.console.layout.type': 'PatternLayout',
    'appender.console.layout.pattern': pattern,
  });
  for (const name of ['log4j', 'hive-log4j']) launch.writeFile(`conf/${name}.properties`, log4j1.join('\n'));
  for (const name of ['log4j2', 'hive-log4j2']) launch.writeFile(`conf/${name}.properties`, log4j2.join('\n'));
}

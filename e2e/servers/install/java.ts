import { createHash } from 'node:crypto';
import { existsSync, globSync, readFileSync, realpathSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import { ensureCachedDirectory } from './cache.ts';
import { ensureCondaEnvironment } from './conda.ts';
import { findProgram, runProgram } from './programs.ts';

export type JavaVersion = 8 | 17;

/**
 * Returns the home directory of a JDK of exactly `version`, and installs the JDK if needed. Hive and Hadoop fail on
 * later versions.
 */
export async function ensureJdk(version: JavaVersion): Promise<string> {
  const javacPath = findProgram('javac');
  const installedHome = [
    process.env.JAVA_HOME,
    javacPath && getJavaHome(javacPath),
    ...globSync(['/usr/lib/jvm/*', '/Library/Java/JavaVirtualMachines/*/Contents/Home']),
  ].find((home) => home && readJavaVersion(home) === version);
  return (
    installedHome ??
    getJavaHome(join(await ensureCondaEnvironment(`jdk-${version}`, [`openjdk=${version}`]), 'bin/javac'))
  );
}

/** Compiles `launchers/<name>.java`, and returns the directory to add to the class path. */
export function compileLauncher(name: string, version: JavaVersion, classPath: string[]): Promise<string> {
  const source = join(import.meta.dirname, '../launchers', `${name}.java`);
  const hash = createHash('sha256').update(readFileSync(source)).digest('hex').slice(0, 12);
  return ensureCachedDirectory(`launchers/${name}-${version}-${hash}`, async (directory) => {
    const javac = join(await ensureJdk(version), 'bin/javac');
    await runProgram(javac, ['-proc:none', '-cp', classPath.join(delimiter), '-d', directory, source]);
  });
}

/**
 * Returns the class path entries of `launchers/InProcessShell.java` for the Hadoop and Javassist jars in `jarDirectory`.
 * They must precede those jars.
 */
export async function ensureInProcessShell(jarDirectory: string): Promise<string[]> {
  const jars = join(jarDirectory, '*');
  const launcherDirectory = await compileLauncher('InProcessShell', 17, [jars]);
  const name = `launchers/${basename(launcherDirectory)}-${basename(jarDirectory)}`;
  const shellDirectory = await ensureCachedDirectory(name, async (directory) => {
    const java = join(await ensureJdk(17), 'bin/java');
    await runProgram(java, ['-cp', [launcherDirectory, jars].join(delimiter), 'InProcessShell', directory]);
  });
  return [shellDirectory, launcherDirectory];
}

function getJavaHome(javac: string): string {
  return dirname(dirname(realpathSync(javac)));
}

function readJavaVersion(home: string): number | undefined {
  const releasePath = join(home, 'release');
  if (!existsSync(releasePath) || !existsSync(join(home, 'bin/javac'))) return undefined;
  return Number(/JAVA_VERSION="(?:1\.)?(\d+)/.exec(readFileSync(releasePath, 'utf8'))?.[1]);
}

import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { withLock } from '../lock.ts';
import { ensureCachedDirectory, cacheDirectory } from './cache.ts';
import { ensureCondaEnvironment } from './conda.ts';
import { ensureJdk } from './java.ts';
import { findProgram, runProgram } from './programs.ts';

/**
 * Returns a cached directory with `artifacts` (`group:artifact:version`) and their transitive dependencies, except
 * `excluded` (`group:artifact`).
 */
export function ensureJars(name: string, artifacts: string[], excluded: string[] = []): Promise<string> {
  return ensureCachedDirectory(`jars/${name}`, async (directory) => {
    const exclusions = excluded.map((artifact) => `<exclusion>${formatCoordinates(artifact)}</exclusion>`).join('');
    const dependencies = artifacts.map(
      (artifact) => `<dependency>${formatCoordinates(artifact)}<exclusions>${exclusions}</exclusions></dependency>`,
    );
    await writeFile(
      join(directory, 'pom.xml'),
      `<project><modelVersion>4.0.0</modelVersion>${formatCoordinates('forager:jars:1')}<packaging>pom</packaging>
      <dependencies>${dependencies.join('\n')}</dependencies></project>`,
    );
    await runDependencyPlugin(directory, 'copy-dependencies', '-DincludeScope=runtime');
  });
}

/** Unpacks the archive `artifact` (`group:artifact:version:type[:classifier]`) into `directory`. */
export function unpackArtifact(artifact: string, directory: string): Promise<void> {
  return runDependencyPlugin(directory, 'unpack', `-Dartifact=${artifact}`);
}

function formatCoordinates(artifact: string): string {
  const tags = ['groupId', 'artifactId', 'version'];
  return artifact
    .split(':')
    .map((value, index) => `<${tags[index]}>${value}</${tags[index]}>`)
    .join('');
}

async function runDependencyPlugin(directory: string, goal: string, option: string): Promise<void> {
  const maven = findProgram('mvn') ?? join(await ensureCondaEnvironment('maven', ['--no-deps', 'maven']), 'bin/mvn');
  const env = { JAVA_HOME: await ensureJdk(17), MAVEN_OPTS: `-XX:TieredStopAtLevel=1 ${process.env.MAVEN_OPTS ?? ''}` };
  const args = ['--quiet', '--batch-mode', `org.apache.maven.plugins:maven-dependency-plugin:3.8.1:${goal}`, option];
  // Maven 3.8 corrupts its local repository when two builds download the same file.
  await withLock(join(cacheDirectory, 'maven.lock'), () =>
    runProgram(maven, [...args, `-DoutputDirectory=${directory}`], { cwd: directory, env }),
  );
}

import { cp, mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { ensureCachedDirectory } from '../install/cache.ts';
import { ensureCondaEnvironment } from '../install/conda.ts';
import { ensureJdk } from '../install/java.ts';
import { unpackArtifact } from '../install/maven.ts';
import type { Launch } from '../launch.ts';
import { getTuningFlags, type Settings } from './jvm.ts';
import { fetchText } from './readiness-probes.ts';

export interface SearchServer {
  url: string;
  port: number;
}

export interface Distribution {
  product: 'elasticsearch' | 'opensearch';
  home: string;
  javaHome: string;
  settings?: Settings;
  jvmFlags?: string[];
}

// The serial collector lets garbage fill the heap, which would trip the real-memory circuit breaker.
const NO_HEAP_BREAKER = { 'indices.breaker.total.use_real_memory': false };
export const HEALTH_PATH = '/_cluster/health?wait_for_status=yellow&timeout=5s';

/**
 * Installs Elastic's minimal distribution from Maven Central, which supports no scripts, `scaled_float`, join or
 * reindex.
 */
export async function installElasticsearch(version: string): Promise<Distribution> {
  const directory = await ensureCachedDirectory(`elasticsearch-${version}`, (target) =>
    unpackArtifact(`org.elasticsearch.distribution.integ-test-zip:elasticsearch:${version}:zip`, target),
  );
  const majorVersion = parseInt(version);
  return {
    product: 'elasticsearch',
    home: join(directory, `elasticsearch-${version}`),
    javaHome: await ensureJdk(majorVersion < 7 ? 8 : 17),
    settings: {
      ...(majorVersion > 6 && NO_HEAP_BREAKER),
      ...(majorVersion > 7 && { 'xpack.security.enabled': false }),
    },
  };
}

export async function startElasticsearch(launch: Launch, version: string): Promise<SearchServer> {
  return startUnsecuredNode(launch, await installElasticsearch(version));
}

export async function startOpenSearch(launch: Launch, version: string): Promise<SearchServer> {
  const environment = await ensureCondaEnvironment(`opensearch-${version}`, [`opensearch=${version}`, 'openjdk=21']);
  const home = join(environment, 'libexec/opensearch');
  return startUnsecuredNode(launch, {
    product: 'opensearch',
    home,
    javaHome: join(environment, 'lib/jvm'),
    settings: NO_HEAP_BREAKER,
    // Version 3 replaces the Java security manager with an agent, and does not start without it.
    jvmFlags: parseInt(version) > 2 ? [`-javaagent:${launch.resolvePath('home/agent/opensearch-agent.jar')}`] : [],
  });
}

async function startUnsecuredNode(launch: Launch, distribution: Distribution): Promise<SearchServer> {
  await copyInstallation(launch, distribution);
  const port = await spawnNode(launch, distribution);
  const url = `http://127.0.0.1:${port}`;
  await launch.waitUntil(() => fetchText(url + HEALTH_PATH));
  return { url, port };
}

/** Copies the installation to the subdirectory `homeName`, because each node writes into its own installation. */
export async function copyInstallation(launch: Launch, { home }: Distribution, homeName = 'home'): Promise<void> {
  await cp(home, launch.resolvePath(homeName), { recursive: true, dereference: true });
  for (const name of [`${homeName}/plugins`, `${homeName}/logs`, 'tmp'])
    await mkdir(launch.resolvePath(name), { recursive: true });
}

/** Writes the configuration of the node in `homeName`. Returns its HTTP port, start script and environment. */
export async function configureNode(launch: Launch, distribution: Distribution, homeName = 'home') {
  const { product, javaHome, settings, jvmFlags = [] } = distribution;
  const port = await launch.allocatePort();
  const heapFlags = launch.profile === 'bench' ? ['-Xms2g', '-Xmx2g', '-XX:+UseG1GC'] : ['-Xms256m', '-Xmx1g'];
  const flags = [...heapFlags, `-Djava.io.tmpdir=${launch.resolvePath('tmp')}`, ...getTuningFlags(launch)];
  launch.writeFile(
    `${homeName}/config/jvm.options`,
    [...flags, ...jvmFlags, '-Dlog4j2.disable.jmx=true', '-Dfile.encoding=UTF-8'].join('\n'),
  );
  const nodeSettings: Settings = {
    'discovery.type': 'single-node',
    'network.host': '127.0.0.1',
    'http.port': port,
    'transport.port': await launch.allocatePort(),
    'cluster.routing.allocation.disk.threshold_enabled': false,
    ...settings,
  };
  launch.writeFile(`${homeName}/config/${product}.yml`, JSON.stringify(nodeSettings, null, 2));

  const prefix = product === 'elasticsearch' ? 'ES' : 'OPENSEARCH';
  const env = {
    JAVA_HOME: javaHome,
    [`${prefix}_JAVA_HOME`]: javaHome,
    [`${prefix}_TMPDIR`]: launch.resolvePath('tmp'),
  };
  return { port, script: launch.resolvePath(`${homeName}/bin/${product}`), env };
}

export async function spawnNode(launch: Launch, distribution: Distribution): Promise<number> {
  const { port, script, env } = await configureNode(launch, distribution);
  // Elasticsearch and OpenSearch do not start as root.
  await launch.spawnUnprivileged('bash', [script], env);
  return port;
}

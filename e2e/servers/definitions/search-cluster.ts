import type { Launch } from '../launch.ts';
import { fetchText } from './readiness-probes.ts';
import { configureNode, copyInstallation, installElasticsearch, type SearchServer } from './search.ts';

export interface ClusterNode {
  name: string;
  /** The file that contains the process id of the node's JVM. */
  pidFile: string;
  /** A killed node restarts as soon as this file does not exist. */
  holdFile: string;
}

/** `url` refers to the first node, which is the only master-eligible node, so tests kill only the other two nodes. */
export interface SearchCluster extends SearchServer {
  nodes: ClusterNode[];
}

const NODE_COUNT = 3;
const RESTART_LOOP = 'while true; do bash "$0" -p "$1"; while [ -e "$2" ]; do sleep 0.2; done; sleep 0.2; done';

export async function startSearchCluster(launch: Launch): Promise<SearchCluster> {
  const distribution = await installElasticsearch('8.7.1');
  const masterTransportPort = await launch.allocatePort();
  const nodes = await Promise.all(
    Array.from({ length: NODE_COUNT }, async (_, index) => {
      const name = `node${index}`;
      const settings = {
        ...distribution.settings,
        'node.name': name,
        'discovery.type': 'multi-node',
        'discovery.seed_hosts': `127.0.0.1:${masterTransportPort}`,
        ...(index === 0
          ? { 'transport.port': masterTransportPort, 'cluster.initial_master_nodes': name }
          : { 'node.roles': 'data,ingest' }),
      };
      await copyInstallation(launch, distribution, name);
      const files = { pidFile: launch.resolvePath(`${name}.pid`), holdFile: launch.resolvePath(`${name}.hold`) };
      return { name, ...files, ...(await configureNode(launch, { ...distribution, settings }, name)) };
    }),
  );
  for (const { script, pidFile, holdFile, env } of nodes)
    await launch.spawnUnprivileged('bash', ['-c', RESTART_LOOP, script, pidFile, holdFile], env);

  const { port } = nodes[0]!;
  const url = `http://127.0.0.1:${port}`;
  await launch.waitUntil(() => fetchText(`${url}/_cluster/health?wait_for_nodes=${NODE_COUNT}&timeout=5s`));
  return { url, port, nodes: nodes.map(({ name, pidFile, holdFile }) => ({ name, pidFile, holdFile })) };
}

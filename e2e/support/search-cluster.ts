import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import type { ClusterNode, SearchCluster } from '../servers/definitions/search-cluster.ts';
import { callJson } from './http.ts';

/**
 * Kills `node` with SIGKILL. It stays down until `restartNodes`. Resolves when the master has removed it from the
 * cluster.
 */
export async function killNode(cluster: SearchCluster, node: ClusterNode): Promise<void> {
  writeFileSync(node.holdFile, '');
  process.kill(Number(readFileSync(node.pidFile, 'utf8')), 'SIGKILL');
  await waitForNodeCount(cluster, cluster.nodes.length - 1);
}

/** Restarts the killed nodes, and resolves when all have joined. */
export async function restartNodes(cluster: SearchCluster): Promise<void> {
  for (const { holdFile } of cluster.nodes) rmSync(holdFile, { force: true });
  await waitForNodeCount(cluster, cluster.nodes.length);
}

async function waitForNodeCount(cluster: SearchCluster, nodeCount: number): Promise<void> {
  await callJson(cluster, 'GET', `/_cluster/health?wait_for_nodes=${nodeCount}&timeout=240s`);
}

import type { Message } from '#shared/i18n/message.ts';
import type { SolrApi } from '../client/solr-api.ts';
import { type CloudCluster, type CloudCollection, callCollectionsApi, type Replica } from '../cluster.ts';

/** Keys of a collection's state that `CREATE` takes under the same name. */
const COPIED_KEY = /^(property\..+|perReplicaState|maxShardsPerNode|autoAddReplicas)$/;
/** Keys that `getCreateParameters` derives, and keys that only describe the collection. */
const HANDLED_KEY =
  /^(configName|router|shards|replicationFactor|(nrt|tlog|pull)Replicas|numShards|health|znodeVersion|creationTimeMillis|aliases|PRS)$/;
const REPLICA_TYPES = ['NRT', 'TLOG', 'PULL'];

export const listActiveShards = ({ shards }: CloudCollection): [string, Replica[]][] =>
  Object.entries(shards)
    .filter(([, { state }]) => state === 'active')
    .map(([name, { replicas }]) => [name, Object.values(replicas)]);

/** Counts actual replicas, because ADDREPLICA does not update the collection's `nrtReplicas`. */
const countReplicas = (replicas: Replica[]): number[] =>
  REPLICA_TYPES.map((expected) => replicas.filter(({ type = 'NRT' }) => type === expected).length);

/** Returns the `CREATE` parameters that reproduce `collection`, provided that `findSwapBlocker` returns undefined. */
export function getCreateParameters(
  { collections, liveNodes }: CloudCluster,
  collection: string,
): Record<string, unknown> {
  const state = collections.get(collection)!;
  const { configName, router } = state;
  const shards = listActiveShards(state);
  const [nrtReplicas, tlogReplicas, pullReplicas] = countReplicas(shards[0]![1]);
  const nodes = new Set(shards.flatMap(([, replicas]) => replicas.map((replica) => replica.node_name)));
  return {
    ...Object.fromEntries(Object.entries(state).filter(([key]) => COPIED_KEY.test(key))),
    'collection.configName': configName,
    'router.name': router.name,
    'router.field': router.field ?? undefined,
    ...(router.name === 'implicit' ? { shards: shards.map(([name]) => name).join() } : { numShards: shards.length }),
    ...{ nrtReplicas, tlogReplicas, pullReplicas },
    createNodeSet: liveNodes
      .filter((node) => nodes.has(node))
      .sort()
      .join(),
  };
}

/** Returns the properties set by COLLECTIONPROP, or undefined if the account cannot read ZooKeeper. */
export async function readCollectionProperties(api: SolrApi, collection: string) {
  const [path, file] = [`/collections/${collection}`, 'collectionprops.json'];
  // Solr logs an error for a missing node, so the parent is listed first.
  const listing = await api.getOptional<{ tree: { children?: { text: string }[] }[] }>('/admin/zookeeper', { path });
  if (!listing) return undefined;
  if (!listing.tree[0]?.children?.some(({ text }) => text === file)) return {};
  const { znode } = await api.get<{ znode: { data?: string } }>('/admin/zookeeper', {
    path: `${path}/${file}`,
    detail: true,
  });
  return JSON.parse(znode.data ?? '{}') as Record<string, string>;
}

/** Returns the name of a feature of `state` that `CREATE` cannot reproduce. */
function findUnsupportedFeature(state: CloudCollection): string | undefined {
  const shards = listActiveShards(state);
  const { name: router, field } = state.router;
  // Without `router.field`, the shard of a document cannot be derived from its values.
  if (router === 'implicit' ? !field : router !== 'compositeId') return `router.name=${router}`;
  // SPLITSHARD creates names and hash ranges that `numShards` does not produce.
  const splitShard = router === 'compositeId' ? shards.find(([name]) => !/^shard\d+$/.test(name)) : undefined;
  if (splitShard) return splitShard[0];
  if (new Set(shards.map(([, replicas]) => countReplicas(replicas).join())).size !== 1) return 'replicas';
  const replicaKeys = shards.flatMap(([, replicas]) => replicas.flatMap((replica) => Object.keys(replica)));
  return (
    Object.keys(state).find((key) => !COPIED_KEY.test(key) && !HANDLED_KEY.test(key)) ??
    replicaKeys.find((key) => key.startsWith('property.'))
  );
}

/**
 * Returns why a new collection behind the alias `name` would not be equivalent to `collection`, or undefined if it
 * would be equivalent.
 */
export async function findSwapBlocker(
  api: SolrApi,
  cloud: CloudCluster,
  name: string,
  collection: string,
): Promise<Message | undefined> {
  type AuthorizationResponse = { authorization?: { class?: string; permissions?: { collection?: unknown }[] } };
  type AliasesResponse = { properties?: Record<string, Record<string, string>> };
  const [security, properties, { properties: aliasProperties = {} }] = await Promise.all([
    api.getOptional<AuthorizationResponse>('/admin/authorization'),
    readCollectionProperties(api, collection),
    cloud.aliases.size > 0 ? callCollectionsApi<AliasesResponse>(api, 'LISTALIASES') : { properties: undefined },
  ]);
  const { class: plugin = 'RuleBasedAuthorizationPlugin', permissions = [] } = security?.authorization ?? {};
  if (!security || !properties || !plugin.endsWith('RuleBasedAuthorizationPlugin'))
    return { code: 'solr.swapObstacle.unreadable' };
  // A permission matches the collection that an alias resolves to, and never the alias.
  const protectedNames = permissions.flatMap((permission) => [permission.collection].flat());
  if (protectedNames.includes(collection) || protectedNames.includes(name))
    return { code: 'solr.swapObstacle.permission' };
  const routedAlias = [...cloud.aliases].find(
    ([alias, members]) => members.includes(collection) && aliasProperties[alias]?.['router.name'],
  );
  const feature = routedAlias ? `alias ${routedAlias[0]}` : findUnsupportedFeature(cloud.collections.get(collection)!);
  return feature === undefined ? undefined : { code: 'solr.swapObstacle.feature', params: { feature } };
}

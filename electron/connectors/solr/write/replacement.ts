import { isDeepStrictEqual } from 'node:util';
import type { Message } from '#shared/i18n/message.ts';
import { CommitPreconditionError, ForagerError } from '#shared/model/errors.ts';
import { type SolrApi, getErrorStatus } from '../client/solr-api.ts';
import { type CloudCluster, callCollectionsApi, readCloudCluster, resolveCollections } from '../cluster.ts';
import { readContentMarker, readUpdateLogMarker } from './change-marker.ts';
import { REPLACEMENT_INFIX } from './inspect-target.ts';
import { findSwapBlocker, getCreateParameters, listActiveShards, readCollectionProperties } from './swap-support.ts';

/** A `replace` in SolrCloud: `newCollection` is loaded, and then replaces `oldCollection` under the alias `name`. */
export type Swap = {
  name: string;
  oldCollection: string;
  newCollection: string;
  /** The state of `oldCollection` before the first write. */
  baseline?: { content: { documentCount: number; maxVersion: string }; updateLog?: string };
};

/** Returns whether a swap deletes `oldCollection`. A collection that a user assigned to the alias is preserved. */
export const dropsOldCollection = (name: string, oldCollection: string): boolean =>
  oldCollection === name || oldCollection.startsWith(name + REPLACEMENT_INFIX);

export async function beginCollectionSwap(
  api: SolrApi,
  cloud: CloudCluster,
  name: string,
  oldCollection: string,
  runId: string,
): Promise<Swap> {
  const [updateLog, content] = await Promise.all([
    readUpdateLogMarker(api, cloud, oldCollection),
    readContentMarker(api, oldCollection),
  ]);
  return {
    name,
    oldCollection,
    newCollection: name + REPLACEMENT_INFIX + runId,
    baseline: { content, ...(updateLog && { updateLog }) },
  };
}

const createChangedError = ({ name }: Swap) => new CommitPreconditionError('solr.targetChanged', { collection: name });

export async function createReplacementCollection(api: SolrApi, cloud: CloudCluster, swap: Swap): Promise<void> {
  if (cloud.collections.has(swap.newCollection)) return;
  if (!cloud.collections.has(swap.oldCollection)) throw createChangedError(swap);
  await callCollectionsApi(api, 'CREATE', {
    ...getCreateParameters(cloud, swap.oldCollection),
    name: swap.newCollection,
  });
}

async function hasNewUpdates(api: SolrApi, cloud: CloudCluster, { oldCollection, baseline }: Swap): Promise<boolean> {
  if (baseline?.updateLog === undefined) return false;
  return ((await readUpdateLogMarker(api, cloud, oldCollection)) ?? baseline.updateLog) !== baseline.updateLog;
}

/**
 * Throws unless `oldCollection` is unchanged, and `newCollection` has the same configuration and as many active
 * replicas.
 */
export async function assertSwapAllowed(api: SolrApi, cloud: CloudCluster, swap: Swap): Promise<void> {
  const { name, oldCollection, newCollection, baseline } = swap;
  if (resolveCollections(cloud, name).join() !== oldCollection) throw createChangedError(swap);
  const [swapBlocker, isUpdated, content] = await Promise.all([
    findSwapBlocker(api, cloud, name, oldCollection),
    hasNewUpdates(api, cloud, swap),
    baseline && readContentMarker(api, oldCollection),
  ]);
  const getTopology = (collection: string) => ({ ...getCreateParameters(cloud, collection), createNodeSet: undefined });
  if (
    swapBlocker ||
    isUpdated ||
    !isDeepStrictEqual(content, baseline?.content) ||
    !isDeepStrictEqual(getTopology(oldCollection), getTopology(newCollection))
  )
    throw createChangedError(swap);
  const inactiveReplica = listActiveShards(cloud.collections.get(newCollection)!)
    .flatMap(([, replicas]) => replicas)
    .find((replica) => replica.state !== 'active' || !cloud.liveNodes.includes(replica.node_name));
  if (inactiveReplica) throw new ForagerError('connection', 'solr.replicaInactive', { core: inactiveReplica.core });
}

const setAlias = (api: SolrApi, alias: string, members: string[]) =>
  callCollectionsApi(api, 'CREATEALIAS', { name: alias, collections: members.join() });

/** Also succeeds if an earlier request, whose reply was lost, deletes the collection `name` first. */
async function deleteCollection(api: SolrApi, name: string): Promise<void> {
  try {
    await callCollectionsApi(api, 'DELETE', { name, followAliases: false });
  } catch (error) {
    if (getErrorStatus(error) !== 400 || (await readCloudCluster(api)).collections.has(name)) throw error;
  }
}

/**
 * Returns the code of a warning unless `oldCollection` provably got no update between `assertSwapAllowed` and the alias
 * change.
 */
async function checkLateUpdates(api: SolrApi, cloud: CloudCluster, swap: Swap) {
  const { name, oldCollection, baseline } = swap;
  if (!baseline) return undefined;
  const updateLog = baseline.updateLog && (await readUpdateLogMarker(api, cloud, oldCollection));
  if (updateLog) return updateLog === baseline.updateLog ? undefined : 'solr.oldCollectionKept';
  // The alias hides a collection of the same name from every search.
  if (oldCollection === name) return 'solr.oldCollectionUnchecked';
  const content = await readContentMarker(api, oldCollection);
  return isDeepStrictEqual(content, baseline.content) ? undefined : 'solr.oldCollectionKept';
}

/**
 * Points the alias at the new collection, and returns warnings. It is idempotent, because it skips each step that the
 * cluster state already reflects.
 */
export async function swapCollections(api: SolrApi, swap: Swap): Promise<Message[]> {
  const { name, oldCollection, newCollection } = swap;
  const cloud = await readCloudCluster(api);
  if (resolveCollections(cloud, name)[0] !== newCollection) {
    const [properties = {}] = await Promise.all([
      readCollectionProperties(api, oldCollection),
      assertSwapAllowed(api, cloud, swap),
    ]);
    for (const [propertyName, propertyValue] of Object.entries(properties))
      await callCollectionsApi(api, 'COLLECTIONPROP', { name: newCollection, propertyName, propertyValue });
    await setAlias(api, name, [newCollection]);
  }
  if (!dropsOldCollection(name, oldCollection) || !cloud.collections.has(oldCollection)) return [];
  for (const [alias, members] of cloud.aliases) {
    if (alias !== name && members.includes(oldCollection))
      await setAlias(
        api,
        alias,
        members.map((member) => (member === oldCollection ? newCollection : member)),
      );
  }
  const warning = await checkLateUpdates(api, cloud, swap);
  if (warning) return [{ code: warning, params: { old: oldCollection } }];
  await deleteCollection(api, oldCollection);
  return [];
}

/** Deletes the new collection. If the alias already points to it, completes the swap instead. */
export async function abortCollectionSwap(api: SolrApi, swap: Swap): Promise<void> {
  const cloud = await readCloudCluster(api);
  if (resolveCollections(cloud, swap.name)[0] === swap.newCollection) await swapCollections(api, swap);
  else if (cloud.collections.has(swap.newCollection)) await deleteCollection(api, swap.newCollection);
}

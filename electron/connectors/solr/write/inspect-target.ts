import { ForagerError } from '#shared/model/errors.ts';
import { buildHandlerPath, type SolrApi, getErrorStatus } from '../client/solr-api.ts';
import { type Cluster, getCollectionRouting, readCluster, resolveCollections, type Routing } from '../cluster.ts';
import { readKeyedSchema, type Schema } from '../schema.ts';
import { type ChainConfig, resolveUpdateChain, type UpdateChain } from './update-chain.ts';

/** Part of the name of the collection that a `replace` loads, of which the target's name then becomes an alias. */
export const REPLACEMENT_INFIX = '_forager_';

export interface ExistingCollection {
  /** The name of the collection or core, which differs from the target's name if the target is an alias. */
  collection: string;
  schema: Schema;
  /** The reason why no field may be added to the schema. Undefined if fields may be added. */
  readOnlyReason?: 'shared' | 'immutable' | 'hidden';
  chain: UpdateChain;
  routing?: Routing;
}

interface TargetInspection {
  cluster: Cluster;
  existing?: ExistingCollection;
}

interface Config extends ChainConfig {
  schemaFactory?: { class?: string; mutable?: boolean };
}

export async function inspectTarget(api: SolrApi, name: string): Promise<TargetInspection> {
  const cluster = await readCluster(api);
  const [collection, ...otherCollections] = resolveCollections(cluster, name);
  if (collection === undefined) return { cluster };
  if (otherCollections.length > 0) throw new ForagerError('usage', 'solr.wideAlias', { collection: name });
  const [schema, response, configXml] = await Promise.all([
    readKeyedSchema(api, collection),
    api.getOptional<{ config: Config }>(buildHandlerPath(collection, 'config'), { expandParams: true }),
    api.getOptionalText(buildHandlerPath(collection, 'admin/file'), { file: 'solrconfig.xml' }),
  ]);
  const { class: factory = '', mutable = true } = response?.config.schemaFactory ?? {};
  const isImmutable = factory.includes('Classic') || !mutable;
  const readOnlyReason = isImmutable ? 'immutable' : await checkConfigSharing(api, cluster, name, collection);
  const chain = resolveUpdateChain(response?.config, configXml);
  return {
    cluster,
    existing: { collection, schema, readOnlyReason, chain, routing: getCollectionRouting(cluster, collection) },
  };
}

/**
 * Returns `'shared'` if a schema change would affect another existing or future collection, and `'hidden'` if the
 * sharing cannot be determined.
 */
async function checkConfigSharing(
  api: SolrApi,
  cluster: Cluster,
  name: string,
  collection: string,
): Promise<ExistingCollection['readOnlyReason']> {
  if (cluster.mode === 'hidden') return 'hidden';
  if (cluster.mode === 'cloud') {
    const { configName } = cluster.collections.get(collection)!;
    const isUnrelated = (otherName: string) =>
      otherName !== collection && otherName !== name && !otherName.startsWith(name + REPLACEMENT_INFIX);
    const isShared = [...cluster.collections].some(
      ([otherName, state]) => isUnrelated(otherName) && state.configName === configName,
    );
    return isShared || configName === '_default' ? 'shared' : undefined;
  }
  const configListing = await fetchConfigListing(api, collection);
  if (configListing === undefined) return 'hidden';
  for (const core of cluster.cores.keys())
    if (core !== collection && (await fetchConfigListing(api, core)) === configListing) return 'shared';
  return undefined;
}

/**
 * Returns the listing of a core's config files. A core does not report its config set, but cores that share a config
 * set list the same file names, sizes and modification times.
 */
async function fetchConfigListing(api: SolrApi, core: string): Promise<string | undefined> {
  try {
    return JSON.stringify((await api.get<{ files: unknown }>(buildHandlerPath(core, 'admin/file'))).files);
  } catch (error) {
    if (typeof getErrorStatus(error) === 'number') return undefined;
    throw error;
  }
}

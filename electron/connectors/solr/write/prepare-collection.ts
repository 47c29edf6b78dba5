import { join } from 'node:path';
import { ForagerError } from '#shared/model/errors.ts';
import type { TargetSpec } from '#shared/model/job.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import type { WriterContext } from '#electron/connectors/api/connector.ts';
import { buildHandlerPath, type SolrApi } from '../client/solr-api.ts';
import { type Cluster, callCollectionsApi, getCollectionRouting, readCloudCluster } from '../cluster.ts';
import { readOrigins, writeOrigins } from '../origins-property.ts';
import { readKeyedSchema } from '../schema.ts';
import { readContentMarker } from './change-marker.ts';
import { type ExistingCollection, inspectTarget } from './inspect-target.ts';
import { beginCollectionSwap, createReplacementCollection, type Swap } from './replacement.ts';
import { buildSchemaCommands, listUndeclaredFields } from './schema-changes.ts';
import { findSwapBlocker } from './swap-support.ts';

/** The writer state that a run stores in its journal. */
export type WriterState = {
  /** True if the target did not exist before this run. */
  created?: boolean;
  swap?: Swap;
  /** For a `replace` that cannot swap: the number of old documents, and the highest `_version_` among them. */
  inPlace?: { oldDocumentCount: number; lastOldVersion: string; undoLogPath?: string };
};

export async function createInitialWriterState(
  api: SolrApi,
  spec: TargetSpec<'solr'>,
  { run, directory }: WriterContext<WriterState>,
): Promise<WriterState> {
  const { collection: name, mode } = spec;
  const { cluster, existing } = await inspectTarget(api, name);
  if (!existing) return { created: true };
  if (mode !== 'replace') return {};
  if (cluster.mode === 'cloud' && !(await findSwapBlocker(api, cluster, name, existing.collection)))
    return { swap: await beginCollectionSwap(api, cluster, name, existing.collection, run) };
  const { documentCount, maxVersion } = await readContentMarker(api, existing.collection);
  const undoLogPath = join(directory, 'solr-undo.jsonl');
  return { inPlace: { oldDocumentCount: documentCount, lastOldVersion: maxVersion, undoLogPath } };
}

/** Creates the collection and its fields if they are missing, and returns the collection that receives the rows. */
export async function prepareCollection(
  api: SolrApi,
  spec: TargetSpec<'solr'>,
  writeSchema: WriteSchema,
  { created, swap }: WriterState,
): Promise<{ cluster: Cluster; target: ExistingCollection }> {
  const { collection: name, settings } = spec;
  let { cluster, existing } = await inspectTarget(api, name);
  if (!existing && created) {
    // If no config set is named, Solr creates a dedicated copy of `_default` for the collection.
    await callCollectionsApi(api, 'CREATE', { numShards: settings?.shards ? undefined : 1, ...settings, name });
    ({ cluster, existing } = await inspectTarget(api, name));
  }
  if (!existing) throw new ForagerError('usage', 'solr.noCollection', { collection: name });

  const { collection, readOnlyReason } = existing;
  const newFields = spec.mode === 'delete' ? [] : listUndeclaredFields(writeSchema, existing.schema);
  if (newFields.length > 0) {
    if (readOnlyReason)
      throw new ForagerError('usage', `solr.frozen.${readOnlyReason}`, { name: newFields[0]!.path[0]!, collection });
    await api.post(buildHandlerPath(collection, 'schema'), buildSchemaCommands(newFields, existing.schema));
    existing = { ...existing, schema: await readKeyedSchema(api, collection) };
  }
  if (created && !readOnlyReason && !(await readOrigins(api, collection)))
    await writeOrigins(api, collection, writeSchema.origins);

  if (!swap || cluster.mode !== 'cloud') return { cluster, target: existing };
  await createReplacementCollection(api, cluster, swap);
  cluster = await readCloudCluster(api);
  return {
    cluster,
    target: { ...existing, collection: swap.newCollection, routing: getCollectionRouting(cluster, swap.newCollection) },
  };
}

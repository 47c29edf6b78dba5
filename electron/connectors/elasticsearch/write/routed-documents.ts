import { getCellText } from '#shared/model/batch.ts';
import type { TargetSpec } from '#shared/model/job.ts';
import type { Json } from '#shared/model/json.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import { ignoreStatus } from '../client/response-error.ts';
import type { SearchServer } from '../client/search-server.ts';
import { chunkIndexNames } from '../index-info.ts';
import { searchPage } from '../read/search-body.ts';
import { hasRouting } from './id-locator.ts';
import type { TargetMetadata } from './target-metadata.ts';

const SAMPLE_SIZE = 100;

/** Returns whether an index may have a document in a different shard than a request without `routing` addresses. */
function mayHaveRoutedDocuments({ name, settings, mappings, aliases }: TargetMetadata['indexBodies'][number]): boolean {
  // The server rejects a document that lacks a required routing value, such as the child document of a join.
  const isGuarded =
    mappings._routing?.required || Object.values(mappings.properties ?? {}).some(({ type }) => type === 'join');
  const { index_routing, search_routing } = aliases[name] ?? {};
  // Readers of such an alias search only the shard that its writes are routed to.
  const isConfined = index_routing !== undefined && index_routing === search_routing;
  return !isGuarded && !isConfined && Number(settings['index.number_of_shards']) !== 1;
}

/** Samples the documents of `index` whose routing differs from `aliasRouting`, or from their id if that is undefined. */
async function hasMisroutedDocuments(server: SearchServer, index: string, aliasRouting: Json | undefined) {
  const query =
    aliasRouting === undefined
      ? { exists: { field: '_routing' } }
      : { bool: { must_not: { term: { _routing: aliasRouting } } } };
  const options = { size: SAMPLE_SIZE, terminate_after: SAMPLE_SIZE, _source: false };
  const search = searchPage(server, { index, query: JSON.stringify(query) }, options, ['_id', '_routing']);
  const hits = await ignoreStatus([400, 403, 404], search);
  const getText = (member: string, row: number) => getCellText(hits!.columns.get(member)!, row);
  for (let row = 0; row < (hits?.hitCount ?? 0); row++) {
    if (aliasRouting !== undefined || getText('_id', row) !== getText('_routing', row)) return true;
  }
  return false;
}

/**
 * Returns whether the job would address documents by id alone, although custom routing stored them in other shards. It
 * would then add a duplicate id, or miss the document that it should change.
 */
export async function missesRoutedDocuments(
  server: SearchServer,
  spec: TargetSpec<'elasticsearch'>,
  writeSchema: WriteSchema,
  { indexBodies, isDataStream }: TargetMetadata,
): Promise<boolean> {
  if (isDataStream || spec.mode === 'replace' || writeSchema.key.length === 0 || hasRouting(spec, writeSchema))
    return false;
  const candidates = indexBodies.filter(mayHaveRoutedDocuments);
  for (const [aliasRouting, bodies] of Map.groupBy(candidates, ({ name, aliases }) => aliases[name]?.index_routing)) {
    for (const chunk of chunkIndexNames(bodies.map(({ name }) => name))) {
      if (await hasMisroutedDocuments(server, chunk.join(), aliasRouting)) return true;
    }
  }
  return false;
}

import type { SolrApi } from '../client/solr-api.ts';
import { fetchByIds, getText, indexById } from '../documents.ts';
import type { ExistingCollection } from './inspect-target.ts';

/** The location of a stored document in a collection with custom routing. */
export interface DocumentLocation {
  shard: string;
  /** The document's value of `router.field`. */
  routeValue?: string;
}

/** Returns the locations of each of `ids` that is stored. Returns an empty map if the id determines the shard. */
export async function locateDocuments(
  api: SolrApi,
  { collection, schema, routing }: ExistingCollection,
  ids: string[],
) {
  const locations = new Map<string, DocumentLocation[]>();
  if (!routing || ids.length === 0) return locations;
  const { shards, field } = routing;
  const fl = schema.buildFieldList([schema.key!, ...(field === undefined ? [] : [field])], false);
  const pages = await Promise.all(shards.map((shard) => fetchByIds(api, collection, ids, { fl, shards: shard })));
  pages.forEach((page, index) => {
    for (const [id, document] of indexById(page, schema.key!)) {
      const location = {
        shard: shards[index]!,
        routeValue: field === undefined ? undefined : getText(document, field),
      };
      locations.set(id, [...(locations.get(id) ?? []), location]);
    }
  });
  return locations;
}

/**
 * Returns the `_route_` parameter that sends an update to a stored document. Only the implicit router needs that
 * parameter.
 */
export const getRouteParameter = (
  { routing }: ExistingCollection,
  locations: DocumentLocation[] | undefined,
): string | undefined => (routing?.isImplicit ? locations?.[0]?.shard : undefined);

/** Deletes the documents with `ids` from the shards that contain those documents. */
export async function deleteDocuments(api: SolrApi, target: ExistingCollection, ids: string[]): Promise<void> {
  const locations = await locateDocuments(api, target, ids);
  for (const [route, group] of Map.groupBy(ids, (id) => getRouteParameter(target, locations.get(id))))
    await api.update(target.collection, JSON.stringify({ delete: group }), { _route_: route });
}

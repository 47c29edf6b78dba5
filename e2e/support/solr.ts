// Accesses Solr through its HTTP API, independently of Forager's code.
import { callJson, type Reply } from './http.ts';

interface Solr {
  url: string;
}

/**
 * Creates a collection and adds `fields` to its schema. Unless `configName` is set, it gets a copy of the default
 * config set.
 */
export async function createCollection(
  solr: Solr,
  name: string,
  { fields = [] as object[], shards = 1, configName = undefined as string | undefined } = {},
): Promise<void> {
  const configParameter = configName === undefined ? '' : `&collection.configName=${configName}`;
  await callJson(solr, 'GET', `/admin/collections?action=CREATE&name=${name}&numShards=${shards}${configParameter}`);
  if (fields.length > 0) await callJson(solr, 'POST', `/${name}/schema`, { 'add-field': fields });
}

export async function addDocuments(solr: Solr, collection: string, documents: object[]): Promise<void> {
  await callJson(solr, 'POST', `/${collection}/update?commit=true`, documents);
}

/** Returns the searchable documents by id, without the `id`, `_version_` and `_root_` fields. */
export async function fetchSolrDocuments(solr: Solr, collection: string): Promise<Record<string, Reply>> {
  const path = `/${collection}/select?q=*:*&rows=1000000`;
  const { response } = (await callJson(solr, 'GET', path)) as { response: { docs: Record<string, unknown>[] } };
  return Object.fromEntries(
    response.docs.map(({ id, _version_, _root_, ...fields }) => [id as string, fields] as const),
  );
}

/** Returns the sorted names of the collections that contain `substring`. */
export async function listMatchingCollections(solr: Solr, substring: string): Promise<string[]> {
  const { collections } = (await callJson(solr, 'GET', '/admin/collections?action=LIST')) as { collections: string[] };
  return collections.filter((name) => name.includes(substring)).sort();
}

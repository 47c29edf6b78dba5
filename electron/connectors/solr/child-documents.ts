import { getCellText } from '#shared/model/batch.ts';
import { buildHandlerPath, type SolrApi } from './client/solr-api.ts';
import { type Cluster, listLeaderCores } from './cluster.ts';
import { selectByIds } from './documents.ts';
import { countDocuments, selectDocuments } from './read/cursor.ts';
import { extractIds } from './read/parse-response.ts';
import { NEST_PATH, ROOT, type Schema } from './schema.ts';

/**
 * The join that finds children visits every id, so above `MAX_JOIN_DOCUMENTS` documents, cheaper checks are tried
 * first.
 */
const MAX_JOIN_DOCUMENTS = 200_000;
const ROOTS_PER_REQUEST = 5000;

export const supportsChildDocuments = (schema: Schema): boolean => Boolean(schema.fields.get(ROOT)?.indexed);

/** Returns whether a child document matches `query`. */
export async function hasChildDocuments(
  api: SolrApi,
  cluster: Cluster,
  collection: string,
  schema: Schema,
  query?: string,
): Promise<boolean> {
  if (!supportsChildDocuments(schema)) return false;
  const [documentCount, matchCount] = await Promise.all([
    countDocuments(api, collection),
    query === undefined ? undefined : countDocuments(api, collection, query),
  ]);
  if ((matchCount ?? documentCount) === 0) return false;
  const hasMatch = async (q: string) =>
    (await selectDocuments(api, collection, { q, fq: query ?? '', rows: 0 })).numFound > 0;
  if (documentCount > MAX_JOIN_DOCUMENTS) {
    if (schema.fields.has(NEST_PATH) && (await hasMatch(`${NEST_PATH}:*`))) return true;
    // A child that was sent in `_childDocuments_` has no `_nest_path_`.
    const hasChild = await searchSharedRoots(api, cluster, collection, schema.key!, query);
    if (hasChild !== undefined) return hasChild;
  }
  // A child is a document whose id is the `_root_` of no document.
  return hasMatch(`+${ROOT}:[* TO *] -({!join from=${ROOT} to=${schema.key} v='*:*'})`);
}

/**
 * Returns up to `limit` values of `_root_` above `lowerBound` that several documents of `core` share, or undefined if
 * `/terms` is not accessible. Deleted documents are counted until their segment is merged.
 */
async function listSharedRoots(api: SolrApi, core: string, limit: number, lowerBound?: string) {
  const reply = await api.getOptional<{ terms?: Record<string, (string | number)[]> }>(
    buildHandlerPath(core, 'terms'),
    {
      'terms.fl': ROOT,
      'terms.mincount': 2,
      'terms.limit': limit,
      'terms.sort': 'index',
      'terms.lower': lowerBound,
      'terms.lower.incl': false,
      'json.nl': 'flat',
      distrib: false,
    },
  );
  // Terms alternate with their document counts.
  return reply?.terms?.[ROOT]?.filter((_, index) => index % 2 === 0).map(String);
}

/** Returns whether a child document matches `query`, or undefined if `/terms` is not accessible. */
async function searchSharedRoots(api: SolrApi, cluster: Cluster, collection: string, key: string, query = '') {
  const fq = [query, '+*:* -({!terms f=$keyField separator=$idSeparator v=$idList})'];
  for (const core of listLeaderCores(cluster, collection)) {
    let roots: string[] | undefined;
    do {
      roots = await listSharedRoots(api, core, ROOTS_PER_REQUEST, roots?.at(-1));
      if (!roots) return undefined;
      if (roots.length === 0) break;
      if ((await selectByIds(api, collection, ROOT, roots, { fq, keyField: key, rows: 0 })).numFound > 0) return true;
    } while (roots.length === ROOTS_PER_REQUEST);
  }
  return false;
}

/** Returns false if no two documents of `collection` share a `_root_`. The filters of `/select` do not apply. */
export async function mayHaveChildDocuments(api: SolrApi, cluster: Cluster, collection: string): Promise<boolean> {
  const replies = await Promise.all(listLeaderCores(cluster, collection).map((core) => listSharedRoots(api, core, 1)));
  return replies.some((roots) => roots?.length !== 0);
}

/** Returns the role of each of `ids` that belongs to a committed parent or child document. */
export async function findNestedIds(api: SolrApi, collection: string, key: string, ids: string[]) {
  const page = await selectByIds(api, collection, key, ids, { fl: key });
  const column = extractIds(page, key);
  const storedIds = Array.from({ length: page.documentCount }, (_, row) => getCellText(column, row)!);
  const roles = new Map<string, 'parent' | 'child'>();
  if (storedIds.length === 0) return roles;
  const { facetCounts } = await selectDocuments(api, collection, {
    rows: 0,
    facet: true,
    'facet.field': `{!terms=$rootIds}${ROOT}`,
    'facet.mincount': 0,
    'facet.limit': -1,
    'json.nl': 'map',
    rootIds: storedIds.map((id) => id.replace(/[\\,]/g, '\\$&')).join(),
  });
  const blockSizes = new Map(Object.entries(facetCounts?.facet_fields[ROOT] ?? {}));
  for (const id of storedIds) {
    const blockSize = blockSizes.get(id) ?? 0;
    if (blockSize !== 1) roles.set(id, blockSize === 0 ? 'child' : 'parent');
  }
  return roles;
}

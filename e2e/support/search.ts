import { callJson, stringifyExactJson, type Reply } from './http.ts';

interface Search {
  url: string;
}

export interface Hit {
  _id: string;
  _index: string;
  _routing?: string;
  _source: Reply;
}

/**
 * Indexes `documents` by id and refreshes `index`. A string document is sent unchanged. Elasticsearch 6 is not
 * supported.
 */
export async function putDocuments(search: Search, index: string, documents: Record<string, unknown>): Promise<void> {
  const lines = Object.entries(documents).map(
    ([_id, source]) =>
      `${JSON.stringify({ index: { _id } })}\n${typeof source === 'string' ? source : stringifyExactJson(source)}\n`,
  );
  const path = `/${index}/_bulk?refresh=true&filter_path=items.*.error`;
  const { items } = (await callJson(search, 'POST', path, lines.join(''))) as { items?: unknown[] };
  if (items) throw new Error(`Index ${index} rejected a document: ${stringifyExactJson(items[0])}`);
}

/**
 * Returns every searchable document, unordered. It does not refresh `index`, because a finished run must have refreshed
 * it.
 */
export async function fetchAllHits(search: Search, index: string, pageSize = 5000): Promise<Hit[]> {
  type Page = { _scroll_id: string; hits: { hits: Hit[] } };
  const hits: Hit[] = [];
  let page = (await callJson(search, 'POST', `/${index}/_search?scroll=2m`, {
    size: pageSize,
    sort: ['_doc'],
  })) as Page;
  while (page.hits.hits.length > 0) {
    hits.push(...page.hits.hits);
    page = (await callJson(search, 'POST', '/_search/scroll', { scroll: '2m', scroll_id: page._scroll_id })) as Page;
  }
  if (page._scroll_id)
    await callJson(search, 'DELETE', '/_search/scroll', { scroll_id: page._scroll_id }).catch(() => undefined);
  return hits;
}

/** Returns the `_source` of every searchable document, by id. */
export async function fetchDocuments(search: Search, index: string): Promise<Record<string, Reply>> {
  return Object.fromEntries((await fetchAllHits(search, index)).map((hit) => [hit._id, hit._source]));
}

export async function countDocuments(search: Search, index: string): Promise<number> {
  return ((await callJson(search, 'GET', `/${index}/_count`)) as { count: number }).count;
}

/**
 * Deletes the indices whose names contain `substring`. The indices are listed first, because Elasticsearch 8 rejects
 * wildcard deletes.
 */
export async function deleteIndices(search: Search, substring: string): Promise<void> {
  const indices = (await callJson(search, 'GET', `/_cat/indices/*${substring}*?format=json&h=index`)) as {
    index: string;
  }[];
  for (const { index } of indices) await callJson(search, 'DELETE', `/${encodeURIComponent(index)}`);
}

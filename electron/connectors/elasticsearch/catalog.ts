import pLimit from 'p-limit';
import { matchesWildcard } from '#shared/mapping/names.ts';
import type { CatalogEntry } from '#shared/model/catalog.ts';
import type { Path } from '#shared/model/path.ts';
import { UNAVAILABLE_STATUSES, ignoreStatus } from './client/response-error.ts';
import type { SearchServer } from './client/search-server.ts';
import type { RawIndexBody } from './index-info.ts';
import { getPublicName } from './staging-name.ts';

interface IndexSummary {
  name: string;
  rowCount?: number;
  sizeBytes?: number;
}

/** Matches an index name that ends in a day, month, week or rollover number, and captures its prefix. */
const SERIES_NAME = /^(.+?[-_.])(?:(?:19|20)\d\d(?:[-_.]?w?\d\d){1,3}(?:-\d{6})?|\d{6})$/;

/** This column is above 0 for an index with nested documents, for which the server caches a set of their parents. */
const BITSET_COLUMN = 'segments.fixed_bitset_memory';
const MAX_COUNTED_INDICES = 100;
const COUNT_CONCURRENCY = 4;

const compareByName = (a: IndexSummary, b: IndexSummary) => a.name.localeCompare(b.name);

function sumIndexStats(name: string, indices: IndexSummary[]): IndexSummary {
  const sumMetric = (metric: 'rowCount' | 'sizeBytes') =>
    indices.length > 0 && indices.every((index) => index[metric] !== undefined)
      ? indices.reduce((total, index) => total + (index[metric] ?? 0), 0)
      : undefined;
  return { name, rowCount: sumMetric('rowCount'), sizeBytes: sumMetric('sizeBytes') };
}

/**
 * Groups the indices of each series under a wildcard pattern, unless the pattern would also match an unrelated index.
 */
export function groupIndicesByPattern(indices: IndexSummary[]): Map<string, IndexSummary[]> {
  const getSeriesPrefix = (name: string) => SERIES_NAME.exec(name)?.[1];
  const series = new Map<string, IndexSummary[]>();
  for (const index of indices) {
    const prefix = getSeriesPrefix(index.name);
    if (prefix) series.getOrInsertComputed(prefix, () => []).push(index);
  }
  const patterns = new Map<string, IndexSummary[]>();
  for (const [prefix, members] of series) {
    if (members.length < 2) continue;
    const unrelatedIndices = indices.filter(({ name }) => name.startsWith(prefix) && getSeriesPrefix(name) !== prefix);
    const pattern = [`${prefix}*`, `${prefix}${members[0]!.name[prefix.length]}*`].find(
      (wildcard) =>
        members.every(({ name }) => matchesWildcard(wildcard, name)) &&
        !unrelatedIndices.some(({ name }) => matchesWildcard(wildcard, name)),
    );
    if (pattern) patterns.set(pattern, members);
  }
  return patterns;
}

/**
 * Replaces the `rowCount` of each index, which includes its nested documents, with the result of `_count`. It becomes
 * undefined for an index that cannot be counted, and for those after the first `MAX_COUNTED_INDICES`.
 */
async function countParentDocuments(server: SearchServer, indices: IndexSummary[]): Promise<void> {
  await pLimit(COUNT_CONCURRENCY).map(indices, async (index, position) => {
    const response =
      position < MAX_COUNTED_INDICES
        ? await ignoreStatus([...UNAVAILABLE_STATUSES, 429, 503], server.api.count({ index: index.name }))
        : undefined;
    index.rowCount = response?.count;
  });
}

/**
 * Fetches the indices, aliases and data streams. A wildcard matches only the names that the account may access. Each
 * API needs a separate privilege, so any request may be rejected.
 */
async function fetchCatalog(server: SearchServer) {
  const [indexStats, aliasResponse, streams] = await Promise.all([
    ignoreStatus(
      UNAVAILABLE_STATUSES,
      server.api.cat.indices({
        index: '*',
        format: 'json',
        bytes: 'b',
        h: `index,status,docs.count,pri.store.size,${BITSET_COLUMN}`,
      }),
    ),
    ignoreStatus(UNAVAILABLE_STATUSES, server.api.indices.getAlias({ index: '*', expand_wildcards: 'open' })),
    ignoreStatus(UNAVAILABLE_STATUSES, server.api.indices.getDataStream({ name: '*' })),
  ]);
  // If neither the aliases nor the index statistics are available, the alias request is repeated so that it throws the
  // server's error.
  const aliases = (aliasResponse ?? (indexStats ? {} : await server.api.indices.getAlias())) as Record<
    string,
    RawIndexBody
  >;
  const indices = new Map(Object.keys(aliases).map((name): [string, IndexSummary] => [name, { name }]));
  for (const { index: name = '', status, ...stats } of indexStats ?? []) {
    const [rows, bytes] = [stats['docs.count'], stats['pri.store.size']].map((text) =>
      text ? Number(text) : undefined,
    );
    if (status === 'close') indices.delete(name);
    else indices.set(name, { name, rowCount: rows, sizeBytes: bytes });
  }
  const nestedIndices = (indexStats ?? [])
    .filter((stats) => Number(stats[BITSET_COLUMN]) > 0)
    .flatMap(({ index = '' }) => indices.get(index) ?? []);
  await countParentDocuments(server, nestedIndices);
  return { indices, aliases, streams: streams?.data_streams ?? [] };
}

export async function listCatalog(server: SearchServer, parentPath: Path): Promise<CatalogEntry[]> {
  const { indices, aliases, streams } = await fetchCatalog(server);
  const createEntry = (kind: CatalogEntry['kind'], summary: IndexSummary): CatalogEntry => ({
    path: [...parentPath, summary.name],
    label: summary.name,
    kind,
    ...summary,
  });
  const isVisible = ({ name }: IndexSummary) => !name.startsWith('.');

  const indicesByAlias = new Map<string, IndexSummary[]>();
  const concreteIndices: IndexSummary[] = [];
  for (const index of indices.values()) {
    const name = getPublicName(index.name);
    const names = Object.keys(aliases[index.name]?.aliases ?? {});
    // A replacement index is listed under its alias, and a staging index is omitted.
    if (name === index.name || names.includes(name)) concreteIndices.push({ ...index, name });
    for (const alias of names) if (alias !== name) indicesByAlias.getOrInsertComputed(alias, () => []).push(index);
  }
  const visibleIndices = concreteIndices.filter(isVisible).sort(compareByName);
  const patterns = groupIndicesByPattern(visibleIndices);
  if (parentPath.length > 0) return (patterns.get(parentPath[0]!) ?? []).map((index) => createEntry('index', index));

  const groupedIndices = new Set([...patterns.values()].flat());
  const listBackingIndices = (stream: (typeof streams)[number]) =>
    stream.indices.flatMap((backingIndex) => indices.get(backingIndex.index_name) ?? []);
  return [
    ...[...patterns].map(([name, members]) => ({
      ...createEntry('pattern', sumIndexStats(name, members)),
      expandable: true,
    })),
    ...visibleIndices.filter((index) => !groupedIndices.has(index)).map((index) => createEntry('index', index)),
    ...[...indicesByAlias].map(([name, members]) => createEntry('alias', sumIndexStats(name, members))),
    ...streams.map((stream) => createEntry('stream', sumIndexStats(stream.name, listBackingIndices(stream)))),
  ]
    .filter(({ label }) => isVisible({ name: label }))
    .sort((a, b) => a.label.localeCompare(b.label));
}

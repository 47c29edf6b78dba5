import { createHash } from 'node:crypto';
import { matchesWildcard } from '#shared/mapping/names.ts';
import { ForagerError } from '#shared/model/errors.ts';
import { decodeText } from '#shared/values/bytes.ts';
import { forEachMember, readString, skipWhitespace } from '#shared/values/json-scan.ts';
import { rethrowAsUsageError, UNAVAILABLE_STATUSES, ignoreStatus } from '../client/response-error.ts';
import { buildIndexPath, type SearchServer } from '../client/search-server.ts';
import { compareIndexNames } from '../data-streams.ts';
import {
  flattenSettings,
  type Mappings,
  chunkIndexNames,
  type RawIndexBody,
  type Settings,
  unwrapMappingType,
} from '../index-info.ts';
import { chunkExpression } from './index-expression.ts';
import { detectSegmentReplication } from './search-body.ts';

export interface MatchedIndex {
  name: string;
  /**
   * True if the expression matches the index itself. False if it matches only an alias or data stream, whose filter and
   * privileges a direct read would bypass.
   */
  isDirect: boolean;
  /** The chunk of the expression that matches the index, if `isDirect` is false and the expression has several. */
  expression?: string;
  shardCount: number;
  maxPageSize: number;
  settings: Settings;
}

/** A mapping and the indices that share it. */
export interface MappingGroup {
  indices: string[];
  mappings: Mappings;
  type?: string;
}

const DEFAULT_MAX_PAGE_SIZE = 10_000;
/**
 * A Beats mapping is hundreds of kilobytes, so the mappings of hundreds of daily indices would not fit in one response.
 */
const MAPPINGS_PER_REQUEST = 50;

export const getMaxPageSize = (settings: Settings): number =>
  Math.min(Number(settings['index.max_result_window'] ?? DEFAULT_MAX_PAGE_SIZE), DEFAULT_MAX_PAGE_SIZE);

function isDirectMatch(expression: string, index: string, settings: Settings): boolean {
  // A wildcard matches a hidden index only through an alias or a data stream.
  const isHidden = index.startsWith('.ds-') || settings['index.hidden'] === 'true';
  return expression.split(',').reduce((isMatched, part) => {
    if (part.startsWith('-')) return isMatched && !matchesWildcard(part.slice(1), index);
    return isMatched || (part.includes('*') ? !isHidden && matchesWildcard(part, index) : part === index);
  }, false);
}

/** Excludes `index.query`, in which each Beats index lists about a thousand default fields. */
const QUERY_SETTINGS_EXCLUSION = '-*.settings.index.query';

const fetchSettings = (server: SearchServer, index: string, expand_wildcards: 'open' | 'closed') =>
  server.requestJson<Record<string, RawIndexBody>>({
    path: buildIndexPath(index, '/_settings'),
    query: { expand_wildcards, filter_path: QUERY_SETTINGS_EXCLUSION },
  });

export const isFrozenIndex = ({ settings }: MatchedIndex): boolean =>
  settings['index.frozen'] === 'true' || settings['index.search.throttled'] === 'true';

/** Returns the open indices that `expression` matches, sorted by name. The result may be empty. */
export async function findIndices(server: SearchServer, expression: string): Promise<MatchedIndex[]> {
  const indicesByName = new Map<string, MatchedIndex>();
  for (const chunk of chunkExpression(expression)) {
    for (const [name, body] of Object.entries(await fetchSettings(server, chunk, 'open').catch(rethrowAsUsageError))) {
      const settings = flattenSettings(body.settings);
      const isDirect = isDirectMatch(expression, name, settings);
      // Two aliases may select different documents, and one cursor cannot name both chunks.
      if (!isDirect && indicesByName.has(name))
        throw new ForagerError('usage', 'es.read.overlappingNames', { index: name });
      detectSegmentReplication(server, settings);
      indicesByName.set(name, {
        name,
        isDirect,
        expression: isDirect || chunk === expression ? undefined : chunk,
        shardCount: Number(settings['index.number_of_shards'] ?? 1),
        maxPageSize: getMaxPageSize(settings),
        settings,
      });
    }
  }
  return [...indicesByName.values()].sort((first, second) => compareIndexNames(first.name, second.name));
}

/**
 * Throws `es.read.remoteCluster` for `cluster:index`. Settings and mappings are not available across clusters, and
 * OpenSearch omits such a part from its response without an error. Only Elasticsearch 6 allows a colon in the name of a
 * local index.
 */
async function findLocalIndices(server: SearchServer, expression: string, remotePart: string): Promise<MatchedIndex[]> {
  const indices = (await ignoreStatus([400, 404], findIndices(server, expression))) ?? [];
  if (indices.some(({ name }) => matchesWildcard(remotePart, name))) return indices;
  throw new ForagerError('usage', 'es.read.remoteCluster', { index: remotePart });
}

/**
 * Throws if an alias or data stream no longer includes one of `names`. A search would then omit that index without an
 * error.
 */
export async function assertIndicesMatched(server: SearchServer, expression: string, names: string[]): Promise<void> {
  const matched = await fetchSettings(server, expression, 'open');
  const index = names.find((name) => !Object.hasOwn(matched, name));
  if (index !== undefined) throw new ForagerError('fatal', 'es.read.indexRemoved', { index, expression });
}

export async function matchIndices(server: SearchServer, expression: string): Promise<MatchedIndex[]> {
  const remotePart = expression.split(',').find((part) => /^[^-<][^:]*:/.test(part));
  const indices = await (remotePart
    ? findLocalIndices(server, expression, remotePart)
    : findIndices(server, expression));
  if (indices.length === 0) throw new ForagerError('usage', 'es.index.missing', { index: expression });
  return indices;
}

/** Returns the closed indices that a wildcard in `expression` silently skips. */
export async function listClosedIndices(
  server: SearchServer,
  expression: string,
  openIndices: MatchedIndex[],
): Promise<string[]> {
  if (!/\*|(^|,)_all(,|$)/.test(expression)) return [];
  const names = new Set(openIndices.map(({ name }) => name));
  const replies = await Promise.all(
    chunkExpression(expression).map((chunk) =>
      ignoreStatus(UNAVAILABLE_STATUSES, fetchSettings(server, chunk, 'closed')),
    ),
  );
  return [...new Set(replies.flatMap((bodiesByIndex) => Object.keys(bodiesByIndex ?? {}))).difference(names)];
}

/** Returns each distinct mapping once, sorted by the newest index name in its group. */
export async function readMappings(
  server: SearchServer,
  expression: string,
  indices: MatchedIndex[],
): Promise<MappingGroup[]> {
  const names = indices.map(({ name }) => name);
  const chunks = names.length > MAPPINGS_PER_REQUEST && chunkIndexNames(names, MAPPINGS_PER_REQUEST).map(String);
  // An account may have privileges on an alias and no privileges on its indices.
  const chunkedResult = chunks && (await ignoreStatus(UNAVAILABLE_STATUSES, fetchDistinctMappings(server, chunks)));
  return chunkedResult || fetchDistinctMappings(server, chunkExpression(expression));
}

async function fetchDistinctMappings(server: SearchServer, expressions: string[]): Promise<MappingGroup[]> {
  const groupsByDigest = new Map<string, MappingGroup>();
  for (const expression of expressions) {
    const reply = await server.send({
      path: buildIndexPath(expression, '/_mapping'),
      query: { expand_wildcards: 'open' },
    });
    forEachMember(reply, skipWhitespace(reply, 0), (keyStart, keyEnd, start, end) => {
      const digest = createHash('sha256').update(reply.subarray(start, end)).digest('base64');
      const parseMappings = () =>
        unwrapMappingType((JSON.parse(decodeText(reply, start, end)) as RawIndexBody).mappings);
      const group = groupsByDigest.get(digest) ?? { indices: [], ...parseMappings() };
      const index = readString(reply, keyStart, keyEnd);
      if (!group.indices.includes(index)) group.indices.push(index);
      groupsByDigest.set(digest, group);
    });
  }
  const getNewestIndex = ({ indices }: MappingGroup) => indices.sort(compareIndexNames).at(-1)!;
  return [...groupsByDigest.values()].sort((a, b) => compareIndexNames(getNewestIndex(a), getNewestIndex(b)));
}

import { createHash } from 'node:crypto';
import { matchesWildcard } from '#shared/mapping/names.ts';
import { UNAVAILABLE_STATUSES, ignoreStatus } from '../client/response-error.ts';
import { buildIndexPath, type SearchServer } from '../client/search-server.ts';
import type { RawIndexBody } from '../index-info.ts';
import { chunkExpression } from './index-expression.ts';
import type { MatchedIndex } from './matched-indices.ts';

/** Returns the sorted UUIDs of `indices`, or undefined if the server does not report all of them. */
export function listIndexUuids(indices: MatchedIndex[]): string[] | undefined {
  const uuids = indices.map(({ settings }) => settings['index.uuid'] as string | undefined);
  return uuids.every((uuid) => uuid !== undefined) ? uuids.sort() : undefined;
}

/**
 * Returns the UUIDs of `indices`, with a digest of the filter and routing of each alias in `expression`, because such
 * aliases select different documents of the same index. Returns undefined if the server does not report the UUIDs or
 * the aliases.
 */
export async function fetchDatasetId(
  server: SearchServer,
  expression: string,
  indices: MatchedIndex[],
): Promise<string | undefined> {
  const indexId = listIndexUuids(indices)?.join(',');
  if (indexId === undefined) return undefined;
  if (indices.every(({ isDirect }) => isDirect)) return indexId;

  const requests = chunkExpression(expression).map((chunk) =>
    server.requestJson<Record<string, RawIndexBody>>({ path: buildIndexPath(chunk, '/_alias') }),
  );
  const replies = await ignoreStatus(UNAVAILABLE_STATUSES, Promise.all(requests));
  if (!replies) return undefined;
  const patterns = expression.split(',');
  const restrictions = replies
    .flatMap((aliasesByIndex) => Object.values(aliasesByIndex))
    .flatMap(({ aliases = {} }) => Object.entries(aliases))
    .filter(([name]) => patterns.some((pattern) => matchesWildcard(pattern, name)))
    .flatMap(([, { filter, search_routing }]) =>
      (filter ?? search_routing) ? JSON.stringify([filter, search_routing]) : [],
    );
  if (restrictions.length === 0) return indexId;
  return `${indexId}#${createHash('sha256').update(restrictions.sort().join()).digest('base64url')}`;
}

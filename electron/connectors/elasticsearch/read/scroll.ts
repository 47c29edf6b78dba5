import { NO_SIGNAL } from '#electron/connectors/api/call-options.ts';
import { PAGE_BYTES, SLICE_PAGE_BYTES } from '#electron/connectors/api/page-size.ts';
import { withAbortSignal } from '#electron/net/timeout.ts';
import { rethrowAsUsageError } from '../client/response-error.ts';
import { buildIndexPath, type SearchServer } from '../client/search-server.ts';
import { type Cursor, type PagingOptions, buildSliceOption, createStartPositions } from './cursor.ts';
import { scanHits } from './scan-hits.ts';
import { buildScopeParameters, buildSearchBody } from './search-body.ts';
import { MAX_CONTEXTS_PER_SPLIT } from './splits.ts';

export function createScrollCursor(server: SearchServer, paging: PagingOptions): Cursor {
  const { index, query, options, members, shardCount = 1 } = paging;
  const maxSliceCount = Math.max(1, Math.floor(MAX_CONTEXTS_PER_SPLIT / shardCount));
  const sliceCount = Math.min(paging.sliceCount ?? 1, shardCount, maxSliceCount);
  const pageSizeRatio = sliceCount > 1 ? SLICE_PAGE_BYTES / PAGE_BYTES : 1;
  const size = Math.min(Math.ceil(paging.pageSize * pageSizeRatio), paging.maxPageSize);
  const scrollIds = new Map<number, string>();
  const initialRequests: Promise<unknown>[] = [];

  async function receivePage(slice: number, reply: Promise<Uint8Array>) {
    const hits = scanHits(await reply, size, members);
    if (hits.envelope._scroll_id) scrollIds.set(slice, hits.envelope._scroll_id);
    return { hits };
  }
  return {
    startPositions: createStartPositions(sliceCount),
    fetchPage(slice, { remainingCount }, keepAlive) {
      if (remainingCount !== undefined) {
        const body = JSON.stringify({ scroll: keepAlive, scroll_id: scrollIds.get(slice) });
        return receivePage(slice, server.send({ method: 'POST', path: '/_search/scroll', body }));
      }
      const body = buildSearchBody(query, {
        ...options,
        size,
        sort: ['_doc'],
        slice: buildSliceOption(slice, sliceCount),
      });
      const request = {
        method: 'POST',
        path: buildIndexPath(index, '/_search'),
        query: {
          scroll: keepAlive,
          ...buildScopeParameters(server, paging),
          // By default the server skips the shards that cannot match only if the search has over 128.
          pre_filter_shard_size: paging.skipsIndices ? 1 : undefined,
        },
        body,
      };
      // Only the first response contains the scroll id, so cancellation must not abort the request.
      const initialRequest = receivePage(slice, server.withOptions(NO_SIGNAL).send(request).catch(rethrowAsUsageError));
      initialRequests.push(initialRequest);
      return withAbortSignal(initialRequest, server.signal);
    },
    async release(signal) {
      await withAbortSignal(Promise.allSettled(initialRequests), signal);
      const body = JSON.stringify({ scroll_id: [...scrollIds.values()] });
      if (scrollIds.size > 0) await server.send({ method: 'DELETE', path: '/_search/scroll', body, signal });
    },
  };
}

import type { SearchServer } from '../client/search-server.ts';
import { assertCompleteResponse, type ResponseEnvelope } from '../read/scan-hits.ts';
import { requestSearch } from '../read/search-body.ts';

interface FiltersReply extends ResponseEnvelope {
  aggregations?: { counts: { buckets: Record<string, { doc_count: number }> } };
}

/** Counts the documents of `index` that match each of `filters`, in one request. */
export async function countDocumentsByFilter(
  server: SearchServer,
  index: string,
  filters: Record<string, object | undefined>,
): Promise<[name: string, count: number][]> {
  const body = JSON.stringify({ size: 0, aggs: { counts: { filters: { filters } } } });
  const reply = await requestSearch<FiltersReply>(server, { index }, body);
  assertCompleteResponse(reply, index);
  return Object.entries(reply.aggregations?.counts.buckets ?? {}).map(([name, { doc_count }]) => [name, doc_count]);
}

import { UNAVAILABLE_STATUSES, ignoreStatus } from '../client/response-error.ts';
import { buildIndexPath, type SearchServer } from '../client/search-server.ts';
import { chunkIndexNames } from '../index-info.ts';
import { buildScopeParameters } from '../read/search-body.ts';
import { refreshIndex } from './refresh.ts';

/**
 * Maps each concrete index name to a string that changes whenever a document is written to or deleted from that index.
 */
export type ContentVersions = Record<string, string>;

interface ShardStats {
  seq_no?: { max_seq_no: number };
}

interface IndexStats {
  indices?: Record<string, { uuid?: string; shards: Record<string, ShardStats[]> }>;
}

interface SequenceSums {
  aggregations?: { indices: { buckets: { key: string; doc_count: number; sum: { value: number } }[] } };
}

const EXISTING_ONLY = { ignore_unavailable: true };

/**
 * Reads the content versions from each shard's highest sequence number, which needs the `monitor` privilege and no
 * scan.
 */
async function readFromStats(server: SearchServer, names: string): Promise<ContentVersions | undefined> {
  const filter_path = 'indices.*.uuid,indices.*.shards.*.seq_no.max_seq_no';
  const request = { path: buildIndexPath(names, '/_stats/docs'), query: { level: 'shards', filter_path } };
  const reply = await ignoreStatus(UNAVAILABLE_STATUSES, server.requestJson<IndexStats>(request));
  if (!reply) return undefined;
  const versions = Object.entries(reply.indices ?? {}).map(([index, { uuid, shards }]) => {
    const sequenceNumbers = Object.entries(shards).map(
      ([shard, copies]) => `${shard}:${Math.max(...copies.map(({ seq_no }) => seq_no?.max_seq_no ?? -1))}`,
    );
    return [index, [uuid, ...sequenceNumbers].join(' ')] as const;
  });
  return Object.fromEntries(versions);
}

/**
 * Reads the content versions from the count and the sum of the documents' sequence numbers, which needs only the `read`
 * privilege.
 */
async function readFromSearch(server: SearchServer, names: string): Promise<ContentVersions> {
  await refreshIndex(server, names);
  const aggs = { indices: { terms: { field: '_index', size: 10_000 }, aggs: { sum: { sum: { field: '_seq_no' } } } } };
  const body = JSON.stringify({ size: 0, aggs });
  const query = { ...EXISTING_ONLY, ...buildScopeParameters(server) };
  const request = { method: 'POST', path: buildIndexPath(names, '/_search'), query, body };
  const buckets = (await server.requestJson<SequenceSums>(request)).aggregations?.indices.buckets ?? [];
  return Object.fromEntries(buckets.map(({ key, doc_count, sum }) => [key, `${doc_count} ${sum.value}`]));
}

/** Returns the versions of the indices that `names` resolve to. All of `names` must exist. */
export async function getContentVersions(server: SearchServer, names: string[]): Promise<ContentVersions> {
  const versions: ContentVersions = {};
  for (const chunk of chunkIndexNames(names).map(String))
    Object.assign(versions, (await readFromStats(server, chunk)) ?? (await readFromSearch(server, chunk)));
  return versions;
}

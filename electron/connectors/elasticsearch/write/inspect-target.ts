import { isResponseError, ignoreStatus } from '../client/response-error.ts';
import { buildIndexPath, type SearchServer } from '../client/search-server.ts';
import { compareIndexNames, fetchWriteIndices } from '../data-streams.ts';
import { type IndexBody, parseIndexBody, type RawIndexBody } from '../index-info.ts';
import { readIndexMarker } from '../index-marker.ts';
import { detectSegmentReplication, searchPage } from '../read/search-body.ts';

/** An existing index, alias or data stream, with the definition of its write index. */
export interface ExistingTarget extends IndexBody {
  name: string;
  kind: 'index' | 'alias' | 'stream';
  /** Every index that the name resolves to. */
  indices: string[];
  /** The index that receives writes. Undefined for an alias that has no write index. */
  writeIndex?: string;
}

export async function inspectTarget(server: SearchServer, name: string): Promise<ExistingTarget | undefined> {
  let bodiesByIndex: Record<string, RawIndexBody & { data_stream?: string }>;
  try {
    bodiesByIndex = await server.requestJson({ path: buildIndexPath(name) });
  } catch (error) {
    if (isResponseError(error, 404) && error.type === 'index_not_found_exception') return undefined;
    throw error;
  }
  const indices = Object.keys(bodiesByIndex).sort(compareIndexNames);
  const newestIndex = indices.at(-1);
  if (newestIndex === undefined) return undefined;
  const indirectKind = bodiesByIndex[newestIndex]!.data_stream ? 'stream' : 'alias';
  const kind = newestIndex === name ? 'index' : indirectKind;
  const isWriteIndex = (index: string) => bodiesByIndex[index]!.aliases?.[name]?.is_write_index ?? indices.length === 1;
  const streamWriteIndex =
    kind === 'stream' && indices.length > 1 ? (await fetchWriteIndices(server, name)).get(name) : undefined;
  // After a rollover between the two requests, `indices` lacks the reported write index.
  const writeIndex =
    kind === 'alias'
      ? indices.find(isWriteIndex)
      : (indices.find((index) => index === streamWriteIndex) ?? newestIndex);
  const body = parseIndexBody(bodiesByIndex[writeIndex ?? newestIndex]!);
  detectSegmentReplication(server, body.settings);
  return { ...body, name, kind, indices, writeIndex };
}

export const isCreatedByRun = (existing: ExistingTarget | undefined, runId: string): existing is ExistingTarget =>
  existing?.kind === 'index' && readIndexMarker(existing.mappings)?.runId === runId;

/**
 * Returns whether mappings and documents need a type, as on Elasticsearch 6. Only that version returns the hit total as
 * a plain number. A search under the target's name is permitted even where `GET /` is forbidden.
 */
export async function requiresMappingType(server: SearchServer, name: string): Promise<boolean> {
  const selection = { index: `${name}.none*`, query: '{"match_none":{}}' };
  const hits = await ignoreStatus([403], searchPage(server, selection, { size: 0 }, []));
  return typeof hits?.envelope.total === 'number';
}

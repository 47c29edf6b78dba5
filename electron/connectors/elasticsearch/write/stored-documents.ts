import {
  ABSENT,
  getCellText,
  type Column,
  ColumnBuilder,
  selectRows,
  type StoredBatch,
  VALUE,
} from '#shared/model/batch.ts';
import { ForagerError } from '#shared/model/errors.ts';
import type { Json } from '#shared/model/json.ts';
import { encodeText } from '#shared/values/bytes.ts';
import { unescapeString } from '#shared/values/json-scan.ts';
import { isResponseError, formatErrorReason, type ServerError } from '../client/response-error.ts';
import { buildIndexPath, type SearchServer } from '../client/search-server.ts';
import type { CursorManager } from '../read/cursor-manager.ts';
import { type Hits, scanHits } from '../read/scan-hits.ts';
import { checkItemRetryable, sendBulkRequest } from './bulk-request.ts';
import type { Destination } from './destination-manager.ts';

/**
 * The number of ids per request, which is well below an index's default limits on the page size and on the number of
 * terms in a query.
 */
export const IDS_PER_REQUEST = 1000;
const PAGE_SIZE_ERROR = /size must be less than or equal to: \[(\d+)\]/;
/** The first byte of `true`, with which no other JSON value starts. */
const TRUE_START = 0x74;

export const STORED_MEMBERS = ['_id', '_source'];

export function* chunkByIdLimit<Item>(items: Item[]): Generator<Item[]> {
  for (let offset = 0; offset < items.length; offset += IDS_PER_REQUEST)
    yield items.slice(offset, offset + IDS_PER_REQUEST);
}

export function toStoredBatch(
  { hitCount, columns }: Hits,
  rows = Array.from({ length: hitCount }, (_, row) => row),
): StoredBatch {
  const { data, starts, ends } = columns.get('_id')!;
  const ids = new ColumnBuilder(rows.length);
  rows.forEach((row, outputRow) => {
    unescapeString(data, starts[row]!, ends[row]!, ids.out);
    ids.finishCell(outputRow);
  });
  return { rowCount: rows.length, ids: ids.build(), values: { document: selectRows(columns.get('_source')!, rows) } };
}

/** Searches for documents by id. Unlike a multi-get, a search covers every index of `index` and every routing value. */
export async function* searchDocumentsByIds(
  cursors: CursorManager,
  index: string,
  documentIds: string[],
  members: string[],
  _source: Json | undefined,
  pageSize = IDS_PER_REQUEST,
): AsyncGenerator<Hits> {
  const options = { _source };
  const query = JSON.stringify({ ids: { values: documentIds } });
  try {
    yield* cursors.read({ index, query, members, options, pageSize, maxPageSize: pageSize });
  } catch (error) {
    // The first request fails if an index has a lower `max_result_window`, and the error states that limit.
    const maxPageSize = Number(isResponseError(error, 400) ? PAGE_SIZE_ERROR.exec(error.message)?.[1] : undefined);
    if (!(maxPageSize < pageSize)) throw error;
    yield* searchDocumentsByIds(cursors, index, documentIds, members, _source, maxPageSize);
  }
}

/** Sends a real-time multi-get. `foundRows` are the indices into `docs` of the documents that exist. */
export async function getDocuments(server: SearchServer, index: string, docs: object[], members: string[]) {
  const reply = await server.send({
    method: 'POST',
    path: buildIndexPath(index, '/_mget'),
    body: JSON.stringify({ docs }),
  });
  const hits = scanHits(reply, docs.length, [...members, 'found', 'error']);
  const foundColumn = hits.columns.get('found')!;
  const errors = hits.columns.get('error')!;
  const failedRow = errors.states.findIndex((state) => state !== ABSENT);
  if (failedRow >= 0) {
    const error = JSON.parse(getCellText(errors, failedRow)!) as ServerError;
    throw new ForagerError('connection', 'es.read.partial', { index }, formatErrorReason(error)).withReason(
      'partial-result',
    );
  }
  return {
    hits,
    foundRows: [...foundColumn.states.keys()].filter((row) => reply[foundColumn.starts[row]!] === TRUE_START),
  };
}

export async function lookUpDocuments(
  server: SearchServer,
  cursors: CursorManager,
  { index, isSingleIndex, sourceOption }: Destination,
  keys: { ids: Column; routings: Column | undefined; rows: Iterable<number> },
): Promise<StoredBatch[]> {
  const batches: StoredBatch[] = [];
  for (const rows of chunkByIdLimit([...keys.rows])) {
    const docs = rows.map((row) => ({
      _id: getCellText(keys.ids, row)!,
      routing: (keys.routings && getCellText(keys.routings, row)) || undefined,
    }));
    // A multi-get has no option to return the vectors that an index excludes by default.
    if (isSingleIndex && sourceOption === undefined) {
      const { hits, foundRows } = await getDocuments(server, index, docs, STORED_MEMBERS);
      batches.push(toStoredBatch(hits, foundRows));
    } else
      for await (const hits of searchDocumentsByIds(
        cursors,
        index,
        docs.map(({ _id }) => _id),
        STORED_MEMBERS,
        sourceOption,
      ))
        batches.push(toStoredBatch(hits));
  }
  return batches;
}

/** Deletes the documents with `ids` from any index and shard of `index`. The index must have been refreshed. */
export async function deleteDocuments(
  server: SearchServer,
  cursors: CursorManager,
  index: string,
  ids: Column,
): Promise<void> {
  const documentIds = [...ids.states.keys()].map((row) => getCellText(ids, row)!);
  for (const chunk of chunkByIdLimit(documentIds)) {
    for await (const { hitCount, columns } of searchDocumentsByIds(
      cursors,
      index,
      chunk,
      ['_index', '_type', '_id', '_routing'],
      false,
    )) {
      const formatMember = (key: string, name: string, row: number) =>
        columns.get(name)!.states[row] === VALUE ? `"${key}":${getCellText(columns.get(name)!, row)}` : [];
      const lines = Array.from({ length: hitCount }, (_, row) => {
        const addressMembers = ['_index', '_type', '_id'].flatMap((name) => formatMember(name, name, row));
        return `{"delete":{${addressMembers.concat(formatMember('routing', '_routing', row)).join(',')}}}\n`;
      });
      const body = encodeText(lines.join(''));
      const { details } = await sendBulkRequest(server, { index: index.split(',')[0]!, body, itemCount: hitCount });
      const failedItem = [...details.values()].find(({ error }) => error);
      if (!failedItem) continue;
      const reason = formatErrorReason(failedItem.error!);
      throw new ForagerError(checkItemRetryable(failedItem, index) ? 'overloaded' : 'fatal', 'es.refused', { reason });
    }
  }
}

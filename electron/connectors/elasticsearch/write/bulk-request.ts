import { ForagerError } from '#shared/model/errors.ts';
import { decodeText } from '#shared/values/bytes.ts';
import {
  CLOSE_ARRAY,
  CLOSE_OBJECT,
  skipToNextToken,
  readString,
  skipWhitespace,
  skipString,
  skipValue,
} from '#shared/values/json-scan.ts';
import { formatErrorReason, type ServerError, TRANSIENT_ERROR_TYPE } from '../client/response-error.ts';
import { buildIndexPath, type SearchServer } from '../client/search-server.ts';

export interface BulkItem {
  status: number;
  result?: string;
  error?: ServerError;
  /**
   * The value is `"used"` if a data stream redirected the document to its failure store, although the status reports
   * success.
   */
  failure_store?: string;
}

interface BulkReply {
  statuses: Uint16Array;
  /** The items that have members other than `status`, keyed by item index. */
  details: Map<number, BulkItem>;
}

/** `status` must be included, or the filter would drop successful items and shift the indices of the others. */
const RESPONSE_FILTER = 'took,items.*.status,items.*.error,items.*.failure_store';
/** How long the server waits for an unavailable shard before it reports the shard. Its default is one minute. */
const SHARD_TIMEOUT = '20s';
const MAX_STATUS_ONLY_ITEM_BYTES = '{"create":{"status":201}}'.length;

/**
 * Reads the item statuses directly from the bytes of `reply`. Only items with additional members are parsed as JSON.
 */
export function scanBulkReply(reply: Uint8Array, expectedCount: number): BulkReply {
  const statuses = new Uint16Array(expectedCount);
  const details = new Map<number, BulkItem>();
  let itemCount = 0;
  for (let offset = skipToNextToken(reply, skipWhitespace(reply, 0) + 1); reply[offset] !== CLOSE_OBJECT;) {
    const keyEnd = skipString(reply, offset);
    const isItems = readString(reply, offset, keyEnd) === 'items';
    offset = skipToNextToken(reply, keyEnd);
    if (!isItems) {
      offset = skipToNextToken(reply, skipValue(reply, offset));
      continue;
    }
    for (offset = skipToNextToken(reply, offset + 1); reply[offset] !== CLOSE_ARRAY; itemCount++) {
      const end = skipValue(reply, offset);
      if (end - offset <= MAX_STATUS_ONLY_ITEM_BYTES) {
        statuses[itemCount] = (reply[end - 5]! - 0x30) * 100 + (reply[end - 4]! - 0x30) * 10 + (reply[end - 3]! - 0x30);
      } else {
        const [item] = Object.values(JSON.parse(decodeText(reply, offset, end)) as Record<string, BulkItem>);
        statuses[itemCount] = item!.status;
        details.set(itemCount, item!);
      }
      offset = skipToNextToken(reply, end);
    }
    break;
  }
  if (itemCount !== expectedCount)
    throw new ForagerError('connection', 'es.write.miscounted', { sent: expectedCount, answered: itemCount });
  return { statuses, details };
}

interface BulkRequest {
  /** The default index for items without `_index`. It also satisfies gateways that allow only index-scoped paths. */
  index: string;
  body: Uint8Array;
  itemCount: number;
  pipeline?: string;
  /** Requests each item's `result`, which is the only indication that a pipeline dropped a document. */
  includesResults?: boolean;
}

export async function sendBulkRequest(
  server: SearchServer,
  { index, body, itemCount, pipeline, includesResults }: BulkRequest,
) {
  const reply = await server.send({
    method: 'POST',
    path: buildIndexPath(index, '/_bulk'),
    query: {
      pipeline,
      timeout: SHARD_TIMEOUT,
      filter_path: includesResults ? `${RESPONSE_FILTER},items.*.result` : RESPONSE_FILTER,
    },
    headers: { 'content-type': 'application/x-ndjson' },
    body,
  });
  return scanBulkReply(reply, itemCount);
}

/** Returns whether a retry of the item may succeed. Throws if the error concerns the whole index, and so every row. */
export function checkItemRetryable({ status, error = {} }: BulkItem, index: string): boolean {
  const { type = '' } = error;
  const detail = formatErrorReason(error);
  if (type === 'cluster_block_exception' && status !== 503) throw new ForagerError('fatal', 'es.blocked', {}, detail);
  if (status === 401 || status === 403) throw new ForagerError('fatal', 'es.write.forbidden', { index }, detail);
  if (type === 'index_not_found_exception' || type === 'index_closed_exception') {
    throw new ForagerError('fatal', 'es.refused', { reason: `${type}: ${detail}` });
  }
  return status === 429 || status > 500 || (status === 500 && TRANSIENT_ERROR_TYPE.test(type));
}

import { type ErrorRecord, ForagerError } from '#shared/model/errors.ts';
import type { FailoverClient } from '#electron/net/failover-client.ts';
import type { HttpResponse } from '#electron/net/http-client.ts';

/** An error in the server's JSON format, for a whole request or for one item. */
export interface ServerError {
  type?: string;
  reason?: string | null;
  index?: string;
  root_cause?: ServerError[];
  caused_by?: ServerError;
}

/** An error for a response with a non-2xx HTTP status. */
export class ResponseError extends ForagerError {
  readonly status: number;
  readonly type: string | undefined;

  constructor(record: ErrorRecord, status: number, type?: string) {
    super(record.class, record.code, record.params, record.detail);
    this.status = status;
    this.type = type;
    if (type === 'search_context_missing_exception') this.reason = 'session-lost';
  }
}

/** Matches the error types with which a node reports that another node or a shard is temporarily unavailable. */
export const TRANSIENT_ERROR_TYPE =
  /node_|transport|unavailable_shards|shard_not|no_shard|illegal_index_shard_state|timeout/;

const listCauses = (error?: ServerError): ServerError[] => (error ? [error, ...listCauses(error.caused_by)] : []);

/** Joins the reasons of `error` from the outermost to the root cause, without duplicates. */
export function formatErrorReason(error: ServerError): string {
  const reasons = [...listCauses(error), ...listCauses(error.root_cause?.[0])].map(({ reason }) => reason ?? '');
  const distinct = reasons.filter(
    (reason, index) => !reasons.slice(0, index).some((previous) => previous.includes(reason)),
  );
  return distinct.filter(Boolean).join(': ') || (error.type ?? '');
}

function parseServerError({ body }: HttpResponse): ServerError | undefined {
  try {
    const { error } = JSON.parse(body.toString()) as { error?: ServerError | string };
    return typeof error === 'string' ? { reason: error } : error;
  } catch {
    // The response body is not JSON, because a gateway may respond with HTML.
    return undefined;
  }
}

/** Amazon OpenSearch Service sends these texts with HTTP 403 or 400, which would otherwise mean an unavailable API. */
const AWS_THROTTLING_TEXT = /Request throttled due to too many requests|number of permissible concurrent requests/;

export function createResponseError(http: FailoverClient, reply: HttpResponse): ResponseError {
  const error = parseServerError(reply);
  if (!error?.type && AWS_THROTTLING_TEXT.test(reply.body.toString())) reply = { ...reply, status: 429 };
  const { status } = reply;
  const type = error?.root_cause?.[0]?.type ?? error?.type;
  const { record } = http.createResponseError(reply, error && formatErrorReason(error));
  const { detail } = record;
  const buildErrorRecord = (): ErrorRecord => {
    if (type === 'index_not_found_exception') {
      return { class: 'usage', code: 'es.index.missing', params: { index: error?.index ?? '' } };
    }
    if (type === 'search_context_missing_exception') return { class: 'connection', code: 'es.read.expired', detail };
    if (type === 'cluster_block_exception' && status !== 503) return { class: 'fatal', code: 'es.blocked', detail };
    if (status === 500 && TRANSIENT_ERROR_TYPE.test(type ?? '')) return { ...record, class: 'connection' };
    return status === 400 && type ? { class: 'fatal', code: 'es.refused', params: { reason: detail ?? '' } } : record;
  };
  return new ResponseError(buildErrorRecord(), status, type);
}

export const isResponseError = (error: unknown, ...statuses: number[]): error is ResponseError =>
  error instanceof ResponseError && statuses.includes(error.status);

/**
 * The statuses with which a server or gateway reports an unsupported or forbidden API. Amazon OpenSearch Service uses
 * 401.
 */
export const UNAVAILABLE_STATUSES = [400, 401, 403, 404, 405, 410];

/** Returns the result of `request`, or undefined if the server responds with one of `statuses`. */
export async function ignoreStatus<Reply>(statuses: number[], request: Promise<Reply>): Promise<Reply | undefined> {
  try {
    return await request;
  } catch (error) {
    if (isResponseError(error, ...statuses)) return undefined;
    throw error;
  }
}

/**
 * Rethrows `error`, as a usage error if its status is 400. Use it for requests built from user input, such as a query
 * or settings.
 */
export function rethrowAsUsageError(error: unknown): never {
  throw isResponseError(error, 400)
    ? new ResponseError({ ...error.record, class: 'usage' }, error.status, error.type)
    : error;
}

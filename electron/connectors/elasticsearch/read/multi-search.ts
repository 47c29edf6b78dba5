import { decodeText } from '#shared/values/bytes.ts';
import { forEachElement, forEachMember, readString, skipWhitespace } from '#shared/values/json-scan.ts';
import { formatErrorReason, ResponseError, type ServerError } from '../client/response-error.ts';
import type { SearchServer } from '../client/search-server.ts';

/** Returns the value of the member `name` of the JSON object `bytes`, without parsing it. */
function findMember(bytes: Uint8Array, name: string): Uint8Array | undefined {
  let value: Uint8Array | undefined;
  forEachMember(bytes, skipWhitespace(bytes, 0), (keyStart, keyEnd, start, end) => {
    if (readString(bytes, keyStart, keyEnd) === name) value = bytes.subarray(start, end);
  });
  return value;
}

/**
 * Sends one search through `_msearch`, which takes the index expression in `header` and not in the URL. Returns and
 * throws what `_search` would.
 */
export async function sendAsMultiSearch(server: SearchServer, header: object, body: string): Promise<Uint8Array> {
  const reply = await server.send({
    method: 'POST',
    path: '/_msearch',
    headers: { 'content-type': 'application/x-ndjson' },
    // Valid JSON has line breaks only between tokens.
    body: `${JSON.stringify(header)}\n${body.replace(/[\r\n]/g, ' ')}\n`,
  });
  const responses = findMember(reply, 'responses')!;
  let response = responses;
  forEachElement(responses, 0, (start, end) => (response = responses.subarray(start, end)));
  const errorJson = findMember(response, 'error');
  if (!errorJson) return response;
  const error = JSON.parse(decodeText(errorJson)) as ServerError;
  const status = Number(decodeText(findMember(response, 'status')!));
  const errorClass = status === 429 || status === 503 ? 'overloaded' : 'fatal';
  const params = { reason: formatErrorReason(error) };
  throw new ResponseError({ class: errorClass, code: 'es.refused', params }, status, error.type);
}

// A JSON over HTTP client for checking the contents of a store, independently of Forager's code.

/* eslint-disable @typescript-eslint/no-explicit-any -- each test knows the shape of the response to its request */
export type Reply = any;

declare global {
  interface JSON {
    rawJSON(text: string): unknown;
  }
}

/**
 * Like `JSON.parse`, but lossless: an integer that a double cannot represent becomes a bigint, and such a fraction is
 * returned as its source text.
 */
export function parseExactJson(text: string): Reply {
  return JSON.parse(text, (_key, value: unknown, context?: { source?: string }) => {
    const source = context?.source;
    if (typeof value !== 'number' || source === undefined) return value;
    if (/^-?\d+$/.test(source)) return Number.isSafeInteger(value) ? value : BigInt(source);
    return getSignificantDigits(source) === getSignificantDigits(String(value)) ? value : source;
  });
}

/**
 * Like `JSON.stringify`, but serializes a bigint as a number. Use `JSON.rawJSON('1.10')` for any other exact number.
 */
export function stringifyExactJson(value: unknown): string {
  return JSON.stringify(value, (_key, member: unknown) =>
    typeof member === 'bigint' ? JSON.rawJSON(String(member)) : member,
  );
}

/** Sends a request to `path` on `server`, and throws on an error status. A string `body` is sent unchanged. */
export async function callJson(server: { url: string }, method: string, path: string, body?: unknown): Promise<Reply> {
  const response = await fetch(server.url + path, {
    method,
    headers: { 'content-type': 'application/json' },
    body: body === undefined || typeof body === 'string' ? body : stringifyExactJson(body),
  });
  const text = await response.text();
  if (!response.ok) throw new Error(`${method} ${path} returned HTTP ${response.status}: ${text.slice(0, 2000)}`);
  return text ? parseExactJson(text) : undefined;
}

function getSignificantDigits(numberText: string): string {
  return numberText.replace(/e.*|\D/gi, '').replace(/^0+|0+$/g, '');
}

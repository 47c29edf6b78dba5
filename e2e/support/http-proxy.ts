import { once } from 'node:events';
import {
  createServer,
  request as send,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type ServerResponse,
} from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { stringifyExactJson } from './http.ts';

export interface ProxiedRequest {
  method: string;
  /** The request path, including the query string. */
  path: string;
  headers: IncomingHttpHeaders;
  /** The decompressed body. */
  body: Buffer;
}

export interface ProxiedReply {
  status: number;
  headers?: IncomingHttpHeaders;
  /** The response body. A value other than a buffer or a string is sent as JSON. */
  body?: unknown;
  /** Sends the body in chunks of `splitBytes` bytes. */
  splitBytes?: number;
  /** Declares the full `Content-Length`, sends `cutAfterBytes` bytes, and closes the connection. */
  cutAfterBytes?: number;
}

/** Sends the request, with `changes` applied, to the upstream server. */
type Forward = (changes?: Partial<ProxiedRequest>) => Promise<ProxiedReply & { body: Buffer }>;

/** `drop` closes the connection without a response, `stall` never responds, and undefined forwards the request. */
type InterceptResult = ProxiedReply | 'drop' | 'stall' | undefined;

/**
 * Determines the response to a proxied request:
 * - reject: `return { status: 429 }`
 * - drop the response to a request that was executed: `await forward(); return 'drop'`
 * - acknowledge and discard: return a success without calling `forward`
 * - rewrite: `const reply = await forward({ body }); return { ...reply, body: other }`
 */
export type Interceptor = (request: ProxiedRequest, forward: Forward) => InterceptResult | Promise<InterceptResult>;

export interface HttpProxy {
  /** The server's URL with the proxy's port. */
  url: string;
  port: number;
  /** Every request received so far, as the client sent it. */
  requests: ProxiedRequest[];
  close(): Promise<void>;
}

/** Starts a loopback HTTP proxy to the harness server `target`. */
export async function startHttpProxy(
  target: { url: string; port: number },
  intercept: Interceptor = () => undefined,
): Promise<HttpProxy> {
  const requests: ProxiedRequest[] = [];

  async function handleRequest(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = 'GET', url: path = '/', headers } = incoming;
    const request = { method, path, headers, body: await readBody(incoming) };
    requests.push(request);
    const forwardRequest: Forward = (changes) => sendUpstream(target.port, { ...request, ...changes });
    const outcome = (await intercept(request, forwardRequest)) ?? (await forwardRequest());
    if (outcome === 'drop') response.destroy();
    else if (outcome !== 'stall') await sendReply(response, outcome);
  }

  const listener = createServer({ keepAliveTimeout: 0 }, (incoming, response) => {
    handleRequest(incoming, response).catch((error: unknown) => response.destroy(error as Error));
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const { port } = listener.address() as AddressInfo;
  return {
    url: target.url.replace(`:${target.port}`, `:${port}`),
    port,
    requests,
    close: async () => {
      listener.close().closeAllConnections();
      await once(listener, 'close');
    },
  };
}

async function sendUpstream(port: number, { method, path, headers, body }: ProxiedRequest): ReturnType<Forward> {
  const outgoing = send({ host: '127.0.0.1', port, method, path, headers: buildHeaders(body, headers), agent: false });
  const [reply] = (await once(outgoing.end(body), 'response')) as [IncomingMessage];
  return { status: reply.statusCode ?? 502, headers: reply.headers, body: await readBody(reply) };
}

async function sendReply(response: ServerResponse, reply: ProxiedReply): Promise<void> {
  const { status, body = '', headers } = reply;
  const bytes = Buffer.isBuffer(body) ? body : Buffer.from(typeof body === 'string' ? body : stringifyExactJson(body));
  response.writeHead(status, buildHeaders(bytes, { 'content-type': 'application/json', ...headers }));
  const bytesToSend = bytes.subarray(0, reply.cutAfterBytes);
  const chunkSize = reply.splitBytes ?? bytesToSend.length;
  for (let start = 0; start < bytesToSend.length; start += chunkSize) {
    await new Promise((resolve) => response.write(bytesToSend.subarray(start, start + chunkSize), resolve));
  }
  if (bytesToSend.length < bytes.length) response.destroy();
  else response.end();
}

async function readBody(message: IncomingMessage): Promise<Buffer> {
  const bytes = await buffer(message);
  return bytes.length > 0 && message.headers['content-encoding'] === 'gzip' ? gunzipSync(bytes) : bytes;
}

/** Returns `headers` without the encoding and connection headers, and with the `content-length` of `body`. */
function buildHeaders(body: Buffer, headers: IncomingHttpHeaders): IncomingHttpHeaders {
  const { 'content-encoding': encoding, 'transfer-encoding': framing, connection, expect, ...otherHeaders } = headers;
  return { ...otherHeaders, 'content-length': String(Buffer.byteLength(body)) };
}

import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { get } from 'node:https';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { connect as connectTls } from 'node:tls';

const PROBE_TIMEOUT_MS = 20_000;

export async function fetchText(url: string, method = 'GET', requestBody?: Buffer<ArrayBuffer>): Promise<string> {
  const response = await fetch(url, { method, body: requestBody, signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) });
  const body = await response.text();
  if (!response.ok) throw new Error(`${url} returned HTTP ${response.status}: ${body}`);
  return body;
}

export async function fetchHttpsText(url: string, caFile: string, auth: string): Promise<string> {
  const request = get(url, {
    ca: readFileSync(caFile),
    auth,
    agent: false,
    signal: AbortSignal.timeout(PROBE_TIMEOUT_MS),
  });
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  const body = await text(response);
  if (response.statusCode !== 200) throw new Error(`${url} returned HTTP ${response.statusCode}`);
  return body;
}

/** Sends `request` to `port`, over TLS if `caFile` is set, and returns the first chunk of the response. */
export async function exchangeBytes(port: number, request: Uint8Array, caFile?: string): Promise<Buffer> {
  const socket = caFile ? connectTls(port, '127.0.0.1', { ca: readFileSync(caFile) }) : connect(port, '127.0.0.1');
  try {
    socket.on('end', () => socket.destroy(new Error(`Port ${port} closed without a reply`)));
    socket.write(request);
    const [reply] = (await once(socket, 'data', { signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) })) as [Buffer];
    return reply;
  } finally {
    socket.destroy();
  }
}

/** Encodes a call to `method` without arguments, in Thrift's unframed binary protocol. */
export function encodeThriftCall(method: string): Buffer<ArrayBuffer> {
  return Buffer.from([0x80, 1, 0, 1, 0, 0, 0, method.length, ...Buffer.from(method), 0, 0, 0, 0, 0]);
}

/** Calls `method`, and throws unless it returns a value. */
export async function assertThriftResult(port: number, method: string): Promise<void> {
  const call = encodeThriftCall(method);
  const reply = await exchangeBytes(port, call);
  const [isReply, resultField] = [reply[3] === 2, reply.readInt16BE(call.length)];
  if (!isReply || resultField !== 0) throw new Error(`${method} failed: ${reply.toString()}`);
}

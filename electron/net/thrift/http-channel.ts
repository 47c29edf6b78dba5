import pLimit from 'p-limit';
import { formatAddress } from '../address.ts';
import type { HttpClient } from '../http-client.ts';
import { createConnectionResetError } from '../network-error.ts';
import type { ThriftChannel } from './stream-channel.ts';

const THRIFT_CONTENT_TYPE = 'application/x-thrift';

/**
 * Creates a channel that sends one POST for each call. Calls run sequentially, because HTTP does not order requests.
 */
export function createHttpChannel(client: HttpClient, extraHeaders: Record<string, string>): ThriftChannel {
  const headers = { 'content-type': THRIFT_CONTENT_TYPE, accept: THRIFT_CONTENT_TYPE, ...extraHeaders };
  const runExclusive = pLimit(1);
  let closed = false;

  function close() {
    closed = true;
    void client.close();
  }

  async function postMessage(body: Buffer, timeoutMs: number): Promise<Buffer> {
    if (closed) throw createConnectionResetError({ address: formatAddress(client.address) });
    try {
      return (await client.request({ method: 'POST', headers, body, timeoutMs })).body;
    } catch (error) {
      // The failed call may have been executed, so queued calls must fail too. Otherwise a cursor would skip rows.
      close();
      throw error;
    }
  }

  return {
    address: client.address,
    get closed() {
      return closed;
    },
    close,
    exchange: (message, timeoutMs) => runExclusive(postMessage, message, timeoutMs),
  };
}

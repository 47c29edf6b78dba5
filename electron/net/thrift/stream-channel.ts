import type { Duplex } from 'node:stream';
import { ForagerError } from '#shared/model/errors.ts';
import { type Address, formatAddress } from '../address.ts';
import {
  toNetworkError,
  createConnectionResetError,
  createResponseTimeoutError,
  createThriftProtocolError,
} from '../network-error.ts';
import { countReceivedChunk } from '../received-chunks.ts';
import type { Framing } from './framing.ts';

/** Transports Thrift messages. Exchanges may overlap, and the server executes them in call order. */
export interface ThriftChannel {
  readonly address: Address;
  readonly closed: boolean;
  /**
   * Sends `message` and returns the reply. Closes the channel if no data arrives for `timeoutMs`, unless `timeoutMs` is
   * 0.
   */
  exchange(message: Buffer, timeoutMs: number): Promise<Buffer>;
  /** Closes the channel and rejects all pending exchanges. */
  close(): void;
}

interface PendingExchange {
  resolve(reply: Buffer): void;
  reject(error: Error): void;
  timeoutMs: number;
}

/**
 * Creates a channel that pipelines requests without waiting for earlier replies, so consecutive calls cost one round
 * trip.
 */
export function createStreamChannel(socket: Duplex, address: Address, framing: Framing): ThriftChannel {
  const params = { address: formatAddress(address) };
  const pendingExchanges: PendingExchange[] = [];
  let closeError: Error | undefined;
  let readTimer: NodeJS.Timeout | undefined;

  function closeWithError(error: Error) {
    closeError ??= error;
    clearTimeout(readTimer);
    socket.destroy();
    for (const pendingExchange of pendingExchanges.splice(0)) pendingExchange.reject(closeError);
  }

  function resetReadTimer() {
    clearTimeout(readTimer);
    const readTimeoutMs = pendingExchanges[0]?.timeoutMs;
    if (readTimeoutMs) readTimer = setTimeout(() => closeWithError(createResponseTimeoutError(params)), readTimeoutMs);
  }

  const close = () => closeWithError(createConnectionResetError(params));
  socket.on('error', (error) => closeWithError(toNetworkError(error, address)));
  socket.on('end', close).on('close', close);
  socket.on('data', (chunk: Buffer) => {
    countReceivedChunk();
    try {
      for (const reply of framing.decode(chunk)) pendingExchanges.shift()?.resolve(reply);
      resetReadTimer();
    } catch (error) {
      const protocolError = createThriftProtocolError(params, (error as Error).message);
      closeWithError(error instanceof ForagerError ? error : protocolError);
    }
  });
  socket.resume();
  if (socket.destroyed) close();

  return {
    address,
    get closed() {
      return closeError !== undefined;
    },
    close,
    exchange: (message, timeoutMs) =>
      new Promise((resolve, reject) => {
        if (closeError) return reject(closeError);
        socket.cork();
        for (const buffer of framing.encode(message)) socket.write(buffer);
        socket.uncork();
        if (pendingExchanges.push({ resolve, reject, timeoutMs }) === 1) resetReadTimer();
      }),
  };
}

import type { Endpoint } from '#shared/model/connection.ts';
import { toErrorRecord } from '#shared/model/errors.ts';
import type { Address } from './address.ts';
import { dialAddress } from './dial.ts';
import { getReceivedChunkCount } from './received-chunks.ts';
import { PROBE_INTERVAL_MS, StallDetector } from './stall-detector.ts';
import { withAbortSignal } from './timeout.ts';

/**
 * Opens a connection and ends it without data, as a load balancer's health check does, so it needs no login. The kernel
 * accepts a connection for a hung process too, but only a running process closes it.
 */
export async function isServerStalled(endpoint: Endpoint, address: Address, timeoutMs: number): Promise<boolean> {
  const signal = AbortSignal.timeout(timeoutMs);
  try {
    const socket = await dialAddress(endpoint, { ...address, tls: false }, signal);
    const closed = new Promise((resolve) => socket.once('data', resolve).once('close', resolve).resume().end());
    await withAbortSignal(closed, signal).finally(() => socket.destroy());
    return false;
  } catch (error) {
    // A server that is shutting down refuses new connections, and still completes its pending requests.
    return signal.aborted || ['net.connectTimeout', 'net.unreachable'].includes(toErrorRecord(error).code);
  }
}

/** Creates a `StallDetector` for a protocol that has no request without side effects or authentication. */
export const createTcpStallDetector = (
  endpoint: Endpoint,
  address: Address,
  probeIntervalMs = PROBE_INTERVAL_MS,
): StallDetector =>
  new StallDetector({
    address,
    probeIntervalMs,
    isUnreachable: () => isServerStalled(endpoint, address, probeIntervalMs),
    getChunkCount: getReceivedChunkCount,
  });

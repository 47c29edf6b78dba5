import type { Endpoint } from '#shared/model/connection.ts';
import { createTcpStallDetector } from '../tcp-probe.ts';
import { withAbortSignal } from '../timeout.ts';
import type { ThriftChannel } from './stream-channel.ts';

/** Returns a channel that closes `channel`, and fails its pending calls, if its server stalls. */
export function monitorChannel(channel: ThriftChannel, endpoint: Endpoint, probeIntervalMs?: number): ThriftChannel {
  const stallDetector = createTcpStallDetector(endpoint, channel.address, probeIntervalMs);
  return {
    address: channel.address,
    get closed() {
      return channel.closed;
    },
    close: () => channel.close(),
    exchange: (message, timeoutMs) =>
      stallDetector.monitorRequest((signal) =>
        withAbortSignal(channel.exchange(message, timeoutMs), signal).finally(() => {
          if (signal.aborted) channel.close();
        }),
      ),
  };
}

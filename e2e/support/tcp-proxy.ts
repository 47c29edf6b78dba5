import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';

/**
 * `cut` resets the connection instead of forwarding the chunk. `stall` keeps the connection open and forwards nothing
 * more in that direction.
 */
type FaultAction = 'cut' | 'stall' | undefined;

export interface Chunk {
  bytes: Buffer;
  direction: 'request' | 'reply';
  /** The zero-based index of the connection. */
  connection: number;
  /** The number of bytes that preceded the chunk in this direction on this connection. */
  offset: number;
}

export interface TcpFaults {
  inspect?: (chunk: Chunk) => FaultAction | Promise<FaultAction>;
  /** Returns the upstream port for the connection with the index `connection`, as a load balancer does. */
  selectPort?: (connection: number) => number;
  roundTripMs?: number;
  /** The bandwidth limit for each direction, shared by all connections. */
  bytesPerSecond?: number;
  /** Forwards data in chunks of `splitBytes` bytes, to simulate a slow network. */
  splitBytes?: number;
}

export interface TcpProxy {
  /** The server's URL with the proxy's port. */
  url: string;
  port: number;
  /** Resets every open connection. New connections are still accepted. */
  cut(): void;
  close(): Promise<void>;
}

const WINDOW_BYTES = 4 << 20;

/**
 * Starts a loopback TCP proxy to the harness server `target`. `faults` is read for each chunk, so a test can change it
 * during a run.
 */
export async function startTcpProxy(target: { url: string; port: number }, faults: TcpFaults = {}): Promise<TcpProxy> {
  const sockets = new Set<Socket>();
  const transmitEndTimes = { request: 0, reply: 0 };
  let connectionCount = 0;

  function forwardStream(from: Socket, to: Socket, direction: Chunk['direction'], connection: number): void {
    let offset = 0;
    const deliverChunk = async (bytes: Buffer, dueTime: number): Promise<void> => {
      const action = await faults.inspect?.({ bytes, direction, connection, offset });
      offset += bytes.length;
      if (action === 'cut') return [from, to].forEach(resetSocket);
      if (action === 'stall') await new Promise((resolve) => to.once('close', resolve));
      const delayMs = dueTime - performance.now();
      if (delayMs > 0) await sleep(delayMs);
      const chunkSize = faults.splitBytes ?? bytes.length;
      for (let start = 0; start < bytes.length; start += chunkSize) {
        await new Promise((resolve) => to.write(bytes.subarray(start, start + chunkSize), resolve));
        if (faults.splitBytes) await new Promise(setImmediate);
      }
    };
    // Each chunk gets its due time on arrival and is then queued, so that latency does not reduce bandwidth.
    const dueTimes: number[] = [];
    from.on('data', ({ length }) => {
      const transmitMs = (length / (faults.bytesPerSecond ?? Infinity)) * 1000;
      transmitEndTimes[direction] = Math.max(transmitEndTimes[direction], performance.now()) + transmitMs;
      dueTimes.push(transmitEndTimes[direction] + (faults.roundTripMs ?? 0) / 2);
    });
    from.pipe(
      new Writable({
        highWaterMark: WINDOW_BYTES,
        write: (bytes: Buffer, _encoding, done) => void deliverChunk(bytes, dueTimes.shift() ?? 0).then(() => done()),
        final: (done) => void to.end(done),
      }),
    );
    sockets.add(from.on('error', () => resetSocket(to)).on('close', () => sockets.delete(from)));
  }

  const options = { noDelay: true, allowHalfOpen: true };
  const listener = createServer(options, (client) => {
    const upstream = connect({
      ...options,
      host: '127.0.0.1',
      port: faults.selectPort?.(connectionCount) ?? target.port,
    });
    forwardStream(client, upstream, 'request', connectionCount);
    forwardStream(upstream, client, 'reply', connectionCount++);
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const { port } = listener.address() as AddressInfo;
  return {
    url: target.url.replace(`:${target.port}`, `:${port}`),
    port,
    cut: () => sockets.forEach(resetSocket),
    close: async () => {
      for (const socket of sockets) socket.destroy();
      await once(listener.close(), 'close');
    },
  };
}

function resetSocket(socket: Socket): void {
  if (socket.readyState === 'open') socket.resetAndDestroy();
  else socket.destroy();
}

import { once } from 'node:events';
import net from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { dialAddress } from '../dial.ts';
import { createLengthPrefixedFraming } from './framing.ts';
import { monitorChannel } from './monitored-channel.ts';
import { createStreamChannel } from './stream-channel.ts';

const endpoint = { connection: {}, secrets: {} };

/** Opens a channel to a server that calls `onProbe` with each later connection and with the channel's own. */
async function openChannel(probeIntervalMs, onProbe) {
  const sockets = [];
  const server = net.createServer({ allowHalfOpen: true }, (socket) => {
    if (sockets.push(socket.on('error', () => undefined)) > 1) onProbe(socket, sockets[0], server);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => [server.close(), sockets.forEach((socket) => socket.destroy())]);
  const address = { host: '127.0.0.1', port: server.address().port, tls: false };
  const channel = createStreamChannel(await dialAddress(endpoint, address), address, createLengthPrefixedFraming());
  return monitorChannel(channel, endpoint, probeIntervalMs);
}

test('a call without a read timeout fails if the server accepts connections and never reads them', async () => {
  const channel = await openChannel(50, () => undefined);
  await expect(channel.exchange(Buffer.from('call'), 0)).rejects.toMatchObject({ reason: 'response-timeout' });
  expect(channel.closed).toBe(true);
});

test('a slow call continues while the server closes the probes', async () => {
  let probeCount = 0;
  const channel = await openChannel(500, (probe, callSocket) => {
    probe.resume().on('end', () => probe.end());
    if (++probeCount === 3) callSocket.pipe(callSocket);
  });
  expect(String(await channel.exchange(Buffer.from('call'), 0))).toBe('call');
});

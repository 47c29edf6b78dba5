import { once } from 'node:events';
import net from 'node:net';
import type { Duplex } from 'node:stream';
import tls from 'node:tls';
import type { Endpoint } from '#shared/model/connection.ts';
import { ForagerError, hasReason } from '#shared/model/errors.ts';
import { type Address, getUrlAddress, formatAddress, parseHttpUrl } from './address.ts';
import { toNetworkError } from './network-error.ts';
import { openProxyTunnel } from './proxy-tunnel.ts';
import { withTimeout } from './timeout.ts';
import { getSecureContext } from './tls/secure-context.ts';

const CONNECT_TIMEOUT_MS = 10_000;
/**
 * The TCP keep-alive delay. It is shorter than the idle timeout of most firewalls, which would otherwise drop the
 * connection during a long query.
 */
const KEEP_ALIVE_MS = 30_000;

/**
 * Opens a stream to `address`, either directly or through the SSH host and proxy of `endpoint.connection`. All of
 * Forager's sockets are opened here. `signal` aborts only the connection attempt.
 */
export async function dialAddress(endpoint: Endpoint, address: Address, signal?: AbortSignal): Promise<Duplex> {
  const { proxy } = endpoint.connection;
  if (!proxy) return dialWithoutProxy(endpoint, address, signal);
  const proxyAddress = getUrlAddress(parseHttpUrl(proxy));
  const socket = await dialWithoutProxy(endpoint, proxyAddress, signal);
  await openProxyTunnel(socket, endpoint, address, signal);
  return address.tls ? upgradeToTls(socket, endpoint, address, signal) : socket;
}

async function dialWithoutProxy(endpoint: Endpoint, address: Address, signal?: AbortSignal): Promise<Duplex> {
  const { ssh } = endpoint.connection;
  const socket = ssh
    ? await (await import('./ssh/ssh-tunnel.ts')).openSshForwardedStream(endpoint, ssh, address, connectTcp, signal)
    : await connectTcp(address, signal);
  return address.tls ? upgradeToTls(socket, endpoint, address, signal) : socket;
}

function connectTcp(address: Address, signal?: AbortSignal): Promise<Duplex> {
  const { host, port } = address;
  const socket = net.connect({ host, port, noDelay: true, keepAlive: true, keepAliveInitialDelay: KEEP_ALIVE_MS });
  return waitForConnection(socket, 'connect', address, signal);
}

async function upgradeToTls(
  socket: Duplex,
  endpoint: Endpoint,
  address: Address,
  signal?: AbortSignal,
): Promise<Duplex> {
  const { host } = address;
  try {
    const secureContext = await getSecureContext(endpoint);
    const servername = net.isIP(host) ? undefined : host;
    const tlsSocket = tls.connect({ socket, host, servername, secureContext, rejectUnauthorized: true });
    return await waitForConnection(tlsSocket, 'secureConnect', address, signal);
  } catch (error) {
    socket.destroy();
    const isClosedByPeer = error instanceof ForagerError && hasReason(error, 'connection-reset');
    throw isClosedByPeer ? new ForagerError('connection', 'net.tls.noHandshake', error.record.params) : error;
  }
}

async function waitForConnection(
  socket: Duplex,
  event: 'connect' | 'secureConnect',
  address: Address,
  signal?: AbortSignal,
) {
  const code = event === 'connect' ? 'net.connectTimeout' : 'net.tls.noHandshake';
  const createTimeoutError = () => new ForagerError('connection', code, { address: formatAddress(address) });
  // An error event emitted before the caller adds a listener must not crash the process. The caller sees a destroyed
  // socket.
  socket.on('error', () => {});
  try {
    await withTimeout(CONNECT_TIMEOUT_MS, createTimeoutError, signal, (signal) => once(socket, event, { signal }));
    return socket;
  } catch (error) {
    socket.destroy();
    throw toNetworkError(error, address);
  }
}

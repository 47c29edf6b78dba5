import { once } from 'node:events';
import http from 'node:http';
import type { Duplex } from 'node:stream';
import type { Endpoint } from '#shared/model/connection.ts';
import { ForagerError } from '#shared/model/errors.ts';
import { type Address, getUrlAddress, formatAddress, parseHttpUrl } from './address.ts';
import { formatBasicAuthorization } from './http-auth.ts';
import { toNetworkError, createResponseTimeoutError } from './network-error.ts';
import { withTimeout } from './timeout.ts';

const TUNNEL_TIMEOUT_MS = 15_000;

/** Sends a CONNECT request for `target` to the HTTP proxy that `socket` is connected to. */
export async function openProxyTunnel(socket: Duplex, endpoint: Endpoint, target: Address, signal?: AbortSignal) {
  const url = parseHttpUrl(endpoint.connection.proxy ?? '');
  const params = { proxy: url.host, address: formatAddress(target) };
  const headers: Record<string, string> = { host: params.address };
  if (url.username) {
    headers['proxy-authorization'] = formatBasicAuthorization(
      decodeURIComponent(url.username),
      endpoint.secrets.proxyPassword,
    );
  }
  try {
    const request = http.request({ method: 'CONNECT', path: params.address, headers, createConnection: () => socket });
    request.on('error', () => {}).end();
    const createTimeoutError = () => createResponseTimeoutError({ address: url.host });
    const events = await withTimeout(TUNNEL_TIMEOUT_MS, createTimeoutError, signal, (signal) =>
      once(request, 'connect', { signal }),
    );
    const { statusCode: status = 0 } = events[0] as http.IncomingMessage;
    if (status === 407) throw new ForagerError('fatal', 'net.proxy.login', params);
    if (status !== 200) {
      throw new ForagerError(status >= 500 ? 'connection' : 'fatal', 'net.proxy.refused', { ...params, status });
    }
  } catch (error) {
    socket.destroy();
    throw toNetworkError(error, getUrlAddress(url));
  }
}

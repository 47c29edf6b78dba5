import { addAbortSignal, type Duplex } from 'node:stream';
import { findStoreByPort } from '#shared/connectors/connection-url.ts';
import { dialects } from '#shared/connectors/dialects.ts';
import type { MessageCode } from '#shared/i18n/message.ts';
import type { Endpoint } from '#shared/model/connection.ts';
import { ForagerError, hasReason } from '#shared/model/errors.ts';
import { type Address, formatAddress } from '#electron/net/address.ts';
import { dialAddress } from '#electron/net/dial.ts';
import { formatBasicAuthorization } from '#electron/net/http-auth.ts';
import { HttpClient } from '#electron/net/http-client.ts';
import { redactSecrets } from '#electron/net/redact-secrets.ts';
import { createKerberosMechanism } from '#electron/net/sasl/kerberos-mechanism.ts';
import { createPlainMechanism, performSaslHandshake } from '#electron/net/sasl/sasl-handshake.ts';
import { SocketReader } from '#electron/net/socket-reader.ts';
import { callThriftMethod } from '#electron/net/thrift/call.ts';
import { createUnframedFraming } from '#electron/net/thrift/framing.ts';
import { createHttpChannel } from '#electron/net/thrift/http-channel.ts';
import { monitorChannel } from '#electron/net/thrift/monitored-channel.ts';
import { createStreamChannel, type ThriftChannel } from '#electron/net/thrift/stream-channel.ts';
import type { HiveUrl, HiveEndpoint } from './jdbc-url.ts';

/** The default user and password, as in Hive's JDBC driver. The server rejects empty credentials. */
export const ANONYMOUS = 'anonymous';
const SASL_RESPONSE_TIMEOUT_MS = 2000;
const PROTOCOL_MISMATCH_CODE = /^hive\.transport\.(http|notHttp|httpPath|noSasl|sasl|tls|unknown)$/;

export const getEndpointAddress = ({ host, port, tls = false }: HiveEndpoint): Address => ({ host, port, tls });

export const openChannel = async (
  url: HiveUrl,
  hiveEndpoint: HiveEndpoint,
  signal?: AbortSignal,
): Promise<ThriftChannel> => monitorChannel(await connectChannel(url, hiveEndpoint, signal), url.endpoint);

async function connectChannel(url: HiveUrl, hiveEndpoint: HiveEndpoint, signal?: AbortSignal): Promise<ThriftChannel> {
  const { endpoint } = url;
  const { user = ANONYMOUS, kerberos } = endpoint.connection;
  const password = endpoint.secrets.password || ANONYMOUS;
  const servicePrincipal = hiveEndpoint.principal ?? (kerberos && 'hive/_HOST');
  const address = getEndpointAddress(hiveEndpoint);

  if (hiveEndpoint.http) {
    const path = (hiveEndpoint.httpPath ?? 'cliservice').replace(/^\//, '');
    const baseUrl = `${address.tls ? 'https' : 'http'}://${formatAddress(address)}/${path}`;
    const client = new HttpClient(endpoint, baseUrl, { cookies: url.cookies, service: servicePrincipal });
    // The server's CSRF filter may require either header.
    const csrfHeaders = { 'x-xsrf-header': 'true', 'x-csrf-token': 'true' };
    const authHeaders = servicePrincipal ? undefined : { authorization: formatBasicAuthorization(user, password) };
    return createHttpChannel(client, { ...csrfHeaders, ...authHeaders, ...url.headers });
  }

  const socket = await dialAddress(endpoint, address, signal);
  if (hiveEndpoint.noSasl) return createStreamChannel(socket, address, createUnframedFraming('binary'));
  const mechanism = servicePrincipal
    ? createKerberosMechanism(endpoint, servicePrincipal, hiveEndpoint.host, hiveEndpoint.qop)
    : createPlainMechanism(user, password);
  const probeController = new AbortController();
  const noSaslError = new ForagerError('fatal', 'hive.transport.noSasl', { address: formatAddress(address) });
  const probeTimer = setTimeout(() => {
    void detectNoSaslServer(endpoint, address, probeController.signal).then(
      (isNoSaslServer) => isNoSaslServer && socket.destroy(noSaslError),
    );
    void detectHttpServer(endpoint, address, probeController.signal).then(
      (isHttpServer) =>
        isHttpServer &&
        socket.destroy(new ForagerError('fatal', 'hive.transport.http', { address: formatAddress(address) })),
    );
  }, SASL_RESPONSE_TIMEOUT_MS);
  try {
    return createStreamChannel(socket, address, await performSaslHandshake(socket, address, mechanism, signal));
  } catch (error) {
    const isConnectionClosed = hasReason(error, 'connection-reset');
    throw isConnectionClosed && (await detectNoSaslServer(endpoint, address, signal)) ? noSaslError : error;
  } finally {
    clearTimeout(probeTimer);
    probeController.abort();
  }
}

/**
 * Returns whether the server responds to a Thrift call without SASL. A server without SASL closes the connection on a
 * SASL handshake or sends no response, which resembles slow authentication.
 */
async function detectNoSaslServer(endpoint: Endpoint, address: Address, signal?: AbortSignal): Promise<boolean> {
  let channel: ThriftChannel | undefined;
  try {
    channel = createStreamChannel(
      await dialAddress(endpoint, address, signal),
      address,
      createUnframedFraming('binary'),
    );
    const probe = { method: 'Probe', arguments: Uint8Array.of(0), readResult: () => true };
    return await callThriftMethod(channel, { ...probe, timeoutMs: SASL_RESPONSE_TIMEOUT_MS, signal });
  } catch (error) {
    return hasReason(error, 'application-exception');
  } finally {
    channel?.close();
  }
}

/**
 * Returns whether the server responds to an HTTP request. An HTTP server such as Elasticsearch does not respond to a SASL
 * handshake, because it waits for the end of the request line.
 */
async function detectHttpServer(endpoint: Endpoint, address: Address, signal: AbortSignal): Promise<boolean> {
  let socket: Duplex | undefined;
  try {
    socket = addAbortSignal(signal, await dialAddress(endpoint, address, signal));
    const reader = new SocketReader(socket, address);
    socket.write('HEAD / HTTP/1.0\r\n\r\n');
    return (await reader.read(5)).toString('latin1') === 'HTTP/';
  } catch {
    return false;
  } finally {
    socket?.destroy();
  }
}

/** Maps an initial connection error that indicates a transport mismatch to a message about the JDBC URL's settings. */
export function translateTransportError(error: unknown, hiveEndpoint: HiveEndpoint, endpoint: Endpoint): unknown {
  if (!(error instanceof ForagerError)) return error;
  const { record } = error;
  const tcpErrorCode = hiveEndpoint.noSasl ? 'hive.transport.sasl' : 'hive.transport.unknown';
  const protocolErrorCode = hiveEndpoint.http ? 'hive.transport.notHttp' : tcpErrorCode;
  const codes: Partial<Record<MessageCode, MessageCode>> = {
    'net.sasl.foundHttp': 'hive.transport.http',
    'net.sasl.foundTls': 'hive.transport.tls',
    'net.sasl.mechanism':
      record.params?.mechanism === 'PLAIN' ? 'hive.transport.kerberos' : 'hive.transport.notKerberos',
    'net.http.wantsKerberos': 'hive.transport.kerberos',
    'net.http.unauthorized': 'hive.transport.httpLogin',
    'net.http.notFound': 'hive.transport.httpPath',
    ...(record.params?.status === 405 && { 'net.http.status': 'hive.transport.httpPath' }),
    'net.http.notSpoken': protocolErrorCode,
    'net.thrift.notSpoken': protocolErrorCode,
    'net.broken': protocolErrorCode,
  };
  const detail = record.detail && redactSecrets(record.detail, endpoint);
  const code = codes[record.code];
  const portStore = findStoreByPort(hiveEndpoint.port) ?? 'hive';
  if (portStore !== 'hive' && PROTOCOL_MISMATCH_CODE.test(code ?? record.code)) {
    const params = { address: formatAddress(getEndpointAddress(hiveEndpoint)), store: dialects[portStore].label };
    return new ForagerError('fatal', 'hive.transport.otherStore', params, detail);
  }
  return ForagerError.from({ ...record, code: code ?? record.code, detail }).withReason(
    code ? undefined : error.reason,
  );
}

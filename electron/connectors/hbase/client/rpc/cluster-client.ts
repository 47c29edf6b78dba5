import { setMaxListeners } from 'node:events';
import type { Endpoint } from '#shared/model/connection.ts';
import { ForagerError, isTransientError } from '#shared/model/errors.ts';
import { type Address, formatAddress } from '#electron/net/address.ts';
import { dialAddress } from '#electron/net/dial.ts';
import { createTcpStallDetector } from '#electron/net/tcp-probe.ts';
import { withAbortSignal } from '#electron/net/timeout.ts';
import { ADMIN_TIMEOUT_MS } from '../gateway.ts';
import { createServerError } from '../server-error.ts';
import { authenticateSocket, encodeConnectionHeader, type ServiceName } from './handshake.ts';
import { decodeDelimited, encodeDelimited, type Method, METHODS, type ResponseOf } from './protocol.ts';
import { getQuorumUrl, readRegistry, type Registry } from './registry.ts';
import { createInvalidResponseError, ServerConnection } from './server-connection.ts';
import { SharedValue } from './shared-value.ts';

const READ_TIMEOUTS_MS: Record<ServiceName, number> = { ClientService: 120_000, MasterService: ADMIN_TIMEOUT_MS };

/** The exceptions of a server that does not serve the requested region, because it was split, merged or moved. */
const STALE_LOCATION_PATTERN =
  /\.(NotServingRegion|RegionMoved|RegionOpening|RegionServerStopped|RegionServerAborted|ServerNotRunningYet)Exception$/;

export interface RpcCall<Name extends Method> {
  method: Name;
  request: object;
  cellBlock?: Uint8Array;
  /** The table name to include in error messages. */
  table?: string;
}

export interface RpcResult<Name extends Method> {
  response: ResponseOf<Name>;
  cellBlock: Buffer;
}

/** Returns the error for an exception of the class `className`. */
export function createRpcError(
  server: Address,
  { method, table = '' }: Pick<RpcCall<Method>, 'method' | 'table'>,
  className: string,
  text: string,
): ForagerError {
  const error = createServerError({ address: formatAddress(server), method, table }, text, className);
  return STALE_LOCATION_PATTERN.test(className) ? error.withReason('stale-location') : error;
}

/**
 * Returns `error` as an outage of a region or a master, for a request that had no effect. HBase replaces a crashed server
 * only after its ZooKeeper session expires, by default in 90 s, which exceeds the engine's limit for a `connection` error.
 */
export const toRecoveryError = ({ record: { code, params, detail } }: ForagerError): ForagerError =>
  new ForagerError('overloaded', code, params, detail).withReason('stale-location');

/** Sends calls to the servers of one cluster, on one connection for each server and service. */
export class ClusterClient {
  /** Aborts when the caller's signal does, or when the client is closed. */
  readonly signal: AbortSignal;
  readonly #endpoint: Endpoint;
  readonly #registry: SharedValue<Registry>;
  readonly #connections = new Map<string, Promise<ServerConnection>>();
  /** The services of which a server has accepted a connection. */
  readonly #reachedServices = new Set<ServiceName>();
  readonly #closeController = new AbortController();

  constructor(endpoint: Endpoint, registry: Registry, signal: AbortSignal | undefined) {
    this.#endpoint = endpoint;
    this.signal = AbortSignal.any([this.#closeController.signal, ...(signal ? [signal] : [])]);
    // Each pending call has a listener.
    setMaxListeners(0, this.signal);
    this.#registry = new SharedValue(() => readRegistry(endpoint, this.signal), registry);
  }

  /** Calls `operation` with the address in a znode. After a transient error, the next call reads ZooKeeper again. */
  useRegisteredServer<Result>(
    role: 'master' | 'metaServer',
    operation: (server: Address) => Promise<Result>,
  ): Promise<Result> {
    return this.#registry.useValue(({ [role]: server, zooKeeperAddress }) => {
      if (!server) throw new ForagerError('overloaded', 'hbase.starting', { address: zooKeeperAddress });
      return operation(server);
    }, isTransientError);
  }

  async callServer<Name extends Method>(
    server: Address,
    service: ServiceName,
    call: RpcCall<Name>,
  ): Promise<RpcResult<Name>> {
    this.signal.throwIfAborted();
    const [requestType, responseType] = METHODS[call.method];
    const request = encodeDelimited(requestType, call.request);
    const connection = await this.#getConnection(server, service);
    this.signal.throwIfAborted();
    const { header, body } = await createTcpStallDetector(this.#endpoint, server).monitorRequest((stallSignal) => {
      stallSignal.addEventListener('abort', () => connection.close(stallSignal.reason as Error));
      return withAbortSignal(connection.sendCall(call.method, request, call.cellBlock), this.signal);
    });
    if (header.exception) throw createRpcError(server, call, header.exception.className, header.exception.stackTrace);
    const [response, cellBlock] = decodeResponse(server, () => decodeDelimited(responseType, body));
    return { response: response as ResponseOf<Name>, cellBlock };
  }

  /** Closes all connections. A later call, such as the next page of an abandoned scan, fails with an `AbortError`. */
  close(): void {
    this.#closeController.abort();
    for (const promise of this.#connections.values())
      promise.then(
        (connection) => connection.close(),
        () => undefined,
      );
  }

  #getConnection(server: Address, service: ServiceName): Promise<ServerConnection> {
    const key = `${service} ${formatAddress(server)}`;
    const evictConnection = () => void this.#connections.delete(key);
    return this.#connections.getOrInsertComputed(key, () => {
      const promise = this.#connect(server, service);
      void promise.then((connection) => connection.closed).then(evictConnection, evictConnection);
      return promise;
    });
  }

  async #connect(server: Address, service: ServiceName): Promise<ServerConnection> {
    const [endpoint, { signal }] = [this.#endpoint, this];
    const connectionHeader = encodeConnectionHeader(endpoint, service);
    const socket = await dialAddress(endpoint, server, signal).catch((error: unknown) => {
      // Before any server was reached, a wrong host name or a firewall is the more likely cause.
      throw this.#reachedServices.has(service) && isTransientError(error) ? toRecoveryError(error) : error;
    });
    this.#reachedServices.add(service);
    const protection = await authenticateSocket(socket, endpoint, server, getQuorumUrl(endpoint).principal, signal);
    return new ServerConnection(socket, server, {
      connectionHeader,
      protection,
      timeoutMs: READ_TIMEOUTS_MS[service],
    });
  }
}

/** Returns the result of `decode`, and reports its exception as an invalid response from `server`. */
export function decodeResponse<Result>(server: Address, decode: () => Result): Result {
  try {
    return decode();
  } catch (error) {
    throw createInvalidResponseError({ address: formatAddress(server) }, error);
  }
}

import * as z from 'zod';
import type { Endpoint } from '#shared/model/connection.ts';
import { ForagerError, isTransientError } from '#shared/model/errors.ts';
import { getUrlAddress, parseHttpUrl } from '#electron/net/address.ts';
import { HttpClient, type HttpResponse, type HttpRequest } from '#electron/net/http-client.ts';
import { createTcpStallDetector } from '#electron/net/tcp-probe.ts';

export const API_PATH = '/webhdfs/v1';
const DEFAULT_PORTS: Record<string, string> = { 'webhdfs:': '9870', 'swebhdfs:': '9871' };
/** Required by clusters that enable the CSRF filter. */
const CSRF_HEADERS = { 'x-xsrf-header': 'forager' };
/** The read timeout of a request for which there is another NameNode to try. */
const FAILOVER_TIMEOUT_MS = 15_000;

/** A standby or observer NameNode, or a DataNode or gateway that has lost its connection to the NameNode. */
const INACTIVE_PATTERN =
  /StandbyException|RetryOnActiveException|in state standby|^(Connect|EOF|SocketTimeout)Exception/;
/** An active NameNode that is starting, or is in safe mode. */
const RETRIABLE_PATTERN = /RetriableException|SafeModeException/;

const remoteExceptionSchema = z.object({
  RemoteException: z.object({ exception: z.string(), message: z.string().nullish() }),
});

/** Returns the class name and the first line of the Java exception in `response`, if it has one. */
export function parseRemoteException({ body }: HttpResponse): { exception: string; reason: string } | undefined {
  try {
    const { exception, message } = remoteExceptionSchema.parse(JSON.parse(body.toString())).RemoteException;
    return { exception, reason: message?.split('\n', 1)[0] || exception };
  } catch {
    return undefined;
  }
}

/** Sends WebHDFS requests to whichever of the NameNodes or gateways in `urls` is active. */
export class WebHdfsClient {
  /** `host:port` of each of `urls`. */
  readonly hosts: string[];
  readonly isSecure: boolean;
  readonly #clients: HttpClient[];
  readonly #endpoints: Endpoint[];
  #activeIndex = 0;

  /** `pathPrefix` is a gateway's path before `API_PATH`. */
  constructor(urls: URL[], pathPrefix: string, getEndpoint: (url: URL) => Endpoint) {
    this.isSecure = /^(swebhdfs|https):$/.test(urls[0]!.protocol);
    this.hosts = urls.map(({ hostname, port, protocol }) =>
      [hostname, port || DEFAULT_PORTS[protocol]].filter(Boolean).join(':'),
    );
    this.#endpoints = urls.map((url) => getEndpoint(url));
    this.#clients = this.#endpoints.map(
      (endpoint, index) =>
        new HttpClient(endpoint, `${this.isSecure ? 'https' : 'http'}://${this.hosts[index]}${pathPrefix}${API_PATH}`),
    );
  }

  get activeHost(): string {
    return this.hosts[this.#activeIndex]!;
  }

  /**
   * Tries each NameNode once, starting with the last one that was active. Throws a transient error if none is available.
   * A request that is not `isIdempotent` is sent only once, and the caller's retry goes to the next NameNode.
   */
  async sendToNameNode(request: HttpRequest, { isIdempotent = true } = {}): Promise<HttpResponse> {
    const [startIndex, nodeCount] = [this.#activeIndex, this.#clients.length];
    const timeoutMs = request.timeoutMs ?? (nodeCount > 1 ? FAILOVER_TIMEOUT_MS : undefined);
    for (let offset = 0; ; offset++) {
      const index = (startIndex + offset) % nodeCount;
      try {
        const response = await this.#sendRequest(index, { ...request, timeoutMs });
        this.#activeIndex = index;
        return response;
      } catch (error) {
        if (!isTransientError(error)) throw error;
        this.#activeIndex = (index + 1) % nodeCount;
        if (!isIdempotent || offset + 1 === nodeCount) throw error;
      }
    }
  }

  /** Sends `request` to its `url`, which is the location that a NameNode has returned. */
  sendToDataNode(request: HttpRequest & { url: string }): Promise<HttpResponse> {
    const { host } = new URL(request.url);
    // A gateway redirects to itself, and only its own client sends the credentials there.
    const gatewayIndex = this.hosts.findIndex((nodeHost) => nodeHost.toLowerCase() === host);
    return this.#sendRequest(gatewayIndex < 0 ? this.#activeIndex : gatewayIndex, request);
  }

  createResponseError(response: HttpResponse, reason?: string): ForagerError {
    return this.#clients[this.#activeIndex]!.createResponseError(response, reason);
  }

  async close(): Promise<void> {
    await Promise.all(this.#clients.map((client) => client.close()));
  }

  /** Throws if the response reports a transient condition. Hadoop responds to every IOException with HTTP 403. */
  async #sendRequest(index: number, request: HttpRequest): Promise<HttpResponse> {
    const client = this.#clients[index]!;
    const address = request.url === undefined ? client.address : getUrlAddress(parseHttpUrl(request.url));
    const response = await createTcpStallDetector(this.#endpoints[index]!, address).monitorRequest(
      (signal) => client.send({ ...request, signal, headers: { ...request.headers, ...CSRF_HEADERS } }),
      request.signal,
    );
    if (response.status < 400) return response;
    const { exception = '', reason } = parseRemoteException(response) ?? {};
    const isInactive = INACTIVE_PATTERN.test(`${exception} ${reason}`);
    if (isInactive || RETRIABLE_PATTERN.test(`${exception} ${reason}`)) {
      const params = { hosts: this.hosts.join(', '), reason: reason! };
      throw new ForagerError(isInactive ? 'connection' : 'overloaded', 'hive.staging.no-active-node', params);
    }
    const error = client.createResponseError(response, reason);
    if (isTransientError(error)) throw error;
    return response;
  }
}

import { hasReason } from '#shared/model/errors.ts';
import type { HttpClient, HttpRequest, HttpResponse } from './http-client.ts';
import { createResponseTimeoutError } from './network-error.ts';
import { formatAddress } from './address.ts';
import { StallDetector } from './stall-detector.ts';
import { withTimeout } from './timeout.ts';

export const isUnreachableError = (error: unknown): boolean => hasReason(error, 'connect-failed', 'response-timeout');

/** One node of a cluster. Its requests fail if it stalls, which a `HEAD` request detects. */
export class MonitoredNode {
  readonly http: HttpClient;
  readonly #probeIntervalMs: number;
  readonly #stallDetector: StallDetector;
  #pendingProbe: Promise<HttpResponse> | undefined;
  #receivedChunkCount = 0;

  constructor(http: HttpClient, probeIntervalMs: number) {
    this.http = http;
    this.#probeIntervalMs = probeIntervalMs;
    this.#stallDetector = new StallDetector({
      address: http.address,
      probeIntervalMs,
      isUnreachable: () => this.sendProbe().then(() => false, isUnreachableError),
      getChunkCount: () => this.#receivedChunkCount,
    });
  }

  send(request: HttpRequest): Promise<HttpResponse> {
    return this.#stallDetector.monitorRequest(
      (signal) => this.http.send({ ...request, signal, onData: () => this.#receivedChunkCount++ }),
      request.signal,
    );
  }

  /** Sends `HEAD` to the base URL. Concurrent callers share one request. */
  sendProbe(): Promise<HttpResponse> {
    return (this.#pendingProbe ??= withTimeout(this.#probeIntervalMs, this.#createTimeoutError, undefined, (signal) =>
      this.http.send({ method: 'HEAD', signal }),
    ).finally(() => (this.#pendingProbe = undefined)));
  }

  readonly #createTimeoutError = () => createResponseTimeoutError({ address: formatAddress(this.http.address) });
}

import { type Address, formatAddress } from './address.ts';
import { createResponseTimeoutError } from './network-error.ts';

export const PROBE_INTERVAL_MS = 15_000;

interface StallDetectorOptions {
  address: Address;
  probeIntervalMs: number;
  /** Probes the server on another socket, for at most `probeIntervalMs`. It never rejects. */
  isUnreachable: () => Promise<boolean>;
  /** Returns a count that increases whenever a part of a response arrives. */
  getChunkCount: () => number;
}

/**
 * A slow request and a stalled connection are both silent, so a request that is pending for `probeIntervalMs` causes a
 * probe, and fails if the probe gets no response either.
 */
export class StallDetector {
  readonly #options: StallDetectorOptions;
  #pendingCheck: Promise<boolean> | undefined;

  constructor(options: StallDetectorOptions) {
    this.#options = options;
  }

  /** Runs `sendRequest` with a signal that aborts when `signal` does, or with `net.noAnswer` if the server stalls. */
  async monitorRequest<T>(sendRequest: (signal: AbortSignal) => Promise<T>, signal?: AbortSignal): Promise<T> {
    const { address, probeIntervalMs } = this.#options;
    const stallController = new AbortController();
    const abortIfStalled = async () => {
      const isStalled = await (this.#pendingCheck ??= this.#isStalled().finally(
        () => (this.#pendingCheck = undefined),
      ));
      if (isStalled) stallController.abort(createResponseTimeoutError({ address: formatAddress(address) }));
    };
    const timer = setInterval(() => void abortIfStalled(), probeIntervalMs);
    try {
      return await sendRequest(signal ? AbortSignal.any([stallController.signal, signal]) : stallController.signal);
    } finally {
      clearInterval(timer);
    }
  }

  async #isStalled(): Promise<boolean> {
    const { isUnreachable, getChunkCount } = this.#options;
    const initialChunkCount = getChunkCount();
    // Other responses can delay the probe on a saturated network, and show that the server is alive.
    return (await isUnreachable()) && getChunkCount() === initialChunkCount;
  }
}

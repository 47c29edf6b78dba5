/** The duration of a transfer below `MIN_SAMPLE_BYTES` measures latency, not bandwidth. */
const MIN_SAMPLE_BYTES = 256 * 1024;
/** About 100 Mbit/s. Above this bandwidth, gzip costs more time than it saves. */
const SLOW_BYTES_PER_MS = 12_500;
const FAST_BYTES_PER_MS = 3 * SLOW_BYTES_PER_MS;
const MIN_CONSECUTIVE_SLOW_COUNT = 3;

interface RequestTiming {
  totalMs: number;
  /** `totalMs` minus the time that the event loop spent on other rows, which is unrelated to the network. */
  idleMs: number;
  serverMs: number;
}

/** Decides whether to compress in one direction: compression is enabled when network time exceeds server time. */
export class BandwidthEstimator {
  #consecutiveSlowCount = 0;
  #isCompressionDisabled = false;

  get shouldCompress(): boolean {
    return this.#consecutiveSlowCount >= MIN_CONSECUTIVE_SLOW_COUNT && !this.#isCompressionDisabled;
  }

  recordTransfer(byteCount: number, { totalMs, idleMs, serverMs }: RequestTiming): void {
    if (this.shouldCompress || byteCount < MIN_SAMPLE_BYTES) return;
    // CPU load can make a fast network appear slow, but a high rate over `totalMs` proves that the network is fast.
    if (byteCount > (totalMs - serverMs) * FAST_BYTES_PER_MS) this.#isCompressionDisabled = true;
    const networkMs = idleMs - serverMs;
    this.#consecutiveSlowCount =
      networkMs > serverMs && byteCount < networkMs * SLOW_BYTES_PER_MS ? this.#consecutiveSlowCount + 1 : 0;
  }

  /** Disables compression permanently. Some gateways do not forward compressed bodies. */
  disableCompression(): void {
    this.#isCompressionDisabled = true;
  }
}

import { setTimeout as sleep } from 'node:timers/promises';

/** The maximum delay before a change of the rate limit or the pause state takes effect. */
const POLL_INTERVAL_MS = 50;
/** The token bucket's capacity, in seconds of the rate limit. It also limits the size of one request. */
const BURST_SECONDS = 0.25;

/** Applies the user's pause and rate limit to a run. Both controls may change at any time. */
export class Throttle {
  paused = false;
  maxRowsPerSecond: number | null;
  #requestedCount = 0;
  #allowedCount = 0;
  #updatedAt: number | undefined;

  constructor(maxRowsPerSecond: number | null) {
    this.maxRowsPerSecond = maxRowsPerSecond;
  }

  /** The maximum number of rows in one request, so that a rate-limited run has an even throughput. */
  get maxBurstRows(): number {
    return this.maxRowsPerSecond === null ? Infinity : Math.ceil(this.maxRowsPerSecond * BURST_SECONDS);
  }

  /** Waits until the run is not paused and the rate limit allows `rowCount` more rows. */
  async acquireRows(rowCount: number, signal: AbortSignal): Promise<void> {
    this.#refillTokens();
    const requiredCount = (this.#requestedCount += rowCount);
    while (this.paused || (this.maxRowsPerSecond !== null && this.#allowedCount < requiredCount)) {
      await sleep(POLL_INTERVAL_MS, undefined, { signal });
      this.#refillTokens();
    }
  }

  #refillTokens(): void {
    const now = performance.now();
    const elapsedSeconds = this.paused ? 0 : (now - (this.#updatedAt ?? now)) / 1000;
    this.#updatedAt = now;
    this.#allowedCount =
      this.maxRowsPerSecond === null
        ? this.#requestedCount
        : Math.min(
            this.#allowedCount + elapsedSeconds * this.maxRowsPerSecond,
            this.#requestedCount + this.maxBurstRows,
          );
  }
}

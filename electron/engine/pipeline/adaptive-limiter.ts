import type { WriteLimits } from '#electron/connectors/api/connector.ts';

const MIN_ROWS = 100;
/**
 * Below `LOW_LATENCY_MS`, the round trip dominates a request. Above `HIGH_LATENCY_MS`, timeouts are likely and retries
 * are expensive.
 */
const LOW_LATENCY_MS = 400;
const HIGH_LATENCY_MS = 8000;
/** The factor by which one more concurrent request must increase throughput. */
const MIN_THROUGHPUT_GAIN = 1.08;
const ROUNDS_BETWEEN_TRIALS = 8;
/** A cost per row of `QUEUEING_LATENCY_FACTOR` times the baseline indicates that the store is queueing requests. */
const QUEUEING_LATENCY_FACTOR = 3;

/** The statistics of several requests that were sent with the same limits. */
interface Round {
  startedAt: number;
  requestCount: number;
  rowCount: number;
  totalLatencyMs: number;
}

/** Adapts request size and concurrency to the store's latency and throttling. Times are in milliseconds. */
export class AdaptiveLimiter {
  maxRows: number;
  maxBytes: number;
  concurrency: number;
  readonly #limits: WriteLimits;
  #round: Round | undefined;
  #lastDecreaseAt = -Infinity;
  /** The lowest recent latency per row, divided by the concurrency. */
  #baselineRowCostMs = Infinity;
  /** The throughput before the last trial increase of `concurrency`. Undefined outside a trial. */
  #baselineThroughput: number | undefined;
  #cooldownRoundCount = 0;

  constructor(limits: WriteLimits) {
    this.#limits = limits;
    this.maxRows = limits.initialRows;
    this.maxBytes = limits.maxBytes;
    this.concurrency = limits.initialConcurrency;
  }

  /**
   * Halves the limits. Requests that started before the last decrease are ignored, because they used the old limits.
   */
  recordThrottling(startedAt: number, now: number): void {
    if (startedAt < this.#lastDecreaseAt) return;
    this.concurrency = Math.ceil(this.concurrency / 2);
    this.#reduceBatchSize();
    this.#lastDecreaseAt = now;
    this.#round = this.#baselineThroughput = undefined;
  }

  /**
   * Limits `maxBytes` to half of `requestBytes`. `maxBytes` is never raised again, because the store's size limit is
   * fixed.
   */
  recordTooLarge(requestBytes: number): void {
    this.maxBytes = Math.min(this.maxBytes, Math.ceil(requestBytes / 2));
  }

  recordSuccess(rowCount: number, startedAt: number, now: number): void {
    if (startedAt < this.#lastDecreaseAt) return;
    const round = (this.#round ??= { startedAt, requestCount: 0, rowCount: 0, totalLatencyMs: 0 });
    round.rowCount += rowCount;
    round.totalLatencyMs += now - startedAt;
    if (++round.requestCount < this.concurrency * 2) return;
    this.#round = undefined;
    this.#adjustLimits(round, now);
  }

  #adjustLimits(round: Round, now: number): void {
    const limits = this.#limits;
    const latencyMs = round.totalLatencyMs / round.requestCount;
    const rowCostMs = round.totalLatencyMs / round.rowCount / this.concurrency;
    const isQueueing = latencyMs > LOW_LATENCY_MS && rowCostMs > this.#baselineRowCostMs * QUEUEING_LATENCY_FACTOR;
    // The baseline drifts upwards, so that a permanently slower store is not treated as queueing indefinitely.
    this.#baselineRowCostMs = Math.min(rowCostMs, this.#baselineRowCostMs * 1.5);

    if (!limits.hasHighFixedCost && (isQueueing || latencyMs > HIGH_LATENCY_MS)) {
      if (isQueueing) this.concurrency = Math.max(1, this.concurrency - 1);
      if (latencyMs > HIGH_LATENCY_MS) this.#reduceBatchSize();
      this.#lastDecreaseAt = now;
      this.#baselineThroughput = undefined;
    } else if (this.maxRows < limits.initialRows && (limits.hasHighFixedCost || latencyMs < HIGH_LATENCY_MS / 3)) {
      this.maxRows = Math.min(this.maxRows * 2, limits.initialRows);
    } else if (this.concurrency < limits.initialConcurrency) {
      this.concurrency++;
    } else {
      const areRequestsFull = round.rowCount / round.requestCount > this.maxRows / 2;
      if (areRequestsFull && (limits.hasHighFixedCost || latencyMs < LOW_LATENCY_MS))
        this.maxRows = Math.min(this.maxRows * 2, limits.maxRows);
      this.#probeConcurrency(round, now - round.startedAt);
    }
  }

  #probeConcurrency(round: Round, elapsedMs: number): void {
    const throughput = round.rowCount / elapsedMs;
    const baselineThroughput = this.#baselineThroughput;
    this.#baselineThroughput = undefined;
    if (baselineThroughput !== undefined && throughput < baselineThroughput * MIN_THROUGHPUT_GAIN) {
      this.concurrency--;
      this.#cooldownRoundCount = ROUNDS_BETWEEN_TRIALS;
      return;
    }
    const isSaturated = round.totalLatencyMs / elapsedMs > this.concurrency * 0.7;
    if (this.#cooldownRoundCount-- > 0 || !isSaturated || this.concurrency >= this.#limits.maxConcurrency) return;
    this.#baselineThroughput = throughput;
    this.concurrency++;
  }

  #reduceBatchSize(): void {
    this.maxRows = Math.max(Math.ceil(this.maxRows / 2), Math.min(MIN_ROWS, this.#limits.initialRows));
  }
}

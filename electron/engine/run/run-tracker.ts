import { setTimeout as sleep } from 'node:timers/promises';
import type { Message } from '#shared/i18n/message.ts';
import type { ErrorRecord } from '#shared/model/errors.ts';
import type { Phase, ThroughputPoint } from '#shared/model/run.ts';
import type { RecordedProgress } from '#electron/persistence/runs/run-record.ts';
import { sumCounts } from '../counts.ts';
import type { AdaptiveLimiter } from '../pipeline/adaptive-limiter.ts';
import type { SplitOffsets } from '../pipeline/split-offsets.ts';
import type { Throttle } from '../pipeline/throttle.ts';
import type { RejectLog } from '../rejects/reject-log.ts';

const MAX_LOG_LINES = 50;
const CHART_POINT_COUNT = 240;
const RATE_WINDOW_SECONDS = 3;
/** After this time without a row, the progress reports a wait instead of a bottleneck. */
const IDLE_THRESHOLD_MS = 10_000;
const PAUSE_POLL_INTERVAL_MS = 50;

type WaitCategory = 'source' | 'converting' | 'target' | 'cap';

interface PipelineState {
  splitOffsets: SplitOffsets[];
  limiter: AdaptiveLimiter;
  rejectLog: RejectLog;
}

interface Measurement {
  time: number;
  rowCount: number;
  retryCount: number;
  throttledCount: number;
}

/** Updates the progress in a run's record. */
export class RunTracker {
  readonly progress: RecordedProgress;
  readonly #throttle: Throttle;
  #pipelineState: PipelineState | undefined;
  #updatedAt = performance.now();
  #waitTimesMs: Record<WaitCategory, number> = { source: 0, converting: 0, target: 0, cap: 0 };
  readonly #pendingWaits = new Set<{ category: WaitCategory; recordedUntil: number }>();
  #lastRetry: { cause: ErrorRecord; time: number } | undefined;
  #recentMeasurements: Measurement[] = [];
  #lastAdvanceTime: number | undefined;
  #lastCharted: Measurement | undefined;

  constructor(progress: RecordedProgress, throttle: Throttle) {
    this.progress = progress;
    this.#throttle = throttle;
  }

  get receipt(): RecordedProgress['receipt'] {
    return this.progress.receipt;
  }

  /** The error of the last retry, until the run makes progress again. */
  get retryCause(): ErrorRecord | undefined {
    return this.#lastRetry?.cause;
  }

  enterPhase(phase: Phase): void {
    if (phase === this.progress.phase) return;
    this.updateProgress();
    this.progress.phase = phase;
    this.progress.activity = this.#lastRetry = undefined;
    this.receipt.phases[phase] ??= 0;
  }

  /** Sets the pipeline from which the counts are read. `undefined` freezes the counts at their current values. */
  trackPipeline(pipelineState: PipelineState | undefined): void {
    this.updateProgress();
    this.#pipelineState = pipelineState;
  }

  async waitWhilePaused(signal: AbortSignal): Promise<void> {
    while (this.#isPaused()) await sleep(PAUSE_POLL_INTERVAL_MS, undefined, { signal });
  }

  /** Waits until the run is not paused, and ignores later pauses. Call it before a step that cannot be paused. */
  async disablePause(signal: AbortSignal): Promise<void> {
    await this.waitWhilePaused(signal);
    this.progress.isPauseDisabled = true;
  }

  onActivity(activity: Message, log?: string): void {
    this.progress.activity = activity;
    if (this.progress.phase !== 'transfer') this.#lastRetry = undefined;
    if (log) this.progress.log = [...this.progress.log, log].slice(-MAX_LOG_LINES);
  }

  /** `error` is displayed, so it must contain no secret. */
  onRetry(error: ErrorRecord, { isSilent = false } = {}): void {
    if (!isSilent && error.class !== 'too-large') this.#lastRetry = { cause: error, time: performance.now() };
    this.receipt.retries++;
    if (error.class === 'overloaded') this.receipt.throttled++;
  }

  recordWait(category: WaitCategory, startedAt: number): void {
    this.#waitTimesMs[category] += performance.now() - startedAt;
  }

  /** Returns the function that ends the wait. Until then, each progress update includes the time waited so far. */
  beginWait(category: WaitCategory): () => void {
    const wait = { category, recordedUntil: performance.now() };
    this.#pendingWaits.add(wait);
    return () => {
      if (this.#pendingWaits.delete(wait)) this.recordWait(category, wait.recordedUntil);
    };
  }

  async measureWait(category: WaitCategory, promise: Promise<void>): Promise<void> {
    const endWait = this.beginWait(category);
    try {
      await promise;
    } finally {
      endWait();
    }
  }

  updateProgress(): RecordedProgress {
    const { progress, receipt } = this;
    const now = performance.now();
    receipt.phases[progress.phase] = Math.round((receipt.phases[progress.phase] ?? 0) + now - this.#updatedAt);
    this.#updatedAt = now;
    progress.paused = this.#isPaused();
    progress.maxRowsPerSecond = this.#throttle.maxRowsPerSecond;
    if (!this.#pipelineState) return progress;

    const { splitOffsets, limiter, rejectLog } = this.#pipelineState;
    Object.assign(receipt, sumCounts(splitOffsets.map(({ live }) => live.counts)));
    progress.splits = splitOffsets.map((offsets) => offsets.progress);
    progress.rejectGroups = rejectLog.groups;
    progress.batchLimits = { batchRowCount: limiter.maxRows, concurrency: limiter.concurrency };
    if (progress.phase === 'transfer') this.#measureThroughput(now);
    return progress;
  }

  #isPaused(): boolean {
    return this.#throttle.paused && !this.progress.isPauseDisabled;
  }

  #measureThroughput(time: number): void {
    const { progress } = this;
    const { written, rejected, skipped, retries, throttled, phases } = this.receipt;
    const measurement = {
      time,
      rowCount: written + rejected + skipped,
      retryCount: retries,
      throttledCount: throttled,
    };
    this.#recentMeasurements = [
      ...this.#recentMeasurements.filter((previous) => time - previous.time < RATE_WINDOW_SECONDS * 1000),
      measurement,
    ];
    progress.rowsPerSecond = computeRowsPerSecond(this.#recentMeasurements[0]!, measurement);
    const windowStart = this.#recentMeasurements[0]!;
    const isAdvancing = measurement.rowCount > windowStart.rowCount;
    if (isAdvancing && this.#lastRetry && this.#lastRetry.time < windowStart.time) this.#lastRetry = undefined;
    for (const wait of this.#pendingWaits) {
      this.recordWait(wait.category, wait.recordedUntil);
      wait.recordedUntil = time;
    }
    if (isAdvancing || progress.paused) this.#lastAdvanceTime = time;
    const isIdle = time - (this.#lastAdvanceTime ??= time) > IDLE_THRESHOLD_MS;
    const longestWait = this.#findLongestWait();
    if (this.#lastRetry && !isAdvancing) progress.bottleneck = { code: 'run.bottleneck.retrying' };
    else if (throttled > windowStart.throttledCount) progress.bottleneck = { code: 'run.bottleneck.pushBack' };
    else if (isIdle && (longestWait === 'source' || longestWait === 'target'))
      progress.bottleneck = { code: `run.waiting.${longestWait}` };
    else progress.bottleneck = { code: `run.bottleneck.${longestWait}` };

    const lastCharted = (this.#lastCharted ??= measurement);
    const seconds = phases.transfer! / 1000;
    if (time - lastCharted.time < Math.max(500, (seconds * 1000) / CHART_POINT_COUNT)) return;
    this.#lastCharted = measurement;
    for (const category of Object.keys(this.#waitTimesMs) as WaitCategory[]) this.#waitTimesMs[category] *= 0.8;
    const point = { seconds, rowsPerSecond: computeRowsPerSecond(lastCharted, measurement) };
    progress.throughput.push({
      ...point,
      retries: retries - lastCharted.retryCount,
      throttled: throttled - lastCharted.throttledCount,
    });
    if (progress.throughput.length > CHART_POINT_COUNT * 2) progress.throughput = downsamplePoints(progress.throughput);
  }

  #findLongestWait(): WaitCategory {
    return (Object.keys(this.#waitTimesMs) as WaitCategory[]).reduce((a, b) =>
      this.#waitTimesMs[b] > this.#waitTimesMs[a] ? b : a,
    );
  }
}

/** Returns the rate between two measurements. It is clamped to 0, because a split restart decreases the row count. */
const computeRowsPerSecond = (from: Measurement, to: Measurement) =>
  to.time > from.time ? Math.max(0, Math.round(((to.rowCount - from.rowCount) * 1000) / (to.time - from.time))) : 0;

function downsamplePoints(points: ThroughputPoint[]): ThroughputPoint[] {
  return points.flatMap((point, index) => {
    const next = points[index + 1];
    if (index % 2 === 1) return [];
    if (!next) return point;
    return {
      seconds: next.seconds,
      rowsPerSecond: Math.round((point.rowsPerSecond + next.rowsPerSecond) / 2),
      retries: point.retries + next.retries,
      throttled: point.throttled + next.throttled,
    };
  });
}

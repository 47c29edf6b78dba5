import { setTimeout as sleep } from 'node:timers/promises';
import { type ErrorRecord, isTransientError } from '#shared/model/errors.ts';

/**
 * `timeoutMs` counts from the first error of the class, and includes the duration of the attempts. With full jitter, the
 * delays between `maxAttempts` attempts total about the same time.
 */
const RETRY_LIMITS = {
  connection: { timeoutMs: 40_000, maxAttempts: 15 },
  overloaded: { timeoutMs: 120_000, maxAttempts: 30 },
};
const INITIAL_DELAY_MS = 100;
const MAX_DELAY_MS = 10_000;

/** The initial connection has a low attempt limit and a short timeout, so that a wrong address is reported quickly. */
const INITIAL_CONNECT = { maxAttempts: 3, timeoutMs: 3000 };

export interface RetryContext {
  signal: AbortSignal;
  /** `isSilent` means that the retry is counted and logged, but its cause is not displayed. */
  onRetry?: (error: ErrorRecord, options?: { isSilent: boolean }) => void;
}

/** Exponential backoff with full jitter for one operation. */
export class Backoff {
  readonly #context: RetryContext;
  readonly #deadlines = new Map<keyof typeof RETRY_LIMITS, number>();
  #failureCount = 0;

  constructor(context: RetryContext) {
    this.#context = context;
  }

  /** Waits before the next attempt. Throws `error` if it is not transient, or if a retry limit is reached. */
  async waitOrThrow(error: unknown): Promise<void> {
    const { signal, onRetry } = this.#context;
    signal.throwIfAborted();
    if (!isTransientError(error)) throw error;
    const { timeoutMs, maxAttempts } = RETRY_LIMITS[error.record.class];
    const now = performance.now();
    const remainingMs = this.#deadlines.getOrInsert(error.record.class, now + timeoutMs) - now;
    if (remainingMs <= 0 || ++this.#failureCount >= maxAttempts) throw error;
    onRetry?.(error.record);
    const maxDelayMs = Math.min(INITIAL_DELAY_MS * 2 ** (this.#failureCount - 1), MAX_DELAY_MS);
    await sleep(Math.min(maxDelayMs * Math.random(), remainingMs), undefined, { signal });
  }

  /** Resets both limits after progress, so that they apply to consecutive failures. */
  reset(): void {
    this.#failureCount = 0;
    this.resetTimeout();
  }

  /** Resets only the time limit, after a period that was not spent on retries. */
  resetTimeout(): void {
    this.#deadlines.clear();
  }
}

export async function withRetry<T>(
  context: RetryContext,
  operation: () => Promise<T>,
  shouldAbort?: (error: unknown) => boolean,
) {
  const backoff = new Backoff(context);
  for (;;) {
    try {
      return await operation();
    } catch (error) {
      if (shouldAbort?.(error)) throw error;
      await backoff.waitOrThrow(error);
    }
  }
}

/** The retries are silent, because they last only seconds and the last error is then reported as the result. */
export function retryInitialConnect<T>(context: RetryContext, operation: () => Promise<T>): Promise<T> {
  const deadline = Date.now() + INITIAL_CONNECT.timeoutMs;
  let attemptCount = 0;
  const onRetry = (error: ErrorRecord) => context.onRetry?.(error, { isSilent: true });
  return withRetry({ signal: context.signal, onRetry }, operation, (error) => {
    const attemptMultiplier = isTransientError(error) && error.record.class === 'overloaded' ? 3 : 1;
    return ++attemptCount >= INITIAL_CONNECT.maxAttempts * attemptMultiplier || Date.now() > deadline;
  });
}

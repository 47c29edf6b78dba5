/**
 * Returns the result of `promise`, or rejects as soon as `signal` aborts. Use it for an operation that cannot be
 * cancelled.
 */
export function withAbortSignal<T>(promise: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return promise;
  return new Promise((resolve, reject) => {
    const onAbort = () => reject(signal.reason as Error);
    if (signal.aborted) onAbort();
    signal.addEventListener('abort', onAbort, { once: true });
    void promise.then(resolve, reject).finally(() => signal.removeEventListener('abort', onAbort));
  });
}

/**
 * Runs `operation` with a signal that aborts when `signal` does, or after `timeoutMs` with the error from
 * `createTimeoutError`.
 */
export async function withTimeout<T>(
  timeoutMs: number,
  createTimeoutError: () => Error,
  signal: AbortSignal | undefined,
  operation: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  signal?.throwIfAborted();
  const controller = new AbortController();
  const onAbort = () => controller.abort(signal?.reason);
  const timer = setTimeout(() => controller.abort(createTimeoutError()), timeoutMs);
  signal?.addEventListener('abort', onAbort);
  try {
    return await withAbortSignal(operation(controller.signal), controller.signal);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', onAbort);
  }
}

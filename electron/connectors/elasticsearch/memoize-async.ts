/**
 * Returns a function that calls `load` once and caches its result. A rejection is not cached, so a retry calls `load`
 * again.
 */
export function memoizeAsync<Result>(load: () => Promise<Result>): () => Promise<Result> {
  let cachedResult: Promise<Result> | undefined;
  return () =>
    (cachedResult ??= load().catch((error: unknown) => {
      cachedResult = undefined;
      throw error;
    }));
}

import pLimit from 'p-limit';

/**
 * Returns a function that runs operations one at a time, in call order. After an operation fails, all later operations
 * reject with its error and do not run.
 */
export function createSerialQueue(): <Result>(operation: () => Result | Promise<Result>) => Promise<Result> {
  const limit = pLimit(1);
  let failure: { error: unknown } | undefined;
  return (operation) =>
    limit(async () => {
      if (failure) throw failure.error;
      try {
        return await operation();
      } catch (error) {
        failure = { error };
        throw error;
      }
    });
}

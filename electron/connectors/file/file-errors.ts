import { ForagerError } from '#shared/model/errors.ts';

type FileErrorClass = 'usage' | 'fatal';

/**
 * Converts a file system or zlib error to `file.ioFailed`. `errorClass` is `fatal` once a run has started, and then
 * also replaces the class `usage`, which would mean that nothing was changed.
 */
function toFileError(error: unknown, file: string, errorClass: FileErrorClass): unknown {
  if (error instanceof ForagerError)
    return error.record.class === 'usage' && errorClass === 'fatal' && error.constructor === ForagerError
      ? ForagerError.from({ ...error.record, class: errorClass })
      : error;
  if (!(error instanceof Error && 'errno' in error)) return error;
  return new ForagerError(errorClass, 'file.ioFailed', { file, reason: error.message });
}

export async function withFileErrors<Result>(
  file: string,
  errorClass: FileErrorClass,
  operation: () => Promise<Result>,
): Promise<Result> {
  try {
    return await operation();
  } catch (error) {
    throw toFileError(error, file, errorClass);
  }
}

export async function* iterateWithFileErrors<Item>(file: string, items: AsyncIterable<Item>): AsyncIterable<Item> {
  try {
    yield* items;
  } catch (error) {
    throw toFileError(error, file, 'fatal');
  }
}

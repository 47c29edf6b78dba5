import type { Message, MessageCode, MessageParams } from '../i18n/message.ts';
import { ByteWriter, decodeText } from './bytes.ts';

/**
 * Converts the value in `bytes[start..end)` and appends the result to `out`. Returns false if the result is NULL.
 * Throws `InvalidValueError` if the value cannot be converted, in which case the caller discards the appended bytes.
 */
export interface Cast {
  (bytes: Uint8Array, start: number, end: number, out: ByteWriter): boolean;
  /**
   * The cast does not change a value of up to `maxUnchangedBytes` bytes, so a column of such values need not be copied.
   */
  maxUnchangedBytes?: number;
  /** Like `maxUnchangedBytes`, for the content of a JSON string. */
  maxUnchangedStringBytes?: number;
  /**
   * Returns true only for a value that the cast would append unchanged. For a cast from `compileCast`, it accepts only
   * JSON numbers and booleans.
   */
  isUnchanged?: (bytes: Uint8Array, start: number, end: number) => boolean;
}

/** Thrown for a value that cannot be converted without loss. It rejects one row, and does not fail the run. */
export class InvalidValueError extends Error {
  readonly reason: Message;
  /** The path of the invalid member within a nested value. */
  readonly memberPath: string[] = [];

  constructor(code: MessageCode, params?: MessageParams) {
    super(code);
    this.reason = { code, params };
  }
}

const MAX_EXCERPT_BYTES = 80;

/** Returns at most `MAX_EXCERPT_BYTES` bytes of a value as text, for an error message. */
export function formatExcerpt(bytes: Uint8Array, start: number, end: number): string {
  if (end - start <= MAX_EXCERPT_BYTES) return decodeText(bytes, start, end);
  let excerptEnd = start + MAX_EXCERPT_BYTES;
  while ((bytes[excerptEnd]! & 0xc0) === 0x80) excerptEnd--;
  return `${decodeText(bytes, start, excerptEnd)}…`;
}

/** Returns a cast that calls `write` and never produces NULL. */
export const toNonNullCast =
  (write: (bytes: Uint8Array, start: number, end: number, out: ByteWriter) => void): Cast =>
  (bytes, start, end, out) => {
    write(bytes, start, end, out);
    return true;
  };

export const copyValue: Cast = (bytes, start, end, out) => {
  out.writeBytes(bytes, start, end);
  return true;
};
copyValue.maxUnchangedBytes = Infinity;

/** Returns a cast that copies the values that `isUnchanged` accepts, and applies `cast` to the others. */
export function withFastPath(isUnchanged: NonNullable<Cast['isUnchanged']>, cast: Cast): Cast {
  const fastCast: Cast = (bytes, start, end, out) =>
    (isUnchanged(bytes, start, end) ? copyValue : cast)(bytes, start, end, out);
  fastCast.isUnchanged = isUnchanged;
  return fastCast;
}

/** Returns a cast that applies `first`, and then `second` to its result. */
export function chainCasts(first: Cast, second: Cast): Cast {
  if (first === copyValue || second === copyValue) return first === copyValue ? second : first;
  const intermediate = new ByteWriter();
  return (bytes, start, end, out) => {
    intermediate.length = 0;
    const hasValue = first(bytes, start, end, intermediate) && second(intermediate.buffer, 0, intermediate.length, out);
    intermediate.clear();
    return hasValue;
  };
}

/**
 * Prepends `name` to the `memberPath` of an `InvalidValueError` as it propagates out of a nested value. Returns
 * `error`.
 */
export function prependMemberPath(name: string, error: unknown): unknown {
  if (error instanceof InvalidValueError) error.memberPath.unshift(name);
  return error;
}

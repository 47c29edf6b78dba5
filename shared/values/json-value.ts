import { isNested, type LogicalType, formatTypeName } from '../model/logical-type.ts';
import { encodeText } from './bytes.ts';
import { InvalidValueError, type Cast, chainCasts, copyValue, formatExcerpt, toNonNullCast } from './cast.ts';
import type { CastOptions } from './compile-cast.ts';
import {
  CLOSE_ARRAY,
  skipToNextToken,
  NULL_START,
  OPEN_ARRAY,
  skipPlainString,
  skipValue,
  unescapeString,
} from './json-scan.ts';
import { selectJsonEncoder, writeCompactJson } from './json-write.ts';
import type { isCoordinatePair } from './point.ts';
import type { ScalarOptions } from './scalar-cast.ts';
import type { VerbatimCheck } from './verbatim-json.ts';

// Utility functions for casts that read or write a single JSON value.

export type JsonContext = CastOptions & ScalarOptions;

/**
 * The type of a value nested in free-form JSON. Unlike in a top-level `json` field, a string is cast as its unquoted
 * text.
 */
export const UNTYPED: LogicalType = { kind: 'json' };
const NULL_TEXT = encodeText('null');

export const unquoteJsonString: Cast = (bytes, start, end, out) => {
  unescapeString(bytes, start, end, out);
  return true;
};

/**
 * Returns an excerpt of a JSON value for a shape error. It ends at the first object, whose members the job may skip or
 * hash.
 */
export const formatShapeExcerpt = (bytes: Uint8Array, start: number, end: number): string =>
  formatExcerpt(bytes, start, end).replace(/\{.*/s, '{…');

export const createTypeMismatchError = (
  to: LogicalType,
  bytes: Uint8Array,
  start: number,
  end: number,
): InvalidValueError =>
  new InvalidValueError('value.wrong-shape', {
    value: formatShapeExcerpt(bytes, start, end),
    type: formatTypeName(to),
  });

/**
 * Wraps `cast` so that it writes its result as a JSON value, with `null` for NULL. A valid value that passes
 * `shouldPreserve` is written unchanged.
 */
export function withJsonEncoding(cast: Cast, type: LogicalType, shouldPreserve?: VerbatimCheck): Cast {
  const castToJson = isNested(type) ? cast : chainCasts(cast, toNonNullCast(selectJsonEncoder(type)));
  const { isUnchanged } = cast;
  const maxStringBytes = (type.kind === 'string' ? cast.maxUnchangedStringBytes : undefined) ?? -1;
  return (bytes, start, end, out) => {
    const isVerbatim = isUnchanged
      ? isUnchanged(bytes, start, end)
      : end - start - 2 <= maxStringBytes && skipPlainString(bytes, start) === end;
    if (isVerbatim) return copyValue(bytes, start, end, out);
    const initialLength = out.length;
    const hasValue = castToJson(bytes, start, end, out);
    if (bytes[start] !== NULL_START && shouldPreserve?.(bytes, start, end)) {
      out.length = initialLength;
      writeCompactJson(bytes, start, end, out);
      return true;
    }
    if (hasValue) return true;
    out.length = initialLength;
    out.writeBytes(NULL_TEXT);
    return false;
  };
}

/** Wraps a single-value `cast` so that it also accepts null, an empty array, and an array with one element. */
export function withArrayUnwrapping(cast: Cast, to: LogicalType, isSingleValue?: typeof isCoordinatePair): Cast {
  return (bytes, start, end, out) => {
    while (bytes[start] === OPEN_ARRAY && !isSingleValue?.(bytes, start, end)) {
      const elementStart = skipToNextToken(bytes, start + 1);
      if (bytes[elementStart] === CLOSE_ARRAY) return false;
      const elementEnd = skipValue(bytes, elementStart);
      if (bytes[skipToNextToken(bytes, elementEnd)] !== CLOSE_ARRAY) {
        throw new InvalidValueError('value.several-values', {
          value: formatShapeExcerpt(bytes, start, end),
          type: formatTypeName(to),
        });
      }
      [start, end] = [elementStart, elementEnd];
    }
    return bytes[start] !== NULL_START && cast(bytes, start, end, out);
  };
}

import { isTime, type LogicalType, type OfKind, type TimeType, formatTypeName } from '../model/logical-type.ts';
import { readBase64, writeBase64 } from './base64.ts';
import { decodeText, encodeText, isSpanEqual } from './bytes.ts';
import {
  InvalidValueError,
  type Cast,
  chainCasts,
  copyValue,
  formatExcerpt,
  toNonNullCast,
  withFastPath,
} from './cast.ts';
import { compileDecimalCast, compileFloatCast, compileIntegerCast } from './numbers.ts';
import { createPrecisionError, isLossAllowed, type RowLoss } from './row-losses.ts';
import { compileTimeCast } from './time-cast.ts';
import type { TimeZone } from './time-zone.ts';

const BOOLEANS = new Map([
  ['true', 'true'],
  ['false', 'false'],
  ['1', 'true'],
  ['0', 'false'],
]);
const TRUE = encodeText('true');
const FALSE = encodeText('false');

const isCanonicalBoolean = (bytes: Uint8Array, start: number, end: number) =>
  isSpanEqual(bytes, start, end, TRUE) || isSpanEqual(bytes, start, end, FALSE);

const parseBoolean = withFastPath(isCanonicalBoolean, (bytes, start, end, out) => {
  const text = decodeText(bytes, start, end).trim().toLowerCase();
  if (text === '') return false;
  const value = BOOLEANS.get(text);
  if (!value) throw new InvalidValueError('value.not-boolean', { value: formatExcerpt(bytes, start, end) });
  out.writeText(value);
  return true;
});

/** Elasticsearch indexes an empty string in a `boolean` field as false. */
const normalizeBoolean = withFastPath(isCanonicalBoolean, (bytes, start, end, out) =>
  start === end ? copyValue(FALSE, 0, FALSE.length, out) : parseBoolean(bytes, start, end, out),
);

const castBooleanToDigit: Cast = chainCasts(normalizeBoolean, (bytes, start, _end, out) => {
  out.writeByte(bytes[start] === TRUE[0] ? 0x31 : 0x30);
  return true;
});

const encodeBinary = toNonNullCast(writeBase64);
const validateBase64 = chainCasts(toNonNullCast(readBase64), encodeBinary);

const UTF8_DECODER = new TextDecoder('utf-8', { fatal: true });
const decodeBinaryAsUtf8 = chainCasts(toNonNullCast(readBase64), (bytes, start, end, out) => {
  try {
    UTF8_DECODER.decode(bytes.subarray(start, end));
  } catch {
    throw new InvalidValueError('value.not-utf8');
  }
  return copyValue(bytes, start, end, out);
});

/** Narrows a 64-bit float to `type`, and rejects a value that would be rounded. */
function compileExactFloatCast(type: OfKind<'float'>): Cast {
  const cast = compileFloatCast(type, false);
  return (bytes, start, end, out) => {
    try {
      return cast(bytes, start, end, out);
    } catch (error) {
      if (!(error instanceof InvalidValueError) || error.reason.code !== 'value.too-precise') throw error;
      throw createPrecisionError(formatExcerpt(bytes, start, end), formatTypeName(type), 'judge.float32');
    }
  };
}

function countCharacters(bytes: Uint8Array, start: number, end: number): number {
  let count = 0;
  for (let offset = start; offset < end; offset++) if ((bytes[offset]! & 0xc0) !== 0x80) count++;
  return count;
}

/** Compiles a cast that rejects text that the store would truncate, split or read back as a different value. */
export function compileTextCast(type: OfKind<'string'>): Cast {
  const { maxBytes = Infinity, maxChars = Infinity, padded, forbidden = '', delimiter } = type;
  const nullText = type.nullText === undefined ? undefined : encodeText(type.nullText);
  const hasOnlyLengthLimits = !padded && !forbidden && !nullText && !delimiter;
  if (hasOnlyLengthLimits && maxBytes === Infinity && maxChars === Infinity) return copyValue;
  const forbiddenLeadBytes = new Uint8Array(256);
  for (const character of forbidden) forbiddenLeadBytes[encodeText(character)[0]!] = 1;

  const cast: Cast = (bytes, start, end, out) => {
    if (end - start > maxBytes)
      throw new InvalidValueError('value.too-many-bytes', {
        size: end - start,
        limit: maxBytes,
        type: formatTypeName(type),
      });
    const characterCount = end - start > maxChars ? countCharacters(bytes, start, end) : 0;
    if (characterCount > maxChars)
      throw new InvalidValueError('value.too-many-characters', {
        size: characterCount,
        limit: maxChars,
        type: formatTypeName(type),
      });
    if (padded && end > start && bytes[end - 1] === 0x20)
      throw new InvalidValueError('value.trailing-space', { type: formatTypeName(type) });
    if (nullText && isSpanEqual(bytes, start, end, nullText))
      throw new InvalidValueError('value.means-null', { value: type.nullText! });
    if (delimiter && (decodeText(bytes, start, end) + delimiter.slice(0, -1)).includes(delimiter))
      throw new InvalidValueError('value.forbidden-character', { character: JSON.stringify(delimiter) });
    for (let offset = forbidden ? start : end; offset < end; offset++) {
      if (!forbiddenLeadBytes[bytes[offset]!]) continue;
      const [character = ''] = decodeText(bytes, offset, Math.min(offset + 4, end));
      if (forbidden.includes(character))
        throw new InvalidValueError('value.forbidden-character', { character: JSON.stringify(character) });
    }
    return copyValue(bytes, start, end, out);
  };
  if (hasOnlyLengthLimits) cast.maxUnchangedBytes = Math.min(maxBytes, maxChars);
  return cast;
}

/** Whether every canonical text of `from` is already a canonical text of `to`, with the same meaning. */
export function isIdentityCast(from: LogicalType, to: LogicalType): boolean {
  if (from.kind === 'integer' && to.kind === 'integer') {
    // An unsigned integer needs a wider signed type, and an unsigned type cannot represent a negative value.
    return from.unsigned && !to.unsigned
      ? from.bits < to.bits
      : from.bits <= to.bits && (from.unsigned || !to.unsigned);
  }
  if (from.kind === 'decimal' && to.kind === 'decimal')
    return from.scale === to.scale && from.precision <= to.precision;
  if (from.kind === 'float' && to.kind === 'float') {
    return from.bits <= to.bits && !from.preservesDigits && !to.finite && to.max === undefined;
  }
  return from.kind === to.kind && (to.kind === 'boolean' || to.kind === 'binary');
}

/**
 * Returns the instant type for casting a time to a number: its own epoch format if it has one, and otherwise
 * `epoch_millis`.
 */
export const toEpochType = ({ formats }: TimeType): OfKind<'instant'> => ({
  kind: 'instant',
  formats: [formats?.find((format) => format.startsWith('epoch_')) ?? 'epoch_millis'],
});

export interface ConversionOptions {
  /** The losses that a value may incur. Any other loss rejects the row. If undefined, all losses are allowed. */
  allowedLosses?: RowLoss[];
  /** If true, text is the base64 form of a binary value, so a cast to binary decodes it. */
  textIsBase64?: boolean;
  /** If true, a binary value is UTF-8 text, so a cast to text decodes it. */
  binaryIsUtf8?: boolean;
}

export interface ScalarOptions extends ConversionOptions {
  zone: TimeZone;
  /** True if the input is known to be the canonical text of the source type. */
  isCanonical: boolean;
  isPeriodLabel?: boolean;
}

/** Wraps `cast`, a parser of `type`, so that it rejects the blank text for which it would return NULL. */
function rejectBlankText(cast: Cast, type: LogicalType): Cast {
  return (bytes, start, end, out) => {
    const hasValue = cast(bytes, start, end, out);
    if (hasValue || decodeText(bytes, start, end).trim() !== '') return hasValue;
    throw new InvalidValueError('value.empty-text', { type: formatTypeName(type), loss: 'judge.empty-text' });
  };
}

/** The casts that write a value unchanged, by the code with which the cast to its own type rejects it. */
const COERCED_VALUE_CASTS = new Map<string, Cast>([
  ['value.not-whole', compileFloatCast({ kind: 'float', bits: 64, finite: true, preservesDigits: true }, false)],
  ['value.not-base64', copyValue],
]);

function preserveCoercedValues(cast: Cast): Cast {
  return (bytes, start, end, out) => {
    const initialLength = out.length;
    try {
      return cast(bytes, start, end, out);
    } catch (error) {
      const castUnchanged = error instanceof InvalidValueError && COERCED_VALUE_CASTS.get(error.reason.code);
      if (!castUnchanged) throw error;
      out.length = initialLength;
      return castUnchanged(bytes, start, end, out);
    }
  };
}

/**
 * Compiles a cast between scalar types. Casting blank text to a number, boolean or time rejects the row, unless
 * `options.allowedLosses` lets it become NULL.
 */
export function compileScalarCast(from: LogicalType, to: LogicalType, options: ScalarOptions): Cast {
  const cast = selectScalarCast(from, to, options);
  const { isUnchanged } = cast;
  if (to.preservesCoercedValues) return Object.assign(preserveCoercedValues(cast), { isUnchanged });
  const parsesText = (from.kind === 'string' || from.kind === 'json') && to.kind !== 'string' && to.kind !== 'binary';
  return parsesText && !isLossAllowed('judge.empty-text', options.allowedLosses)
    ? Object.assign(rejectBlankText(cast, to), { isUnchanged })
    : cast;
}

function selectScalarCast(from: LogicalType, to: LogicalType, options: ScalarOptions): Cast {
  if (options.isCanonical && !from.preservesSourceJson && isIdentityCast(from, to)) return copyValue;
  if (isTime(to)) return compileTimeCast(from, to, options);
  const castToNumber = from.kind === 'boolean' ? castBooleanToDigit : copyValue;
  switch (to.kind) {
    case 'string':
      return from.kind === 'binary' && options.binaryIsUtf8
        ? chainCasts(decodeBinaryAsUtf8, compileTextCast(to))
        : compileTextCast(to);
    case 'boolean':
      return from.kind === 'boolean' ? normalizeBoolean : parseBoolean;
    case 'binary':
      return from.kind === 'binary' || from.kind === 'json' || options.textIsBase64 ? validateBase64 : encodeBinary;
    case 'integer':
      return chainCasts(
        isTime(from) ? compileTimeCast(from, toEpochType(from), options) : castToNumber,
        compileIntegerCast(to),
      );
    case 'decimal':
      return chainCasts(castToNumber, compileDecimalCast(to));
    case 'float': {
      const isBinaryFloat = from.kind === 'float' && !from.preservesDigits;
      if (isBinaryFloat && from.bits > to.bits && !isLossAllowed('judge.float32', options.allowedLosses))
        return compileExactFloatCast(to);
      return chainCasts(castToNumber, compileFloatCast(to, isBinaryFloat));
    }
    default:
      throw new TypeError(`${to.kind} is not a scalar`);
  }
}

import type { LogicalType } from '#shared/model/logical-type.ts';
import { type ByteWriter, decodeText } from '#shared/values/bytes.ts';
import { InvalidValueError, formatExcerpt } from '#shared/values/cast.ts';

// Converts the text that a server prints for a scalar to its canonical text.

/** Returns the end offset of the canonical text if it is a prefix of the server's text, and -1 otherwise. */
export type Trimmer = (bytes: Uint8Array, start: number, end: number) => number;

export type Rewriter = (bytes: Uint8Array, start: number, end: number, out: ByteWriter) => void;

const [SPACE, MINUS, POINT, ZERO, EXPONENT] = [0x20, 0x2d, 0x2e, 0x30, 0x45];
const DATE_LENGTH = 10;
const DATE_TIME_LENGTH = 19;

/** Returns whether the text starts with a four-digit year. Hive prints other years with a sign. */
const hasFourDigitYear = (bytes: Uint8Array, start: number) => bytes[start + 4] === MINUS && bytes[start]! >= ZERO;

const trimDate: Trimmer = (bytes, start, end) =>
  end - start === DATE_LENGTH && hasFourDigitYear(bytes, start) ? end : -1;

const trimTimestamp: Trimmer = (bytes, start, end) => {
  const secondsEnd = start + DATE_TIME_LENGTH;
  if (end < secondsEnd || !hasFourDigitYear(bytes, start)) return -1;
  while (end > secondsEnd && (bytes[end - 1] === ZERO || bytes[end - 1] === POINT)) end--;
  return end;
};

const trimPadding: Trimmer = (bytes, start, end) => {
  while (end > start && bytes[end - 1] === SPACE) end--;
  return end;
};

function createDecimalTrimmer(scale: number): Trimmer {
  return (bytes, start, end) => {
    if (scale > 0 && (end - scale - 1 <= start || bytes[end - scale - 1] !== POINT)) return -1;
    for (let offset = start; offset < end; offset++)
      if (bytes[offset] === EXPONENT || (scale === 0 && bytes[offset] === POINT)) return -1;
    return end;
  };
}

/** Returns the trimmer for `type`, or undefined if the server's text is always canonical. */
export function findScalarTrimmer(type: LogicalType): Trimmer | undefined {
  if (type.kind === 'date') return trimDate;
  if (type.kind === 'timestamp') return trimTimestamp;
  if (type.kind === 'decimal') return createDecimalTrimmer(type.scale);
  return type.kind === 'string' && type.padded ? trimPadding : undefined;
}

export function compileScalarRewriter(type: LogicalType): Rewriter {
  const trim = findScalarTrimmer(type);
  return (bytes, start, end, out) => {
    const trimmedEnd = trim ? trim(bytes, start, end) : end;
    if (trimmedEnd >= 0) return out.writeBytes(bytes, start, trimmedEnd);
    const decimal = type.kind === 'decimal' ? scaleDecimal(decodeText(bytes, start, end), type.scale) : undefined;
    if (decimal === undefined) throw createInvalidValueError(bytes, start, end);
    out.writeText(decimal);
  };
}

export const createInvalidValueError = (bytes: Uint8Array, start: number, end: number): InvalidValueError =>
  new InvalidValueError('hive.read.badValue', { value: formatExcerpt(bytes, start, end) });

/**
 * Formats `text` with `scale` fraction digits. Nested decimals lack trailing zeros, and Spark prints small values with
 * an exponent.
 */
function scaleDecimal(text: string, scale: number): string | undefined {
  const [, sign, integerPart, fraction = '', exponent = '0'] =
    /^(-?)(\d+)(?:\.(\d+))?(?:E([+-]?\d{1,3}))?$/.exec(text) ?? [];
  if (integerPart === undefined) return undefined;
  const shift = scale - fraction.length + Number(exponent);
  const [digits, factor] = [BigInt(integerPart + fraction), 10n ** BigInt(Math.abs(shift))];
  if (shift < 0 && digits % factor !== 0n) return undefined;
  const scaled = String(shift < 0 ? digits / factor : digits * factor).padStart(scale + 1, '0');
  return sign + (scale > 0 ? `${scaled.slice(0, -scale)}.${scaled.slice(-scale)}` : scaled);
}

/**
 * Formats an instant from `epochMs`, which is unambiguous across daylight-saving transitions, and the fractional
 * seconds of `serverText`.
 */
export function formatInstant(epochMs: string, serverText: string): string | undefined {
  const isoText = new Date(Math.floor(Number(epochMs) / 1000) * 1000).toJSON() as string | null;
  const fraction = /:\d\d(\.\d*[1-9])/.exec(serverText)?.[1] ?? '';
  return isoText?.length === 24 ? `${isoText.slice(0, DATE_TIME_LENGTH)}${fraction}Z` : undefined;
}

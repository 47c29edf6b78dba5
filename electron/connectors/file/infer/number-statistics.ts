import type { LogicalType } from '#shared/model/logical-type.ts';
import { type ByteWriter, decodeText } from '#shared/values/bytes.ts';
import { normaliseNumber } from '#shared/values/numbers.ts';

export type DecimalSeparator = '.' | ',';

const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;
/** The number of significant digits that a double, and therefore a spreadsheet, always preserves. */
export const DOUBLE_DIGITS = 15;
/** The widest decimals that fit in 64 and 128 bits. The spare digits leave room for the values of later files. */
const DECIMAL_PRECISIONS = [18, 38];
const NOT_FINITE = /^(NaN|-?Infinity)$/;

const EXPONENT_PATTERNS = {
  '.': /^-?(0|[1-9]\d*)(\.\d+)?[eE][+-]?\d{1,3}$/,
  ',': /^-?(0|[1-9]\d*)(,\d+)?[eE][+-]?\d{1,3}$/,
};
const GROUPED_PATTERNS = {
  '.': /^-?[1-9]\d{0,2}([, \u00a0\u202f'’])\d{3}((?:\1\d{3})*)(?:\.(\d+))?$/,
  ',': /^-?[1-9]\d{0,2}([. \u00a0\u202f'’])\d{3}((?:\1\d{3})*)(?:,(\d+))?$/,
};

export const isDigit = (byte: number): boolean => byte >= ZERO && byte <= 0x39;

export const isNotFinite = (bytes: Uint8Array, start: number, end: number): boolean =>
  end - start <= 9 && bytes[end - 1]! > 0x39 && NOT_FINITE.test(decodeText(bytes, start, end));

/** The range and the notation of a column's numbers, as read with one decimal separator. */
export class NumberStatistics {
  /** False once a value is not a number. A leading zero or plus sign marks an identifier, and not a number. */
  isValid = true;
  count = 0;
  integerDigits = 0;
  scale = 0;
  /** A value has an exponent, or is NaN, infinite or negative zero. */
  needsFloat = false;
  /** A value has an exponent with no sign and no fraction, as the code `2E10` does. */
  hasBareExponent = false;
  hasSignedExponent = false;
  isExactAsDouble = true;
  /** The largest number of thousands separators in one value. */
  maxGroupCount = 0;
  hasGroupedFraction = false;
  readonly #separator: DecimalSeparator;

  constructor(separator: DecimalSeparator) {
    this.#separator = separator;
  }

  /** `separator` overrides the column's separator for a cell that the file declares as a number. */
  addValue(bytes: Uint8Array, start: number, end: number, separator = this.#separator): void {
    const first = bytes[start] === MINUS ? start + 1 : start;
    let offset = first;
    while (offset < end && isDigit(bytes[offset]!)) offset++;
    const integerDigits = offset - first;
    let scale = 0;
    if (offset + 1 < end && bytes[offset] === separator.charCodeAt(0))
      for (offset++; offset < end && isDigit(bytes[offset]!); offset++) scale++;
    if (offset < end || integerDigits === 0) return this.#addIrregularValue(decodeText(bytes, start, end), separator);
    if (bytes[first] === ZERO) {
      if (integerDigits > 1) this.isValid = false;
      else if (first > start && scale <= 1 && bytes[end - 1] === ZERO) this.needsFloat = true;
    }
    this.#addDigits(integerDigits, scale);
    if (integerDigits + scale > DOUBLE_DIGITS && this.isExactAsDouble) this.#checkDouble(decodeText(bytes, start, end));
  }

  #addDigits(integerDigits: number, scale: number): void {
    this.count++;
    if (integerDigits > this.integerDigits) this.integerDigits = integerDigits;
    if (scale > this.scale) this.scale = scale;
  }

  #checkDouble(text: string): void {
    const number = text.replace(',', '.');
    this.isExactAsDouble &&= normaliseNumber(String(Number(number))) === normaliseNumber(number);
  }

  #addIrregularValue(text: string, separator: DecimalSeparator): void {
    if (NOT_FINITE.test(text)) return void (this.needsFloat = true);
    if (EXPONENT_PATTERNS[separator].test(text)) {
      this.count++;
      this.needsFloat = true;
      if (/^-?\d+[eE]\d+$/.test(text)) this.hasBareExponent = true;
      else this.hasSignedExponent = true;
      return this.#checkDouble(text);
    }
    const match = GROUPED_PATTERNS[separator].exec(text);
    if (!match) return void (this.isValid = false);
    const [, , laterGroups = '', fraction = ''] = match;
    const digitCount = text.replace(/\D/g, '').length;
    this.#addDigits(digitCount - fraction.length, fraction.length);
    this.isExactAsDouble &&= digitCount <= DOUBLE_DIGITS;
    this.maxGroupCount = Math.max(this.maxGroupCount, 1 + laterGroups.length / 4);
    this.hasGroupedFraction ||= fraction !== '';
  }

  /** Returns the type that represents every value exactly, or undefined if there is none. */
  inferType(maxIntegerDigits: number): LogicalType | undefined {
    if (!this.isValid || this.count === 0) return undefined;
    const { integerDigits, scale } = this;
    if (!this.needsFloat && scale === 0 && integerDigits <= maxIntegerDigits) return { kind: 'integer', bits: 64 };
    const precision = DECIMAL_PRECISIONS.find((candidate) => integerDigits + scale <= candidate);
    if (!this.needsFloat && precision) return { kind: 'decimal', precision, scale };
    return this.isExactAsDouble ? { kind: 'float', bits: 64 } : undefined;
  }
}

/** Appends the canonical text of a number that `NumberStatistics` accepted. `scale` is undefined for a float. */
export function writeCanonicalNumber(
  bytes: Uint8Array,
  start: number,
  end: number,
  separator: DecimalSeparator,
  scale: number | undefined,
  out: ByteWriter,
): void {
  out.reserve(end - start + (scale ?? 0) + 1);
  const { buffer } = out;
  const separatorByte = separator.charCodeAt(0);
  let { length } = out;
  let pointOffset = -1;
  let isZero = true;
  for (let offset = start; offset < end; offset++) {
    const byte = bytes[offset]!;
    if (byte === separatorByte) buffer[(pointOffset = length++)] = POINT;
    // Every other byte belongs to a thousands separator.
    else if (byte === MINUS || byte === 0x2b || (byte >= ZERO && byte < 0x80)) buffer[length++] = byte;
    if (byte > ZERO && byte <= 0x39) isZero = false;
  }
  if (scale) {
    if (pointOffset < 0) buffer[(pointOffset = length++)] = POINT;
    while (length <= pointOffset + scale) buffer[length++] = ZERO;
    if (isZero && bytes[start] === MINUS) buffer.copyWithin(out.length, out.length + 1, length--);
  }
  out.length = length;
}

import { type ByteWriter, decodeText } from './bytes.ts';
import { InvalidValueError } from './cast.ts';
import { skipContainer, skipPlainWords } from './swar-scan.ts';

// These functions scan JSON that is known to be well formed: a server response, or the output of `writeValidatedJson`.
// Each function takes the offset of a token and returns the offset after it.

export const QUOTE = 0x22;
export const BACKSLASH = 0x5c;
export const COMMA = 0x2c;
export const COLON = 0x3a;
export const OPEN_OBJECT = 0x7b;
export const CLOSE_OBJECT = 0x7d;
export const OPEN_ARRAY = 0x5b;
export const CLOSE_ARRAY = 0x5d;
/** The letter `n`. The only JSON value that starts with it is `null`. */
export const NULL_START = 0x6e;

export function skipWhitespace(bytes: Uint8Array, offset: number): number {
  while (bytes[offset]! <= 0x20) offset++;
  return offset;
}

export function skipString(bytes: Uint8Array, offset: number): number {
  offset = skipPlainWords(bytes, offset + 1);
  for (const { length } = bytes; offset < length; offset++) {
    const byte = bytes[offset]!;
    if (byte === QUOTE) return offset + 1;
    if (byte === BACKSLASH) offset = skipPlainWords(bytes, offset + 2) - 1;
  }
  throw new InvalidValueError('value.json-cut-short');
}

/** Like `skipString`, but returns -1 if the string contains an escape or the value is not a string. */
export function skipPlainString(bytes: Uint8Array, offset: number): number {
  if (bytes[offset] !== QUOTE) return -1;
  offset = skipPlainWords(bytes, offset + 1);
  for (const { length } = bytes; offset < length; offset++) {
    const byte = bytes[offset]!;
    if (byte === QUOTE) return offset + 1;
    if (byte === BACKSLASH) break;
  }
  return -1;
}

/** Returns the offset after the value at `offset`. `end` bounds an unquoted scalar, which has no closing delimiter. */
export function skipValue(bytes: Uint8Array, offset: number, end = bytes.length): number {
  let byte = bytes[offset]!;
  if (byte === QUOTE) return skipString(bytes, offset);
  if (byte !== OPEN_OBJECT && byte !== OPEN_ARRAY) {
    while (
      offset < end &&
      (byte = bytes[offset]!) > 0x20 &&
      byte !== COMMA &&
      byte !== CLOSE_OBJECT &&
      byte !== CLOSE_ARRAY
    )
      offset++;
    return offset;
  }
  offset = skipContainer(bytes, offset, end);
  if (offset < 0) throw new InvalidValueError('value.json-cut-short');
  return offset;
}

/**
 * Returns the offset of the next token, skipping whitespace, commas and colons. `offset` must follow an opening
 * bracket, a value or a key.
 */
export function skipToNextToken(bytes: Uint8Array, offset: number): number {
  let byte = bytes[offset]!;
  while (byte <= 0x20 || byte === COMMA || byte === COLON) byte = bytes[++offset]!;
  if (offset >= bytes.length) throw new InvalidValueError('value.json-cut-short');
  return offset;
}

export function forEachElement(bytes: Uint8Array, offset: number, visit: (start: number, end: number) => void): number {
  for (offset = skipToNextToken(bytes, offset + 1); bytes[offset] !== CLOSE_ARRAY;) {
    const end = skipValue(bytes, offset);
    if (end === offset) throw new InvalidValueError('value.json-cut-short');
    visit(offset, end);
    offset = skipToNextToken(bytes, end);
  }
  return offset + 1;
}

/**
 * Calls `visit` for each member of the object at `offset`. The span from `keyStart` to `keyEnd` includes the quotes.
 */
export function forEachMember(
  bytes: Uint8Array,
  offset: number,
  visit: (keyStart: number, keyEnd: number, start: number, end: number) => void,
): number {
  for (offset = skipToNextToken(bytes, offset + 1); bytes[offset] !== CLOSE_OBJECT;) {
    const keyEnd = skipString(bytes, offset);
    const start = skipToNextToken(bytes, keyEnd);
    const end = skipValue(bytes, start);
    visit(offset, keyEnd, start, end);
    offset = skipToNextToken(bytes, end);
  }
  return offset + 1;
}

/** Decodes the JSON string in `bytes[start..end)`. The span includes the quotes. */
export function readString(bytes: Uint8Array, start: number, end: number): string {
  const text = decodeText(bytes, start + 1, end - 1);
  return text.includes('\\') ? (JSON.parse(`"${text}"`) as string) : text;
}

const CONTROL_BYTES_BY_ESCAPE: Record<number, number> = { 0x62: 8, 0x66: 12, 0x6e: 10, 0x72: 13, 0x74: 9 };
const BYTES_BY_ESCAPE = new Uint8Array(256).map((_, escape) => CONTROL_BYTES_BY_ESCAPE[escape] ?? escape);

function parseHexCodeUnit(bytes: Uint8Array, offset: number): number {
  let codeUnit = 0;
  for (const end = offset + 4; offset < end; offset++)
    codeUnit = codeUnit * 16 + (bytes[offset]! & 0xf) + (bytes[offset]! > 0x39 ? 9 : 0);
  return codeUnit;
}

/** Appends the unescaped content of the JSON string in `bytes[start..end)` to `out`. The span includes the quotes. */
export function unescapeString(bytes: Uint8Array, start: number, end: number, out: ByteWriter): void {
  out.reserve(end - start);
  const { buffer } = out;
  let { length } = out;
  for (let offset = start + 1; offset < end - 1;) {
    const byte = bytes[offset++]!;
    if (byte !== BACKSLASH) {
      buffer[length++] = byte;
      continue;
    }
    const escape = bytes[offset++]!;
    if (escape !== 0x75) {
      buffer[length++] = BYTES_BY_ESCAPE[escape]!;
      continue;
    }
    let codePoint = parseHexCodeUnit(bytes, offset);
    offset += 4;
    if (codePoint >= 0xd800 && codePoint <= 0xdfff) {
      const lowSurrogate =
        bytes[offset] === BACKSLASH && bytes[offset + 1] === 0x75 ? parseHexCodeUnit(bytes, offset + 2) : 0;
      if (codePoint > 0xdbff || lowSurrogate < 0xdc00 || lowSurrogate > 0xdfff)
        throw new InvalidValueError('value.half-character');
      codePoint = 0x10000 + ((codePoint - 0xd800) << 10) + (lowSurrogate - 0xdc00);
      offset += 6;
    }
    if (codePoint < 0x80) {
      buffer[length++] = codePoint;
      continue;
    }
    let continuationCount = codePoint < 0x800 ? 1 : codePoint < 0x10000 ? 2 : 3;
    buffer[length++] = (0xff80 >> continuationCount) | (codePoint >> (6 * continuationCount));
    while (continuationCount-- > 0) buffer[length++] = 0x80 | ((codePoint >> (6 * continuationCount)) & 0x3f);
  }
  out.length = length;
}

/** Returns whether a JSON value contains no data: it is null, or consists only of arrays, objects and nulls. */
export function isEmptyJsonValue(bytes: Uint8Array, start: number, end: number): boolean {
  for (let offset = start; offset < end; offset++) {
    const byte = bytes[offset]!;
    if (byte === NULL_START) offset += 3;
    else if (byte === QUOTE) {
      offset = skipWhitespace(bytes, skipString(bytes, offset));
      if (offset >= end || bytes[offset] !== COLON) return false;
    } else if (byte > 0x20 && byte !== COMMA && (byte | 0x20) !== OPEN_OBJECT && (byte | 0x20) !== CLOSE_OBJECT)
      return false;
  }
  return true;
}

/** Returns the content of the JSON string in `bytes[start..end)`, or the literal text of any other JSON value. */
export const readScalarText = (bytes: Uint8Array, start: number, end: number): string =>
  (bytes[start] === QUOTE ? readString : decodeText)(bytes, start, end);

import type { Encoding } from '#shared/model/job.ts';
import type { LogicalType, OfKind } from '#shared/model/logical-type.ts';
import { ByteWriter, decodeText, encodeText, isSpanEqual } from '#shared/values/bytes.ts';
import { InvalidValueError, type Cast, copyValue, formatExcerpt } from '#shared/values/cast.ts';
import {
  forEachElement,
  forEachMember,
  NULL_START,
  QUOTE,
  readString,
  unescapeString,
} from '#shared/values/json-scan.ts';
import { findBinaryCodec } from './binary-codec.ts';
import { FIRST_SEPARATOR, isContainerType, NULL_TEXT } from './cell-types.ts';
import { getValueEncoding } from './family-map.ts';

const NULL_BYTES = encodeText(NULL_TEXT);

/** Returns a function that encodes the canonical text of `type` as the bytes that Hive's HBase handler would store. */
export function createCellEncoder(type: LogicalType, encoding: Encoding = 'text', separator = FIRST_SEPARATOR): Cast {
  return (
    (getValueEncoding(encoding) === 'binary' ? findBinaryCodec(type)?.encode : undefined) ??
    createTextEncoder(type, separator, separator)
  );
}

/** Wraps `encode` so that it accepts a JSON value. The wrapper returns false for `null`. */
export function withJsonInput(type: LogicalType, encode: Cast): Cast {
  const text = new ByteWriter();
  return (bytes, start, end, out) => {
    if (bytes[start] === NULL_START) return false;
    if (bytes[start] !== QUOTE || isContainerType(type)) return encode(bytes, start, end, out);
    text.length = 0;
    unescapeString(bytes, start, end, text);
    return encode(text.buffer, 0, text.length, out);
  };
}

/**
 * Formats `text` as Java's `Double.toString` does: always with a fraction, and with an exponent outside 0.001 to
 * 10,000,000.
 */
function formatJavaFloat(text: string): string {
  const value = Number(text);
  const magnitude = Math.abs(value);
  if (!Number.isFinite(value)) return text;
  if (magnitude === 0) return text.startsWith('-') ? '-0.0' : '0.0';
  if (magnitude >= 1e-3 && magnitude < 1e7) return Number.isInteger(value) ? `${value}.0` : String(value);
  const shortest = value.toExponential();
  return (shortest.includes('.') ? shortest : value.toExponential(1)).replace(/e\+?/, 'E');
}

const createReformatter =
  (formatText: (text: string) => string): Cast =>
  (bytes, start, end, out) => {
    out.writeText(formatText(decodeText(bytes, start, end)));
    return true;
  };

/** `firstSeparator` is the outermost separator of the cell, and `separator` is the next unused separator. */
function createTextEncoder(type: LogicalType, firstSeparator: number, separator: number): Cast {
  switch (type.kind) {
    case 'float':
      return createReformatter(formatJavaFloat);
    case 'instant':
      return createReformatter((text) => `${text.slice(0, -1).replace('T', ' ')}${text.includes('.') ? '' : '.0'} UTC`);
    case 'string':
      return type.padded
        ? createReformatter((text) => text + ' '.repeat(type.maxChars! - [...text].length))
        : copyValue;
    case 'array':
      return createArrayEncoder(type, firstSeparator, separator);
    case 'map':
      return createMapEncoder(type, firstSeparator, separator);
    case 'struct':
      return createStructEncoder(type, firstSeparator, separator);
    default:
      return copyValue;
  }
}

/**
 * Returns the encoder for one item of a nested value. The format has no escapes, so an item that would decode to
 * another value is rejected.
 */
function createItemEncoder(type: LogicalType, firstSeparator: number, separator: number): Cast {
  const encode = withJsonInput(type, createTextEncoder(type, firstSeparator, separator));
  return (bytes, start, end, out) => {
    const outputStart = out.length;
    if (!encode(bytes, start, end, out)) return copyValue(NULL_BYTES, 0, NULL_BYTES.length, out);
    let isAmbiguous = isSpanEqual(out.buffer, outputStart, out.length, NULL_BYTES);
    for (let offset = outputStart; offset < out.length && !isAmbiguous; offset++) {
      isAmbiguous = out.buffer[offset]! >= firstSeparator && out.buffer[offset]! < separator;
    }
    if (isAmbiguous) throw new InvalidValueError('hbase.ambiguousItem', { value: formatExcerpt(bytes, start, end) });
    return true;
  };
}

function createArrayEncoder(type: OfKind<'array'>, firstSeparator: number, separator: number): Cast {
  const encodeItem = createItemEncoder(type.element, firstSeparator, separator + 1);
  return (bytes, start, end, out) => {
    const outputStart = out.length;
    let itemCount = 0;
    forEachElement(bytes, start, (itemStart, itemEnd) => {
      if (itemCount++ > 0) out.writeByte(separator);
      encodeItem(bytes, itemStart, itemEnd, out);
    });
    // Zero bytes denote the empty array, so a non-empty array must not encode to zero bytes.
    if (itemCount > 0 && out.length === outputStart)
      throw new InvalidValueError('hbase.ambiguousItem', { value: formatExcerpt(bytes, start, end) });
    return true;
  };
}

function createMapEncoder(type: OfKind<'map'>, firstSeparator: number, separator: number): Cast {
  const encodeKey = createItemEncoder(type.key, firstSeparator, separator + 2);
  const encodeValue = createItemEncoder(type.value, firstSeparator, separator + 2);
  return (bytes, start, _end, out) => {
    let itemCount = 0;
    forEachMember(bytes, start, (keyStart, keyEnd, valueStart, valueEnd) => {
      if (itemCount++ > 0) out.writeByte(separator);
      encodeKey(bytes, keyStart, keyEnd, out);
      out.writeByte(separator + 1);
      encodeValue(bytes, valueStart, valueEnd, out);
    });
    return true;
  };
}

function createStructEncoder(type: OfKind<'struct'>, firstSeparator: number, separator: number): Cast {
  const members = type.members.map(({ name, type }) => ({
    name,
    encode: createItemEncoder(type, firstSeparator, separator + 1),
  }));
  return (bytes, start, _end, out) => {
    const spans = new Map<string, [number, number]>();
    forEachMember(bytes, start, (keyStart, keyEnd, valueStart, valueEnd) => {
      spans.set(readString(bytes, keyStart, keyEnd), [valueStart, valueEnd]);
    });
    members.forEach(({ name, encode }, index) => {
      if (index > 0) out.writeByte(separator);
      const span = spans.get(name);
      if (span) encode(bytes, span[0], span[1], out);
      else out.writeBytes(NULL_BYTES);
    });
    return true;
  };
}

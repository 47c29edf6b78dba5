import { ForagerError } from '#shared/model/errors.ts';
import { type Finding, createFinding } from '#shared/model/finding.ts';
import type { LogicalType } from '#shared/model/logical-type.ts';
import type { SourceField } from '#shared/model/schema.ts';
import { decodeText } from '#shared/values/bytes.ts';
import { InvalidValueError, type Cast } from '#shared/values/cast.ts';
import { formatHexExcerpt, isUtf8 } from './byte-text.ts';
import { isMapField } from './field-names.ts';

// The bytes 0x30 0x31 are both the text `01` and the binary SMALLINT 12337. The encoding is inferred from the other
// cells of the column.

const MAX_NUMBER_BYTES = 24;

/**
 * Whether the span is UTF-8 without the bytes 0 and 1, which occur in nearly every binary number and never in the
 * handler's text encoding.
 */
export function isText(bytes: Uint8Array, start: number, end: number): boolean {
  for (let index = start; index < end; index++) if (bytes[index]! <= 1) return false;
  return isUtf8(bytes, start, end);
}

export function isNumberText(bytes: Uint8Array, start: number, end: number): boolean {
  if (end - start > MAX_NUMBER_BYTES || !(bytes[start]! >= 0x2d) || !isText(bytes, start, end)) return false;
  return /^(-?\d+(\.\d+)?|true|false)$/.test(decodeText(bytes, start, end));
}

/** Returns the byte length of the binary form of `type`, or undefined if it has no fixed length. */
function getBinaryWidth(type: LogicalType): number | undefined {
  if (type.kind === 'integer' || type.kind === 'float') return type.bits / 8;
  return type.kind === 'boolean' ? 1 : undefined;
}

/**
 * Blocks a field whose sampled cells all fit the binary form of `type`, while some of the cells are also numbers as
 * text.
 */
export function checkGuessedEncoding({ name, untyped }: SourceField, type: LogicalType): Finding | undefined {
  const byteWidth = getBinaryWidth(isMapField(name) && type.kind === 'map' ? type.value : type);
  if (!untyped?.isMixed || byteWidth === undefined || byteWidth !== untyped.cellWidth) return undefined;
  return {
    ...createFinding('blocked', 'hbase.mixedEncoding', { name }),
    fix: { label: { code: 'hbase.readBinary' }, field: { encoding: 'binary' } },
  };
}

/**
 * Wraps `decode`, which uses the encoding that the sample suggests, with a check for cells that contradict the sample.
 * A number as text among binary cells is rejected. A binary cell among text of the same width fails the run, because
 * the preceding rows may have been misread.
 */
export function withEncodingCheck({ name, untyped }: SourceField, type: LogicalType, decode: Cast): Cast {
  const byteWidth = getBinaryWidth(type);
  if (!untyped || byteWidth === undefined) return decode;
  if (untyped.encoding === 'binary') {
    return (bytes, start, end, out) => {
      if (end - start === byteWidth && isNumberText(bytes, start, end))
        throw new InvalidValueError('hbase.ambiguousCell', { value: decodeText(bytes, start, end) });
      return decode(bytes, start, end, out);
    };
  }
  if (untyped.isMixed || untyped.cellWidth !== byteWidth) return decode;
  return (bytes, start, end, out) => {
    if (end - start === byteWidth && !isText(bytes, start, end))
      throw new ForagerError('fatal', 'hbase.lateBinaryCell', { name, hex: formatHexExcerpt(bytes, start, end) });
    return decode(bytes, start, end, out);
  };
}

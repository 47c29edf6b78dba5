import type { LogicalType, OfKind } from '#shared/model/logical-type.ts';
import { readBase64, writeBase64 } from '#shared/values/base64.ts';
import { type ByteWriter, decodeText } from '#shared/values/bytes.ts';
import { InvalidValueError, type Cast } from '#shared/values/cast.ts';
import { formatFloat32, formatFloat64 } from '#shared/values/numbers.ts';
import { formatHexExcerpt } from './byte-text.ts';

// The binary (`#b`) encoding of Hive's HBase handler. Numbers are big-endian, as HBase's `Bytes` class writes them.

interface BinaryCodec {
  /** Encodes the type's canonical text as bytes. */
  encode: Cast;
  /** Decodes bytes to text. The caller must validate the text against the type's limits. */
  decode: Cast;
}

const scratch = new Uint8Array(8);
const view = new DataView(scratch.buffer);

function createTypeMismatchError(type: LogicalType, bytes: Uint8Array, start: number, end: number): InvalidValueError {
  const params = {
    hex: formatHexExcerpt(bytes, start, end),
    length: end - start,
    type: type.native?.name ?? type.kind,
  };
  return new InvalidValueError('hbase.notBinaryForm', params);
}

function createFixedWidthCodec(
  type: LogicalType,
  byteWidth: number,
  writeValue: (text: string) => void,
  readValue: () => string,
): BinaryCodec {
  return {
    encode(bytes, start, end, out) {
      writeValue(decodeText(bytes, start, end));
      out.writeBytes(scratch, 0, byteWidth);
      return true;
    },
    decode(bytes, start, end, out) {
      if (end - start !== byteWidth) throw createTypeMismatchError(type, bytes, start, end);
      for (let index = 0; index < byteWidth; index++) scratch[index] = bytes[start + index]!;
      out.writeText(readValue());
      return true;
    },
  };
}

function createIntegerCodec(type: OfKind<'integer'>): BinaryCodec {
  const unusedBits = 32 - type.bits;
  if (type.bits === 64) {
    const writeValue = (text: string) => view.setBigInt64(0, BigInt(text));
    return createFixedWidthCodec(type, 8, writeValue, () => String(view.getBigInt64(0)));
  }
  const writeValue = (text: string) => view.setInt32(0, Number(text) << unusedBits);
  return createFixedWidthCodec(type, type.bits / 8, writeValue, () => String(view.getInt32(0) >> unusedBits));
}

function createFloatCodec(type: OfKind<'float'>): BinaryCodec {
  if (type.bits === 64) {
    const writeValue = (text: string) => view.setFloat64(0, Number(text));
    return createFixedWidthCodec(type, 8, writeValue, () => formatFloat64(view.getFloat64(0)));
  }
  const writeValue = (text: string) => view.setFloat32(0, Number(text));
  return createFixedWidthCodec(type, 4, writeValue, () => formatFloat32(view.getFloat32(0)));
}

/**
 * Returns the codec for Hive's `HiveDecimalWritable`: the scale, a byte length, and the unscaled value as a signed
 * integer. Trailing zeros are removed.
 */
function createDecimalCodec(type: LogicalType): BinaryCodec {
  return {
    encode(bytes, start, end, out) {
      const [integerPart = '', paddedFraction = ''] = decodeText(bytes, start, end).split('.');
      const fraction = paddedFraction.replace(/0+$/, '');
      const unscaled = BigInt(integerPart + fraction);
      let length = 1;
      while (BigInt.asIntN(length * 8, unscaled) !== unscaled) length++;
      out.writeByte(fraction.length);
      out.writeByte(length);
      while (length-- > 0) out.writeByte(Number(BigInt.asUintN(8, unscaled >> BigInt(length * 8))));
      return true;
    },
    decode(bytes, start, end, out) {
      const length = end - start - 2;
      if (length < 1 || bytes[start]! > 127 || bytes[start + 1] !== length)
        throw createTypeMismatchError(type, bytes, start, end);
      let unsigned = 0n;
      for (let offset = start + 2; offset < end; offset++) unsigned = (unsigned << 8n) | BigInt(bytes[offset]!);
      const unscaled = BigInt.asIntN(length * 8, unsigned);
      const scale = bytes[start]!;
      const digits = String(unscaled < 0n ? -unscaled : unscaled).padStart(scale + 1, '0');
      out.writeText(
        (unscaled < 0n ? '-' : '') + (scale ? `${digits.slice(0, -scale)}.${digits.slice(-scale)}` : digits),
      );
      return true;
    },
  };
}

const toNonNullCast =
  (convert: (bytes: Uint8Array, start: number, end: number, out: ByteWriter) => void): Cast =>
  (bytes, start, end, out) => {
    convert(bytes, start, end, out);
    return true;
  };

export const BASE64_CODEC: BinaryCodec = { encode: toNonNullCast(readBase64), decode: toNonNullCast(writeBase64) };

/**
 * Returns the binary codec of `type`, or undefined for strings, times and nested types, which have only the text
 * encoding.
 */
export function findBinaryCodec(type: LogicalType): BinaryCodec | undefined {
  switch (type.kind) {
    case 'boolean':
      // Hive writes 0x01 for true and HBase's `Bytes` class writes 0xFF, so any non-zero byte is true.
      return createFixedWidthCodec(
        type,
        1,
        (text) => view.setUint8(0, Number(text === 'true')),
        () => String(scratch[0] !== 0),
      );
    case 'integer':
      return createIntegerCodec(type);
    case 'float':
      return createFloatCodec(type);
    case 'decimal':
      return createDecimalCodec(type);
    case 'binary':
      return BASE64_CODEC;
    default:
      return undefined;
  }
}

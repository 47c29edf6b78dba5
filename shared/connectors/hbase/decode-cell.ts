import type { Encoding } from '#shared/model/job.ts';
import { isTime, type LogicalType, type OfKind, TEXT } from '#shared/model/logical-type.ts';
import { ByteWriter, decodeText, encodeText, isSpanEqual } from '#shared/values/bytes.ts';
import { InvalidValueError, type Cast, chainCasts, copyValue, formatExcerpt } from '#shared/values/cast.ts';
import { compileCast } from '#shared/values/compile-cast.ts';
import { CLOSE_ARRAY, CLOSE_OBJECT, COLON, COMMA, OPEN_ARRAY, OPEN_OBJECT } from '#shared/values/json-scan.ts';
import { selectJsonEncoder, writeJsonString } from '#shared/values/json-write.ts';
import { ROW_LOSSES } from '#shared/values/row-losses.ts';
import { findTimeZone } from '#shared/values/time-zone.ts';
import { BASE64_CODEC, findBinaryCodec } from './binary-codec.ts';
import { formatHexExcerpt, isUtf8 } from './byte-text.ts';
import { BIGINT, EPOCH_MILLIS, FIRST_SEPARATOR, MAP_VALUE_SEPARATOR, createMapType, NULL_TEXT } from './cell-types.ts';
import { forEachPackedCell, getQualifierEncoding, getValueEncoding } from './family-map.ts';
import { CELL_TIMESTAMP, isMapField } from './field-names.ts';

const NULL_BYTES = encodeText(NULL_TEXT);
const SPACE = 0x20;

type DecoderGuard = (type: LogicalType, decode: Cast) => Cast;

/**
 * Returns a function that decodes the bytes of the field `name` to the canonical text of `type`. `wrapDecoder` wraps
 * the decoder of each cell value. With `rejectsBlankText`, blank text for a number, boolean or time at any depth is
 * rejected instead of read as NULL.
 */
export function createFieldDecoder(
  name: string,
  type: LogicalType,
  encoding: Encoding,
  timezone: string,
  wrapDecoder: DecoderGuard = (_type, decode) => decode,
  rejectsBlankText = false,
): Cast {
  const factory = new DecoderFactory(timezone, rejectsBlankText);
  if (name === CELL_TIMESTAMP) return factory.createCast(isTime(type) ? EPOCH_MILLIS : BIGINT, type);
  if (!isMapField(name)) return wrapDecoder(type, factory.createCellDecoder(type, encoding, FIRST_SEPARATOR));
  if (type.kind === 'map') return factory.createFamilyDecoder(type, encoding, wrapDecoder);
  const textMapType = createMapType(TEXT, TEXT);
  return chainCasts(
    factory.createFamilyDecoder(textMapType, 'text', wrapDecoder),
    factory.createCast(textMapType, type),
  );
}

/** Wraps `decode` so that it writes its result as JSON, with `null` for NULL. */
function withJsonOutput(type: LogicalType, decode: Cast, encode = selectJsonEncoder(type)): Cast {
  const valueBuffer = new ByteWriter();
  return (bytes, start, end, out) => {
    valueBuffer.length = 0;
    if (decode(bytes, start, end, valueBuffer)) encode(valueBuffer.buffer, 0, valueBuffer.length, out);
    else out.writeText('null');
    return true;
  };
}

const withNullText =
  (decode: Cast): Cast =>
  (bytes, start, end, out) =>
    !isSpanEqual(bytes, start, end, NULL_BYTES) && decode(bytes, start, end, out);

function findByte(bytes: Uint8Array, start: number, end: number, byte: number): number {
  while (start < end && bytes[start] !== byte) start++;
  return start;
}

class DecoderFactory {
  readonly #timezone: string;
  readonly #rejectsBlankText: boolean;

  constructor(timezone: string, rejectsBlankText: boolean) {
    this.#timezone = timezone;
    this.#rejectsBlankText = rejectsBlankText;
  }

  createCast(sourceType: LogicalType, targetType: LogicalType, timezone = this.#timezone): Cast {
    const allowedLosses = this.#rejectsBlankText ? ROW_LOSSES.filter((loss) => loss !== 'judge.empty-text') : undefined;
    return compileCast(sourceType, targetType, { form: 'text', timezone, allowedLosses });
  }

  createCellDecoder(type: LogicalType, encoding: Encoding, separator: number): Cast {
    const binaryCodec = getValueEncoding(encoding) === 'binary' ? findBinaryCodec(type) : undefined;
    if (binaryCodec)
      return type.kind === 'binary' ? binaryCodec.decode : chainCasts(binaryCodec.decode, this.createCast(TEXT, type));
    const decodeTextCell = this.#createTextDecoder(type, separator);
    // The handler never stores NULL as a cell, so a cell that equals `NULL_TEXT` is a literal value for every type that
    // can contain it.
    const decode = ['string', 'array', 'struct'].includes(type.kind) ? decodeTextCell : withNullText(decodeTextCell);
    const decodeCell: Cast = (bytes, start, end, out) => {
      if (!isUtf8(bytes, start, end))
        throw new InvalidValueError('hbase.notText', { hex: formatHexExcerpt(bytes, start, end) });
      return decode(bytes, start, end, out);
    };
    if (decode === copyValue) decodeCell.isUnchanged = isUtf8;
    return decodeCell;
  }

  createFamilyDecoder(type: OfKind<'map'>, encoding: Encoding, wrapDecoder: DecoderGuard): Cast {
    const keyEncoding = getQualifierEncoding(type.key, encoding);
    const decodeKey = withJsonOutput(
      type.key,
      this.#rejectNullKeys(this.createCellDecoder(type.key, keyEncoding, 0)),
      writeJsonString,
    );
    const decodeValue = withJsonOutput(
      type.value,
      wrapDecoder(type.value, this.createCellDecoder(type.value, encoding, MAP_VALUE_SEPARATOR)),
    );
    return (bytes, start, end, out) => {
      out.writeByte(OPEN_OBJECT);
      forEachPackedCell(bytes, start, end, (qualifierStart, qualifierEnd, valueStart, valueEnd) => {
        if (qualifierStart > start + 4) out.writeByte(COMMA);
        decodeKey(bytes, qualifierStart, qualifierEnd, out);
        out.writeByte(COLON);
        decodeValue(bytes, valueStart, valueEnd, out);
      });
      out.writeByte(CLOSE_OBJECT);
      return true;
    };
  }

  #rejectNullKeys(decodeKey: Cast): Cast {
    return (bytes, start, end, out) => {
      if (decodeKey(bytes, start, end, out)) return true;
      throw new InvalidValueError('hbase.nullMapKey', { hex: formatHexExcerpt(bytes, start, end) });
    };
  }

  #createTextDecoder(type: LogicalType, separator: number): Cast {
    if (type.kind === 'array')
      return this.#createListDecoder(OPEN_ARRAY, separator, this.#createItemDecoder(type.element, separator + 1));
    if (type.kind === 'map')
      return this.#createListDecoder(OPEN_OBJECT, separator, this.#createEntryDecoder(type, separator + 1));
    if (type.kind === 'struct') return this.#createStructDecoder(type, separator);
    if (type.kind === 'binary') return chainCasts(BASE64_CODEC.encode, BASE64_CODEC.decode);
    if (isTime(type)) return this.#createTimeDecoder(type);
    const cast = this.createCast(TEXT, type);
    if (type.kind !== 'string' || !type.padded) return cast;
    return (bytes, start, end, out) => {
      while (end > start && bytes[end - 1] === SPACE) end--;
      return cast(bytes, start, end, out);
    };
  }

  /**
   * Returns a decoder for the time type `type`. Hive formats a TIMESTAMP WITH LOCAL TIME ZONE as a local date-time
   * followed by a zone name.
   */
  #createTimeDecoder(type: LogicalType): Cast {
    const decodeWithoutZone = this.createCast(TEXT, type);
    const instant: LogicalType = { kind: 'instant' };
    const decodersByZone = new Map<string, Cast>();
    return (bytes, start, end, out) => {
      const zone = bytes[end - 1]! > 0x39 && /\d (UTC|GMT|[A-Z]\w+\/[\w/]+)$/.exec(decodeText(bytes, start, end))?.[1];
      if (!zone) return decodeWithoutZone(bytes, start, end, out);
      if (!decodersByZone.has(zone)) {
        if (!findTimeZone(zone)) return decodeWithoutZone(bytes, start, end, out);
        decodersByZone.set(zone, chainCasts(this.createCast(TEXT, instant, zone), this.createCast(instant, type)));
      }
      return decodersByZone.get(zone)!(bytes, start, end - zone.length - 1, out);
    };
  }

  #createItemDecoder(type: LogicalType, separator: number): Cast {
    return withJsonOutput(type, withNullText(this.#createTextDecoder(type, separator)));
  }

  #createEntryDecoder(type: OfKind<'map'>, separator: number): Cast {
    const decodeKey = withJsonOutput(
      type.key,
      this.#rejectNullKeys(withNullText(this.#createTextDecoder(type.key, separator + 1))),
      writeJsonString,
    );
    const decodeValue = this.#createItemDecoder(type.value, separator + 1);
    return (bytes, start, end, out) => {
      const keyEnd = findByte(bytes, start, end, separator);
      decodeKey(bytes, start, keyEnd, out);
      out.writeByte(COLON);
      return keyEnd < end
        ? decodeValue(bytes, keyEnd + 1, end, out)
        : decodeValue(NULL_BYTES, 0, NULL_BYTES.length, out);
    };
  }

  #createListDecoder(openingByte: number, separator: number, decodeItem: Cast): Cast {
    return (bytes, start, end, out) => {
      out.writeByte(openingByte);
      for (let offset = start; offset <= end && end > start;) {
        const itemEnd = findByte(bytes, offset, end, separator);
        if (offset > start) out.writeByte(COMMA);
        decodeItem(bytes, offset, itemEnd, out);
        offset = itemEnd + 1;
      }
      out.writeByte(openingByte === OPEN_ARRAY ? CLOSE_ARRAY : CLOSE_OBJECT);
      return true;
    };
  }

  #createStructDecoder(type: OfKind<'struct'>, separator: number): Cast {
    const members = type.members.map(({ name, type }, index) => ({
      label: encodeText(`${index > 0 ? ',' : ''}${JSON.stringify(name)}:`),
      decode: this.#createItemDecoder(type, separator + 1),
    }));
    return (bytes, start, end, out) => {
      let offset = start;
      out.writeByte(OPEN_OBJECT);
      for (const { label, decode } of members) {
        if (offset > end) break;
        const itemEnd = findByte(bytes, offset, end, separator);
        out.writeBytes(label);
        decode(bytes, offset, itemEnd, out);
        offset = itemEnd + 1;
      }
      if (offset <= end)
        throw new InvalidValueError('hbase.extraItems', {
          value: formatExcerpt(bytes, start, end),
          count: members.length,
        });
      out.writeByte(CLOSE_OBJECT);
      return true;
    };
  }
}

import type { ThriftProtocolName } from '#electron/net/thrift/message-scanner.ts';
import { BOOL, BYTE, BYTES, DOUBLE, I16, I32, I64, LIST, MAP, SET, STRUCT } from './wire-writer.ts';

/**
 * Maps the compact protocol's type ids to the type ids of the binary protocol. A boolean field encodes its value in the
 * type id.
 */
const TYPES_BY_COMPACT_ID = [0, BOOL, BOOL, BYTE, I16, I32, I64, DOUBLE, BYTES, LIST, SET, MAP, STRUCT];

/** A decoded struct, keyed by field id. A map is an array of pairs, and a string is a `Buffer`. */
export type WireStruct = Record<number, unknown>;

/**
 * Decodes a Thrift response without copying. Iterate over a struct with
 * `for (let id = readFieldId(0); id >= 0; id = readFieldId(id))`.
 */
export class WireReader {
  readonly bytes: Buffer;
  /** The read position in `bytes`. After `readSpan`, it is the end of the span. */
  offset = 0;
  /** The upper 32 bits of the value that `readI64` last read. */
  highBits = 0;
  /** The type of the last field, or of the elements of the last list. */
  type = 0;
  readonly #isCompact: boolean;
  #keyType = 0;
  #pendingBoolean: boolean | undefined;

  constructor(protocol: ThriftProtocolName, bytes: Buffer) {
    this.bytes = bytes;
    this.#isCompact = protocol === 'compact';
  }

  /** Reads a field header and returns the field id, or -1 at the end of the struct. */
  readFieldId(previousId: number): number {
    const header = this.bytes[this.offset++];
    if (header === undefined) throw new RangeError('The Thrift response is truncated inside a struct');
    if (header === 0) return -1;
    if (!this.#isCompact) {
      this.type = header;
      return (this.bytes[this.offset++]! << 8) | this.bytes[this.offset++]!;
    }
    this.type = TYPES_BY_COMPACT_ID[header & 0xf]!;
    if (this.type === BOOL) this.#pendingBoolean = (header & 0xf) === 1;
    return header >> 4 ? previousId + (header >> 4) : this.readI32();
  }

  readI32(): number {
    const value = this.#readSize();
    return this.#isCompact ? (value >>> 1) ^ -(value & 1) : value;
  }

  /** Reads an i64, returns its lower 32 bits, and stores the upper 32 bits in `highBits`. */
  readI64(): number {
    if (!this.#isCompact) {
      this.highBits = this.#readSize();
      return this.#readSize();
    }
    let [low, high] = [0, 0];
    for (let shift = 0, byte = 0x80; byte & 0x80; shift += 7) {
      byte = this.bytes[this.offset++]!;
      if (shift < 32) low |= (byte & 0x7f) << shift;
      if (shift >= 28) high |= shift === 28 ? (byte & 0x7f) >> 4 : (byte & 0x7f) << (shift - 32);
    }
    const sign = -(low & 1);
    this.highBits = (high >>> 1) ^ sign;
    return ((low >>> 1) | (high << 31)) ^ sign;
  }

  /** Skips a byte string and returns its start offset. */
  readSpan(): number {
    const length = this.#readSize();
    this.offset += length;
    return this.offset - length;
  }

  /** Reads a list header and returns the element count. */
  list(): number {
    const header = this.bytes[this.offset++]!;
    this.type = this.#isCompact ? TYPES_BY_COMPACT_ID[header & 0xf]! : header;
    return this.#isCompact && header >> 4 !== 0xf ? header >> 4 : this.#readSize();
  }

  /** Reads a map header and returns the entry count. */
  map(): number {
    if (!this.#isCompact) {
      this.#keyType = this.bytes[this.offset++]!;
      this.type = this.bytes[this.offset++]!;
      return this.#readSize();
    }
    const size = this.#readSize();
    const types = size > 0 ? this.bytes[this.offset++]! : 0;
    [this.#keyType, this.type] = [TYPES_BY_COMPACT_ID[types >> 4]!, TYPES_BY_COMPACT_ID[types & 0xf]!];
    return size;
  }

  /** Decodes a value of `type` into objects. Use it for small responses and to skip an unused field. */
  readValue(type = this.type): unknown {
    if (type === BYTES) return this.bytes.subarray(this.readSpan(), this.offset);
    if (type === BYTE) return this.bytes[this.offset++];
    if (type === I32 || (type === I16 && this.#isCompact)) return this.readI32();
    if (type === I16) return this.bytes.readInt16BE((this.offset += 2) - 2);
    if (type === I64) return joinInt64(this.readI64(), this.highBits);
    if (type === BOOL) {
      const booleanValue = this.#pendingBoolean ?? this.bytes[this.offset++] === 1;
      this.#pendingBoolean = undefined;
      return booleanValue;
    }
    if (type === STRUCT) {
      const struct: WireStruct = {};
      for (let id = this.readFieldId(0); id >= 0; id = this.readFieldId(id)) struct[id] = this.readValue();
      return struct;
    }
    if (type !== MAP && type !== LIST && type !== SET) throw new RangeError(`Unsupported Thrift type ${type}`);
    const length = type === MAP ? this.map() : this.list();
    const [keyType, valueType] = [this.#keyType, this.type];
    return Array.from({ length }, () =>
      type === MAP ? [this.readValue(keyType), this.readValue(valueType)] : this.readValue(valueType),
    );
  }

  #readSize(): number {
    const { bytes, offset } = this;
    if (!this.#isCompact) {
      this.offset += 4;
      return (bytes[offset]! << 24) | (bytes[offset + 1]! << 16) | (bytes[offset + 2]! << 8) | bytes[offset + 3]!;
    }
    let value = 0;
    for (let shift = 0, byte = 0x80; byte & 0x80; shift += 7) value |= ((byte = bytes[this.offset++]!) & 0x7f) << shift;
    return value;
  }
}

export const joinInt64 = (low: number, high: number): bigint => (BigInt(high) << 32n) | BigInt(low >>> 0);

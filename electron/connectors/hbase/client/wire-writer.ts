import { ByteWriter, encodeText } from '#shared/values/bytes.ts';
import type { ThriftProtocolName } from '#electron/net/thrift/message-scanner.ts';

/** The Thrift type ids of the binary protocol. */
export const [BOOL, BYTE, DOUBLE, I16, I32, I64, BYTES, STRUCT, MAP, SET, LIST] = [
  2, 3, 4, 6, 8, 10, 11, 12, 13, 14, 15,
] as const;

/** The compact protocol's ids for the types that requests use. */
const COMPACT_TYPES: Record<number, number> = { [I32]: 5, [I64]: 6, [BYTES]: 8, [LIST]: 9, [MAP]: 11, [STRUCT]: 12 };

/**
 * Encodes a Thrift struct directly into one buffer. The Thrift library's protocol classes allocate a `Buffer` for every
 * number, which costs several times more than all other processing of a row.
 */
export class WireWriter {
  readonly out: ByteWriter;
  readonly #isCompact: boolean;

  constructor(protocol: ThriftProtocolName, capacity?: number) {
    this.out = new ByteWriter(capacity);
    this.#isCompact = protocol === 'compact';
  }

  writeBool(fieldId: number, value: boolean): this {
    if (this.#isCompact) this.#writeHeader(value ? 1 : 2, fieldId);
    else this.#writeHeader(BOOL, fieldId).out.writeByte(Number(value));
    return this;
  }

  writeI32(fieldId: number, value: number): this {
    this.#beginField(I32, fieldId).#writeSize(this.#isCompact ? (value << 1) ^ (value >> 31) : value);
    return this;
  }

  writeI64(fieldId: number, value: bigint): this {
    this.#beginField(I64, fieldId);
    if (!this.#isCompact) return this.#writeSize(Number(value >> 32n)).#writeSize(Number(BigInt.asIntN(32, value)));
    let remainingBits = BigInt.asUintN(64, (value << 1n) ^ (value >> 63n));
    for (; remainingBits > 0x7fn; remainingBits >>= 7n) this.out.writeByte(Number(remainingBits & 0x7fn) | 0x80);
    this.out.writeByte(Number(remainingBits));
    return this;
  }

  writeBytes(fieldId: number, bytes: Uint8Array, start = 0, end = bytes.length): this {
    return this.#beginField(BYTES, fieldId).writeElement(bytes, start, end);
  }

  writeText(fieldId: number, text: string): this {
    return this.writeBytes(fieldId, encodeText(text));
  }

  /** Writes the header of a byte string of `length` bytes. The caller then writes the string's bytes to `out`. */
  beginBytes(fieldId: number, length: number): this {
    return this.#beginField(BYTES, fieldId).#writeSize(length);
  }

  /** Writes one element of a list of byte strings. */
  writeElement(bytes: Uint8Array, start = 0, end = bytes.length): this {
    this.#writeSize(end - start).out.writeBytes(bytes, start, end);
    return this;
  }

  /**
   * Begins a struct field. Write its fields, then call `endStruct`. A struct in a list has no header and needs no such
   * call.
   */
  beginStruct(fieldId: number): this {
    return this.#beginField(STRUCT, fieldId);
  }

  endStruct(): this {
    this.out.writeByte(0);
    return this;
  }

  beginList(fieldId: number, elementType: number, size: number): this {
    this.#beginField(LIST, fieldId).out.writeByte(this.#isCompact ? 0xf0 | COMPACT_TYPES[elementType]! : elementType);
    return this.#writeSize(size);
  }

  writeTextMap(fieldId: number, map: Record<string, string>, encode: (text: string) => Uint8Array = encodeText): this {
    const texts = Object.entries(map).flat();
    this.#beginField(MAP, fieldId);
    if (!this.#isCompact) this.out.writeBytes(Uint8Array.of(BYTES, BYTES));
    this.#writeSize(texts.length / 2);
    if (this.#isCompact && texts.length > 0) this.out.writeByte(COMPACT_TYPES[BYTES]! * 0x11);
    for (const text of texts) this.writeElement(encode(text));
    return this;
  }

  #beginField(type: number, fieldId: number): this {
    return this.#writeHeader(this.#isCompact ? COMPACT_TYPES[type]! : type, fieldId);
  }

  /**
   * Writes a field header. The compact protocol's long form is used because it does not depend on the previous field
   * id.
   */
  #writeHeader(type: number, fieldId: number): this {
    const { out } = this;
    out.reserve(3);
    out.buffer[out.length++] = type;
    if (!this.#isCompact) out.buffer[out.length++] = 0;
    out.buffer[out.length++] = this.#isCompact ? fieldId << 1 : fieldId;
    return this;
  }

  #writeSize(value: number): this {
    const { out } = this;
    out.reserve(5);
    const { buffer } = out;
    if (this.#isCompact) {
      for (value >>>= 0; value > 0x7f; value >>>= 7) buffer[out.length++] = value | 0x80;
    } else {
      buffer[out.length++] = value >> 24;
      buffer[out.length++] = value >> 16;
      buffer[out.length++] = value >> 8;
    }
    buffer[out.length++] = value;
    return this;
  }
}

export type ThriftProtocolName = 'binary' | 'compact';

/**
 * A struct, which ends at its stop byte, or a collection with `remainingCount` unread values. A map alternates between
 * `keyType` and `valueType`.
 */
type Container = { remainingCount: number; keyType: number; valueType: number } | 'struct';

const STOP = 0;
const INCOMPLETE_MESSAGE_ERROR = new Error('Incomplete Thrift message');

class Cursor {
  bytes: Buffer = Buffer.alloc(0);
  offset = 0;

  skipBytes(byteCount: number): undefined {
    if (byteCount < 0) throw new RangeError(`Invalid negative length: ${byteCount}`);
    if (this.offset + byteCount > this.bytes.length) throw INCOMPLETE_MESSAGE_ERROR;
    this.offset += byteCount;
  }

  readByte(): number {
    this.skipBytes(1);
    return this.bytes[this.offset - 1]!;
  }

  readInt32(): number {
    this.skipBytes(4);
    return this.bytes.readInt32BE(this.offset - 4);
  }

  readVarint(): number {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.readByte();
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) return value;
    }
  }
}

interface Grammar {
  skipHeader(cursor: Cursor): void;
  /** Skips a field. For a container, skips only its header and returns the container. */
  skipField(cursor: Cursor): Container | typeof STOP | undefined;
  skipValue(cursor: Cursor, type: number): Container | undefined;
}

const createListContainer = (type: number, remainingCount: number): Container => ({
  remainingCount,
  keyType: type,
  valueType: type,
});

/** The width in bytes by type id: bool, byte, double, i16, i32, i64, uuid. */
const BINARY_WIDTHS: Record<number, number> = { 2: 1, 3: 1, 4: 8, 6: 2, 8: 4, 10: 8, 16: 16 };

const binaryGrammar: Grammar = {
  skipHeader(cursor) {
    if (cursor.readByte() !== 0x80)
      throw new RangeError('Invalid binary protocol header: expected the first byte 0x80');
    cursor.skipBytes(3);
    cursor.skipBytes(cursor.readInt32() + 4);
  },
  skipField(cursor) {
    const type = cursor.readByte();
    if (type === STOP) return STOP;
    cursor.skipBytes(2);
    return this.skipValue(cursor, type);
  },
  skipValue(cursor, type) {
    if (type === 11) return cursor.skipBytes(cursor.readInt32());
    if (type === 12) return 'struct';
    if (type === 13)
      return { keyType: cursor.readByte(), valueType: cursor.readByte(), remainingCount: cursor.readInt32() * 2 };
    if (type === 14 || type === 15) return createListContainer(cursor.readByte(), cursor.readInt32());
    return cursor.skipBytes(BINARY_WIDTHS[type] ?? -1);
  },
};

/** The width in bytes by type id: the two booleans, byte, double, uuid. */
const COMPACT_WIDTHS: Record<number, number> = { 1: 1, 2: 1, 3: 1, 7: 8, 13: 16 };

const compactGrammar: Grammar = {
  skipHeader(cursor) {
    if (cursor.readByte() !== 0x82)
      throw new RangeError('Invalid compact protocol header: expected the first byte 0x82');
    cursor.skipBytes(1);
    cursor.readVarint();
    cursor.skipBytes(cursor.readVarint());
  },
  skipField(cursor) {
    const header = cursor.readByte();
    if (header === STOP) return STOP;
    if (header >> 4 === 0) cursor.readVarint();
    // The type id of a boolean field encodes its value.
    return (header & 0xf) <= 2 ? undefined : this.skipValue(cursor, header & 0xf);
  },
  skipValue(cursor, type) {
    if (type >= 4 && type <= 6) return void cursor.readVarint();
    if (type === 8) return cursor.skipBytes(cursor.readVarint());
    if (type === 12) return 'struct';
    if (type === 9 || type === 10) {
      const header = cursor.readByte();
      return createListContainer(header & 0xf, header >> 4 === 0xf ? cursor.readVarint() : header >> 4);
    }
    if (type !== 11) return cursor.skipBytes(COMPACT_WIDTHS[type] ?? -1);
    const size = cursor.readVarint();
    const types = size > 0 ? cursor.readByte() : 0;
    return { remainingCount: size * 2, keyType: types >> 4, valueType: types & 0xf };
  },
};

/**
 * Finds the end of one message. The offset is preserved between calls, so the total time is linear in the message size.
 */
export class MessageScanner {
  readonly #grammar: Grammar;
  readonly #cursor = new Cursor();
  readonly #containerStack: Container[] = [];

  constructor(protocol: ThriftProtocolName) {
    this.#grammar = protocol === 'binary' ? binaryGrammar : compactGrammar;
  }

  /**
   * Returns the end offset of the message, or undefined if it is incomplete. `bytes` must contain all bytes received so
   * far.
   */
  findEnd(bytes: Buffer): number | undefined {
    const cursor = this.#cursor;
    cursor.bytes = bytes;
    let resumeOffset = cursor.offset;
    try {
      if (resumeOffset === 0) {
        this.#grammar.skipHeader(cursor);
        this.#containerStack.push('struct');
      }
      for (let container; (container = this.#containerStack.at(-1));) {
        resumeOffset = cursor.offset;
        const nestedContainer = this.#skipElement(container);
        if (nestedContainer === STOP) this.#containerStack.pop();
        else if (nestedContainer) this.#containerStack.push(nestedContainer);
      }
      return cursor.offset;
    } catch (error) {
      if (error !== INCOMPLETE_MESSAGE_ERROR) throw error;
      cursor.offset = resumeOffset;
      return undefined;
    }
  }

  #skipElement(container: Container): Container | typeof STOP | undefined {
    if (container === 'struct') return this.#grammar.skipField(this.#cursor);
    if (container.remainingCount <= 0) return STOP;
    const nestedContainer = this.#grammar.skipValue(
      this.#cursor,
      container.remainingCount % 2 ? container.valueType : container.keyType,
    );
    container.remainingCount--;
    return nestedContainer;
  }
}

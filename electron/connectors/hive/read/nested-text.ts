import { isNested, type LogicalType, type Member } from '#shared/model/logical-type.ts';
import { ByteWriter, decodeText, encodeText, isSpanEqual } from '#shared/values/bytes.ts';
import {
  BACKSLASH,
  CLOSE_ARRAY,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  NULL_START,
  OPEN_ARRAY,
  OPEN_OBJECT,
  QUOTE,
} from '#shared/values/json-scan.ts';
import { selectJsonEncoder, writeJsonString } from '#shared/values/json-write.ts';
import { listUnionAlternatives } from '../nested-types.ts';
import { type Rewriter, compileScalarRewriter, findScalarTrimmer, createInvalidValueError } from './scalar-text.ts';

// Hive prints nested values in a JSON-like format with unquoted map keys, NaN, intervals and union tags, and with
// unescaped struct field names, so parsing is driven by the type. Valid JSON from Spark's to_json is also accepted.

class TextCursor {
  bytes: Uint8Array = new Uint8Array(0);
  start = 0;
  offset = 0;
  end = 0;

  throwInvalidValue(): never {
    throw createInvalidValueError(this.bytes, this.start, this.end);
  }

  consumeByte(byte: number): boolean {
    if (this.offset >= this.end || this.bytes[this.offset] !== byte) return false;
    this.offset++;
    return true;
  }

  expectByte(byte: number): void {
    if (!this.consumeByte(byte)) this.throwInvalidValue();
  }

  /**
   * Skips a scalar and returns whether it is quoted. An unquoted interval contains colons, so a colon ends the scalar
   * only if `isKey` is true.
   */
  skipScalar(isKey: boolean): boolean {
    const { bytes, end } = this;
    if (this.consumeByte(QUOTE)) {
      while (this.offset < end && bytes[this.offset] !== QUOTE) this.offset += bytes[this.offset] === BACKSLASH ? 2 : 1;
      this.expectByte(QUOTE);
      return true;
    }
    const start = this.offset;
    for (; this.offset < end; this.offset++) {
      const byte = bytes[this.offset];
      if (byte === COMMA || byte === CLOSE_ARRAY || byte === CLOSE_OBJECT || (isKey && byte === COLON)) break;
    }
    if (this.offset === start) this.throwInvalidValue();
    return false;
  }
}

type ValueReader = (cursor: TextCursor, out: ByteWriter) => void;

const NULL_TEXT = encodeText('null');
const scratchBuffer = new ByteWriter();

/** Compiles a function that converts the server's text for a nested value of `type` to canonical JSON. */
export function compileNestedRewriter(type: LogicalType): Rewriter {
  const read = compileValueReader(type);
  const cursor = new TextCursor();
  return (bytes, start, end, out) => {
    cursor.bytes = bytes;
    cursor.start = cursor.offset = start;
    cursor.end = end;
    read(cursor, out);
    if (cursor.offset !== end) cursor.throwInvalidValue();
  };
}

function compileValueReader(type: LogicalType): ValueReader {
  const read = compileNonNullReader(type);
  return (cursor, out) => {
    if (cursor.bytes[cursor.offset] !== NULL_START) return read(cursor, out);
    cursor.offset += NULL_TEXT.length;
    out.writeBytes(NULL_TEXT);
  };
}

function compileNonNullReader(type: LogicalType): ValueReader {
  if (type.kind === 'array') return compileListReader(OPEN_ARRAY, CLOSE_ARRAY, compileValueReader(type.element));
  if (type.kind === 'map')
    return compileListReader(OPEN_OBJECT, CLOSE_OBJECT, compileEntryReader(type.key, type.value));
  if (type.kind === 'struct') return compileListReader(OPEN_OBJECT, CLOSE_OBJECT, compileMemberReader(type.members));
  if (type.kind === 'json')
    return compileListReader(OPEN_OBJECT, CLOSE_OBJECT, compileUnionReader(listUnionAlternatives(type)));
  return compileScalarReader(type, false);
}

function compileListReader(
  openByte: number,
  closeByte: number,
  read: (cursor: TextCursor, out: ByteWriter, index: number) => void,
): ValueReader {
  return (cursor, out) => {
    cursor.expectByte(openByte);
    out.writeByte(openByte);
    for (let index = 0; !cursor.consumeByte(closeByte); index++) {
      if (index > 0) {
        cursor.expectByte(COMMA);
        out.writeByte(COMMA);
      }
      read(cursor, out, index);
    }
    out.writeByte(closeByte);
  };
}

function compileEntryReader(key: LogicalType, value: LogicalType): ValueReader {
  const readKey = compileScalarReader(key, true);
  const readValue = compileValueReader(value);
  return (cursor, out) => {
    // JSON has no NULL key, and the string "null" would be a different value.
    if (cursor.bytes[cursor.offset] === NULL_START || isNested(key)) cursor.throwInvalidValue();
    readKey(cursor, out);
    cursor.expectByte(COLON);
    out.writeByte(COLON);
    readValue(cursor, out);
  };
}

function compileMemberReader(members: Member[]) {
  const readers = members.map(({ name, type }) => ({
    name: encodeText(name),
    lowerCaseName: name.toLowerCase(),
    label: encodeText(`${JSON.stringify(name)}:`),
    read: compileValueReader(type),
  }));
  return (cursor: TextCursor, out: ByteWriter, index: number) => {
    const start = cursor.offset + 1;
    if (!cursor.skipScalar(true)) cursor.throwInvalidValue();
    let member = readers[index];
    if (!member || !isSpanEqual(cursor.bytes, start, cursor.offset - 1, member.name)) {
      const lowerCaseName = decodeText(cursor.bytes, start, cursor.offset - 1).toLowerCase();
      member = readers.find((reader) => reader.lowerCaseName === lowerCaseName) ?? cursor.throwInvalidValue();
    }
    cursor.expectByte(COLON);
    out.writeBytes(member.label);
    member.read(cursor, out);
  };
}

function compileUnionReader(alternatives: LogicalType[]): ValueReader {
  const readers = alternatives.map(compileValueReader);
  return (cursor, out) => {
    const start = cursor.offset;
    cursor.skipScalar(true);
    const tag = Number(decodeText(cursor.bytes, start, cursor.offset));
    cursor.expectByte(COLON);
    out.writeText(`"${tag}":`);
    (readers[tag] ?? cursor.throwInvalidValue())(cursor, out);
  };
}

function compileScalarReader(type: LogicalType, isKey: boolean): ValueReader {
  const rewrite = compileScalarRewriter(type);
  const encode = isKey ? writeJsonString : selectJsonEncoder(type);
  const isText = type.kind === 'string' || type.kind === 'binary';
  const trim = findScalarTrimmer(type);
  return (cursor, out) => {
    const { bytes, offset } = cursor;
    const quoteLength = cursor.skipScalar(isKey) ? 1 : 0;
    const [start, end] = [offset + quoteLength, cursor.offset - quoteLength];
    if (isText && quoteLength) {
      // The string already uses JSON escapes.
      out.writeBytes(bytes, offset, trim ? trim(bytes, start, end) : end);
      return out.writeByte(QUOTE);
    }
    if (!trim) return encode(bytes, start, end, out);
    scratchBuffer.length = 0;
    rewrite(bytes, start, end, scratchBuffer);
    encode(scratchBuffer.buffer, 0, scratchBuffer.length, out);
  };
}

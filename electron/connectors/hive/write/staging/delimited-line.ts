import { SEPARATORS } from '#shared/connectors/hive/text-format.ts';
import { type Column, VALUE } from '#shared/model/batch.ts';
import type { LogicalType, Member } from '#shared/model/logical-type.ts';
import { writeBase64 } from '#shared/values/base64.ts';
import { ByteWriter, encodeText, isSpanEqual } from '#shared/values/bytes.ts';
import {
  BACKSLASH,
  CLOSE_ARRAY,
  CLOSE_OBJECT,
  skipToNextToken,
  NULL_START,
  QUOTE,
  readString,
  skipString,
  skipValue,
  unescapeString,
} from '#shared/values/json-scan.ts';
import { copyPlainWords } from '#shared/values/swar-scan.ts';

export const NEWLINE = 0x0a;
/** Separates the columns of staged lines, because it is the only separator that a SQL literal can contain unescaped. */
export const TAB = 0x09;
const [CARRIAGE_RETURN, SPACE, CAPITAL_N, LETTER_N, LETTER_R] = [0x0d, 0x20, 0x4e, 0x6e, 0x72];
const DATE_LENGTH = 10;

type ValueWriter = (bytes: Uint8Array, start: number, end: number, out: ByteWriter) => void;

/** Returns the number of separator levels that a column of `type` needs, including the column separator. */
export function countSeparatorLevels(type: LogicalType): number {
  if (type.kind === 'array') return 1 + countSeparatorLevels(type.element);
  if (type.kind === 'map') return 2 + countSeparatorLevels(type.value);
  return type.kind === 'struct' ? 1 + Math.max(...type.members.map((member) => countSeparatorLevels(member.type))) : 1;
}

/** Encodes rows as escaped, delimited text, the staging format that Hive reads fastest. */
export class DelimitedLineEncoder {
  readonly #writers: ValueWriter[];
  readonly #unescapeBuffer = new ByteWriter();
  #isAmbiguous = false;

  constructor(types: LogicalType[], shouldEncodeTextAsBinary = false) {
    this.#writers = types.map((type) =>
      shouldEncodeTextAsBinary && type.kind === 'string'
        ? writeBase64
        : (this.#compileNestedWriter(type, 1) ?? getScalarWriter(type)),
    );
  }

  /**
   * Appends the cells of `row` to `out`, each after a separator. Delimited text encodes `['']` like `[]`, and `[NULL]`
   * like NULL. Returns the index of the first column with such an ambiguous value, or -1 if there is none.
   */
  write(columns: Column[], row: number, out: ByteWriter): number {
    const writers = this.#writers;
    this.#isAmbiguous = false;
    for (let index = 0; index < writers.length; index++) {
      const column = columns[index]!;
      out.writeByte(TAB);
      if (column.states[row] !== VALUE) writeNull(out);
      else writers[index]!(column.data, column.starts[row]!, column.ends[row]!, out);
      if (this.#isAmbiguous) return index;
    }
    return -1;
  }

  #compileNestedWriter(type: LogicalType, level: number): ValueWriter | undefined {
    if (type.kind === 'array') return this.#compileArrayWriter(type.element, level);
    if (type.kind === 'map') return this.#compileMapWriter(type.key, type.value, level);
    return type.kind === 'struct' ? this.#compileStructWriter(type.members, level) : undefined;
  }

  /** Compiles a writer for a JSON-encoded value inside a nested value. */
  #compileElementWriter(type: LogicalType, level: number): ValueWriter {
    const writeNested = this.#compileNestedWriter(type, level);
    const writeScalar = getScalarWriter(type);
    const text = this.#unescapeBuffer;
    return (bytes, start, end, out) => {
      if (bytes[start] === NULL_START) writeNull(out);
      else if (writeNested) writeNested(bytes, start, end, out);
      else if (bytes[start] !== QUOTE) out.writeBytes(bytes, start, end);
      else {
        text.length = 0;
        unescapeString(bytes, start, end, text);
        writeScalar(text.buffer, 0, text.length, out);
      }
    };
  }

  #compileArrayWriter(element: LogicalType, level: number): ValueWriter {
    const separator = SEPARATORS[level]!;
    const write = this.#compileElementWriter(element, level + 1);
    return (bytes, start, end, out) => {
      const outputStart = out.length;
      let elementCount = 0;
      for (let offset = skipToNextToken(bytes, start + 1); bytes[offset] !== CLOSE_ARRAY; elementCount++) {
        const valueEnd = skipValue(bytes, offset, end);
        if (elementCount > 0) out.writeByte(separator);
        write(bytes, offset, valueEnd, out);
        offset = skipToNextToken(bytes, valueEnd);
      }
      if (elementCount === 1 && (out.length === outputStart || isNullMarker(out, outputStart)))
        this.#isAmbiguous = true;
    };
  }

  #compileMapWriter(key: LogicalType, value: LogicalType, level: number): ValueWriter {
    const [entrySeparator, keySeparator] = [SEPARATORS[level]!, SEPARATORS[level + 1]!];
    const [writeKey, writeValue] = [
      this.#compileElementWriter(key, level + 2),
      this.#compileElementWriter(value, level + 2),
    ];
    return (bytes, start, end, out) => {
      for (
        let offset = skipToNextToken(bytes, start + 1), isFirst = true;
        bytes[offset] !== CLOSE_OBJECT;
        isFirst = false
      ) {
        const keyEnd = skipString(bytes, offset);
        const valueStart = skipToNextToken(bytes, keyEnd);
        const valueEnd = skipValue(bytes, valueStart, end);
        if (!isFirst) out.writeByte(entrySeparator);
        writeKey(bytes, offset, keyEnd, out);
        out.writeByte(keySeparator);
        writeValue(bytes, valueStart, valueEnd, out);
        offset = skipToNextToken(bytes, valueEnd);
      }
    };
  }

  #compileStructWriter(members: Member[], level: number): ValueWriter {
    const separator = SEPARATORS[level]!;
    const writers = members.map((member) => this.#compileElementWriter(member.type, level + 1));
    const keys = members.map((member) => encodeText(JSON.stringify(member.name)));
    const indexByName = new Map(members.map((member, memberIndex) => [member.name, memberIndex]));
    const [starts, ends] = [new Int32Array(members.length), new Int32Array(members.length)];
    return (bytes, start, end, out) => {
      // Locates all members first, because they may be in any order or omitted.
      starts.fill(-1);
      for (let offset = skipToNextToken(bytes, start + 1), expectedIndex = 0; bytes[offset] !== CLOSE_OBJECT;) {
        const keyEnd = skipString(bytes, offset);
        const isInOrder = expectedIndex < keys.length && isSpanEqual(bytes, offset, keyEnd, keys[expectedIndex]!);
        const memberIndex = isInOrder ? expectedIndex : indexByName.get(readString(bytes, offset, keyEnd))!;
        starts[memberIndex] = skipToNextToken(bytes, keyEnd);
        ends[memberIndex] = skipValue(bytes, starts[memberIndex], end);
        offset = skipToNextToken(bytes, ends[memberIndex]);
        expectedIndex = memberIndex + 1;
      }
      const outputStart = out.length;
      for (let memberIndex = 0; memberIndex < writers.length; memberIndex++) {
        if (memberIndex > 0) out.writeByte(separator);
        if (starts[memberIndex]! < 0) writeNull(out);
        else writers[memberIndex]!(bytes, starts[memberIndex]!, ends[memberIndex]!, out);
      }
      if (isNullMarker(out, outputStart)) this.#isAmbiguous = true;
    };
  }
}

function writeNull(out: ByteWriter): void {
  out.writeByte(BACKSLASH);
  out.writeByte(CAPITAL_N);
}

const isNullMarker = ({ buffer, length }: ByteWriter, start: number): boolean =>
  length - start === 2 && buffer[start] === BACKSLASH && buffer[start + 1] === CAPITAL_N;

/**
 * Returns the writer for a scalar `type`. Hive parses the canonical text unchanged, except for strings and instants.
 */
function getScalarWriter(type: LogicalType): ValueWriter {
  return type.kind === 'string' ? writeEscaped : type.kind === 'instant' ? writeInstant : writeUnescaped;
}

const writeUnescaped: ValueWriter = (bytes, start, end, out) => out.writeBytes(bytes, start, end);

const writeInstant: ValueWriter = (bytes, start, end, out) => {
  const timeSeparatorOffset = out.length + DATE_LENGTH;
  out.writeBytes(bytes, start, end);
  out.buffer[timeSeparatorOffset] = SPACE;
};

const writeEscaped: ValueWriter = (bytes, start, end, out) => {
  out.reserve((end - start) * 2);
  let offset = copyPlainWords(bytes, start, end, out);
  const { buffer } = out;
  let { length } = out;
  for (; offset < end; offset++) {
    const byte = bytes[offset]!;
    if (byte >= SPACE && byte !== BACKSLASH) {
      buffer[length++] = byte;
      continue;
    }
    buffer[length++] = BACKSLASH;
    buffer[length++] = byte === NEWLINE ? LETTER_N : byte === CARRIAGE_RETURN ? LETTER_R : byte;
  }
  out.length = length;
};

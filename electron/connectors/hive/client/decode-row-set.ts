import { type Column, NULL, VALUE } from '#shared/model/batch.ts';
import { ForagerError } from '#shared/model/errors.ts';
import { writeBase64 } from '#shared/values/base64.ts';
import { ByteWriter } from '#shared/values/bytes.ts';
import { writeFloat64 } from '#shared/values/numbers.ts';

/**
 * One FetchResults response. Numbers and booleans are formatted as text, BINARY is base64, and strings reference the
 * response buffer.
 */
export interface RowSet {
  rowCount: number;
  columns: Column[];
  byteCount: number;
  /**
   * Hive always sends false and ends the result with an empty response. Impala sends true if no rows are available yet.
   */
  hasMoreRows: boolean;
}

const [STOP, BOOL, I32, I64, STRING, STRUCT, LIST] = [0, 2, 8, 10, 11, 12, 15];
const MINUS = 0x2d;

type ValueWriter = (view: DataView, offset: number, out: ByteWriter) => void;

function writeInteger(value: number, out: ByteWriter): void {
  if (value < 0) out.writeByte(MINUS);
  out.writeDigits(Math.abs(value));
}

const writeInt64: ValueWriter = (view, offset, out) => {
  const highWord = view.getInt32(offset);
  // A double represents integers up to 2^52 exactly, and is much faster than a BigInt.
  if (highWord > -0x100000 && highWord < 0x100000) writeInteger(highWord * 2 ** 32 + view.getUint32(offset + 4), out);
  else out.writeText(view.getBigInt64(offset).toString());
};

const writeDouble: ValueWriter = (view, offset, out) => writeFloat64(view.getFloat64(offset), out);

/** The byte width and text writer of each fixed-width column type, by TColumn field id. */
const FIXED_WIDTH_COLUMNS: Record<number, [number, ValueWriter]> = {
  1: [1, (view, offset, out) => out.writeText(view.getUint8(offset) ? 'true' : 'false')],
  2: [1, (view, offset, out) => writeInteger(view.getInt8(offset), out)],
  3: [2, (view, offset, out) => writeInteger(view.getInt16(offset), out)],
  4: [4, (view, offset, out) => writeInteger(view.getInt32(offset), out)],
  5: [8, writeInt64],
  6: [8, writeDouble],
};
const BINARY_COLUMN = 8;

/** Reads the result struct of FetchResults, in Thrift's binary protocol. */
export function decodeRowSet(response: Uint8Array): RowSet {
  // A sample is transferred with its entire ArrayBuffer, so that buffer must contain only the response.
  const isSharedBuffer = response.buffer.byteLength - response.length > 64;
  const bytes = isSharedBuffer
    ? new Uint8Array(response)
    : new Uint8Array(response.buffer, response.byteOffset, response.length);
  return new RowSetDecoder(bytes).decode();
}

class RowSetDecoder {
  readonly #bytes: Uint8Array;
  readonly #view: DataView;
  #offset = 0;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  decode(): RowSet {
    const columns: Column[] = [];
    let hasMoreRows = false;
    this.#offset += 3;
    this.#forEachField((id, type) => {
      if (id === 2) hasMoreRows = this.#view.getUint8(this.#offset++) !== 0;
      else if (id === 3) this.#readRowSet(columns);
      else this.#skipValue(type);
    });
    return { rowCount: columns[0]?.states.length ?? 0, columns, byteCount: this.#bytes.length, hasMoreRows };
  }

  #readRowSet(columns: Column[]): void {
    this.#forEachField((id, type) => {
      // A row-based or serialized result would otherwise be decoded as an empty result.
      if (id === 4 || (id === 2 && this.#view.getInt32(this.#offset + 1) > 0)) {
        throw new ForagerError('fatal', 'hive.result.notColumnar');
      }
      if (id !== 3) return this.#skipValue(type);
      for (let remainingCount = this.#readListSize(); remainingCount > 0; remainingCount--)
        this.#forEachField((kind) => columns.push(this.#readColumn(kind)));
    });
  }

  /** A column is a list of values and then a bitmap of NULLs. */
  #readColumn(kind: number): Column {
    this.#offset += 3;
    const rowCount = this.#readListSize();
    const [starts, ends, states] = [
      new Uint32Array(rowCount),
      new Uint32Array(rowCount),
      new Uint8Array(rowCount).fill(VALUE),
    ];
    const fixedWidthFormat = FIXED_WIDTH_COLUMNS[kind];
    let data = fixedWidthFormat
      ? this.#formatFixedWidthValues(fixedWidthFormat[0], fixedWidthFormat[1], starts, ends)
      : this.#locateStrings(starts, ends);
    if (kind === BINARY_COLUMN) data = toBase64(data, starts, ends);
    this.#forEachField(() => this.#readNulls(states));
    return { form: 'text', data, starts, ends, states };
  }

  #formatFixedWidthValues(widthBytes: number, write: ValueWriter, starts: Uint32Array, ends: Uint32Array): Uint8Array {
    const out = new ByteWriter(starts.length * 8);
    for (let row = 0; row < starts.length; row++) {
      starts[row] = out.length;
      write(this.#view, this.#offset + row * widthBytes, out);
      ends[row] = out.length;
    }
    this.#offset += starts.length * widthBytes;
    return out.getBytes();
  }

  #locateStrings(starts: Uint32Array, ends: Uint32Array): Uint8Array {
    const view = this.#view;
    let offset = this.#offset;
    for (let row = 0; row < starts.length; row++) {
      starts[row] = offset + 4;
      ends[row] = offset += 4 + view.getUint32(offset);
    }
    this.#offset = offset;
    return this.#bytes;
  }

  /** Marks the NULL rows in `states`. The bitmap may end at the last NULL. */
  #readNulls(states: Uint8Array): void {
    const length = this.#readInt32();
    for (let index = 0; index < length; index++) {
      let row = index * 8;
      for (let bits = this.#bytes[this.#offset + index]!; bits !== 0; bits >>= 1, row++)
        if (bits & 1) states[row] = NULL;
    }
    this.#offset += length;
  }

  #forEachField(readField: (id: number, type: number) => unknown): void {
    for (let type; (type = this.#view.getUint8(this.#offset++)) !== STOP;) {
      this.#offset += 2;
      readField(this.#view.getInt16(this.#offset - 2), type);
    }
  }

  #readInt32(): number {
    return this.#view.getInt32((this.#offset += 4) - 4);
  }

  #readListSize(): number {
    this.#offset++;
    return this.#readInt32();
  }

  #skipValue(type: number): void {
    if (type === STRUCT) return this.#forEachField((_, fieldType) => this.#skipValue(fieldType));
    if (type === LIST) {
      const elementType = this.#view.getUint8(this.#offset);
      for (let remainingCount = this.#readListSize(); remainingCount > 0; remainingCount--)
        this.#skipValue(elementType);
      return;
    }
    const widthBytes = type === STRING ? this.#readInt32() : { [BOOL]: 1, [I32]: 4, [I64]: 8 }[type];
    if (widthBytes === undefined) throw new ForagerError('fatal', 'hive.result.notColumnar');
    this.#offset += widthBytes;
  }
}

function toBase64(bytes: Uint8Array, starts: Uint32Array, ends: Uint32Array): Uint8Array {
  const out = new ByteWriter();
  for (let row = 0; row < starts.length; row++) {
    const start = out.length;
    writeBase64(bytes, starts[row]!, ends[row]!, out);
    starts[row] = start;
    ends[row] = out.length;
  }
  return out.getBytes();
}

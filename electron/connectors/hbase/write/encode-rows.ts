import { parseEscapedBytes } from '#shared/connectors/hbase/byte-text.ts';
import { MAP_VALUE_SEPARATOR } from '#shared/connectors/hbase/cell-types.ts';
import { getQualifierEncoding } from '#shared/connectors/hbase/family-map.ts';
import { createCellEncoder, withJsonInput } from '#shared/connectors/hbase/encode-cell.ts';
import { CELL_TIMESTAMP, parseCellName } from '#shared/connectors/hbase/field-names.ts';
import { createRowKeyEncoder } from '#shared/connectors/hbase/row-key.ts';
import { getCellText, NULL, type RowProblem, type TargetBatch, VALUE as HAS_VALUE } from '#shared/model/batch.ts';
import type { WriteSchema, TargetField } from '#shared/model/write-schema.ts';
import { ByteWriter, isSpanEqual } from '#shared/values/bytes.ts';
import { InvalidValueError, formatExcerpt } from '#shared/values/cast.ts';
import { forEachMember } from '#shared/values/json-scan.ts';
import { CELL_STRIDE, CellTable, FAMILY, QUALIFIER, VALUE } from '../client/cell-table.ts';

/** HBase's default for `hbase.client.keyvalue.maxsize`, minus the maximum size of a cell's key. */
const MAX_CELL_BYTES = 10 * 1024 * 1024 - 64 * 1024;
const MAX_TIMESTAMP = 2n ** 63n - 2n;

export interface EncodedRows {
  /** The cells to put. Row `i` of `puts` and of `clears` corresponds to row `rows[i]` of the batch. */
  puts: CellTable;
  /** The columns to delete because their value is NULL. */
  clears: CellTable;
  /** The field of each cell in `clears`, indexed by the cell's offset divided by `CELL_STRIDE`. */
  clearedFields: TargetField[];
  rows: number[];
  rejected: RowProblem[];
}

export const findTimestampColumnIndex = (writeSchema: WriteSchema): number =>
  writeSchema.fields.findIndex((field) => field.path[0] === CELL_TIMESTAMP);

/** Deleting a column removes all its versions, so with `versions` above 1 only `nulls: write` deletes the column. */
const shouldClearOnNull = ({ nulls }: TargetField, versions: number): boolean =>
  nulls === 'write' || (nulls === 'auto' && versions === 1);

interface EncoderOutput {
  out: ByteWriter;
  puts: CellTable;
  clears: CellTable;
  clearedFields: TargetField[];
  timestamp: bigint | undefined;
}

type FieldEncoder = (batch: TargetBatch, row: number, output: EncoderOutput) => void;

/**
 * Returns the qualifier of each non-map field in `family`, with a predicate that tests whether a row encodes that field
 * as `value`. An undefined `value` matches a row without a value.
 */
function listScalarCells({ fields }: WriteSchema, family: string) {
  const scratch = new ByteWriter();
  return fields.flatMap(({ path, type, encoding }, columnIndex) => {
    const name = parseCellName(path[0]!);
    if (name?.family !== family || name.isMap) return [];
    const encode = createCellEncoder(type, encoding);
    const matchesValue = (batch: TargetBatch, row: number, value: Uint8Array | undefined) => {
      const { data, starts, ends, states } = batch.columns[columnIndex]!;
      if (states[row] !== HAS_VALUE || !value) return states[row] !== HAS_VALUE && !value;
      scratch.length = 0;
      encode(data, starts[row]!, ends[row]!, scratch);
      return isSpanEqual(scratch.buffer, 0, scratch.length, value);
    };
    return { qualifier: parseEscapedBytes(name.qualifier), matchesValue };
  });
}

/**
 * Returns the encoder for the field at `columnIndex`, and appends its family and qualifier to `nameBuffer`. Every batch
 * buffer starts with `nameBuffer`, so cells share those bytes.
 */
function createFieldEncoder(
  writeSchema: WriteSchema,
  columnIndex: number,
  versions: number,
  nameBuffer: ByteWriter,
): FieldEncoder {
  const field = writeSchema.fields[columnIndex]!;
  const { family, qualifier, isMap } = parseCellName(field.path[0]!)!;
  const prefix = parseEscapedBytes(qualifier);
  const familyStart = nameBuffer.length;
  nameBuffer.writeText(family);
  const familyEnd = nameBuffer.length;
  nameBuffer.writeBytes(prefix);
  const nameEnd = nameBuffer.length;
  const clearsOnNull = shouldClearOnNull(field, versions);

  const addCell = (table: CellTable, output: EncoderOutput, nameStart: number, nameEnd: number, valueStart: number) => {
    const { out, timestamp } = output;
    const byteCount = out.length - valueStart;
    if (byteCount > MAX_CELL_BYTES)
      throw new InvalidValueError('hbase.largeCell', { size: byteCount, limit: MAX_CELL_BYTES });
    const cell = table.addCell();
    table.setSpan(cell + FAMILY, familyStart, familyEnd);
    table.setSpan(cell + QUALIFIER, nameStart, nameEnd);
    table.setSpan(cell + VALUE, valueStart, out.length);
    if (timestamp !== undefined) table.setTimestamp(cell, timestamp);
    if (table === output.clears) output.clearedFields[cell / CELL_STRIDE] = field;
  };

  const { type, encoding } = field;
  if (!isMap || type.kind !== 'map') {
    const encode = createCellEncoder(type, encoding);
    return (batch, row, output) => {
      const { data, starts, ends, states } = batch.columns[columnIndex]!;
      const start = output.out.length;
      if (states[row] === HAS_VALUE) {
        encode(data, starts[row]!, ends[row]!, output.out);
        addCell(output.puts, output, familyEnd, nameEnd, start);
      } else if (states[row] === NULL && clearsOnNull) addCell(output.clears, output, familyEnd, nameEnd, start);
    };
  }

  const encodeKey = withJsonInput(type.key, createCellEncoder(type.key, getQualifierEncoding(type.key, encoding)));
  const encodeValue = withJsonInput(type.value, createCellEncoder(type.value, encoding, MAP_VALUE_SEPARATOR));
  const scalarCells = listScalarCells(writeSchema, family);
  return (batch, row, output) => {
    const { data, starts, states } = batch.columns[columnIndex]!;
    const { out } = output;
    if (states[row] !== HAS_VALUE) return;
    forEachMember(data, starts[row]!, (keyStart, keyEnd, valueStart, valueEnd) => {
      const nameStart = out.length;
      encodeKey(data, keyStart, keyEnd, out);
      const start = out.length;
      if (!isSpanEqual(out.buffer, nameStart, Math.min(start, nameStart + prefix.length), prefix)) {
        throw new InvalidValueError('hbase.outsidePrefix', {
          key: formatExcerpt(data, keyStart, keyEnd),
          prefix: qualifier,
        });
      }
      const hasValue = encodeValue(data, valueStart, valueEnd, out);
      const scalarCell = scalarCells.find((cell) => isSpanEqual(out.buffer, nameStart, start, cell.qualifier));
      if (scalarCell && !scalarCell.matchesValue(batch, row, hasValue ? out.getBytes().subarray(start) : undefined)) {
        throw new InvalidValueError('hbase.takenQualifier', { key: formatExcerpt(data, keyStart, keyEnd) });
      }
      if (hasValue) addCell(output.puts, output, nameStart, start, start);
      else if (clearsOnNull) addCell(output.clears, output, nameStart, start, start);
    });
  };
}

function parseTimestamp(text: string | null | undefined): bigint {
  const timestamp = /^\d+$/.test(text ?? '') ? BigInt(text!) : -1n;
  if (timestamp < 0n || timestamp > MAX_TIMESTAMP)
    throw new InvalidValueError('hbase.badTimestamp', { value: text ?? 'NULL' });
  return timestamp;
}

/**
 * Returns a function that encodes batch rows as HBase cells. With `isKeyOnly`, only keys are encoded, so no other field
 * can reject a row.
 */
export function createRowEncoder(writeSchema: WriteSchema, versions: number, isKeyOnly = false, maxKeyBytes?: number) {
  const nameBuffer = new ByteWriter();
  const encodeKey = createRowKeyEncoder(writeSchema, maxKeyBytes);
  const timestampColumnIndex = findTimestampColumnIndex(writeSchema);
  const fieldEncoders = (isKeyOnly ? [] : writeSchema.fields).flatMap((field, columnIndex) => {
    if (columnIndex !== timestampColumnIndex)
      return { from: field.from, encode: createFieldEncoder(writeSchema, columnIndex, versions, nameBuffer) };
    return [];
  });
  if (timestampColumnIndex >= 0 && !isKeyOnly) {
    const encode: FieldEncoder = (batch, row, output) => {
      output.timestamp = parseTimestamp(getCellText(batch.columns[timestampColumnIndex]!, row));
    };
    fieldEncoders.unshift({ from: writeSchema.fields[timestampColumnIndex]!.from, encode });
  }
  let bytesPerRow = 256;

  return (batch: TargetBatch, rows: Uint32Array): EncodedRows => {
    const out = new ByteWriter(nameBuffer.length + Math.min(rows.length * bytesPerRow, MAX_CELL_BYTES));
    out.writeBytes(nameBuffer.getBytes());
    const [puts, clears] = [new CellTable(out.buffer, rows.length * fieldEncoders.length), new CellTable(out.buffer)];
    const clearedFields: TargetField[] = [];
    const output: EncoderOutput = { out, puts, clears, clearedFields, timestamp: undefined };
    const encoded: EncodedRows = { puts, clears, clearedFields, rows: [], rejected: [] };
    for (const row of rows) {
      const keyStart = out.length;
      let fieldIndex = -1;
      try {
        encodeKey(batch, row, out);
        const keyEnd = out.length;
        for (fieldIndex = 0; fieldIndex < fieldEncoders.length; fieldIndex++)
          fieldEncoders[fieldIndex]!.encode(batch, row, output);
        puts.endRow(keyStart, keyEnd);
        clears.endRow(keyStart, keyEnd);
        encoded.rows.push(row);
      } catch (error) {
        if (!(error instanceof InvalidValueError)) throw error;
        encoded.rejected.push({
          row,
          field: fieldEncoders[fieldIndex]?.from ?? error.memberPath[0],
          reason: error.reason,
        });
        puts.discardRow();
        clears.discardRow();
        out.length = keyStart;
      }
    }
    puts.data = clears.data = out.getBytes();
    bytesPerRow = Math.ceil((1.1 * out.length) / Math.max(rows.length, 1));
    return encoded;
  };
}

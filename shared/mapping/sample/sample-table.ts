import type { Message } from '#shared/i18n/message.ts';
import { ABSENT, type Column, NULL, VALUE } from '#shared/model/batch.ts';
import { formatTypeName, getInnermostElementType, isNested, type LogicalType } from '#shared/model/logical-type.ts';
import type { Path } from '#shared/model/path.ts';
import { ByteWriter, decodeText } from '#shared/values/bytes.ts';
import {
  BACKSLASH,
  forEachElement,
  NULL_START,
  OPEN_ARRAY,
  OPEN_OBJECT,
  QUOTE,
  readScalarText,
  readString,
} from '#shared/values/json-scan.ts';
import { formatCell } from './format-cell.ts';

/** The state of a cell that contains a JSON array or object. */
export const NESTED = 3;

export interface TableColumn {
  /** Unique within the table, and stable across samples. */
  id: string;
  name: string;
  /** The field's path in the source. Undefined for a column of converted values. */
  path?: Path;
  typeName: string;
  /** The type of the value, or of each element of an array. Every object type is reduced to `json`. */
  valueType: LogicalType;
  /** The size in bytes of the column's longest cell. */
  maxByteLength: number;
}

export interface TableProblem {
  row: number;
  /** Undefined if the problem belongs to no column. */
  columnIndex?: number;
  reason: Message;
}

/**
 * A sample as rows and columns of text. All cells are in three buffers, so that a worker can transfer thousands of
 * columns without copying them. Cell `i` is `data[offsets[i]..offsets[i + 1])`, in column-major order.
 */
export interface SampleTable {
  columns: TableColumn[];
  rowCount: number;
  data: Uint8Array;
  offsets: Uint32Array;
  /** A `CellState`, or `NESTED`. */
  states: Uint8Array;
  problems: TableProblem[];
  /** The job's time zone. */
  timezone: string;
}

export interface ColumnDefinition extends Pick<TableColumn, 'id' | 'name' | 'path'> {
  type: LogicalType;
}

/** The cells of one batch, with one entry in `columns` for each column of the table. */
export interface TablePart {
  rowCount: number;
  columns: Column[];
  problems: TableProblem[];
}

/** Appends the text of the value in `row` to `out`, and returns the cell's state. A JSON string is unquoted. */
function writeCellText(column: Column, row: number, isJson: boolean, out: ByteWriter): number {
  const { data } = column;
  const [start, end] = [column.starts[row]!, column.ends[row]!];
  if (column.form === 'bytes') out.writeText(formatCell(column, row)!);
  else if (!isJson || data[start] !== QUOTE) out.writeBytes(data, start, end);
  else if (data.subarray(start, end).includes(BACKSLASH)) out.writeText(readString(data, start, end));
  else out.writeBytes(data, start + 1, end - 1);
  return isJson && (data[start] === OPEN_ARRAY || data[start] === OPEN_OBJECT) ? NESTED : VALUE;
}

function toValueType(type: LogicalType): LogicalType {
  const { native: _native, ...elementType } = getInnermostElementType(type);
  return isNested(elementType) ? { kind: 'json' } : elementType;
}

export function packTable(definitions: ColumnDefinition[], parts: TablePart[], timezone: string): SampleTable {
  const problems: TableProblem[] = [];
  let rowCount = 0;
  for (const part of parts) {
    for (const problem of part.problems) problems.push({ ...problem, row: rowCount + problem.row });
    rowCount += part.rowCount;
  }
  const offsets = new Uint32Array(definitions.length * rowCount + 1);
  const states = new Uint8Array(definitions.length * rowCount);
  const out = new ByteWriter(states.length * 4);
  let cellIndex = 0;
  const columns = definitions.map(({ type, ...definition }, columnIndex): TableColumn => {
    let maxByteLength = 0;
    for (const part of parts) {
      const column = part.columns[columnIndex]!;
      const isJson = column.form === 'json' || (column.form === 'text' && isNested(type));
      for (let row = 0; row < part.rowCount; row++) {
        const state = column.states[row]!;
        states[cellIndex] = state === VALUE ? writeCellText(column, row, isJson, out) : state;
        maxByteLength = Math.max(maxByteLength, out.length - offsets[cellIndex]!);
        offsets[++cellIndex] = out.length;
      }
    }
    return { ...definition, typeName: formatTypeName(type), valueType: toValueType(type), maxByteLength };
  });
  return { columns, rowCount, data: out.getBytes(), offsets, states, problems, timezone };
}

export const getTableCellState = ({ states, rowCount }: SampleTable, columnIndex: number, row: number): number =>
  states[columnIndex * rowCount + row]!;

/** Returns the first `maxBytes` of a cell's text, null for NULL, or undefined if the record lacks the field. */
export function getTableCellText(
  { data, offsets, states, rowCount }: SampleTable,
  columnIndex: number,
  row: number,
  maxBytes = Infinity,
): string | null | undefined {
  const cellIndex = columnIndex * rowCount + row;
  if (states[cellIndex] === NULL) return null;
  if (states[cellIndex] === ABSENT) return undefined;
  const [start, end] = [offsets[cellIndex]!, offsets[cellIndex + 1]!];
  if (end - start <= maxBytes) return decodeText(data, start, end);
  // Truncation can split a multi-byte character.
  return `${decodeText(data, start, start + maxBytes).replace(/\uFFFD$/, '')}…`;
}

/** Returns the number of elements of a cell that is an array, or undefined for any other cell. */
export function countCellElements(table: SampleTable, columnIndex: number, row: number): number | undefined {
  const start = table.offsets[columnIndex * table.rowCount + row]!;
  if (getTableCellState(table, columnIndex, row) !== NESTED || table.data[start] !== OPEN_ARRAY) return undefined;
  let elementCount = 0;
  forEachElement(table.data, start, () => elementCount++);
  return elementCount;
}

/** Returns the non-NULL values of a cell: the elements of an array at any depth, or else the cell's text. */
export function listCellValues(table: SampleTable, columnIndex: number, row: number): string[] {
  if (getTableCellState(table, columnIndex, row) !== NESTED) {
    const text = getTableCellText(table, columnIndex, row);
    return typeof text === 'string' ? [text] : [];
  }
  const { data, offsets } = table;
  const values: string[] = [];
  function collectValues(start: number, end: number): void {
    if (data[start] === OPEN_ARRAY) forEachElement(data, start, collectValues);
    else if (data[start] !== NULL_START) values.push(readScalarText(data, start, end));
  }
  const cellIndex = columnIndex * table.rowCount + row;
  collectValues(offsets[cellIndex]!, offsets[cellIndex + 1]!);
  return values;
}

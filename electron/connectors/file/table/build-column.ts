import { ABSENT, type Column, ColumnBuilder, createEmptyColumn, NULL, VALUE } from '#shared/model/batch.ts';
import { isNumeric, type LogicalType } from '#shared/model/logical-type.ts';
import { decodeText, encodeText } from '#shared/values/bytes.ts';
import { mayHaveNotation, parseNotation } from '../infer/number-notation.ts';
import { type DecimalSeparator, writeCanonicalNumber } from '../infer/number-statistics.ts';
import { NUMBER_CELL, PLAIN_CELL } from './cell-page.ts';
import { isNullMarker, skipTrailingSpaces, skipLeadingSpaces } from './cells.ts';
import type { TableRows } from './table-rows.ts';

export interface CellSyntax {
  decimalSeparator: DecimalSeparator;
  /** Whether an unquoted `\N` is NULL. */
  hasNullMarker: boolean;
}

/** Returns the cells at `columnIndex` as spans of the page. Only a string retains its surrounding spaces. */
export function selectCells(
  { page, rows, problems }: TableRows,
  columnIndex: number,
  isString: boolean,
  hasNullMarker: boolean,
): Column {
  const { data, rowStarts, kinds } = page;
  const column = createEmptyColumn(rows.length, 'text', data);
  const { starts, ends, states } = column;
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index]!;
    const cell = rowStarts[row]! + columnIndex;
    states[index] = NULL;
    if (cell >= rowStarts[row + 1]! || (hasNullMarker && isNullMarker(page, cell))) continue;
    let start = page.starts[cell]!;
    let end = page.ends[cell]!;
    if (!isString) end = skipTrailingSpaces(data, (start = skipLeadingSpaces(data, start, end)), end);
    if (start === end && (!isString || kinds[cell] === PLAIN_CELL)) continue;
    starts[index] = start;
    ends[index] = end;
    states[index] = VALUE;
  }
  for (const index of problems.keys()) states[index] = ABSENT;
  return column;
}

/** Returns the cells at `columnIndex` in the canonical text of `type`, which was inferred from them. */
export function buildColumn(tableRows: TableRows, columnIndex: number, type: LogicalType, syntax: CellSyntax): Column {
  const cells = selectCells(tableRows, columnIndex, type.kind === 'string', syntax.hasNullMarker);
  if (!isNumeric(type) && type.kind !== 'boolean') return cells;
  const { page, rows } = tableRows;
  const { data, starts, ends, states } = cells;
  const scale = type.kind === 'decimal' ? type.scale : undefined;
  const builder = new ColumnBuilder(rows.length);
  for (let index = 0; index < rows.length; index++) {
    if (states[index] !== VALUE) {
      builder.finishCell(index, states[index] === NULL ? NULL : ABSENT);
      continue;
    }
    if (type.kind === 'boolean') builder.out.writeText(ends[index]! - starts[index]! === 4 ? 'true' : 'false');
    else {
      const isDeclaredNumber = page.kinds[page.rowStarts[rows[index]!]! + columnIndex] === NUMBER_CELL;
      const separator = isDeclaredNumber ? '.' : syntax.decimalSeparator;
      const start = starts[index]!;
      const end = ends[index]!;
      const notation = mayHaveNotation(data, start, end) && parseNotation(decodeText(data, start, end));
      if (notation) {
        const number = encodeText(notation.number);
        writeCanonicalNumber(number, 0, number.length, separator, scale, builder.out);
      } else writeCanonicalNumber(data, start, end, separator, scale, builder.out);
    }
    builder.finishCell(index);
  }
  return builder.build();
}

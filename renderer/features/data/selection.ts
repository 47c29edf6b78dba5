import { formatDisplayValue } from '#shared/mapping/sample/format-value.ts';
import { getTableCellText, type SampleTable } from '#shared/mapping/sample/sample-table.ts';
import { isNumeric } from '#shared/model/logical-type.ts';
import { encodeText } from '#shared/values/bytes.ts';
import { isFormula } from '#shared/values/formula-escape.ts';

export const HEADER_ROW = -1;

/** A position among the displayed rows and columns. `row` is `HEADER_ROW` in the header. */
export interface CellPosition {
  row: number;
  column: number;
}

/** The rectangle from `anchor` to `cursor`. */
export interface Selection {
  cursor: CellPosition;
  anchor: CellPosition;
}

/** Returns the inclusive bounds of `selection`. A selection within the header covers every row of its columns. */
export function getSelectionBounds({ cursor, anchor }: Selection, rowCount: number) {
  const isInHeader = cursor.row === HEADER_ROW && anchor.row === HEADER_ROW;
  return {
    firstRow: Math.max(Math.min(cursor.row, anchor.row), 0),
    lastRow: isInHeader ? rowCount - 1 : Math.max(cursor.row, anchor.row),
    firstColumn: Math.min(cursor.column, anchor.column),
    lastColumn: Math.max(cursor.column, anchor.column),
  };
}

/** Returns the unclamped position to which a navigation key moves `cursor`, or undefined for any other key. */
export function moveCursor(
  { row, column }: CellPosition,
  key: string,
  isJump: boolean,
  pageRowCount: number,
): CellPosition | undefined {
  const step = isJump ? Infinity : 1;
  const positions: Record<string, CellPosition> = {
    ArrowUp: { row: isJump ? 0 : row - 1, column },
    ArrowDown: { row: row + step, column },
    ArrowLeft: { row, column: column - step },
    ArrowRight: { row, column: column + step },
    PageUp: { row: Math.max(row - pageRowCount, 0), column },
    PageDown: { row: row + pageRowCount, column },
    Home: { row: isJump ? 0 : row, column: 0 },
    End: { row: isJump ? Infinity : row, column: Infinity },
  };
  return positions[key];
}

/** Returns a cell's text as displayed. Source instants are in the job's time zone, and converted values are as written. */
export function getDisplayText(table: SampleTable, columnIndex: number, row: number, maxBytes?: number) {
  const { path, valueType } = table.columns[columnIndex]!;
  const text = getTableCellText(table, columnIndex, row, maxBytes);
  return text && path ? formatDisplayValue(text, valueType, table.timezone) : text;
}

/** Encodes `text` as one cell of tab-separated values, which a spreadsheet does not evaluate as a formula. */
function encodeTsvCell(text: string, isNumber = false): string {
  const bytes = encodeText(text.slice(0, 100));
  const safeText =
    !(isNumber && Number.isFinite(Number(text))) && isFormula(bytes, 0, bytes.length) ? `'${text}` : text;
  return /[\t\r\n]|^"/.test(safeText) ? `"${safeText.replaceAll('"', '""')}"` : safeText;
}

/** Returns the cells as tab-separated values. A single cell without a header is returned verbatim, and NULL is empty. */
export function formatClipboardText(
  table: SampleTable,
  columnIndices: number[],
  rows: number[],
  includesHeader: boolean,
): string {
  const getText = (columnIndex: number, row: number) => getDisplayText(table, columnIndex, row) ?? '';
  if (!includesHeader && columnIndices.length === 1 && rows.length === 1) return getText(columnIndices[0]!, rows[0]!);
  const lines = rows.map((row) =>
    columnIndices.map((index) => encodeTsvCell(getText(index, row), isNumeric(table.columns[index]!.valueType))),
  );
  if (includesHeader) lines.unshift(columnIndices.map((index) => encodeTsvCell(table.columns[index]!.name)));
  return lines.map((cells) => cells.join('\t')).join('\n');
}

import { parseNotation } from '../infer/number-notation.ts';
import type { CellPage } from './cell-page.ts';
import { listCellTexts } from './cells.ts';

/** A decoded row from the start or the end of a table. */
export interface PreviewRow {
  line: number;
  /** Without surrounding whitespace. */
  cells: string[];
  filledCount: number;
}

export function decodePreviewRow(page: CellPage, row: number): PreviewRow {
  const cells = listCellTexts(page, row).map((text) => text.trim());
  return { line: page.lineNumbers[row]!, cells, filledCount: cells.filter(Boolean).length };
}

export function classifyCell(text = ''): 'empty' | 'number' | 'date' | 'text' {
  if (text === '' || text === '\\N') return 'empty';
  if (/^\d{1,4}([-/.])\d{1,2}\1\d{1,4}([ T]\d.*)?$/.test(text)) return 'date';
  return /^-?\d[\d.,]*([eE][+-]?\d+)?$/.test(text) ? 'number' : 'text';
}

/** Like `classifyCell`, but `$5` and `(5)` are numbers too. */
export function classifyNotatedCell(text = ''): ReturnType<typeof classifyCell> {
  const cellClass = classifyCell(text);
  return cellClass === 'text' && parseNotation(text) ? 'number' : cellClass;
}

/** Returns the class of each column in which all values of `rows` are numbers, or all are dates. */
export function findTypedColumns(
  rows: PreviewRow[],
  width: number,
  classify = classifyCell,
): Map<number, 'number' | 'date'> {
  const typedColumns = new Map<number, 'number' | 'date'>();
  for (let column = 0; column < width; column++) {
    const [first, second] = new Set(rows.map(({ cells }) => classify(cells[column])).filter((c) => c !== 'empty'));
    if (first && first !== 'text' && !second) typedColumns.set(column, first);
  }
  return typedColumns;
}

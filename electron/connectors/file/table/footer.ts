import { ForagerError } from '#shared/model/errors.ts';
import { parseNotation } from '../infer/number-notation.ts';
import type { DecimalSeparator } from '../infer/number-statistics.ts';
import { NUMBER_CELL, type Table } from './cell-page.ts';
import { listCellTexts } from './cells.ts';
import type { Header } from './header.ts';
import { classifyNotatedCell, findTypedColumns, type PreviewRow } from './preview-rows.ts';
import { readTableRows } from './table-rows.ts';

/** The number of a table's last rows that `findFooter` needs. */
export const TAIL_ROW_COUNT = 20;

const TOTAL_LABEL = /^((grand |sub-? ?)?totals?|sum|summe|gesamt(summe)?|итого|[合总總小共]\s*[计計])\s*[:：]?$/i;

/** Returns NaN if `text` is not a number. */
function parseAmount(text: string, separator: DecimalSeparator): number {
  const number = parseNotation(text)?.number;
  if (number === undefined) return NaN;
  return Number(number.replace(separator === '.' ? /[^\d.-]/g : /[^\d,-]/g, '').replace(',', '.'));
}

/** Returns the columns in which `row` has the nonzero sum of two or more cells above it, with either decimal separator. */
async function findSumColumns(
  table: Table,
  header: Header,
  row: PreviewRow,
  signal: AbortSignal,
): Promise<Set<number>> {
  const sums = row.cells
    .flatMap((text, column) =>
      (['.', ','] as const).map((separator) => ({ column, separator, total: parseAmount(text, separator) })),
    )
    .filter(({ total }) => Math.abs(total) > 0)
    .map((candidate) => ({ ...candidate, sum: 0, count: 0 }));
  if (sums.length === 0) return new Set();
  for await (const { page, rows } of readTableRows(table, { ...header, footerLine: row.line }, signal)) {
    for (const pageRow of rows) {
      const cells = listCellTexts(page, pageRow);
      for (const entry of sums) {
        const isDeclaredNumber = page.kinds[page.rowStarts[pageRow]! + entry.column] === NUMBER_CELL;
        const amount = parseAmount(cells[entry.column] ?? '', isDeclaredNumber ? '.' : entry.separator);
        if (Number.isNaN(amount)) continue;
        entry.sum += amount;
        entry.count++;
      }
    }
  }
  const matches = sums.filter(({ total, sum, count }) => count > 1 && Math.abs(total / sum - 1) < 1e-9);
  return new Set(matches.map(({ column }) => column));
}

/** Throws if the last of `rows` may be either totals or a record. */
async function endsWithTotals(table: Table, header: Header, rows: PreviewRow[], signal: AbortSignal): Promise<boolean> {
  const [row, records] = [rows.at(-1)!, rows.slice(0, -1)];
  const classes = row.cells.map(classifyNotatedCell);
  const numberCount = classes.filter((cellClass) => cellClass === 'number').length;
  const labelColumn = row.cells.findIndex(Boolean);
  const isLabeled = TOTAL_LABEL.test(row.cells[labelColumn] ?? '');
  const hasOnlyNumbers = numberCount === row.filledCount - Number(isLabeled);
  const lacksFirstCell = labelColumn > 0 && records.every(({ cells }) => cells[0]);
  if (records.length === 0 || numberCount === 0 || !(isLabeled || (hasOnlyNumbers && lacksFirstCell))) return false;
  if (isLabeled && hasOnlyNumbers && findTypedColumns(records, labelColumn + 1).has(labelColumn)) return true;
  const sumCount = (await findSumColumns(table, header, row, signal)).size;
  if (isLabeled && sumCount > 0) return true;
  if (isLabeled ? hasOnlyNumbers : sumCount === numberCount)
    throw new ForagerError('usage', 'file.ambiguousFooter', { file: table.path, line: row.line });
  return false;
}

/** Returns the totals and the notes with which `tailRows`, the last rows of `table`, end. */
export async function findFooter(
  table: Table,
  header: Header,
  tailRows: PreviewRow[],
  signal: AbortSignal,
): Promise<PreviewRow[]> {
  const isNote = ({ cells, filledCount }: PreviewRow) => filledCount === 1 && classifyNotatedCell(cells[0]) === 'text';
  const rows = tailRows.slice(0, tailRows.findLastIndex((row) => !isNote(row)) + 1);
  if (rows.length === 0 || header.names.length === 1) return [];
  if (await endsWithTotals(table, header, rows, signal)) return tailRows.slice(rows.length - 1);
  // Without totals, a note needs an empty line above it, and cannot be a value of its column.
  const notes = tailRows.slice(rows.length);
  const lastRow = rows.at(-1)!;
  const lastLine = lastRow.line + (table.isSparse ? 0 : lastRow.cells.join().split('\n').length - 1);
  return notes[0] && notes[0].line > lastLine + 1 && findTypedColumns(rows, 1).has(0) ? notes : [];
}

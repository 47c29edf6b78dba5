import type { RowProblem } from '#shared/model/batch.ts';
import { type CellPage, PLAIN_CELL, type Table } from './cell-page.ts';
import { countCells, isBlankFrom, listCellTexts } from './cells.ts';
import type { Header } from './header.ts';
import { isNullRecord } from './null-rows.ts';

/** The records in one page. */
export interface TableRows {
  page: CellPage;
  /** The page's row for each record. */
  rows: number[];
  /** By index into `rows`. */
  problems: Map<number, RowProblem>;
  /** The number of omitted rows that have a cell for each column, and no value. */
  emptyRowCount: number;
}

/** Reads the rows below `header`. */
export async function* readTableRows(table: Table, header: Header, signal: AbortSignal): AsyncIterable<TableRows> {
  const width = header.names.length;
  const minCellCount = table.isSparse ? 0 : header.isNamed.lastIndexOf(true) + 1;
  for await (const page of table.readPages(signal)) {
    const pageProblems = new Map(page.problems.map((problem) => [problem.row, problem]));
    const result: TableRows = { page, rows: [], problems: new Map(), emptyRowCount: 0 };
    for (let row = 0; row < page.rowCount; row++) {
      const line = page.lineNumbers[row]!;
      if (line < header.dataLine || line >= header.footerLine) continue;
      const cellCount = countCells(page, row);
      let problem = pageProblems.size > 0 ? pageProblems.get(row) : undefined;
      if (!problem && isBlankFrom(page, row)) {
        if (cellCount === width) result.emptyRowCount++;
        continue;
      }
      if (isNullRecord(page, row)) page.kinds.fill(PLAIN_CELL, page.rowStarts[row], page.rowStarts[row + 1]);
      if (!problem && (cellCount < minCellCount || (cellCount > width && !isBlankFrom(page, row, width)))) {
        const params = { line, actual: cellCount, expected: width };
        problem = { row, reason: { code: 'file.row.cellCount', params } };
      }
      const index = result.rows.push(row) - 1;
      if (problem) result.problems.set(index, { detail: listCellTexts(page, row).join(' | '), ...problem, row: index });
    }
    yield result;
  }
}

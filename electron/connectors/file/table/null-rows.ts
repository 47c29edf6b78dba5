import { type RowProblem, type TargetBatch, VALUE } from '#shared/model/batch.ts';
import { type CellPage, QUOTED_CELL } from './cell-page.ts';

// Readers skip a row of empty cells, because spreadsheets leave such rows in a table. A record of only NULLs is
// therefore written with an empty string in every cell, and a record of only empty strings has no representation.

export function isNullRow({ columns }: Pick<TargetBatch, 'columns'>, row: number): boolean {
  for (const { states } of columns) if (states[row] === VALUE) return false;
  return true;
}

/** Returns whether every cell of `row` is an empty string. */
export function isNullRecord({ rowStarts, starts, ends, kinds }: CellPage, row: number): boolean {
  for (let cell = rowStarts[row]!; cell < rowStarts[row + 1]!; cell++)
    if (kinds[cell] !== QUOTED_CELL || starts[cell] !== ends[cell]) return false;
  return true;
}

function isEmptyStringRow({ columns }: TargetBatch, row: number): boolean {
  for (const { starts, ends, states } of columns) if (states[row] !== VALUE || starts[row] !== ends[row]) return false;
  return columns.length > 0;
}

/** Returns a problem for each of `rows` that would be read back as a record of NULLs. */
export function findEmptyStringRows(batch: TargetBatch, rows: Uint32Array): RowProblem[] {
  const problems: RowProblem[] = [];
  for (const row of rows)
    if (isEmptyStringRow(batch, row)) problems.push({ row, reason: { code: 'file.row.onlyEmptyStrings' } });
  return problems;
}

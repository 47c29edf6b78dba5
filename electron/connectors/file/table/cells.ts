import { decodeText } from '#shared/values/bytes.ts';
import { type CellPage, PLAIN_CELL } from './cell-page.ts';

export const SPACE = 0x20;

/** Returns the offset of the first byte in `data[start..end)` that is not a space, or `end`. */
export function skipLeadingSpaces(data: Uint8Array, start: number, end: number): number {
  while (start < end && data[start] === SPACE) start++;
  return start;
}

/** Returns the offset after the last byte in `data[start..end)` that is not a space, or `start`. */
export function skipTrailingSpaces(data: Uint8Array, start: number, end: number): number {
  while (end > start && data[end - 1] === SPACE) end--;
  return end;
}

export const countCells = ({ rowStarts }: CellPage, row: number): number => rowStarts[row + 1]! - rowStarts[row]!;

/** Returns whether the cells of `row` from `firstColumn` onwards have only spaces. A quoted cell is a value. */
export function isBlankFrom({ data, rowStarts, starts, ends, kinds }: CellPage, row: number, firstColumn = 0): boolean {
  for (let cell = rowStarts[row]! + firstColumn; cell < rowStarts[row + 1]!; cell++) {
    const isValue = firstColumn === 0 && kinds[cell] !== PLAIN_CELL;
    if (isValue || skipLeadingSpaces(data, starts[cell]!, ends[cell]!) < ends[cell]!) return false;
  }
  return true;
}

/** Returns whether `cell` is an unquoted `\N`, which Hive, MySQL and PostgreSQL write for NULL. */
export const isNullMarker = ({ data, starts, ends, kinds }: CellPage, cell: number): boolean =>
  ends[cell]! - starts[cell]! === 2 &&
  data[starts[cell]!] === 0x5c &&
  data[starts[cell]! + 1] === 0x4e &&
  kinds[cell] === PLAIN_CELL;

export const listCellTexts = (page: CellPage, row: number): string[] =>
  Array.from({ length: countCells(page, row) }, (_, column) => {
    const cell = page.rowStarts[row]! + column;
    return decodeText(page.data, page.starts[cell], page.ends[cell]);
  });

import { createUniqueName } from '#shared/mapping/names.ts';
import { ForagerError } from '#shared/model/errors.ts';
import type { SourceSpec } from '#shared/model/job.ts';
import { LIMITS } from '#shared/model/limits.ts';
import type { Table } from './cell-page.ts';
import { isBlankFrom } from './cells.ts';
import { classifyCell, decodePreviewRow, findTypedColumns, type PreviewRow } from './preview-rows.ts';
import { startsWithUnitsRow } from './units-row.ts';

export interface Header {
  /** The line of the column names, or 0 if there are none. */
  line: number;
  /** One unique name for each column. */
  names: string[];
  /** Whether each column's header cell has text. */
  isNamed: boolean[];
  /** The records start on the lines from `dataLine` to before `footerLine`. */
  dataLine: number;
  footerLine: number;
  /** Defined if a row of units was found below the header. */
  unitsLine?: number;
}

const PREVIEW_ROW_COUNT = 100;
const COMMENT = /^(#|sep=|```)/;
const YEAR = /^(19|20)\d\d$/;

/** Returns the first rows from `firstLine` onwards that are not empty. */
async function readPreviewRows(table: Table, firstLine: number, signal: AbortSignal): Promise<PreviewRow[]> {
  const rows: PreviewRow[] = [];
  for await (const page of table.readPages(signal)) {
    for (let row = 0; row < page.rowCount; row++) {
      if (page.lineNumbers[row]! < firstLine || isBlankFrom(page, row)) continue;
      if (rows.push(decodePreviewRow(page, row)) === PREVIEW_ROW_COUNT) return rows;
    }
  }
  return rows;
}

/** Returns the upper median over the later half of `rows`, which titles do not reach. */
function computeTypicalValue(rows: PreviewRow[], getValue: (row: PreviewRow) => number): number {
  const values = rows.slice(rows.length >> 1).map(getValue);
  return values.sort((left, right) => left - right)[values.length >> 1]!;
}

/** Returns the index of the header, which follows any titles and comments. Throws if it is ambiguous. */
function findHeaderIndex(rows: PreviewRow[], { path, isSparse }: Table): number {
  const filledCount = computeTypicalValue(rows, (row) => row.filledCount);
  const cellCount = computeTypicalValue(rows, ({ cells }) => cells.length);
  const isDetached = (index: number) => rows[index + 1]!.line > rows[index]!.line + 1;
  const isTitle = (row: PreviewRow, index: number) => {
    if (index === rows.length - 1) return false;
    if (COMMENT.test(row.cells[0]!) && (row.cells.length !== cellCount || row.filledCount < filledCount)) return true;
    if (row.filledCount >= filledCount) return false;
    // A header may leave its first cell empty, as pandas does for the index.
    if (filledCount === 2 && row.cells[0] === '' && row.cells.length === cellCount) return isDetached(index);
    return row.filledCount * 2 <= filledCount || isDetached(index);
  };
  const index = rows.findIndex((row, rowIndex) => !isTitle(row, rowIndex));
  const header = rows[index]!;
  const listTypedColumns = (firstIndex: number) => [...findTypedColumns(rows.slice(firstIndex), cellCount)];
  const typedColumns = listTypedColumns(index + 1);

  const resemblesRecord = typedColumns.some(([column, cellClass]) => {
    const text = header.cells[column] ?? '';
    return classifyCell(text) === cellClass && !YEAR.test(text);
  });
  // The row above may be the real header, with fewer names than there are columns.
  const previousRow = rows[index - 1];
  const followsPossibleHeader =
    previousRow !== undefined &&
    typedColumns.length === 0 &&
    !isDetached(index - 1) &&
    !COMMENT.test(previousRow.cells[0]!) &&
    (previousRow.filledCount > 1 || (!isSparse && previousRow.cells.length < cellCount && cellCount === 2));
  const precedesPossibleHeader =
    header.filledCount < filledCount && typedColumns.length === 0 && listTypedColumns(index + 2).length > 0;
  if (resemblesRecord || followsPossibleHeader || precedesPossibleHeader)
    throw new ForagerError('usage', 'file.ambiguousHeader', { file: path, line: header.line });
  return index;
}

/** Names an empty header cell `column_N`, and adds a numeric suffix to a repeated one. */
export function nameColumns(headerCells: string[]): string[] {
  const cells = headerCells.map((text) => text.trim());
  const explicitNames = new Set(cells);
  const usedNames = new Set<string>();
  return cells.map((text, column) => {
    const isTaken = (name: string) => usedNames.has(name) || (name !== text && explicitNames.has(name));
    const name = createUniqueName(text || `column_${column + 1}`, isTaken);
    usedNames.add(name);
    return name;
  });
}

/** Reads the header on the line `headerRow`, or finds it if that is undefined. Returns undefined for an empty table. */
export async function readHeader(
  table: Table,
  { headerRow, dataRow }: Pick<SourceSpec<'file'>, 'headerRow' | 'dataRow'>,
  signal: AbortSignal,
): Promise<Header | undefined> {
  const file = table.path;
  const rows = await readPreviewRows(table, headerRow ?? 0, signal);
  if (headerRow && rows[0]?.line !== headerRow)
    throw new ForagerError('usage', 'file.headerNotFound', { file, line: headerRow });
  if (rows.length === 0) return undefined;
  // UTF-16 without a byte-order mark is valid UTF-8, with a NUL in each ASCII character.
  if (headerRow !== 0 && rows[0]!.cells.some((text) => text.includes('\0')))
    throw new ForagerError('usage', 'file.undecodable', { file, encoding: 'UTF-8' });
  if (rows.some(({ cells }) => cells.length > LIMITS.fields))
    throw new ForagerError('usage', 'file.tooManyColumns', { file, limit: LIMITS.fields });

  const headerIndex = headerRow === undefined ? findHeaderIndex(rows, table) : 0;
  const { line, cells } = headerRow === 0 ? { line: 0, cells: [] } : rows[headerIndex]!;
  let width = headerRow === 0 ? computeTypicalValue(rows, (row) => row.cells.length) : cells.length;
  if (table.isSparse) width = Math.max(...rows.slice(headerIndex).map((row) => row.cells.length));
  const headerCells = Array.from({ length: width }, (_, column) => cells[column] ?? '');
  const hasUnits = line > 0 && dataRow === undefined && startsWithUnitsRow(rows.slice(headerIndex + 1), width, file);
  const unitsLine = hasUnits ? rows[headerIndex + 1]!.line : undefined;
  return {
    line,
    names: nameColumns(headerCells),
    isNamed: headerCells.map((text) => text !== '' || line === 0),
    dataLine: Math.max(dataRow ?? 0, (unitsLine ?? line) + 1),
    footerLine: Infinity,
    unitsLine,
  };
}

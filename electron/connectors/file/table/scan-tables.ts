import { ForagerError } from '#shared/model/errors.ts';
import { createFinding, type Finding } from '#shared/model/finding.ts';
import type { SourceSpec } from '#shared/model/job.ts';
import { LIMITS } from '#shared/model/limits.ts';
import type { CellPage, Table } from './cell-page.ts';
import { ColumnStatistics } from './column-statistics.ts';
import { findFooter, TAIL_ROW_COUNT } from './footer.ts';
import { type Header, readHeader } from './header.ts';
import { decodePreviewRow, type PreviewRow } from './preview-rows.ts';
import { readTableRows, type TableRows } from './table-rows.ts';

export interface ScannedTable {
  table: Table;
  header: Header;
  footerRowCount: number;
}

export interface TableStatistics {
  /** The tables' columns, matched by name. */
  columns: Map<string, ColumnStatistics>;
  rowCount: number;
  emptyRowCount: number;
}

function observeRows({ page, rows, problems }: TableRows, columns: ColumnStatistics[], file: string): void {
  const { rowStarts, lineNumbers } = page;
  for (let index = 0; index < rows.length; index++) {
    if (problems.size > 0 && problems.has(index)) continue;
    const row = rows[index]!;
    const firstCell = rowStarts[row]!;
    const cellCount = Math.min(rowStarts[row + 1]! - firstCell, columns.length);
    for (let column = 0; column < cellCount; column++)
      columns[column]!.addCell(page, firstCell + column, file, lineNumbers[row]!);
  }
}

/** Adds the records of `table` to `statistics`, and returns the last ones. */
async function scanTable(
  { table, header }: ScannedTable,
  statistics: TableStatistics,
  spec: SourceSpec<'file'>,
  signal: AbortSignal,
): Promise<PreviewRow[]> {
  const columns = header.names.map((name, index) => {
    const column = statistics.columns.getOrInsertComputed(name, () => new ColumnStatistics(name, spec));
    column.isNamed ||= header.isNamed[index]!;
    return column;
  });
  if (statistics.columns.size > LIMITS.fields)
    throw new ForagerError('usage', 'file.tooManyColumns', { file: spec.file, limit: LIMITS.fields });
  const tailRowCount = spec.footerRows ?? TAIL_ROW_COUNT;
  let tail: { page: CellPage; row: number }[] = [];
  for await (const tableRows of readTableRows(table, header, signal)) {
    const { page, rows, emptyRowCount } = tableRows;
    observeRows(tableRows, columns, table.path);
    statistics.rowCount += rows.length;
    statistics.emptyRowCount += emptyRowCount;
    if (tailRowCount > 0)
      tail = [...tail, ...rows.slice(-tailRowCount).map((row) => ({ page, row }))].slice(-tailRowCount);
  }
  return tail.map(({ page, row }) => decodePreviewRow(page, row));
}

/** Finds the header and the footer of each table that is not empty, and collects the statistics of the rows between them. */
export async function scanTables(
  tables: Table[],
  spec: SourceSpec<'file'>,
  signal: AbortSignal,
): Promise<TableStatistics & { scannedTables: ScannedTable[] }> {
  const createStatistics = (): TableStatistics => ({ columns: new Map(), rowCount: 0, emptyRowCount: 0 });
  const scannedTables: ScannedTable[] = [];
  let statistics = createStatistics();
  for (const table of tables) {
    const header = await readHeader(table, spec, signal);
    if (!header) continue;
    const tailRows = await scanTable({ table, header, footerRowCount: 0 }, statistics, spec, signal);
    const footer = spec.footerRows === undefined ? await findFooter(table, header, tailRows, signal) : tailRows;
    const footerLine = footer[0]?.line ?? Infinity;
    scannedTables.push({ table, header: { ...header, footerLine }, footerRowCount: footer.length });
  }
  // A footer is known only after its cells have affected the statistics.
  if (scannedTables.some(({ footerRowCount }) => footerRowCount > 0)) {
    statistics = createStatistics();
    for (const scannedTable of scannedTables) await scanTable(scannedTable, statistics, spec, signal);
  }
  return { ...statistics, scannedTables };
}

/** Returns the omitted settings that have the same value for every table, so that a job could set them. */
export function inferRowSettings(scannedTables: ScannedTable[], spec: SourceSpec<'file'>): Record<string, number> {
  const settingsByTable = scannedTables.map(({ header, footerRowCount }) => ({
    headerRow: header.line,
    dataRow: header.unitsLine && header.dataLine,
    footerRows: footerRowCount || undefined,
  }));
  const settings: Record<string, number> = {};
  for (const key of ['headerRow', 'dataRow', 'footerRows'] as const) {
    const values = new Set(settingsByTable.map((tableSettings) => tableSettings[key]));
    const [value] = values;
    if (values.size === 1 && value !== undefined && spec[key] === undefined) settings[key] = value;
  }
  return settings;
}

/** Returns a warning for each kind of row that is not read, unless the job's settings exclude it. */
export function listSkippedRows(scannedTables: ScannedTable[], spec: SourceSpec<'file'>): Finding[] {
  const findings: Finding[] = [];
  const withUnits = scannedTables.find(({ header }) => header.unitsLine !== undefined);
  if (withUnits)
    findings.push(
      createFinding('warning', 'file.skippedUnits', { file: withUnits.table.path, line: withUnits.header.unitsLine! }),
    );
  const withFooter = scannedTables.find(({ footerRowCount }) => footerRowCount > 0);
  if (withFooter && spec.footerRows === undefined) {
    const count = scannedTables.reduce((sum, { footerRowCount }) => sum + footerRowCount, 0);
    const params = { count, file: withFooter.table.path, line: withFooter.header.footerLine };
    findings.push(createFinding('warning', 'file.skippedFooter', params));
  }
  return findings;
}

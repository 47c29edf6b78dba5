import { createFinding } from '#shared/model/finding.ts';
import type { SourceSpec } from '#shared/model/job.ts';
import {
  type CellKind,
  type CellPage,
  CellPageBuilder,
  NUMBER_CELL,
  PLAIN_CELL,
  QUOTED_CELL,
  STRING_CELL,
} from '#electron/connectors/file/table/cell-page.ts';
import { openTableReader } from '#electron/connectors/file/table/table-reader.ts';
import type { FileReader } from '../file-format.ts';
import type { SheetCell, SheetRow } from './read-sheet.ts';
import { WorkbookFile } from './workbook-file.ts';

const PAGE_BYTES = 1024 * 1024;
const PAGE_CELLS = 64 * 1024;

/**
 * Many programs export numbers and dates as strings, so a string's type is inferred unless its style declares it as text.
 * An empty string never determines the type.
 */
function getCellKind({ type, text, isDeclaredText }: SheetCell): CellKind {
  if (type === 'string') return isDeclaredText && text !== '' ? STRING_CELL : QUOTED_CELL;
  return type === 'number' ? NUMBER_CELL : PLAIN_CELL;
}

async function* buildPages(rowGroups: AsyncIterable<SheetRow[]>): AsyncGenerator<CellPage> {
  let page = new CellPageBuilder();
  let cellCount = 0;
  for await (const rows of rowGroups) {
    for (const { rowNumber, cells, problem } of rows) {
      // Formatting alone can extend a sheet by thousands of rows.
      if (cells.length === 0) continue;
      let columnCount = 0;
      for (const cell of cells) {
        for (; columnCount < cell.columnIndex; columnCount++) page.addCell('');
        page.addCell(cell.text, getCellKind(cell));
        columnCount++;
      }
      if (problem) page.problems.push({ row: page.rowCount, reason: problem });
      page.finishRow(rowNumber);
      if ((cellCount += columnCount) < PAGE_CELLS && page.byteCount < PAGE_BYTES) continue;
      yield page.build();
      page = new CellPageBuilder();
      cellCount = 0;
    }
  }
  if (page.rowCount > 0) yield page.build();
}

export async function openReader(paths: string[], spec: SourceSpec<'file'>, signal: AbortSignal): Promise<FileReader> {
  const sources = [];
  for (const path of paths) {
    const file = await WorkbookFile.open(path, signal);
    sources.push({ file, sheet: await file.selectSheet(spec.sheet, signal) });
  }
  const tables = sources.map(({ file, sheet }) => ({
    path: file.path,
    isSparse: true,
    excludesDecimalComma: true,
    defaultDecimalSeparator: '.' as const,
    readPages: (readSignal: AbortSignal) => buildPages(file.readRows(sheet, readSignal)),
  }));
  const reader = await openTableReader(tables, spec, signal);
  const { file, sheet } = sources[0]!;
  const hasCommonSheet = sources.every((source) => source.sheet.name === sheet.name);
  const mergedRangeCount = sources.reduce((sum, source) => sum + source.file.mergedRangeCount, 0);
  return {
    ...reader,
    schema: {
      ...reader.schema,
      inferredSettings: {
        ...(spec.sheet === undefined && hasCommonSheet && { sheet: sheet.name }),
        ...reader.schema.inferredSettings,
      },
      settingChoices: { sheet: file.sheets.map(({ name }) => name) },
      findings: [
        ...reader.schema.findings,
        ...(mergedRangeCount > 0 ? [createFinding('note', 'xlsx.mergedCells', { count: mergedRangeCount })] : []),
      ],
    },
  };
}

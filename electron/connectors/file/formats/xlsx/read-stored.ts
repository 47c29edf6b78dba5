import { createColumn, type StoredBatch } from '#shared/model/batch.ts';
import type { LogicalType } from '#shared/model/logical-type.ts';
import type { WriteTarget } from '../file-format.ts';
import type { SheetCell, SheetRow } from './read-sheet.ts';
import { WorkbookFile } from './workbook-file.ts';

const BATCH_CELLS = 32 * 1024;
const BATCH_CHARACTERS = 1024 * 1024;

/** A cell is returned as JSON, so that the comparison casts it: the number `12.5` equals the decimal `12.50`. */
function formatCellJson({ type, text }: SheetCell, fieldType: LogicalType, timezone: string): string {
  if (type === 'time' && fieldType.kind === 'instant') return JSON.stringify(`${text} ${timezone}`);
  return type === 'number' || type === 'boolean' ? text : JSON.stringify(text);
}

async function* readStoredRows(path: string, { spec }: WriteTarget, signal: AbortSignal): AsyncGenerator<SheetRow[]> {
  const file = await WorkbookFile.open(path, signal);
  yield* file.readRows(await file.selectSheet(spec.sheet, signal), signal, { checksCompressionRatio: false });
}

export async function countNewRecords(path: string, target: WriteTarget, signal: AbortSignal): Promise<number> {
  let rowCount = 0;
  for await (const rows of readStoredRows(path, target, signal))
    for (const { cells, problem } of rows) if (cells.length > 0 && !problem) rowCount++;
  // The first row is the header.
  return Math.max(0, rowCount - 1);
}

/** Reads a sheet as Forager writes it: the first row is the header, and every later row is a record. */
export async function* readStoredBatches(
  path: string,
  target: WriteTarget,
  signal: AbortSignal,
): AsyncGenerator<StoredBatch> {
  const { fields, timezone } = target.writeSchema;
  const fieldIndicesByName = new Map(fields.map((field, index) => [field.path[0], index]));
  /** By column index. It is undefined until the header has been read. */
  let fieldIndices: Map<number, number | undefined> | undefined;
  let pendingRows: SheetRow[] = [];
  let characterCount = 0;

  function takeBatch(): StoredBatch {
    const rows = pendingRows;
    [pendingRows, characterCount] = [[], 0];
    const storedFields = new Set(fieldIndices?.values());
    const columns = fields.map((_, index) =>
      new Array<string | null | undefined>(rows.length).fill(storedFields.has(index) ? null : undefined),
    );
    rows.forEach(({ cells }, row) => {
      // A record of only NULLs has an empty string in every cell.
      if (cells.length === fieldIndices?.size && cells.every(({ text }) => text === '')) return;
      for (const cell of cells) {
        const fieldIndex = fieldIndices?.get(cell.columnIndex);
        if (fieldIndex !== undefined)
          columns[fieldIndex]![row] = formatCellJson(cell, fields[fieldIndex]!.type, timezone);
      }
    });
    return { rowCount: rows.length, values: { columns: columns.map((cells) => createColumn(cells, 'json')) } };
  }

  for await (const rows of readStoredRows(path, target, signal)) {
    for (const row of rows) {
      if (fieldIndices) pendingRows.push(row);
      fieldIndices ??= new Map(row.cells.map(({ columnIndex, text }) => [columnIndex, fieldIndicesByName.get(text)]));
      for (const { text } of row.cells) characterCount += text.length;
    }
    if (pendingRows.length * fields.length >= BATCH_CELLS || characterCount >= BATCH_CHARACTERS) yield takeBatch();
  }
  if (pendingRows.length > 0) yield takeBatch();
}

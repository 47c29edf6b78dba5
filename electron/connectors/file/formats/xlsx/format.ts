import { getCellText, type RowProblem, type TargetBatch, VALUE } from '#shared/model/batch.ts';
import { createFinding, type Finding } from '#shared/model/finding.ts';
import type { TargetSpec } from '#shared/model/job.ts';
import { findEmptyStringRows } from '#electron/connectors/file/table/null-rows.ts';
import type { FileFormat, WriteTarget } from '../file-format.ts';
import { serializeColumns } from '../staged-columns.ts';
import { SHEET_LIMITS } from './limits.ts';
import { openReader } from './open-reader.ts';
import { countNewRecords, readStoredBatches } from './read-stored.ts';
import { formatSheetNames, WorkbookFile } from './workbook-file.ts';
import { writeWorkbook } from './write-file.ts';

const isValidSheetName = (name: string) => name.length <= 31 && !/[[\]:*?/\\\p{Cc}]|^'|'$|^history$/iu.test(name);

function checkWriteSchema({ spec: { sheet }, writeSchema: { fields, timezone } }: WriteTarget): Finding[] {
  const findings: Finding[] = [];
  if (sheet !== undefined && !isValidSheetName(sheet))
    findings.push(createFinding('blocked', 'xlsx.invalidSheetName', { sheet }));
  if (fields.some(({ path }) => path[0]!.length > SHEET_LIMITS.cellCharacters))
    findings.push(createFinding('blocked', 'xlsx.columnNameTooLong', { limit: SHEET_LIMITS.cellCharacters }));
  if (fields.some(({ type }) => type.kind === 'instant'))
    findings.push(createFinding('note', 'xlsx.timeZone', { zone: timezone }));
  return findings;
}

/** A job that names a sheet may be meant to replace only that sheet, but a run replaces the whole file. */
async function checkReplace({ file, sheet }: TargetSpec<'file'>, signal: AbortSignal): Promise<Finding[]> {
  if (sheet === undefined) return [];
  // A file that is not a workbook has no sheets to lose.
  const workbook = await WorkbookFile.open(file, signal).catch(() => undefined);
  const otherSheets = workbook?.sheets.filter(({ name }) => name.toLowerCase() !== sheet.toLowerCase()) ?? [];
  if (otherSheets.length === 0) return [];
  return [createFinding('blocked', 'xlsx.otherSheets', { file, sheets: formatSheetNames(otherSheets) })];
}

function findOversizedRows({ writeSchema }: WriteTarget, batch: TargetBatch, rows: Uint32Array): RowProblem[] {
  const limit = SHEET_LIMITS.cellCharacters;
  const problems: RowProblem[] = [];
  for (const row of rows) {
    for (let index = 0; index < batch.columns.length; index++) {
      const column = batch.columns[index]!;
      if (column.states[row] !== VALUE || column.ends[row]! - column.starts[row]! <= limit) continue;
      const size = getCellText(column, row)!.length;
      if (size <= limit) continue;
      problems.push({
        row,
        field: writeSchema.fields[index]!.from,
        reason: { code: 'xlsx.row.cellTooLong', params: { size, limit } },
      });
      break;
    }
  }
  return problems;
}

export const xlsxFormat: FileFormat = {
  openReader,
  readStoredBatches,
  countNewRecords,
  checkWriteSchema,
  checkReplace,
  compileRowCheck: (target) => (batch, rows) => [
    ...findOversizedRows(target, batch, rows),
    ...findEmptyStringRows(batch, rows),
  ],
  createEncoder: (target) => ({
    encodeRows: serializeColumns,
    writeFile: (path, chunks, signal) => writeWorkbook(path, target, chunks, signal),
  }),
  limits: { maxRows: SHEET_LIMITS.rows - 1, maxColumns: SHEET_LIMITS.columns },
};

import { formatDelimiter, parseDelimiter } from '#shared/connectors/file/settings.ts';
import { createEmptyColumn } from '#shared/model/batch.ts';
import { isNumeric } from '#shared/model/logical-type.ts';
import { buildColumn, selectCells } from '#electron/connectors/file/table/build-column.ts';
import type { Table } from '#electron/connectors/file/table/cell-page.ts';
import { nameColumns, readHeader } from '#electron/connectors/file/table/header.ts';
import { findEmptyStringRows } from '#electron/connectors/file/table/null-rows.ts';
import { openTableReader } from '#electron/connectors/file/table/table-reader.ts';
import { readTableRows } from '#electron/connectors/file/table/table-rows.ts';
import type { FileFormat, WriteTarget } from '../file-format.ts';
import { readTextPages, type TextFile } from '../text-file.ts';
import { detectDialect } from './detect-dialect.ts';
import { createCsvEncoder, getDefaultDelimiter, getWriteSettings } from './encode-csv.ts';
import { type CsvDialect, parseCsv } from './parse-csv.ts';

const createTable = (file: TextFile, dialect: CsvDialect): Table => ({
  path: file.path,
  readPages: (signal) => readTextPages(file, (...args) => parseCsv(...args, dialect), signal),
  // Spreadsheets separate with semicolons in the locales that have a decimal comma.
  defaultDecimalSeparator: dialect.delimiter === ';' ? undefined : '.',
  excludesDecimalComma: dialect.delimiter === ',',
});

/** Opens a file that was written for `target`. Every row below its header is a record. */
async function openStoredTable(path: string, target: WriteTarget, signal: AbortSignal) {
  const { delimiter, headerRow } = getWriteSettings(target);
  const table = createTable({ path }, { delimiter, isPadded: target.existingSchema?.isPadded ?? false });
  const header = await readHeader(table, { headerRow, dataRow: 1 }, signal);
  return { names: header?.names ?? [], pages: header ? readTableRows(table, header, signal) : [] };
}

/** CSV and TSV, which differ only in their default delimiter. */
export const csvFormat: FileFormat = {
  async openReader(paths, spec, signal) {
    const options = {
      delimiter: spec.delimiter && parseDelimiter(spec.delimiter),
      defaultDelimiter: getDefaultDelimiter(spec),
      headerRow: spec.headerRow,
    };
    const tables: Table[] = [];
    const dialects: CsvDialect[] = [];
    for (const path of paths) {
      const file = { path, encoding: spec.encoding };
      const dialect = await detectDialect(file, options, signal);
      dialects.push(dialect);
      tables.push(createTable(file, dialect));
    }
    const reader = await openTableReader(tables, spec, signal);
    const { delimiter, isPadded } = dialects[0]!;
    reader.schema.isPadded = isPadded;
    if (!spec.delimiter && dialects.every((dialect) => dialect.delimiter === delimiter))
      reader.schema.inferredSettings = { delimiter: formatDelimiter(delimiter), ...reader.schema.inferredSettings };
    return reader;
  },

  createEncoder: createCsvEncoder,

  compileRowCheck: () => findEmptyStringRows,

  async countNewRecords(path, target, signal) {
    let rowOffset = -(target.existingRowCount ?? 0);
    let malformedCount = 0;
    for await (const { rows, problems } of (await openStoredTable(path, target, signal)).pages) {
      for (const row of problems.keys()) if (rowOffset + row >= 0) malformedCount++;
      rowOffset += rows.length;
    }
    return rowOffset - malformedCount;
  },

  async *readStoredBatches(path, target, signal) {
    const { hasDecimalComma, fieldNames } = getWriteSettings(target);
    const { names, pages } = await openStoredTable(path, target, signal);
    const columnIndices = nameColumns(fieldNames).map((name) => names.indexOf(name));
    for await (const tableRows of pages) {
      const rowCount = tableRows.rows.length;
      const columns = target.writeSchema.fields.map(({ type }, index) => {
        const columnIndex = columnIndices[index]!;
        if (columnIndex < 0) return createEmptyColumn(rowCount, 'text');
        return hasDecimalComma && isNumeric(type)
          ? buildColumn(tableRows, columnIndex, type, { decimalSeparator: ',', hasNullMarker: false })
          : selectCells(tableRows, columnIndex, type.kind === 'string' || type.kind === 'binary', false);
      });
      yield { rowCount, values: { columns } };
    }
  },
};

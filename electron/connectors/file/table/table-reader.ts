import { withNativeName } from '#shared/connectors/file/types.ts';
import type { SourceBatch } from '#shared/model/batch.ts';
import { ForagerError } from '#shared/model/errors.ts';
import { createFinding, type Finding } from '#shared/model/finding.ts';
import type { SourceSpec } from '#shared/model/job.ts';
import type { FileReader } from '../formats/file-format.ts';
import type { DecimalSeparator } from '../infer/number-statistics.ts';
import { buildColumn } from './build-column.ts';
import type { Table } from './cell-page.ts';
import type { ColumnStatistics } from './column-statistics.ts';
import { inferRowSettings, listSkippedRows, scanTables } from './scan-tables.ts';
import { readTableRows } from './table-rows.ts';

export type { Table };

type Columns = Map<string, ColumnStatistics>;

/** `isCertain` is true if some value is a number only with that separator. Throws if a value is ambiguous. */
function inferDecimalSeparator(columns: Columns, table: Table): { separator: DecimalSeparator; isCertain: boolean } {
  const candidates = (table.excludesDecimalComma ? (['.'] as const) : ([',', '.'] as const)).filter((separator) =>
    columns.values().some((column) => column.requiresSeparator(separator)),
  );
  if (candidates.length === 1) return { separator: candidates[0]!, isCertain: true };
  const separator = table.defaultDecimalSeparator ?? candidates[0];
  for (const [column, { isAmbiguous, separatorExample }] of columns) {
    if (isAmbiguous && (!separator || candidates.length > 1))
      throw new ForagerError('usage', 'file.ambiguousDecimal', { ...separatorExample, column });
  }
  return { separator: separator ?? '.', isCertain: false };
}

/** Adds one fix to each of `findings` that `numberColumns` resolves. It lists all their columns. */
function addNumberColumnsFix(findings: Finding[], spec: SourceSpec<'file'>): Finding[] {
  const isFixable = ({ message }: Finding) => ['file.numberNotation', 'file.groupedDigits'].includes(message.code);
  const names = findings.filter(isFixable).map(({ message }) => message.params!.column as string);
  const fix = {
    label: { code: 'file.fix.numberColumns', params: { columns: names.join(', ') } },
    setting: { path: ['from', 'numberColumns'], value: [...(spec.numberColumns ?? []), ...names] },
  } satisfies Finding['fix'];
  return findings.map((finding) => (isFixable(finding) ? { ...finding, fix } : finding));
}

/**
 * Finds the header of each table, names its repeated and empty header cells, and infers each column's type from all
 * rows. The tables' columns are matched by name. The caller adds its own `inferredSettings` to the result.
 */
export async function openTableReader(
  tables: Table[],
  spec: SourceSpec<'file'>,
  signal: AbortSignal,
): Promise<FileReader> {
  const { scannedTables, columns, rowCount, emptyRowCount } = await scanTables(tables, spec, signal);
  const tablesByPath = new Map(scannedTables.map((scannedTable) => [scannedTable.table.path, scannedTable]));
  const [first] = scannedTables;
  if (!first) throw new ForagerError('usage', 'file.empty', { file: spec.file });

  const { separator, isCertain } = spec.decimalSeparator
    ? { separator: spec.decimalSeparator, isCertain: true }
    : inferDecimalSeparator(columns, first.table);
  const maxGroupCount = spec.decimalSeparator ? Infinity : Number(isCertain);
  const fields = [...columns]
    .filter(([, { isNamed, valueCount }]) => isNamed || valueCount > 0)
    .map(([name, column]) => ({ name, type: withNativeName(column.inferType(separator, maxGroupCount)) }));
  // In a text column alone, `\N` may be a value.
  const hasNullMarker = fields.some(({ name, type }) => type.kind !== 'string' && columns.get(name)!.hasNullMarker);
  const syntax = { decimalSeparator: separator, hasNullMarker };

  async function* readBatches(path: string, readSignal: AbortSignal, fieldNames?: ReadonlySet<string>) {
    const { table, header } = tablesByPath.get(path) ?? {};
    if (!table || !header) return;
    const indicesByName = new Map(header.names.map((name, index) => [name, index]));
    const readFields = fields.filter(({ name }) => indicesByName.has(name) && (fieldNames?.has(name) ?? true));
    for await (const tableRows of readTableRows(table, header, readSignal)) {
      const { page, rows, problems } = tableRows;
      if (rows.length === 0) continue;
      yield {
        rowCount: rows.length,
        columns: new Map(
          readFields.map(({ name, type }) => [name, buildColumn(tableRows, indicesByName.get(name)!, type, syntax)]),
        ),
        problems: [...problems.values()],
        lineNumbers: new Uint32Array(rows).map((row) => page.lineNumbers[row]!),
      } satisfies SourceBatch;
    }
  }

  return {
    schema: {
      fields,
      headerNames: first.header.names,
      inferredSettings: {
        ...inferRowSettings(scannedTables, spec),
        ...(spec.decimalSeparator === undefined && { decimalSeparator: separator }),
      },
      findings: [
        ...listSkippedRows(scannedTables, spec),
        ...addNumberColumnsFix(
          fields.flatMap(({ name, type }) => columns.get(name)!.listFindings(type, separator)),
          spec,
        ),
        ...(hasNullMarker ? [createFinding('note', 'file.nullMarker')] : []),
        ...(emptyRowCount > 0 ? [createFinding('warning', 'file.skippedEmptyRows', { count: emptyRowCount })] : []),
      ],
    },
    rowCount,
    readBatches,
  };
}

import { checkFileSettings } from '#shared/connectors/file/dialect.ts';
import { findFormatName, type FormatName } from '#shared/connectors/file/formats.ts';
import { ForagerError } from '#shared/model/errors.ts';
import type { SourceSpec, TargetSpec } from '#shared/model/job.ts';
import type { FileFormat } from './file-format.ts';

const loadCsvFormat = async () => (await import('./csv/format.ts')).csvFormat;

const loaders: Record<FormatName, () => Promise<FileFormat>> = {
  csv: loadCsvFormat,
  tsv: loadCsvFormat,
  jsonl: async () => (await import('./jsonl/format.ts')).jsonlFormat,
  xlsx: async () => (await import('./xlsx/format.ts')).xlsxFormat,
  parquet: async () => (await import('./parquet/format.ts')).parquetFormat,
};

/** Imports the format of `spec` lazily, so that unused libraries do not slow the startup. */
export async function loadFormat(spec: SourceSpec<'file'> | TargetSpec<'file'>): Promise<FileFormat> {
  const problem = checkFileSettings(spec);
  if (problem) throw new ForagerError('usage', problem.code, problem.params);
  return loaders[findFormatName(spec)!]();
}

import * as z from 'zod';
import { FORMAT_NAMES } from './formats.ts';

const commonShape = {
  format: z.enum(FORMAT_NAMES).optional(),
  /** One ASCII character, or `tab`. */
  delimiter: z.string().min(1).optional(),
  decimalSeparator: z.enum(['.', ',']).optional(),
  /** The name of a worksheet. */
  sheet: z.string().min(1).optional(),
};

export const fileSourceSchema = z.strictObject({
  file: z.string().min(1).describe('A path or a glob, relative to the job file'),
  ...commonShape,
  /** A label that `TextDecoder` accepts. The default is `utf-8`. */
  encoding: z.string().min(1).optional(),
  /** The 1-based line or sheet row of the column names, or 0 if the file has no header. */
  headerRow: z.number().int().nonnegative().optional(),
  /** The 1-based line or sheet row of the first record. The header is never a record. */
  dataRow: z.number().int().positive().optional(),
  /** The number of rows at the end that are not records. Empty rows do not count. */
  footerRows: z.number().int().nonnegative().max(1000).optional(),
  /** The columns whose type is not inferred, so that their text is unchanged. */
  textColumns: z.array(z.string()).optional(),
  /** The columns of a table that are numbers, even if they have a unit or an accounting sign. */
  numberColumns: z.array(z.string()).optional(),
});

export const fileTargetSchema = z.strictObject({
  file: z.string().min(1).describe('A path, relative to the job file'),
  ...commonShape,
  /** Whether a delimited file starts with a byte-order mark. The default is true. */
  bom: z.boolean().optional(),
  /** Whether text that a spreadsheet would evaluate gets a leading apostrophe. The default is true. */
  escapeFormulas: z.boolean().optional(),
});

/** Returns the character that the `delimiter` setting denotes, or undefined if it is invalid. */
export function parseDelimiter(setting: string): string | undefined {
  if (/^(tab|\\t)$/i.test(setting)) return '\t';
  return setting.length === 1 && setting < '\x80' && !/["\r\n]/.test(setting) ? setting : undefined;
}

/** Returns the `delimiter` setting that denotes `character`. */
export const formatDelimiter = (character: string): string => (character === '\t' ? 'tab' : character);

import type { FormatSetting } from '../definition.ts';
import { findFormatName, FORMAT_NAMES, FORMAT_PROPERTIES } from './formats.ts';

const DELIMITERS = [',', ';', 'tab', '|'];
const COMMON_ENCODINGS = ['utf-8', 'gbk', 'gb18030', 'big5', 'shift_jis', 'utf-16le', 'windows-1252'];

/** Excel is first, because the first type is the default of an export. */
export const fileTypes = [...new Set(['xlsx', ...FORMAT_NAMES] as const)].map((name) => FORMAT_PROPERTIES[name]);

/** Lists the settings that apply to the format of `section`, which is an unvalidated `from` or `to`. */
export function listFormatSettings(side: 'from' | 'to', section: Record<string, unknown>): FormatSetting[] {
  const impliedFormat = findFormatName({ file: String(section.file) });
  const format = FORMAT_NAMES.find((name) => name === section.format) ?? impliedFormat;
  const { isFlat, isText, isDelimited } = format ? FORMAT_PROPERTIES[format] : ({} as Record<string, undefined>);
  const isSource = side === 'from';
  const settings: (FormatSetting | false | undefined)[] = [
    { key: 'format', defaultValue: impliedFormat },
    isFlat && !isText && { key: 'sheet' },
    isDelimited && { key: 'delimiter', choices: DELIMITERS },
    isSource && isFlat && { key: 'headerRow' },
    isSource && isFlat && { key: 'dataRow' },
    isSource && isFlat && { key: 'footerRows' },
    (isSource ? isFlat : isDelimited) && { key: 'decimalSeparator' },
    isSource && isText && { key: 'encoding', defaultValue: 'utf-8', choices: COMMON_ENCODINGS },
    isSource && (isFlat || isText) && { key: 'textColumns' },
    !isSource && isDelimited && { key: 'bom', defaultValue: 'true' },
    !isSource && isDelimited && { key: 'escapeFormulas', defaultValue: 'true' },
  ];
  return settings.filter((setting) => typeof setting === 'object');
}

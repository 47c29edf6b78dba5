import { ForagerError } from '#shared/model/errors.ts';
import { UNIT } from '../infer/number-notation.ts';
import { classifyNotatedCell, findTypedColumns, type PreviewRow } from './preview-rows.ts';

const UNIT_CELL = new RegExp(String.raw`^(?:${UNIT}(?:/${UNIT})?|[(\[（]\D.*[)\]）])$`, 'u');
const UNITS_LABEL = /^(units?|单位):?$/i;
/** The usual texts for a missing number or date. */
const PLACEHOLDER = /^\W*(n[/.]?a|nan|nat|null|nil|none|blank|unknown|missing|tbd|inf|infinity)?\W*$|^#/i;

/**
 * Returns whether the first of `rows`, which follow the header, has the columns' units. Throws if it has other text
 * above every column of numbers or dates, as a second header does.
 */
export function startsWithUnitsRow([row, ...records]: PreviewRow[], width: number, file: string): boolean {
  if (!row) return false;
  const isUnit = (text: string) => UNIT_CELL.test(text) && !(/\w/.test(text) && PLACEHOLDER.test(text));
  const typedColumns = findTypedColumns(records, width, classifyNotatedCell);
  const typedCells = row.cells.filter((text, column) => text !== '' && typedColumns.has(column));
  if (typedCells.some((text) => classifyNotatedCell(text) !== 'text')) return false;
  const hasOnlyUnits = row.cells.every((text) => /^-?$/.test(text) || isUnit(text) || UNITS_LABEL.test(text));
  if (hasOnlyUnits && typedCells.some(isUnit)) return true;
  // A record may repeat one word, such as `pending`, for its missing values.
  const names = new Set(typedCells.filter((text) => /\P{ASCII}/u.test(text) || !PLACEHOLDER.test(text)));
  if (names.size > 1) throw new ForagerError('usage', 'file.ambiguousDataRow', { file, line: row.line });
  return false;
}

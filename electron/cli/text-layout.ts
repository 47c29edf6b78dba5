// `string-width` takes about 60 ms to compile, so commands load this module and its importers with `import()`.
import stringWidth from 'string-width';
import { escapeControlCharacters } from './control-characters.ts';

/**
 * Limits the prefix of a long value whose display width is measured. An emoji sequence has up to 15 code units in two
 * columns.
 */
const MAX_CODE_UNITS_PER_COLUMN = 8;
const GRAPHEME_SEGMENTER = new Intl.Segmenter();

/** Returns `text` on one line of at most `width` terminal columns. A truncated text ends with an ellipsis. */
export function truncateToWidth(text: string, width: number): string {
  const scannedText = text.slice(0, (width + 1) * MAX_CODE_UNITS_PER_COLUMN);
  const line = escapeControlCharacters(scannedText).replace(/[\n\t]/g, ' ');
  if (scannedText === text && stringWidth(line) <= width) return line;
  let [prefix, prefixWidth] = ['', 0];
  for (const { segment } of GRAPHEME_SEGMENTER.segment(line)) {
    if ((prefixWidth += stringWidth(segment)) >= width) break;
    prefix += segment;
  }
  return `${prefix}…`;
}

/** Formats `rows` as lines with aligned columns. */
export function formatTable(rows: string[][]): string[] {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((maxWidth, row) => Math.max(maxWidth, stringWidth(row[column] ?? '')), 0),
  );
  return rows.map((row) =>
    row
      .map((cell, column) => cell + ' '.repeat(widths[column]! - stringWidth(cell)))
      .join('  ')
      .trimEnd(),
  );
}

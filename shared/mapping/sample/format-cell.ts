import { type Column, createColumn, NULL, VALUE } from '#shared/model/batch.ts';
import { decodeText } from '#shared/values/bytes.ts';
import { QUOTE, readString } from '#shared/values/json-scan.ts';

const MAX_DISPLAY_BYTES = 4000;
const NON_TEXT_CHARACTER = /\uFFFD|(?![\t\n\r])\p{Cc}/u;

/**
 * Formats a cell for display: a JSON string is unquoted, non-text bytes become hex, and a value longer than
 * `MAX_DISPLAY_BYTES` is truncated.
 */
export function formatCell(column: Column | undefined, row: number): string | null | undefined {
  if (column?.states[row] !== VALUE) return column?.states[row] === NULL ? null : undefined;
  const { form, data } = column;
  const [start, end] = [column.starts[row]!, column.ends[row]!];
  if (form === 'json' && data[start] === QUOTE) return formatCell(createColumn([readString(data, start, end)]), 0);
  const truncatedEnd = Math.min(end, start + MAX_DISPLAY_BYTES);
  const decoded = decodeText(data, start, truncatedEnd);
  // Truncation can split a multi-byte character.
  const text = truncatedEnd < end ? decoded.replace(/\uFFFD$/, '') : decoded;
  const displayText =
    form === 'bytes' && NON_TEXT_CHARACTER.test(text) ? data.subarray(start, truncatedEnd).toHex() : text;
  return truncatedEnd < end ? `${displayText}…` : displayText;
}

import type { RowProblem } from '#shared/model/batch.ts';
import { QUOTE } from '#shared/values/json-scan.ts';
import { type CellPage, PLAIN_CELL, QUOTED_CELL } from '#electron/connectors/file/table/cell-page.ts';
import { SPACE, skipLeadingSpaces } from '#electron/connectors/file/table/cells.ts';
import { CARRIAGE_RETURN, LINE_FEED, type ParsedRecords } from '../text-file.ts';

// The CSV libraries return a string for each cell, and report neither whether it was quoted, which distinguishes an
// empty string from NULL, nor the line of its row.

export interface CsvDialect {
  delimiter: string;
  /** Whether spaces after a delimiter are padding. */
  isPadded: boolean;
}

const MAX_INITIAL_CELLS = 128 * 1024;

function growArray<Items extends Uint32Array | Uint8Array>(items: Items, grownItems: Items): Items {
  grownItems.set(items);
  return grownItems;
}

/** Returns the offset of the quote that closes the cell whose content starts at `offset`, or `data.length`. */
function findClosingQuote(data: Uint8Array, offset: number): number {
  for (const { length } = data; offset < length; offset++)
    if (data[offset] === QUOTE && data[++offset] !== QUOTE) return offset - 1;
  return data.length;
}

/** Replaces each doubled quote in `data[start..end)` in place, and returns the new end. */
function unescapeQuotes(data: Uint8Array, start: number, end: number): number {
  let length = start;
  for (let offset = start; offset < end; offset++) if ((data[length++] = data[offset]!) === QUOTE) offset++;
  return length;
}

function countLineBreaks(data: Uint8Array, start: number, end: number): number {
  let count = 0;
  for (let offset = start; offset < end; offset++) {
    const byte = data[offset]!;
    if (byte === LINE_FEED || (byte === CARRIAGE_RETURN && data[offset + 1] !== LINE_FEED)) count++;
  }
  return count;
}

/**
 * Parses the complete rows of RFC 4180 text, with any line breaks. A cell whose opening quote has no valid closing quote
 * is read as unquoted, so it affects only its own line. That is a problem, except in tab-separated text, where quoting
 * is not universal.
 */
export function parseCsv(
  data: Uint8Array,
  firstLine: number,
  isLast: boolean,
  dialect: CsvDialect,
): ParsedRecords<CellPage> {
  const delimiter = dialect.delimiter.charCodeAt(0);
  const { length } = data;
  const capacity = 16 + Math.min(length >> 4, MAX_INITIAL_CELLS);
  let [starts, ends, kinds] = [new Uint32Array(capacity), new Uint32Array(capacity), new Uint8Array(capacity)];
  const rowStarts = [0];
  const lineNumbers: number[] = [];
  const problems: RowProblem[] = [];
  let cellCount = 0;
  let line = firstLine;
  let byteCount = 0;

  while (byteCount < length) {
    const firstCell = cellCount;
    let offset = byteCount;
    let hasQuotes = false;
    let isMalformed = false;
    for (; ; offset++) {
      if (cellCount === kinds.length) {
        starts = growArray(starts, new Uint32Array(cellCount * 2));
        ends = growArray(ends, new Uint32Array(cellCount * 2));
        kinds = growArray(kinds, new Uint8Array(cellCount * 2));
      }
      if (dialect.isPadded && cellCount > firstCell) offset = skipLeadingSpaces(data, offset, length);
      const start = offset;
      let kind = PLAIN_CELL;
      if (offset < length && data[offset] === QUOTE) {
        const closingOffset = findClosingQuote(data, offset + 1);
        const nextOffset = delimiter === SPACE ? closingOffset + 1 : skipLeadingSpaces(data, closingOffset + 1, length);
        const nextByte = nextOffset < length ? data[nextOffset] : LINE_FEED;
        const isTerminated = nextByte === delimiter || nextByte === LINE_FEED || nextByte === CARRIAGE_RETURN;
        if (isTerminated && (closingOffset < length || !isLast)) {
          kind = QUOTED_CELL;
          hasQuotes = true;
          starts[cellCount] = start + 1;
          ends[cellCount] = closingOffset;
          offset = nextOffset;
        } else isMalformed = dialect.delimiter !== '\t';
      }
      if (kind === PLAIN_CELL) {
        for (; offset < length; offset++) {
          const byte = data[offset]!;
          if (byte === delimiter || (byte <= CARRIAGE_RETURN && (byte === LINE_FEED || byte === CARRIAGE_RETURN)))
            break;
        }
        starts[cellCount] = start;
        ends[cellCount] = offset;
      }
      kinds[cellCount++] = kind;
      if (offset >= length || data[offset] !== delimiter) break;
    }
    // The next chunk may continue the row, or have the line feed after a carriage return.
    if (!isLast && offset + 1 >= length) break;

    if (isMalformed)
      problems.push({ row: lineNumbers.length, reason: { code: 'file.row.invalidQuote', params: { line } } });
    lineNumbers.push(line++);
    rowStarts.push(cellCount);
    for (let cell = firstCell; hasQuotes && cell < cellCount; cell++) {
      if (kinds[cell] !== QUOTED_CELL) continue;
      line += countLineBreaks(data, starts[cell]!, ends[cell]!);
      ends[cell] = unescapeQuotes(data, starts[cell]!, ends[cell]!);
    }
    byteCount = Math.min(length, offset + (data[offset] === CARRIAGE_RETURN && data[offset + 1] === LINE_FEED ? 2 : 1));
  }
  const page: CellPage = {
    rowCount: lineNumbers.length,
    data,
    rowStarts: new Uint32Array(rowStarts),
    starts,
    ends,
    kinds,
    lineNumbers: new Uint32Array(lineNumbers),
    problems,
  };
  return { page, byteCount, nextLine: line };
}

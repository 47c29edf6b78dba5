import { formatDelimiter, parseDelimiter } from '#shared/connectors/file/settings.ts';
import { ForagerError } from '#shared/model/errors.ts';
import { decodeText } from '#shared/values/bytes.ts';
import { PLAIN_CELL } from '#electron/connectors/file/table/cell-page.ts';
import { countCells, isBlankFrom, SPACE } from '#electron/connectors/file/table/cells.ts';
import { readTextPages, type TextFile } from '../text-file.ts';
import { type CsvDialect, parseCsv } from './parse-csv.ts';

/** The last one is the default of Hive's text tables. */
export const COMMON_DELIMITERS = [',', '\t', ';', '|', '\x01'];
const SAMPLE_ROW_COUNT = 100;

interface DialectOptions {
  delimiter?: string;
  /** The delimiter of a file that has one column. */
  defaultDelimiter: string;
  headerRow?: number;
}

interface Candidate {
  dialect: CsvDialect;
  /** The most frequent cell count above one. */
  width: number;
  /** The fraction of the sampled rows that have `width` cells. */
  share: number;
}

function scoreDelimiter(data: Uint8Array, isLast: boolean, delimiter: string, headerRow = 0): Candidate {
  const sampleRows = (isPadded: boolean) => {
    const { page } = parseCsv(data.slice(), 1, isLast, { delimiter, isPadded });
    const rows: number[] = [];
    for (let row = 0; row < page.rowCount && rows.length < SAMPLE_ROW_COUNT; row++)
      if (page.lineNumbers[row]! >= headerRow && !isBlankFrom(page, row)) rows.push(row);
    const malformedRows = new Set(page.problems.map(({ row }) => row));
    const splitRows = rows.filter((row) => countCells(page, row) > 1 && !malformedRows.has(row));
    const rowsByWidth = Map.groupBy(splitRows, (row) => countCells(page, row));
    const [modalWidthRows = []] = [...rowsByWidth.values()].sort((left, right) => right.length - left.length);
    const matchingRows = headerRow > 0 ? (rowsByWidth.get(countCells(page, rows[0] ?? 0)) ?? []) : modalWidthRows;
    return { page, rows: matchingRows, share: matchingRows.length / Math.max(1, rows.length) };
  };
  const { page, rows, share } = sampleRows(false);
  // Some programs pad only the cells that are neither quoted nor empty.
  const startsWithPadding = (row: number) => {
    let paddedCount = 0;
    for (let cell = page.rowStarts[row]! + 1; cell < page.rowStarts[row + 1]!; cell++) {
      if (page.kinds[cell] !== PLAIN_CELL || page.starts[cell] === page.ends[cell]) continue;
      if (page.data[page.starts[cell]!] !== SPACE) return false;
      paddedCount++;
    }
    return paddedCount > 0 || row !== rows[0];
  };
  const width = rows.length > 0 ? countCells(page, rows[0]!) : 1;
  const isPadded = delimiter !== ' ' && rows.length > 0 && rows.every(startsWithPadding);
  return { dialect: { delimiter, isPadded }, width, share: isPadded ? sampleRows(true).share : share };
}

function chooseDialect(data: Uint8Array, isLast: boolean, path: string, options: DialectOptions): CsvDialect {
  const { defaultDelimiter, headerRow } = options;
  // Excel reads the delimiter from such a first line.
  const hint = /^"?sep=(.)"?\r?\n/.exec(decodeText(data, 0, Math.min(data.length, 10)))?.[1];
  const delimiter = options.delimiter ?? (hint && parseDelimiter(hint));
  if (delimiter) return scoreDelimiter(data, isLast, delimiter, headerRow).dialect;
  const candidates = COMMON_DELIMITERS.map((candidate) => scoreDelimiter(data, isLast, candidate, headerRow))
    .filter(({ share }) => share > 1 / 3)
    .sort((left, right) => right.share - left.share || right.width - left.width);
  const [best] = candidates;
  if (!best) return { delimiter: defaultDelimiter, isPadded: false };
  // A tab does not occur in text, as a comma or a semicolon does.
  const tabCandidate = candidates.find(({ dialect, share }) => dialect.delimiter === '\t' && share === best.share);
  const ties = candidates.filter(({ share, width }) => share === best.share && width === best.width);
  if (tabCandidate || ties.length === 1) return (tabCandidate ?? best).dialect;
  const names = ties.map(({ dialect }) => JSON.stringify(formatDelimiter(dialect.delimiter))).join(' ');
  throw new ForagerError('usage', 'file.ambiguousDelimiter', { file: path, candidates: names });
}

/** Returns the dialect that splits the first rows of `file` most consistently. */
export async function detectDialect(file: TextFile, options: DialectOptions, signal: AbortSignal): Promise<CsvDialect> {
  const parseStart = (data: Uint8Array, _firstLine: number, isLast: boolean) => ({
    page: chooseDialect(data, isLast, file.path, options),
    byteCount: data.length,
    nextLine: 1,
  });
  for await (const dialect of readTextPages(file, parseStart, signal)) return dialect;
  throw new TypeError('readTextPages returned no page');
}

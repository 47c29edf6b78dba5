import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { encodeText } from '#shared/values/bytes.ts';
import { listCellTexts } from '#electron/connectors/file/table/cells.ts';
import { parseCsv } from './parse-csv.ts';

const createText = (characters) => fc.string({ unit: fc.constantFrom(...characters), maxLength: 30 });

/** Parses `text` in two calls, as a reader does at a chunk boundary. */
function parseInTwoChunks(text, boundary, delimiter) {
  const data = encodeText(text);
  const dialect = { delimiter, isPadded: false };
  const first = parseCsv(data.slice(0, boundary % (data.length + 1)), 1, false, dialect);
  const second = parseCsv(data.slice(first.byteCount), first.nextLine, true, dialect);
  return [first.page, second.page].flatMap((page) =>
    Array.from(page.lineNumbers, (line, row) => ({
      line,
      cells: listCellTexts(page, row),
      isMalformed: page.problems.some((problem) => problem.row === row),
    })),
  );
}

test('parses any RFC 4180 text with its line numbers, at any chunk boundary', async () => {
  const property = fc.property(
    fc.array(fc.array(createText('a北,;\t"\r\n '), { minLength: 2, maxLength: 4 }), { maxLength: 5 }),
    fc.constantFrom(',', ';', '\t'),
    fc.constantFrom('\n', '\r\n', '\r'),
    fc.nat(),
    (rows, delimiter, lineBreak, boundary) => {
      const formatCell = (cell) => (/[,;\t"\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
      const lines = rows.map((cells) => cells.map(formatCell).join(delimiter) + lineBreak);
      const getLine = (row) =>
        lines
          .slice(0, row)
          .join('')
          .split(/\r\n|\r|\n/).length;
      expect(parseInTwoChunks(lines.join(''), boundary, delimiter)).toEqual(
        rows.map((cells, row) => ({ line: getLine(row), cells, isMalformed: false })),
      );
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test('the result for malformed text does not depend on the chunk boundary', async () => {
  const property = fc.property(createText('a,"\r\n '), fc.nat(), (text, boundary) => {
    expect(parseInTwoChunks(text, boundary, ',')).toEqual(parseInTwoChunks(text, 0, ','));
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
});

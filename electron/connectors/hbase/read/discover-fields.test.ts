import { expect, test } from 'vitest';
import { getCellText } from '#shared/model/batch.ts';
import { ByteWriter } from '#shared/values/bytes.ts';
import { CellTable, FAMILY, QUALIFIER, VALUE } from '../client/cell-table.ts';
import { discoverFields } from './discover-fields.ts';
import { getKeyRange } from './key-range.ts';
import { generateBatches, createPageConverter } from './page-batch.ts';

/** Returns a page of rows in the family `f`. Each of `rows` maps qualifiers to values. */
function createPage(...rows) {
  const out = new ByteWriter();
  const appendSpan = (text) => [out.length, (out.writeBytes(Buffer.from(text, 'latin1')), out.length)];
  const page = new CellTable(out.buffer);
  rows.forEach((cells, row) => {
    for (const [qualifier, value] of Object.entries(cells)) {
      const cell = page.addCell();
      page.setSpan(cell + FAMILY, ...appendSpan('f'));
      page.setSpan(cell + QUALIFIER, ...appendSpan(qualifier));
      page.setSpan(cell + VALUE, ...appendSpan(value));
    }
    page.endRow(...appendSpan(`row${row}`));
  });
  page.data = out.getBytes();
  return page;
}

test('infers binary encoding only if no cell of the column is a number in text form', () => {
  const page = createPage({ bin: '\0\0\0*', mixed: '\0\0\0*', 'odd\xff.*': 'a\x02b' }, { bin: 'ABCD', mixed: '1234' });
  const { cells } = discoverFields(['f'], [page], []);
  expect(cells.filter((cell) => !cell.optional).map(({ name, untyped }) => [name, untyped.encoding])).toEqual([
    ['f:bin', 'binary'],
    ['f:mixed', 'text'],
    ['f:odd\\xFF.\\x2A', 'text'],
  ]);
  const { columns } = createPageConverter({ fields: [cells[2].name] })(page);
  expect(getCellText(columns.get(cells[2].name), 0)).toBe('a\x02b');
});

test('reads a family with an empty qualifier as a map, because no column can represent that cell', () => {
  const { cells } = discoverFields(['f'], [createPage({ '': 'bare', a: 'x' })], []);
  expect(cells).toMatchObject([{ name: 'f:', optional: false }]);
});

test('creates a column for every unknown qualifier and splits the page to limit the batch size', () => {
  const page = createPage(...Array.from({ length: 2000 }, (_, row) => ({ a: 'x', [`new${row}`]: 'y' })));
  const toBatch = createPageConverter({ fields: ['f:a'], knownFields: [] });
  const batches = [...generateBatches(page, toBatch, (rows) => rows)];
  expect(
    batches.map(([{ rowCount, columns }, lastKey]) => [rowCount, columns.size, Buffer.from(lastKey).toString()]),
  ).toEqual([499, 999, 1499, 1999].map((lastRow) => [500, 501, `row${lastRow}`]));
});

test.each([
  [{ prefix: 'ab' }, ['6162', '6163']],
  [{ prefix: 'a\\xFF' }, ['61ff', '62']],
  [{ prefix: '\\xFF' }, ['ff', '']],
  [{ prefix: 'a', startRow: 'ab', stopRow: 'z' }, ['6162', '62']],
])('converts %j to the key range %j', (settings, expected) => {
  expect(Object.values(getKeyRange(settings)).map((key) => Buffer.from(key).toString('hex'))).toEqual(expected);
});

test('includes the whole family in the reject of a row with an unknown empty qualifier', () => {
  const page = createPage({ a: '1' }, { '': 'bare', a: '2' });
  const { columns, problems } = createPageConverter({ fields: ['f:a'], knownFields: [] })(page);
  const familyColumn = createPageConverter({ fields: ['f:'] })(page).columns.get('f:');
  expect(problems).toMatchObject([{ row: 1, field: 'f:' }]);
  expect([0, 1].map((row) => getCellText(columns.get('f:'), row))).toEqual([undefined, getCellText(familyColumn, 1)]);
});

test('a family map that only the filter reads does not hide an unknown qualifier', () => {
  const toBatch = createPageConverter({ fields: ['f:a', 'f:'], knownFields: [], unwrittenMaps: ['f:'] });
  const { columns } = toBatch(createPage({ a: '1', b: '2' }));
  expect([[...columns.keys()], getCellText(columns.get('f:b'), 0)]).toEqual([['f:a', 'f:', 'f:b'], '2']);
});

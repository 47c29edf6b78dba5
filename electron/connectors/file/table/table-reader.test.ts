import { expect, test } from 'vitest';
import { createWorkspace, readContent } from '../workspace.fixture.ts';

const HEADER = 'id,name,price\n';
const RECORDS = '1,Ann,12.5\n2,Bob,-2.25\n';
const listMessages = ({ findings }) => findings.slice(1).map(({ message }) => message);
const readColumn = (values, settings, name = 'value') =>
  readContent('a.csv', `id,${name}\n${values.map((value, row) => `${row},"${value}"`).join('\n')}`, settings);

test.each([
  ['totals', `${RECORDS}Total,,10.25\n`, { code: 'file.skippedFooter', params: { line: 4, count: 1 } }],
  ['totals in a text column', `${RECORDS},合计,$10.25\n,,\n`, { code: 'file.skippedFooter' }],
  ['totals and a note', `${RECORDS}\nGrand Total:,,5\nSource: shop\n`, { params: { line: 5, count: 2 } }],
  ['a note', `${RECORDS}\nSource: shop,,\n`, { code: 'file.skippedFooter' }],
  ['units', `-,,(EUR)\n${RECORDS}`, { code: 'file.skippedUnits', params: { line: 2 } }],
  ['units and a label', `Unit,,$/kg\n${RECORDS}`, { code: 'file.skippedUnits' }],
])('skips %s, with a warning', async (_, content, message) => {
  const { schema, types, rows, rejects } = await readContent('a.csv', HEADER + content);
  expect([types, rows.flat().join(), rejects]).toEqual([
    ['int64', 'string', 'decimal(18,2)'],
    '1,Ann,12.50,2,Bob,-2.25',
    [],
  ]);
  expect(listMessages(schema)).toMatchObject([message]);
});

test.each([
  ['file.ambiguousFooter', 'name,n\nShell,5\nBP,4\nTotal,3\n', { footerRows: 0 }, 3],
  ['file.ambiguousFooter', 'name,n\na,5\nb,4\n,9\n', { footerRows: 1 }, 2],
  ['file.ambiguousDataRow', `${HEADER}编号,姓名,价格\n${RECORDS}`, { dataRow: 3 }, 2],
])('fails with %s, until the job has the setting', async (code, content, settings, rowCount) => {
  await expect(readContent('a.csv', content)).rejects.toMatchObject({ record: { class: 'usage', code } });
  expect((await readContent('a.csv', content, settings)).rows).toHaveLength(rowCount);
});

test.each([
  'name,country,n\nShell,NL,5\nBP,UK,4\nTotal,FR,3',
  'name,n\na,5\nb,4\n,7',
  'name,a,b\nx,n/a,(null)\ny,1,2\nz,1,2',
  'name,a,b\nx,pending,pending\ny,1,2\nz,1,2',
  'a,b\n(5),$5\n1,2\n1,2',
  'name,n\na,5\nb,4\nc,',
])('reads every row of %j', async (content) => {
  expect((await readContent('a.csv', content)).rows).toHaveLength(3);
});

test('reads a typographic minus sign and full-width digits as numbers', async () => {
  const { rows } = await readColumn(['−1,250.5', '１２．２５']);
  expect(rows.map((row) => row[1])).toEqual(['-1250.50', '12.25']);
});

test.each([
  [['$1,250.5', '-$2', '$-3', ' $ (4.25)', ' $ - '], '1250.50 -2.00 -3.00 -4.25 0.00'],
  [['5', '(5)', '5-'], '5 -5 -5'],
  [['5 kg', '6kg'], '5 6'],
  [['5 EUR', '6 EUR-'], '5 -6'],
  [['1,250', '3'], '1250 3'],
])('%j stays text, with a fix that reads it as %s', async (values, expected) => {
  const { schema, rows } = await readColumn(values);
  expect(rows.map((row) => row[1])).toEqual(values);
  expect(schema.findings.at(-1)).toMatchObject({
    severity: 'warning',
    fix: { setting: { path: ['from', 'numberColumns'], value: ['value'] } },
  });
  expect((await readColumn(values, { numberColumns: ['value'] })).rows.map((row) => row[1]).join(' ')).toBe(expected);
});

test.each([
  [['n/a', '1', '2'], 'value', { code: 'file.textCell', params: { line: 2 } }],
  [['$5', '€5'], 'value', { code: 'file.textCell', params: { line: 3 } }],
  [['12,5', '3'], 'value', { code: 'file.otherDecimalSeparator' }],
  [['45365', '45366'], 'order_date', { code: 'file.dateSerial' }],
])('a finding explains the type of %j', async (values, name, message) => {
  expect(listMessages((await readColumn(values, {}, name)).schema)).toMatchObject([message]);
});

test('a version is not a decimal', async () => {
  expect((await readColumn(['1.1', '1.10'], {}, 'app_version')).types[1]).toBe('string');
  expect((await readColumn(['1', '2'], {}, 'version')).types[1]).toBe('int64');
  expect((await readColumn(['1.1', '1.10'], {}, 'conversion')).types[1]).toBe('decimal(18,2)');
});

test('a glob has only the inferred settings that its files share', async () => {
  const workspace = createWorkspace({
    '1.csv': `Title\n\n${HEADER}${RECORDS}Total,,1`,
    '2.csv': (HEADER + RECORDS).replaceAll(',', ';'),
  });
  expect((await workspace.createSource('*.csv').getSchema()).inferredSettings).toEqual({ decimalSeparator: '.' });
});

test('textColumns preserves text that would be inferred as another type', async () => {
  const settings = { textColumns: ['value'] };
  expect((await readColumn(['1.1', '1.10'], settings)).rows.map((row) => row[1])).toEqual(['1.1', '1.10']);
  expect((await readContent('a.jsonl', '{"value":"2024.1.3"}', settings)).types).toEqual(['string']);
});

test.each([
  ['file.numberColumnText', ['$5', '€5'], { numberColumns: ['value'] }],
  ['file.numberColumnSyntax', ['12,5'], { numberColumns: ['value'] }],
  ['file.unknownColumn', ['1'], { textColumns: ['other'] }],
])('fails with %s', async (code, values, settings) => {
  await expect(readColumn(values, settings)).rejects.toMatchObject({ record: { class: 'usage', code } });
});

test('the receipt has the warning for a skipped row, which verify also skips', async () => {
  const workspace = createWorkspace({ 'in.csv': `${HEADER}${RECORDS}Total,,10.25\n` });
  const job = { from: { file: 'in.csv' }, to: { file: 'out.jsonl' } };
  expect(await workspace.runJob(job)).toMatchObject({
    read: 2,
    warnings: [{ message: { code: 'file.skippedFooter' } }],
  });
  expect(await workspace.verifyJob(job)).toMatchObject({ ok: true });
});

import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { createWorkspace, readContent, readSource } from '#electron/connectors/file/workspace.fixture.ts';

const PLAIN = 'id,name,price\n1,Ann,12.5\n2,北京,1000.25\n';

test.each([
  ['a byte-order mark and CRLF', `\ufeff${PLAIN.replaceAll('\n', '\r\n')}`, { delimiter: ',', headerRow: 1 }],
  ['CR and no final line break', PLAIN.trim().replaceAll('\n', '\r'), {}],
  ['a title', `Sales report,,\n,,\n${PLAIN}`, { headerRow: 3 }],
  ['comments', `# Exported today\n# Source: shop\n${PLAIN}`, { headerRow: 3 }],
  ['a metadata row', `Exported,today\n\n${PLAIN}`, { headerRow: 3 }],
  ['a delimiter hint', `sep=;\n${PLAIN.replaceAll(',', ';')}`, { delimiter: ';', headerRow: 2 }],
  ['tabs', PLAIN.replaceAll(',', '\t'), { delimiter: 'tab' }],
  ['decimal commas', 'id;name;price\n1;Ann;12,5\n2;北京;1.000,25\n', { delimiter: ';', decimalSeparator: ',' }],
  ['thousands separators', PLAIN.replace('1000.25', '"1,000.25"'), { decimalSeparator: '.' }],
  ['padding', 'id, name, price\n1, "Ann", 12.5\n2, 北京, 1000.25\n', {}],
  ['padding of unquoted cells only', 'id, name, price\n1,"Ann", 12.5\n2, 北京, 1000.25\n', {}],
  ['quotes everywhere', PLAIN.replace(/[^,\n]+/g, '"$&"'), {}],
  ['empty rows and an empty column', 'id,name,price,\n1,Ann,12.5,\n\n  \n2,北京,1000.25,\n,,,\n', {}],
])('reads a file with %s', async (_, content, inferredSettings) => {
  expect(await readContent('a.csv', content)).toMatchObject({
    schema: { inferredSettings },
    names: ['id', 'name', 'price'],
    types: ['int64', 'string', 'decimal(18,2)'],
    rows: [
      ['1', 'Ann', '12.50'],
      ['2', '北京', '1000.25'],
    ],
    rejects: [],
  });
});

test.each([
  [['00501', '10001'], 'string'],
  [['123456789012345678', '1'], 'string'],
  [['+4930123', '+4930124'], 'string'],
  [['2E10', '1E5'], 'string'],
  [['192.168.100.200', '10.100.100.100'], 'string'],
  [['100,101,102', '200,201,202'], 'string'],
  [['1,2', '3,4'], 'string'],
  [['01/02/2024', '03/04/2024'], 'string'],
  [['2024-02-30', '2024-02-01'], 'string'],
  [['2024-02-01 10:00:00', '2024-02-01T10:00:00Z'], 'string'],
  [['0.1234567890123456789012', '1e5'], 'string'],
  [['a', '\\N'], 'string'],
  [['12345678901234567.89', '-0.00'], 'decimal(38,2)', ['12345678901234567.89', '0.00']],
  [['1.5e-7', 'NaN'], 'double'],
  [['TRUE', ' false'], 'boolean', ['true', 'false']],
  [['13/02/2024', '01/02/2024'], 'date'],
  [['1 May 2024', '2 May 2024'], 'date'],
  [['2024-02-01', '2024-02-01 10:00:00.123456789'], 'timestamp'],
  [['2024-02-01T10:00:00+08:00', '2024-02-01T10:00:00Z'], 'instant'],
])('infers %j as %s', async (values, type, expected = values) => {
  const content = `id,value\n${values.map((value, row) => `${row},"${value}"`).join('\n')}`;
  const { types, rows } = await readContent('a.csv', content);
  expect([types[1], rows.map((row) => row[1])]).toEqual([type, expected]);
});

test('infers types from the last row too, and resumes from each position', async () => {
  const lines = Array.from({ length: 20_000 }, (_, row) => `${row},"${'北'.repeat(20)}\n"\n`);
  const source = createWorkspace({ 'a.csv.gz': gzipSync(`id,text\n${lines.join('')}007,x`) }).createSource('a.csv.gz');
  expect((await source.getSchema()).fields[0].type.kind).toBe('string');
  const [split] = await source.listSplits();
  const readBatches = (position) => Array.fromAsync(source.read(split, { fields: [['id']] }, position));
  const [first, ...others] = await readBatches();
  expect(others.at(-1).lineNumbers.at(-1)).toBe(40_002);
  expect((await readBatches(first.position)).map(({ lineNumbers }) => lineNumbers[0])).toEqual(
    others.map(({ lineNumbers }) => lineNumbers[0]),
  );
});

test('distinguishes NULL from an empty string, and reads \\N as NULL only if a typed column has it', async () => {
  expect((await readContent('a.csv', 'a,b,c\n1,,""\n2,\\N,x')).rows).toEqual([
    ['1', null, ''],
    ['2', '\\N', 'x'],
  ]);
  expect((await readContent('a.csv', 'a,b,c\n1,x,y\n\\N,\\N,"\\N"')).rows[1]).toEqual([null, null, '\\N']);
});

test('a note names the line that makes a column text', async () => {
  const { schema } = await readContent('a.csv', 'name,amount\na,1.5\nb,n/a');
  expect(schema.findings.at(-1).message).toMatchObject({
    code: 'file.textCell',
    params: { column: 'amount', line: 3 },
  });
});

test('names repeated and empty header cells', async () => {
  expect((await readContent('a.csv', ',a,a,a_2, b \n0,1,2,3,4')).names).toEqual(['column_1', 'a', 'a_3', 'a_2', 'b']);
  expect((await readContent('a.csv', '1,x\n2,y', { headerRow: 0 })).names).toEqual(['column_1', 'column_2']);
  expect((await readContent('a.csv', 'country,2023\nFR,5\nDE,6')).names).toEqual(['country', '2023']);
});

test('rejects each malformed row with its line, and infers the types without it', async () => {
  const content = 'id,name\n1,"two\nlines"\nshort\n2,a,extra\n3,"stray\n4,"b"\n5,c\n6,d\n7,"open';
  const { types, rows, rejects } = await readContent('a.csv', content);
  expect([types[0], rows.map(([id]) => id).join()]).toEqual(['int64', '1,4,5,6']);
  expect(rejects).toEqual([
    [4, 'file.row.cellCount'],
    [5, 'file.row.cellCount'],
    [6, 'file.row.invalidQuote'],
    [10, 'file.row.invalidQuote'],
  ]);
});

test('a quote in tab-separated text may be a literal', async () => {
  expect((await readContent('a.tsv', 'id\tname\n1\t"Weird Al" Yankovic')).rows).toEqual([['1', '"Weird Al" Yankovic']]);
});

const GBK = Buffer.concat([Buffer.from('id,city\n1,'), Buffer.from('b1b1bea9', 'hex')]);

test('decodes the encoding that the job names', async () => {
  expect((await readContent('a.csv', GBK, { encoding: 'gbk' })).rows).toEqual([['1', '北京']]);
});

test.each([
  ['file.undecodable', 'a.csv', GBK],
  ['file.undecodable', 'a.csv', Buffer.from(PLAIN.replace('北京', 'x'), 'utf16le')],
  ['file.unknownEncoding', 'a.csv', PLAIN, { encoding: 'ansi' }],
  ['file.unknownFormat', 'a.dat', PLAIN],
  ['file.invalidDelimiter', 'a.csv', PLAIN, { delimiter: '||' }],
  ['file.ioFailed', 'a.csv.gz', gzipSync(PLAIN).subarray(0, -10)],
  ['file.empty', 'a.csv', '\n'],
  ['file.ambiguousDelimiter', 'a.csv', 'a,b;c\nd,e;f\n'],
  ['file.ambiguousHeader', 'a.csv', '1,Ann\n2,Bob\n'],
  ['file.ambiguousHeader', 'a.csv', 'tags\na;b\nc;d\n'],
  ['file.ambiguousDecimal', 'a.csv', 'a;b\nx;1.234\n'],
  ['file.headerNotFound', 'a.csv', PLAIN, { headerRow: 9 }],
])('fails with %s', async (code, name, content, settings) => {
  await expect(readContent(name, content, settings)).rejects.toMatchObject({ record: { class: 'usage', code } });
});

test('a glob reads its files in natural order, and matches their columns by name', async () => {
  const workspace = createWorkspace({
    '[2024]/part10.csv': 'b;a;c\nz;2.5;x',
    '[2024]/part2.csv': 'a,b\n1,y',
    '[2024]/part3.csv': '',
  });
  expect((await readSource(workspace.createSource('[2024]/*.csv'))).rows).toEqual([
    ['1.0', 'y', undefined],
    ['2.5', 'z', 'x'],
  ]);
});

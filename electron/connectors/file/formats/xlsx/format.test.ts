import { readdirSync } from 'node:fs';
import * as fc from 'fast-check';
import { readSheet } from 'read-excel-file/node';
import { expect, test } from 'vitest';
import writeExcelFile from 'write-excel-file/node';
import { createWorkspace, readContent, readSource } from '#electron/connectors/file/workspace.fixture.ts';
import { decodeEntities } from './archive.ts';
import { classifyNumberFormat } from './number-formats.ts';
import { escapeText, unescapeText } from './text-escapes.ts';
import { buildWorkbook, formatNumberCell, formatRows, formatTextCell } from './workbook.fixture.ts';

const readWorkbook = async (sheets, options, settings) =>
  readContent('a.xlsx', await buildWorkbook(sheets, options), settings);
const formatColumn = (...cells) => formatRows(...[formatTextCell('value'), ...cells].map((cell) => [cell]));
const formatJsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');
const createJob = (settings) => ({ from: { file: 'in.jsonl' }, to: { file: 'out.xlsx', ...settings } });

test("reads another library's workbook, with a merged title, typed cells and empty cells", async () => {
  const formatDate = (text) => ({ value: new Date(text), type: Date, format: 'dd/mm/yyyy' });
  const content = await writeExcelFile([
    [{ value: 'Orders', columnSpan: 5 }, null, null, null, null],
    [null],
    ['zip', 'name', 'price', 'day', 'paid'],
    ['00501', '北京 <&>', 0.1, formatDate('2024-01-02'), true],
    ['10001', null, -12.25, formatDate('1999-12-31'), false],
  ]).toBuffer();
  const { schema, names, types, rows } = await readContent('a.xlsx', content);
  expect(schema.inferredSettings).toMatchObject({ sheet: 'Sheet1', headerRow: 3 });
  expect(schema.findings.map(({ message }) => message.code)).toContain('xlsx.mergedCells');
  expect(names).toEqual(['zip', 'name', 'price', 'day', 'paid']);
  expect(types).toEqual(['string', 'string', expect.stringMatching(/^decimal/), 'date', 'boolean']);
  expect(rows).toEqual([
    ['00501', '北京 <&>', '0.10', '2024-01-02', 'true'],
    ['10001', null, '-12.25', '1999-12-31', 'false'],
  ]);
});

test('reads rows with references as it reads rows without them, and none in a comment', async () => {
  const cells = [
    '<c r="A#" t="inlineStr"><is><t xml:space="preserve"> a&amp;_x0041_\r\n</t></is></c>',
    '<c r="A#" t="str"><f t="shared" si="0"/><v>_x005F_x0041_&lt;</v></c>',
    '<c r="A#" s="1"><v>45351</v></c>',
    '<c r="A#" t="str"><f>""</f><v></v></c>',
    '<c r="A#"><f>1+1</f><v></v></c>',
    '<c r="A#" s="1"/>',
    '<c r="A#" t="inlineStr"><is><t><![CDATA[</row><row r="99"></row>]]></t></is></c>',
  ];
  const rows = Array.from({ length: 2100 }, (_, row) => `<row r="#">${cells[row % 7]}</row>`.replaceAll('#', row + 2));
  const xml = `${formatColumn()}${rows.join('')}<!--</row><row r="9999"><c r="A9999"><v>1</v></c></row>-->`;
  const result = await readWorkbook({ S: xml }, { formats: [14] });
  expect(result.rows.slice(0, 4).flat()).toEqual([' a&A\n', '_x0041_<', '2024-02-29', '</row><row r="99"></row>']);
  expect([result.rows.length, result.rejects.length]).toEqual([1200, 300]);
  const { rows: expectedRows, rejects } = await readWorkbook({ S: xml.replace(/ r="A\d+"/g, '') }, { formats: [14] });
  expect([result.rows, result.rejects]).toEqual([expectedRows, rejects]);
});

test('infers the only visible sheet with a table, and otherwise names the key', async () => {
  const sheets = {
    Empty: '<row><c/></row>',
    Notes: formatRows([formatTextCell('Exported on Monday')]),
    'A &amp; B': formatColumn(formatNumberCell(1)),
    Other: formatColumn(formatNumberCell(2)),
  };
  const { schema, rows } = await readWorkbook(sheets, { hidden: ['Other'] });
  expect([schema.inferredSettings.sheet, schema.settingChoices.sheet, rows]).toEqual([
    'A & B',
    ['Empty', 'Notes', 'A & B', 'Other'],
    [['1']],
  ]);
  expect((await readWorkbook(sheets, {}, { sheet: 'other' })).rows).toEqual([['2']]);
  await expect(readWorkbook(sheets)).rejects.toMatchObject({
    record: { code: 'xlsx.ambiguousSheet', params: { sheets: '"A & B", "Other"' } },
  });
  await expect(readWorkbook(sheets, {}, { sheet: 'x' })).rejects.toThrow('xlsx.sheetNotFound');
});

test.each([
  [45351, 14, '', '2024-02-29'],
  [43889, 14, 'date1904="1"', '2024-02-29'],
  [0, 14, 'date1904="true"', '1904-01-01'],
  [59, 14, '', '1900-02-28'],
  [60, 14, '', '1900-02-29'],
  [61, 14, '', '1900-03-01'],
  [45351.5, 14, '', '2024-02-29 12:00:00'],
  ['45351.999999999993', 22, '', '2024-03-01 00:00:00'],
  [45351, 31, '', '2024-02-29'],
  [0.5625, 20, '', '13:30:00'],
  [1.25, '[h]:mm', '', '30:00:00'],
  [501, '00000', '', '00501'],
  ['1.1000000000000001', 2, '', '1.1'],
])(
  'reads the number %s with the format %s and the properties "%s" as %s',
  async (value, format, properties, expected) => {
    const { rows } = await readWorkbook(
      { S: formatColumn(formatNumberCell(value, 1)) },
      { formats: [format], properties },
    );
    expect(rows).toEqual([[expected]]);
  },
);

test.each([
  ['yyyy"年"m"月"d"日"', 'date'],
  ['[$-409]d\\-mmm\\-yy;@', 'date'],
  ['m/d/yy h:mm AM/PM', 'dateTime'],
  ['mm:ss.0', 'time'],
  ['#,##0.00 "days";[Red]\\-#,##0.00', 'number'],
  ['0.0\\ \\m_s', 'number'],
  ['[$USD] 0.00E+00', 'number'],
])('classifies the format %s as %s', (code, kind) => {
  expect(classifyNumberFormat(164, code)).toEqual({ kind });
});

test('reads rich text, escapes and cached results, and rejects a formula without a result', async () => {
  const strings = [
    '<r><rPr><b/></rPr><t>東</t></r><r><t xml:space="preserve">京 </t></r><rPh><t>とう</t></rPh>',
    '<t>a_x000D_\r\n_x005F_x0041_&#x1F41D;&amp;lt;</t>',
    '<t>_xD800_</t>',
  ];
  const cells = [
    '<c t="s"><v>0</v></c>',
    '<c t="s"><v>1</v></c>',
    '<c t="inlineStr"><is><r><t>in</t></r><r><t><![CDATA[<line>]]></t></r></is></c>',
    '<c t="str"><f>A1&amp;"x"</f><v>valuex</v></c>',
    '<c><f>1+1</f><v>2</v></c>',
    '<c t="e"><f>1/0</f><v>#DIV/0!</v></c>',
    '<c><f>1+1</f><v/></c>',
    '<c t="s"><v>2</v></c>',
  ];
  const { rows, rejects } = await readWorkbook({ S: formatColumn(...cells) }, { strings });
  expect(rows.flat()).toEqual(['東京 ', 'a\r\n_x0041_🐝&lt;', 'in<line>', 'valuex', '2', '#DIV/0!']);
  expect(rejects).toEqual([
    [8, 'xlsx.row.noCachedValue'],
    [9, 'xlsx.row.unpairedSurrogate'],
  ]);
});

test('infers the type of strings, unless their style declares them as text', async () => {
  const formatDeclaredCell = (text) => formatTextCell(text).replace('<c', '<c s="1"');
  const rows = formatRows(['price', 'day', 'version'].map(formatTextCell), [
    formatTextCell('1,234.5'),
    formatTextCell('31/01/2024'),
    formatDeclaredCell('1.10'),
  ]);
  const result = await readWorkbook({ S: rows }, { formats: [49] });
  expect(result.types).toEqual([expect.stringMatching(/^decimal/), 'date', 'string']);
  expect([result.rows[0][0], result.rows[0][2]]).toEqual(['1234.5', '1.10']);
});

test('refuses a zip bomb, another file type and a malformed sheet', async () => {
  await expect(readWorkbook({ S: '<row/>'.repeat(3_000_000) })).rejects.toThrow('xlsx.zipBomb');
  await expect(readContent('a.xlsx', 'id,name\n1,a\n')).rejects.toThrow('xlsx.invalid');
  for (const rows of ['<row r="1048577"/>', '<row><c r="XFE1"/></row>', '<row><c t="s"><v>7</v></c></row>', '<row><c>'])
    await expect(readWorkbook({ S: rows })).rejects.toThrow('xlsx.invalid');
});

test('any text is valid XML after escaping, and is restored exactly', async () => {
  const unit = fc.constantFrom(
    '_',
    'x',
    '_x0041',
    '_x005F',
    '\0',
    '\x1f',
    '\r',
    '\n',
    '&',
    '&amp;',
    '<',
    '"',
    '\uffff',
    '🐝',
  );
  const property = fc.property(fc.array(unit), (parts) => {
    const escaped = escapeText(parts.join(''));
    expect([...'\0\x1f\r<"\uffff'].filter((character) => escaped.includes(character))).toEqual([]);
    expect(unescapeText(decodeEntities(escaped))).toBe(parts.join(''));
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
});

test('writes typed cells that another library reads, and text for what Excel would change', async () => {
  const workspace = createWorkspace({
    'in.jsonl':
      '{"id":999999999999999,"text":"=1+1","price":12.50,"at":"2024-07-01T10:00:00.123Z","user":{"tags":[1]},"ok":true}\n' +
      '{"id":1000000000000001,"text":" a\\u0001_x0041_\\r\\n","price":12345678901234.56,"at":"2024-10-27T01:30:00Z","ok":false}\n' +
      '{"id":-1,"text":"","at":"1899-12-31T00:00:00.000001Z"}\n',
  });
  const job = { ...createJob({ sheet: 'R&D' }), timezone: 'Europe/Berlin' };
  expect(await workspace.runJob(job)).toMatchObject({ status: 'done', written: 3, verified: true });
  const [header, ...rows] = await readSheet(workspace.getPath('out.xlsx'), 'R&D', { trim: false });
  const getColumn = (name) => rows.map((row) => row[header.indexOf(name)]);
  expect(header).toEqual(['id', 'text', 'price', 'at', 'user.tags', 'ok']);
  expect(getColumn('id')).toEqual([999999999999999, '1000000000000001', -1]);
  expect(getColumn('price')).toEqual([12.5, '12345678901234.56', null]);
  expect(getColumn('ok')).toEqual([true, false, null]);
  expect(getColumn('text')[0]).toBe('=1+1');
  const [localTime, ...inexactTimes] = getColumn('at');
  // That library truncates the serial number to a millisecond.
  expect(localTime.toISOString()).toMatch(/^2024-07-01T12:00:00\.12[23]Z$/);
  expect(inexactTimes).toEqual(['2024-10-27T01:30:00Z', '1899-12-31T00:00:00.000001Z']);
  const { rows: ownRows } = await readSource(workspace.createSource('out.xlsx'));
  expect(ownRows.map((row) => row[1])).toEqual(['=1+1', ' a\x01_x0041_\r\n', '']);
  expect(await workspace.verifyJob(job)).toMatchObject({ ok: true, targetRows: 3 });
});

test('rejects a cell over 32,767 UTF-16 code units, and blocks an invalid sheet name', async () => {
  const records = ['北'.repeat(32_767), '🐝'.repeat(16_384), 'a'].map((text) => ({ text }));
  const workspace = createWorkspace({ 'in.jsonl': formatJsonLines(records) });
  const { blockers } = await workspace.runJob(createJob({ sheet: 'a/b' }));
  expect(blockers.map(({ message }) => message.code)).toEqual(['xlsx.invalidSheetName']);
  expect(await workspace.runJob(createJob({ maxRejects: 1 }))).toMatchObject({ written: 2, rejected: 1 });
  expect((await readSheet(workspace.getPath('out.xlsx'))).flat()).toEqual(['text', records[0].text, 'a']);
});

test('blocks a replace of one sheet that would delete the others', async () => {
  const rows = formatColumn(formatNumberCell(1));
  const workspace = createWorkspace({
    'in.jsonl': '{"value":2}\n',
    'out.xlsx': await buildWorkbook({ A: rows, B: rows }),
  });
  const { blockers } = await workspace.runJob(createJob({ sheet: 'A', mode: 'replace' }));
  expect(blockers).toMatchObject([{ message: { code: 'xlsx.otherSheets', params: { sheets: '"B"' } } }]);
  expect(await workspace.runJob(createJob({ mode: 'replace' }))).toMatchObject({ status: 'done', written: 1 });
});

test('writes no file for a source with more rows than a sheet', async () => {
  const workspace = createWorkspace({ 'in.csv': `n\n${'1\n'.repeat(1_048_576)}` });
  const receipt = await workspace.runJob({ ...createJob(), from: { file: 'in.csv' } });
  expect(JSON.stringify(receipt)).toContain('file.tooManyRows');
  expect(readdirSync(workspace.getPath('.')).filter((name) => /xlsx|tmp/.test(name))).toEqual([]);
}, 60_000);

import { expect, test } from 'vitest';
import { readContent } from '#electron/connectors/file/workspace.fixture.ts';

const RECORDS = [
  { id: 1, text: 'a]}"' },
  { id: 2, text: null },
];
const LINES = RECORDS.map((record) => JSON.stringify(record));

test.each([
  ['a.ndjson', `\ufeff${LINES.join('\r\n\r\n')}`],
  ['a.json', LINES.join('\n')],
  ['a.json', JSON.stringify(RECORDS)],
  ['a.json', JSON.stringify(RECORDS, null, 2)],
  ['a.jsonl', RECORDS.map((record) => JSON.stringify(record, null, 2)).join('\n')],
])('reads %s with %j', async (name, content) => {
  expect((await readContent(name, content)).rows).toEqual([
    ['1', '"a]}\\""'],
    ['2', null],
  ]);
});

test('reads an array that spans several chunks', async () => {
  const records = Array.from({ length: 12_000 }, (_, id) => ({ id, text: '北'.repeat(30) }));
  const { rows } = await readContent('a.json', JSON.stringify(records));
  expect(rows.map(([id]) => id).join()).toBe(records.map(({ id }) => id).join());
});

test.each([
  [['9223372036854775807', '-9223372036854775808'], 'int64'],
  [['9223372036854775808', '1'], 'decimal(38,0)'],
  [['0.10', '1'], 'decimal(18,2)'],
  [['1e300', '"NaN"'], 'double'],
  [['"1"', '"2"'], 'string'],
  [['"n/a"', '2'], 'string'],
  [['"2024-02-01"', 'null'], 'date'],
  [['[]', '[1]'], 'int64[]'],
  [['{"a":1}', '{"b":1}'], 'struct'],
  [['{"a":1}', '1'], 'json'],
])('infers %j as %s', async (values, type) => {
  const content = values.map((value) => `{"value":${value}}`).join('\n');
  expect((await readContent('a.jsonl', content)).types).toEqual([type]);
});

test('rejects each invalid record with its line', async () => {
  expect(await readContent('a.jsonl', '{"a":1}\n\n{"a":\n[1]\n{"a":1,"a":2}\n{"a":3}')).toMatchObject({
    rows: [['1'], ['3']],
    rejects: [
      [3, 'file.row.invalidJson'],
      [4, 'file.row.notAnObject'],
      [5, 'file.row.duplicateKey'],
    ],
  });
});

test('a truncated array is an error', async () => {
  await expect(readContent('a.json', '[{"a":1},\n{"a":2}')).rejects.toMatchObject({
    record: { code: 'file.invalidJsonArray', params: { line: 2 } },
  });
});

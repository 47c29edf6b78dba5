import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { buildSourceTable } from '#shared/mapping/sample/build-tables.ts';
import { createTableSource } from '#shared/mapping/transfer.fixture.ts';
import { indentJson } from './format-json.ts';
import { formatClipboardText } from './selection.ts';

test('copied cells are tab-separated, and text does not become a formula', () => {
  const { schema, batch } = createTableSource({ note: 'STRING', amount: 'DOUBLE' }, [
    ['=1+1', '-1e-7'],
    ['a\t"b"', null],
  ]);
  const table = buildSourceTable(schema, { batches: [batch] }, 'UTC');
  expect(formatClipboardText(table, [0, 1], [1, 0], true)).toBe(`note\tamount\n"a\t""b"""\t\n'=1+1\t-1e-7`);
  expect(formatClipboardText(table, [0], [0], false)).toBe('=1+1');
});

test('JSON is indented without changing a value', async () => {
  expect(indentJson('{"2":9007199254740993,"1":[]}')).toBe('{\n  "2": 9007199254740993,\n  "1": []\n}');
  await fc.assert(
    fc.property(fc.jsonValue(), (value) => {
      expect(indentJson(JSON.stringify(value))).toBe(JSON.stringify(value, null, 2));
    }),
    { seed: 20 },
  );
});

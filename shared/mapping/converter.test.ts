import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { getCellText, createColumn } from '../model/batch.ts';
import { compileComparison } from './compare.ts';
import { compileShredder } from './convert/shredder.ts';
import { compileConverter } from './converter.ts';
import { joinKeyParts } from './join-key-parts.ts';
import { checkSample } from './sample/check-sample.ts';
import { previewSample } from './sample/preview.ts';
import { parseSourceRows, serializeSourceRow } from './source-row.ts';
import { createIndexSource, createTableSource, simulateTransfer } from './transfer.fixture.ts';

const SEED = { seed: 20_270_104, numRuns: 300 };
const getRowCells = (columns, row) => columns.map((column) => getCellText(column, row));

test('the shredder extracts the same values as JSON.parse', async () => {
  const names = fc.constantFrom('a', 'b', 'é"', '__proto__');
  const documents = fc.array(fc.dictionary(names, fc.dictionary(names, fc.jsonValue({ maxDepth: 2 }))));
  const paths = [['a', 'b'], ['é"', '__proto__'], ['b']];
  const shredDocuments = compileShredder({
    requested: paths.map((path) => ({ path, nested: true })),
    skippedPaths: [],
    strict: false,
  });
  await fc.assert(
    fc.property(documents, fc.constantFrom(0, 2), (values, indent) => {
      const texts = values.map((value) => JSON.stringify(value, null, indent));
      const columns = shredDocuments(createColumn(texts, 'json'), () => expect.unreachable());
      texts.forEach((text, row) => {
        const expected = paths.map((path) =>
          path.reduce(
            (value, name) => (value && Object.hasOwn(value, name) ? value[name] : undefined),
            JSON.parse(text),
          ),
        );
        expect(getRowCells(columns, row).map((cell) => cell && JSON.parse(cell))).toEqual(expected);
      });
    }),
    SEED,
  );
});

test('different keys never produce the same id', async () => {
  const key = fc.tuple(...Array(3).fill(fc.string({ unit: fc.constantFrom('|', '\\', 'a'), maxLength: 2 })));
  await fc.assert(
    fc.property(fc.uniqueArray(key, { selector: JSON.stringify, minLength: 30 }), (keys) => {
      const ids = joinKeyParts(
        [0, 1, 2].map((partIndex) => createColumn(keys.map((parts) => parts[partIndex]))),
        keys.length,
      );
      expect(new Set(keys.map((_, row) => getCellText(ids, row))).size).toBe(keys.length);
    }),
    SEED,
  );
});

test('a rejected row replays to the same values', async () => {
  const row = fc.tuple(
    fc.option(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n).map(String)),
    fc.option(fc.string({ unit: 'binary' })),
    fc.option(fc.constantFrom('NaN', '-Infinity', '0.1', '1e+300')),
    fc.option(fc.array(fc.option(fc.string())).map(JSON.stringify)),
  );
  await fc.assert(
    fc.property(row, (cells) => {
      const source = createTableSource({ n: 'bigint', s: 'string', d: 'double', a: 'array<string>' }, [cells]);
      const { mapping } = simulateTransfer(source, 'hive');
      const line = serializeSourceRow(mapping.source, source.batch, 0);
      expect(line).not.toContain(0x0a);
      expect(getRowCells(compileConverter(mapping)(parseSourceRows(mapping.source, [line])).columns, 0)).toEqual(cells);
    }),
    SEED,
  );
});

test('a comparison ignores format and member order, and detects a changed digit', () => {
  const source = createTableSource({ d: 'double', at: 'timestamp', s: 'struct<a:decimal(20,4),b:string>' }, [
    ['1.5', '2024-03-01 00:30:00', '{"a":1234567890123456.7891,"b":null}'],
  ]);
  const { mapping, converted } = simulateTransfer(source, 'elasticsearch');
  const comparison = compileComparison(mapping.writeSchema);
  const normalizeStored = (text) =>
    getRowCells(comparison.normalizeStored({ rowCount: 1, values: { document: createColumn([text], 'json') } }), 0);
  const written = getRowCells(comparison.normalizeWritten(converted), 0);
  expect(
    normalizeStored('{"s":{"other":1,"a":1234567890123456.7891},"at":"2024-03-01T08:30:00+08:00","d":15e-1}'),
  ).toEqual(written);
  expect(
    normalizeStored('{"s":{"a":1234567890123456.7892},"at":"soon","d":1.51}').map(
      (cell, column) => cell === written[column],
    ),
  ).toEqual([false, false, false]);
});

test('the preview distinguishes NULL, missing and empty values, and can list problem rows first', () => {
  const { mapping, sample } = simulateTransfer(
    createIndexSource({ s: { type: 'keyword' }, n: { type: 'long' } }, ['{"s":null}', '{}', '{"s":""}', '{"n":3.7}']),
    'hive',
  );
  expect(previewSample(mapping, sample, { maxRows: 3 }).map((row) => row.cells.get('s').source)).toEqual([
    null,
    undefined,
    '',
  ]);
  const [first] = previewSample(mapping, sample, { maxRows: 2, problemsFirst: true });
  expect(first).toMatchObject({ key: 'd3' });
  expect(first.cells.get('n')).toMatchObject({ source: '3.7', problem: { code: 'value.not-whole' } });
});

test('the sample check quotes a sampled value, and its fix resolves the finding', () => {
  const source = createIndexSource({ n: { type: 'long' } }, ['{"n":1}', '{"n":3.7}']);
  const { mapping, sample } = simulateTransfer(source, 'hive');
  const [finding] = checkSample(mapping, sample);
  expect(finding).toMatchObject({ field: 'n', example: { value: '3.7', key: 'd1' } });
  expect(
    simulateTransfer(source, 'hive', { fields: [{ from: 'n', ...finding.fix.field }] }).rows.map((row) => row.n),
  ).toEqual(['1', '3.7']);
});

test('a default replaces missing values and leaves other values unchanged', () => {
  const applyDefault = (source, text) => {
    const fields = [{ from: 'a', transforms: [{ default: text }] }];
    const { rows, rejects } = simulateTransfer(source, 'hive', { timezone: 'Asia/Shanghai', fields });
    return [...rows.map((row) => row.a), ...rejects];
  };
  const zonelessSource = createIndexSource({ a: { type: 'date', format: 'yyyy-MM-dd HH:mm:ss' } }, [
    '{"a":"2024-03-01 00:00:00"}',
    '{}',
  ]);
  expect(applyDefault(zonelessSource, '2000-01-01 00:00:00')).toEqual(['2024-03-01 08:00:00', '2000-01-01 00:00:00']);
  expect(applyDefault(createTableSource({ a: 'binary' }, [['AQI='], [null]]), 'x')).toEqual(['AQI=', 'eA==']);
  expect(applyDefault(createTableSource({ a: 'array<int>' }, [['[1]'], [null]]), '[ 2 ]')).toEqual(['[1]', '[2]']);
  expect(applyDefault(createTableSource({ a: 'int' }, [['1'], [null]]), 'x')).toEqual([
    '1',
    [1, 'a', 'value.not-number'],
  ]);
});

test('a dotted key supplies both the object and its separately requested member', () => {
  const source = createIndexSource({ user: { properties: { id: { type: 'keyword' } } } }, [
    '{"user.id":"a"}',
    '{"user":{"id":"b"}}',
  ]);
  const fields = [{ from: 'user', shape: 'struct' }, { from: 'user.id' }, { from: 'user.id', to: 'copy' }];
  const { rows, ids } = simulateTransfer(source, 'elasticsearch', { key: ['user.id'], fields });
  expect(ids).toEqual(['a', 'b']);
  expect(rows).toMatchObject([
    { user: '{"id":"a"}', copy: '"a"' },
    { user: '{"id":"b"}', copy: '"b"' },
  ]);
});

describe('a skipped member is never written', () => {
  const account = 'struct<name:string,secret:string>';
  const source = createTableSource({ one: account, many: `array<${account}>`, labels: 'map<string,string>' }, [
    ['{"name":"a","secret":"s"}', '[{"name":"b","secret":"s"}]', '{"name":"c","secret":"s","secret.not":"n"}'],
  ]);
  const skips = ['one', 'many', 'labels'].map((name) => ({ from: `${name}.secret`, skip: true }));
  const convertFirstRow = (store, ...fields) =>
    simulateTransfer(source, store, { fields: [...fields, ...skips] }).rows[0];

  test.each(['struct', 'map', 'json'])('inside an object with the shape %s', (shape) => {
    expect(convertFirstRow('hive', { from: 'one', shape })).toEqual({
      one: '{"name":"a"}',
      many: '[{"name":"b"}]',
      labels: '{"name":"c","secret.not":"n"}',
    });
  });

  test('inside the JSON text written to a store without object types', () => {
    expect(JSON.parse(convertFirstRow('solr').many)).toEqual(['{"name":"b"}']);
  });

  test('inside a second copy', () => {
    expect(convertFirstRow('hive', { from: 'one' }, { from: 'one', to: 'copy', shape: 'json' }).copy).toBe(
      '{"name":"a"}',
    );
  });

  test('under a dotted key', () => {
    const keyword = { type: 'keyword' };
    const documents = createIndexSource({ one: { properties: { name: keyword, secret: keyword } } }, [
      '{"one":{"name":"a"},"one.secret":"s"}',
    ]);
    const { rows } = simulateTransfer(documents, 'hive', { fields: [{ from: 'one', shape: 'json' }, skips[0]] });
    expect(rows[0].one).toBe('{"name":"a"}');
  });
});

test('between indices, a field that is scalar in the sample can contain an array', () => {
  const properties = {
    tag: { type: 'keyword' },
    n: { type: 'long' },
    at: { type: 'geo_point' },
    user: { properties: { role: { type: 'keyword' } } },
  };
  const source = createIndexSource(properties, [
    '{"tag":"x","n":"12","at":[2,1],"user":{"role":"a"}}',
    '{"tag":["x",["y"]],"n":["1",null],"at":[[2,1],"3,4"],"user":[{"role":["a","b"]},{}]}',
    '{"n":""}',
    '{"n":[1,3.7]}',
    '{"n":[1,"x"]}',
  ]);
  const { rows, rejects, mapping, sample } = simulateTransfer(source, 'elasticsearch', { sampled: false });
  expect(rows).toEqual([
    { tag: '"x"', n: '"12"', at: '[2,1]', user: '{"role":"a"}' },
    { tag: '["x",["y"]]', n: '["1",null]', at: '[[2,1],"3,4"]', user: '[{"role":["a","b"]},{}]' },
    { n: '""' },
    { n: '[1,3.7]' },
  ]);
  expect(rejects).toEqual([[4, 'n', 'value.not-number']]);
  const { id } = mapping.fields.find(({ from }) => from === 'tag');
  expect(previewSample(mapping, sample, { maxRows: 1 })[0].cells.get(id).target).toBe('x');
});

test('no type change is suggested for an unpaired surrogate', () => {
  const { mapping, sample } = simulateTransfer(
    createIndexSource({ msg: { type: 'text' } }, ['{"msg":"\\ud83d"}']),
    'hive',
  );
  expect(checkSample(mapping, sample)).toMatchObject([{ field: 'msg', fix: undefined }]);
});

test('a value that the reader could not decode rejects its row until its field is skipped', () => {
  const source = createTableSource({ id: 'INT', note: 'STRING' }, [['1', null]]);
  source.batch.problems = [{ row: 0, field: 'note', reason: { code: 'hive.read.notUtf8' } }];
  const { rejects, mapping, sample } = simulateTransfer(source, 'elasticsearch');
  expect(rejects).toEqual([[0, 'note', 'hive.read.notUtf8']]);
  const [{ fix }] = checkSample(mapping, sample);
  const fields = [{ from: 'note', ...fix.field }];
  expect(simulateTransfer(source, 'elasticsearch', { fields }).rows).toEqual([{ id: '1' }]);
});

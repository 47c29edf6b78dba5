import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createColumn } from '#shared/model/batch.ts';
import { isWrittenField } from '../mapping.ts';
import { createIndexSource, createTableSource, simulateTransfer } from '../transfer.fixture.ts';
import { buildConvertedTable, buildSourceTable } from './build-tables.ts';
import { formatDisplayValue } from './format-value.ts';
import { listBucketBounds } from './histogram.ts';
import { profileSample } from './profiler.ts';
import { getTableCellText } from './sample-table.ts';
import { summarizeColumn } from './summarize-column.ts';
import { createValueComparator } from './value-order.ts';

function buildTable({ schema, batch }, timezone = 'UTC') {
  const sample = { batches: [batch] };
  return buildSourceTable(profileSample(schema, sample).schema, sample, timezone);
}

const listColumns = (table) =>
  Object.fromEntries(
    table.columns.map(({ name }, columnIndex) => [
      name,
      Array.from({ length: table.rowCount }, (_, row) => getTableCellText(table, columnIndex, row)),
    ]),
  );

const summarizeValues = (type, values, timezone?) =>
  summarizeColumn(
    buildTable(
      createTableSource(
        { value: type },
        values.map((value) => [value]),
      ),
      timezone,
    ),
    0,
  );

describe('the source table', () => {
  test('flattens objects, keeps every digit and array, and gives times one format', () => {
    const source = createIndexSource(
      {
        at: { type: 'date' },
        id: { type: 'long' },
        tags: { type: 'keyword' },
        user: { properties: { name: { type: 'text' } } },
      },
      [
        String.raw`{"at":1709251200123,"id":9007199254740993,"tags":["a","b"],"user":{"name":"say \"hi\" \u4e0a"}}`,
        '{"at":"soon","id":3.7,"tags":"c","user.name":null,"extra":true}',
      ],
    );
    expect(listColumns(buildTable(source))).toEqual({
      _id: ['d0', 'd1'],
      at: ['2024-03-01T00:00:00.123Z', 'soon'],
      id: ['9007199254740993', '3.7'],
      tags: ['["a","b"]', 'c'],
      'user.name': ['say "hi" 上', null],
      extra: [undefined, 'true'],
    });
  });

  test('decodes untyped cells, and shows a cell that does not decode as hex', () => {
    const fields = [{ name: 'cf:n', type: { kind: 'integer', bits: 32 }, untyped: { encoding: 'binary' } }];
    const batch = { rowCount: 2, columns: new Map([['cf:n', createColumn(['\0\0\0\x07', '\0\x01\x02'], 'bytes')]]) };
    const table = buildTable({ schema: { store: 'hbase', fields, findings: [] }, batch });
    expect(listColumns(table)).toEqual({ 'cf:n': ['7', '000102'] });
    expect(table.problems).toMatchObject([{ row: 1, columnIndex: 0 }]);
  });

  test('returns any text of a document unchanged', async () => {
    await fc.assert(
      fc.property(fc.array(fc.string({ unit: 'grapheme' }), { minLength: 1 }), (texts) => {
        const source = createIndexSource(
          { text: { type: 'text' } },
          texts.map((text) => JSON.stringify({ text })),
        );
        expect(listColumns(buildTable(source)).text).toEqual(texts);
      }),
      { seed: 20 },
    );
  });
});

test('the converted table has the target names, marks rejected values, and omits a skipped id', () => {
  const source = createIndexSource({ cpuLoad: { type: 'integer' } }, ['{"cpuLoad":1}', '{"cpuLoad":3.7}']);
  const { mapping, sample } = simulateTransfer(source, 'elasticsearch', {
    fields: [
      { from: '_id', skip: true },
      { from: 'cpuLoad', to: 'load', type: 'short' },
    ],
    key: ['_id'],
  });
  expect(mapping.fields.find(({ from }) => from === '_id').keyPartIndex).toBe(0);
  expect(mapping.fields.filter(isWrittenField).map(({ from }) => from)).toEqual(['cpuLoad']);
  const table = buildConvertedTable(mapping, sample);
  expect(listColumns(table)).toEqual({ load: ['1', null] });
  expect(table.problems).toMatchObject([{ row: 1, columnIndex: 0 }]);
});

test('the examples of a field have no JSON escapes, and an array is shown whole', () => {
  const { schema, batch } = createIndexSource({ path: { type: 'keyword' }, tags: { type: 'keyword' } }, [
    String.raw`{"path":"C:\\new \"a\" \u4e0a","tags":[]}`,
    '{"tags":["web","canary"]}',
  ]);
  const { fields, arrayExamples } = profileSample(schema, { batches: [batch] });
  expect(fields.get('path').examples).toEqual(['C:\\new "a" 上']);
  expect(arrayExamples.get('tags')).toBe('["web","canary"]');
});

describe('a summary', () => {
  test('counts a row once for each distinct element, and equal numbers as one value', () => {
    const source = createIndexSource({ n: { type: 'double' } }, ['{"n":[18,18.0,2]}', '{"n":18.00}', '{"n":[]}', '{}']);
    const summary = summarizeColumn(buildTable(source), 1);
    expect(summary).toMatchObject({ rowCount: 4, nullCount: 2, distinctCount: 2, min: '2' });
    expect(summary.topValues.map(({ value, rowCount }) => [Number(value), rowCount])).toEqual([
      [18, 2],
      [2, 1],
    ]);
  });

  test('orders integers that a double cannot distinguish', () => {
    const values = ['9007199254740993', '9007199254740992', '-9007199254740993', '-9007199254740992', '10', '9'];
    expect(values.toSorted(createValueComparator({ kind: 'integer' }))).toEqual(
      [2, 3, 5, 4, 1, 0].map((index) => values[index]),
    );
    expect(summarizeValues('BIGINT', values.slice(0, 2))).toMatchObject({ min: values[1], max: values[0] });
  });

  test('has buckets that contain each number exactly once', async () => {
    await fc.assert(
      fc.property(fc.uniqueArray(fc.integer({ min: -1e7, max: 1e7 }), { minLength: 2 }), (cents) => {
        const values = cents.map((amount) => (amount / 100).toFixed(2));
        const { histogram } = summarizeValues('DECIMAL(10,2)', values);
        expect(histogram.length).toBeLessThanOrEqual(34);
        for (const { start, end, rowCount } of histogram) {
          expect(start).toMatch(/^-?\d+(\.\d\d?)?$/);
          expect(rowCount).toBe(values.filter((value) => +value >= +start && +value < +end).length);
        }
        expect(histogram.reduce((total, { rowCount }) => total + rowCount, 0)).toBe(values.length);
      }),
      { seed: 20 },
    );
  });

  test('has time buckets at local midnights, across a change of offset', () => {
    const [min, max] = ['2024-03-20T12:00:00Z', '2024-04-10T12:00:00Z'].map(Date.parse);
    const bounds = listBucketBounds({ kind: 'instant' }, min, max, 'Europe/Berlin');
    expect(bounds[0]).toEqual({ text: '2024-03-20', position: Date.parse('2024-03-19T23:00:00Z') });
    expect(bounds.at(-1)).toEqual({ text: '2024-04-11', position: Date.parse('2024-04-10T22:00:00Z') });
    expect(
      summarizeValues('DATE', ['0001-01-01', '9999-12-31']).histogram.filter(({ rowCount }) => rowCount),
    ).toHaveLength(2);
  });
});

test('an instant is displayed in the time zone with all its digits', () => {
  expect(formatDisplayValue('2024-02-29T16:30:00.123456789Z', { kind: 'instant' }, 'Asia/Shanghai')).toBe(
    '2024-03-01 00:30:00.123456789',
  );
});

import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseJob } from '../job/parse-job.ts';
import { parseHiveColumns } from '../mapping/transfer.fixture.ts';
import { createColumn } from '../model/batch.ts';
import { compareNumbers } from '../values/numbers.ts';
import { compileFilter } from './evaluate-filter.ts';
import { resolveFilter } from './resolve-filter.ts';

const schema = {
  store: 'hive',
  findings: [],
  partitions: { columns: ['dt'], values: [['20240301'], ['__HIVE_DEFAULT_PARTITION__']] },
  fields: parseHiveColumns({
    status: 'STRING',
    dt: 'STRING',
    n: 'BIGINT',
    ratio: 'DOUBLE',
    paid: 'BOOLEAN',
    at: 'TIMESTAMP',
    items: 'ARRAY<STRUCT<sku:STRING,quantity:INT>>',
    labels: 'MAP<STRING,INT>',
  }),
};
const context = { schema, timezone: 'Asia/Shanghai', nowMs: Date.parse('2024-03-01T17:00:00Z') };
const parseFilter = (yaml, params) =>
  parseJob(`from: { hive: h, table: t, filter: [${yaml}] }\nto: { file: a.csv }`, params).from.filter;

test.each([
  ['{ field: status, gt: "\\uffff" }', ['🐝', 'z', null], [0]],
  ['{ field: status, notIn: [a, today] }', ['a', 'A', 'today', null, ''], [1, 4]],
  ['{ field: status.a.b, gt: 9 }', ['{"a":{"b":10}}', '{"a.b":"10"}', '{"a":[{"b":1},{"b":11}]}'], [0, 2]],
  ['{ field: dt, eq: yesterday }', ['20240301', '20240229'], [0]],
  ['{ field: n, gt: 9007199254740992 }', ['9007199254740992', '9007199254740993'], [1]],
  ['{ field: n, in: [1e2, 0.5, 007] }', ['100', '0', '7'], [0, 2]],
  ['{ field: ratio, ne: 0 }', ['-0.0', 'NaN', 'Infinity', null], [1, 2]],
  ['{ field: ratio, gte: 0.1 }', ['0.1', 'NaN', 'Infinity', '-Infinity'], [0, 2]],
  ['{ field: at, gt: "2024-03-01T16:00:00Z" }', ['2024-03-02 00:00:00', '2024-03-02 00:00:00.000000001'], [1]],
  ['{ field: at, gte: today, lt: now }', ['2024-03-01 23:59:59', '2024-03-02 00:59:59', '2024-03-02 01:00:00'], [1]],
  ['{ field: items.quantity, gt: 1, lt: 9 }', ['[{"quantity":0},{"quantity":9}]', '[null,{"quantity":2}]'], [1]],
  ['{ field: items, exists: false }', ['[]', '[{"sku":null}]', '[{"sku":""}]', null], [0, 1, 3]],
  ['{ field: labels.a, lt: 10 }', ['{"a":9}', '{"a":10,"b":1}', '{}'], [0]],
])('%s selects the expected rows', (yaml, cells, expectedRows) => {
  const filter = resolveFilter(parseFilter(yaml), context);
  const columns = new Map([[filter.conditions[0].root.name, createColumn(cells)]]);
  const { rows, problems } = compileFilter(filter)({ rowCount: cells.length, columns });
  expect([[...rows], problems]).toEqual([expectedRows, []]);
});

test.each([
  ['{ field: stauts, eq: a }', { code: 'filter.misspeltField', params: { suggestion: 'status' } }],
  ['{ field: zzzzzzzz, eq: a }', { code: 'filter.unknownField' }],
  ['{ field: status }', { code: 'filter.noOperator' }],
  ['{ field: n, gte: , lt: 5 }', { code: 'job.missingKey' }],
  ['{ field: n, gte: "${empty}" }', { code: 'job.parameterEmpty' }],
  ['{ field: n, eq: "1 OR 1=1" }', { code: 'filter.notNumber' }],
  ['{ field: n, eq: 1e999999 }', { code: 'filter.notNumber' }],
  ['{ field: n, contains: 1 }', { code: 'filter.unsupportedOperator' }],
  ['{ field: n, exists: false, eq: 1 }', { code: 'filter.contradiction' }],
  ['{ field: paid, eq: maybe }', { code: 'filter.notBoolean' }],
  ['{ field: at, gt: 2024-02-30 }', { code: 'filter.notTime' }],
  ['{ field: at, gt: today-999999y }', { code: 'filter.notTime' }],
  ['{ field: status, gt: today }', { code: 'filter.relativeTimeOnText' }],
])('%s is a usage error', (yaml, error) => {
  expect(() => resolveFilter(parseFilter(yaml, { empty: '' }), context)).toThrow(
    expect.objectContaining({ record: expect.objectContaining({ class: 'usage', code: error.code }) }),
  );
  if (error.params) expect(() => resolveFilter(parseFilter(yaml), context)).toThrow(error.params.suggestion);
});

test('a parameter is one operand, whatever it contains', () => {
  const value = "*, {a}' OR ${b}";
  expect(parseFilter('{ field: status, in: ["${value}"] }', { value })).toEqual([{ field: 'status', in: [value] }]);
});

test('compareNumbers orders decimals as their scaled integers', async () => {
  const units = fc.bigInt(-(10n ** 38n), 10n ** 38n);
  await fc.assert(
    fc.property(units, fc.bigInt(-2n, 2n), fc.nat(40), (left, difference, scale) => {
      const order = compareNumbers(`${left + difference}e-${scale}`, `${left}0e-${scale + 1}`);
      expect(Math.sign(order) || 0).toBe(Math.sign(Number(difference)));
    }),
    { seed: 1 },
  );
});

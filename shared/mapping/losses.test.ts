import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { getLossCode } from '../model/accepted-losses.ts';
import { createColumn } from '../model/batch.ts';
import { checkSample } from './sample/check-sample.ts';
import {
  parseHiveColumns,
  createIndexSource,
  toTableSource,
  createTableSource,
  simulateTransfer,
} from './transfer.fixture.ts';

const createTarget = (columns) => ({ fields: parseHiveColumns(columns), addsFields: false });
const listLossCodes = ({ mapping, sample }) => checkSample(mapping, sample).map(getLossCode);

describe.each([
  ['judge.day-only', 'timestamp', 'date', ['2024-03-01 00:00:00', '2024-03-01 08:00:00'], '2024-03-01'],
  [
    'judge.fraction',
    'timestamp',
    'timestamp_ntz',
    ['2024-03-01 08:00:00.1', '2024-03-01 08:00:00.1000009'],
    '2024-03-01 08:00:00.1',
  ],
  ['judge.float32', 'double', 'float', ['0.1', '0.10000000001'], '0.1'],
])('%s from %s to %s', (code, sourceType, targetType, values, expected) => {
  const source = createTableSource(
    { v: sourceType },
    values.map((value) => [value]),
  );
  const target = createTarget({ v: targetType });

  test("rejects the affected row if the target's type causes it", () => {
    const result = simulateTransfer(source, 'hive', { target });
    expect(result).toMatchObject({
      blocked: [],
      rows: [{ v: expected }],
      rejects: [[1, 'v', 'value.loses-precision']],
    });
    expect(listLossCodes(result)).toEqual([code]);
  });

  test('is allowed if accepted', () => {
    const { rows, mapping } = simulateTransfer(source, 'hive', { target, accept: [code] });
    expect(rows).toEqual([{ v: expected }, { v: expected }]);
    expect(mapping.findings).toMatchObject([{ severity: 'warning', loss: 'accepted', message: { code } }]);
  });

  test("is allowed if the job's type requests it", () => {
    const fields = [{ from: 'v', type: targetType }];
    expect(simulateTransfer(source, 'hive', { target, fields }).rows).toEqual([{ v: expected }, { v: expected }]);
  });
});

test('a copy preserves a truncated value only if it is stored in full', () => {
  const source = createTableSource({ at: 'timestamp' }, [['2024-03-01 08:00:00']]);
  const target = createTarget({ at: 'timestamp', dt: 'date', day: 'date', digest: 'string' });
  const getRejects = (copy) =>
    simulateTransfer(source, 'hive', {
      target,
      fields: [
        { from: 'at', to: 'dt' },
        { from: 'at', ...copy },
      ],
    }).rejects;
  expect(getRejects({ to: 'at' })).toEqual([]);
  expect(getRejects({ to: 'day' })).toHaveLength(2);
  expect(getRejects({ to: 'digest', transforms: [{ constant: 'x' }] })).toHaveLength(1);
});

describe.each(['int', 'double', 'decimal(5,2)', 'boolean', 'date', 'timestamp'])('blank text into %s', (type) => {
  const source = createTableSource({ v: 'string' }, [[''], [' '], [null]]);
  const target = createTarget({ v: type });
  const expected = [{ v: null }, { v: null }, { v: null }];

  test("is rejected if the target's type causes it", () => {
    const result = simulateTransfer(source, 'hive', { target });
    expect(result.rejects).toEqual([0, 1].map((row) => [row, 'v', 'value.empty-text']));
    expect(listLossCodes(result)).toEqual(['judge.empty-text']);
  });

  test('is NULL if accepted or requested', () => {
    const { rows, mapping } = simulateTransfer(source, 'hive', { target, accept: ['judge.empty-text'] });
    expect(rows).toEqual(expected);
    expect(mapping.findings.map(getLossCode)).toContain('judge.empty-text');
    expect(simulateTransfer(source, 'hive', { target, fields: [{ from: 'v', type }] }).rows).toEqual(expected);
  });
});

test('an empty HBase cell is NULL in an integer column only if accepted', () => {
  const fields = [{ name: 'f:v', type: { kind: 'string' }, untyped: { encoding: 'text' } }];
  const columns = new Map([['f:v', { ...createColumn(['', '7']), form: 'bytes' }]]);
  const source = { schema: { store: 'hbase', fields, findings: [] }, batch: { rowCount: 2, columns } };
  const target = createTarget({ f_v: 'int' });
  expect(simulateTransfer(source, 'hive', { target }).rejects).toEqual([[0, 'f:v', 'value.empty-text']]);
  expect(simulateTransfer(source, 'hive', { target, accept: ['judge.empty-text'] }).rows).toEqual([
    { f_v: null },
    { f_v: '7' },
  ]);
});

test('an empty string in a search index is read as the server indexes it', () => {
  const source = createIndexSource({ count: { type: 'long' }, flag: { type: 'boolean' } }, ['{"count":"","flag":""}']);
  expect(simulateTransfer(source, 'hive').rows).toEqual([{ doc_id: 'd0', count: null, flag: 'false' }]);
});

test('the sample check predicts no reject for a reader loss that the job accepts', () => {
  const loss = 'hive.read.repeatedHour';
  const source = createTableSource({ v: 'string' }, [['a']]);
  source.batch.problems = [{ row: 0, field: 'v', reason: { code: loss, params: { loss } } }];
  expect(listLossCodes(simulateTransfer(source, 'hive'))).toEqual([loss]);
  expect(listLossCodes(simulateTransfer(source, 'hive', { accept: [loss] }))).toEqual([]);
});

test('a new index preserves microseconds, and a new collection has a lossless fix', () => {
  const source = createTableSource({ at: 'timestamp' }, [['2024-03-01 08:00:00.123456']]);
  expect(simulateTransfer(source, 'elasticsearch').rows).toEqual([{ at: '2024-03-01T08:00:00.123456Z' }]);
  const { mapping, sample } = simulateTransfer(source, 'solr', { key: [] });
  const [{ fix }] = checkSample(mapping, sample);
  const fields = [{ from: 'at', ...fix.field }];
  expect(simulateTransfer(source, 'solr', { key: [], fields }).rows).toEqual([{ at: '2024-03-01 08:00:00.123456' }]);
});

test('a double preserves its digits in a float field of an index', () => {
  const target = { fields: createIndexSource({ v: { type: 'float' } }).schema.fields.slice(2) };
  const source = createTableSource({ v: 'double' }, [['0.30000000000000004']]);
  expect(simulateTransfer(source, 'elasticsearch', { target }).rows).toEqual([{ v: '0.30000000000000004' }]);
});

describe("a member's nulls policy", () => {
  const source = createTableSource({ id: 'int', o: 'struct<a:int,p:struct<b:int>>' }, [
    ['1', '{"a":1,"p":{"b":null}}'],
  ]);
  const upsert = { to: { mode: 'upsert' }, key: ['id'] };
  const fields = [{ from: 'o.p.b', nulls: 'omit' }];

  test.each([{ fields }, { rules: [{ match: '*.b', nulls: 'omit' }] }])(
    'is copied to the write schema from %j',
    (job) => {
      const { writeSchema } = simulateTransfer(source, 'elasticsearch').mapping;
      for (const target of [undefined, { fields: writeSchema.tree, origins: writeSchema.origins }]) {
        const { mapping, blocked } = simulateTransfer(source, 'elasticsearch', { ...upsert, ...job, target });
        expect(blocked).toEqual([]);
        const policies = mapping.writeSchema.fields.map(({ path, nulls }) => `${path.join('.')} ${nulls}`);
        expect(policies).toEqual(['id auto', 'o.a auto', 'o.p.b omit']);
      }
    },
  );

  test('blocks an upsert that writes the object as one value', () => {
    const structFields = [{ from: 'o', shape: 'struct' }, ...fields];
    expect(simulateTransfer(source, 'hive', { ...upsert, fields: structFields }).blocked).toEqual([
      ['o', 'mapping.nulls-in-struct'],
    ]);
    expect(simulateTransfer(source, 'hive', { fields: structFields }).blocked).toEqual([]);
  });
});

describe('a repeated hour', () => {
  test.each([
    [
      'America/New_York',
      '2024-11-03T05:59:59Z',
      '2024-11-03T06:00:00Z',
      '2024-11-03T06:59:59Z',
      '2024-11-03T07:00:00Z',
    ],
    [
      'Australia/Lord_Howe',
      '2024-04-06T14:59:59Z',
      '2024-04-06T15:00:00Z',
      '2024-04-06T15:29:59Z',
      '2024-04-06T15:30:00Z',
    ],
  ])('in %s rejects exactly its second occurrence', (timezone, ...instants) => {
    const documents = instants.map((instant) => JSON.stringify({ at: instant }));
    for (const [type, entry] of [
      ['date', {}],
      ['keyword', { type: 'TIMESTAMP' }],
      ['date', { transforms: [{ cast: 'timestamp' }] }],
    ]) {
      const job = { timezone, fields: [{ from: 'at', ...entry }] };
      const source = createIndexSource({ at: { type } }, documents);
      expect(simulateTransfer(source, 'hive', job).rejects).toEqual(
        [1, 2].map((row) => [row, 'at', 'value.repeated-hour']),
      );
      expect(simulateTransfer(source, 'hive', { ...job, accept: ['judge.repeated-hour'] }).rejects).toEqual([]);
    }
  });

  test('never changes an instant on a round trip', async () => {
    const minuteOffsets = fc.array(fc.integer({ min: 0, max: 48 * 60 }), { minLength: 1 });
    const property = fc.property(minuteOffsets, (offsets) => {
      const instants = offsets.map((offset) =>
        new Date(Date.UTC(2024, 10, 2, 0, offset)).toISOString().replace('.000', ''),
      );
      const source = createIndexSource(
        { at: { type: 'date' } },
        instants.map((instant) => JSON.stringify({ at: instant })),
      );
      const outbound = simulateTransfer(source, 'hive', { timezone: 'America/New_York' });
      const expected = [...outbound.converted.rows].map((row) => ({ at: instants[row] }));
      expect(simulateTransfer(toTableSource(outbound), 'elasticsearch').rows).toEqual(expected);
    });
    await fc.assert(property, { seed: 1, numRuns: 20 });
  });
});

describe('a join', () => {
  const joinArrays = (arrays, separator, job) =>
    simulateTransfer(
      createTableSource(
        { tags: 'array<string>' },
        arrays.map((array) => [JSON.stringify(array)]),
      ),
      'hive',
      {
        fields: [{ from: 'tags', shape: 'join', separator }],
        ...job,
      },
    );

  test('rejects an element that is NULL or contains the separator, unless accepted', () => {
    const arrays = [['a', 'b'], ['a', 'b,c'], ['a', null], []];
    const result = joinArrays(arrays);
    expect(result.rows).toEqual([{ tags: 'a,b' }, { tags: '' }]);
    expect(listLossCodes(result)).toEqual(['judge.ambiguous-join']);
    const { rows } = joinArrays(arrays, ',', { accept: ['judge.ambiguous-join'] });
    expect(rows.map(({ tags }) => tags)).toEqual(['a,b', 'a,b,c', 'a', '']);
  });

  test('is reversible for every row that it writes', async () => {
    const createTextArbitrary = (minLength) =>
      fc.string({ unit: fc.constantFrom('a', '|', '"', '中'), minLength, maxLength: 3 });
    const property = fc.property(
      fc.array(fc.array(createTextArbitrary(0), { minLength: 1, maxLength: 3 })),
      createTextArbitrary(1),
      (arrays, separator) => {
        const { rows, converted } = joinArrays(arrays, separator);
        expect(rows.map(({ tags }) => tags.split(separator))).toEqual([...converted.rows].map((row) => arrays[row]));
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 50 });
  });
});

test('a target field that sorts its values blocks the plan', () => {
  const type = { kind: 'array', element: { kind: 'string' }, unordered: true };
  const job = { target: { fields: [{ name: 'tags', type }] }, key: [] };
  const source = createTableSource({ tags: 'array<string>' });
  expect(simulateTransfer(source, 'solr', job).blocked).toEqual([['tags', 'judge.unordered']]);
  expect(simulateTransfer(source, 'solr', { ...job, accept: ['judge.unordered'] }).blocked).toEqual([]);
});

test('otherFields: skip omits a member that the target lacks, unless the job lists it', () => {
  const source = createTableSource({ o: 'struct<a:int,b:int>' }, [['{"a":1,"b":2}']]);
  const job = { target: createTarget({ o: 'struct<a:int>' }), otherFields: 'skip' };
  expect(simulateTransfer(source, 'hive', { ...job, fields: [{ from: 'o' }] })).toMatchObject({
    blocked: [],
    rows: [{ o: '{"a":1}' }],
  });
  expect(simulateTransfer(source, 'hive', { ...job, fields: [{ from: 'o' }, { from: 'o.b' }] }).blocked).toEqual([
    ['o', 'judge.no-member'],
  ]);
});

test.each([
  ['binary', 'STRING', 'YWJj'],
  ['binary', 'ARRAY<STRING>', ['YWJj', 'AP8=']],
  ['keyword', 'BINARY', 'abc 中'],
])('a %s field that is stored as %s makes a round trip unchanged', (type, hiveType, value) => {
  const source = createIndexSource({ v: { type } }, [JSON.stringify({ v: value })]);
  const outbound = simulateTransfer(source, 'hive', { fields: [{ from: 'v', type: hiveType }] });
  const expected = Array.isArray(value) ? JSON.stringify(value) : value;
  expect(simulateTransfer(toTableSource(outbound), 'elasticsearch').rows).toEqual([{ v: expected }]);
});

test.each([
  ['f:v', 'array<int>', '1\x02\x022', '1\x02\\N'],
  ['f:v', 'struct<a:int,b:date>', '1\x02', '1\x02\\N'],
  ['f:v', 'map<string,boolean>', 'a\x03', 'a\x03\\N'],
  ['f:', 'map<string,int>', '\0\0\0\x01a\0\0\0\0', '\0\0\0\x01a\0\0\0\x017'],
])(
  'an empty item in the HBase field %s of type %s is NULL only if accepted',
  (name, type, emptyItemCell, validCell) => {
    const fields = [{ name, type: { kind: 'string' }, untyped: { encoding: 'text' } }];
    const columns = new Map([[name, { ...createColumn([emptyItemCell, validCell]), form: 'bytes' }]]);
    const source = { schema: { store: 'hbase', fields, findings: [] }, batch: { rowCount: 2, columns } };
    const options = { target: createTarget({ v: type }), fields: [{ from: name, to: 'v' }] };
    expect(simulateTransfer(source, 'hive', options).rejects).toEqual([[0, name, 'value.empty-text']]);
    expect(simulateTransfer(source, 'hive', { ...options, accept: ['judge.empty-text'] }).rejects).toEqual([]);
  },
);

test('a converted member of an unflattened object does not have the verdict exact', () => {
  const source = createTableSource({ address: 'struct<zip:string,city:string>' }, [
    ['{"zip":"01001","city":"Agawam"}'],
  ]);
  const { mapping } = simulateTransfer(source, 'elasticsearch', { fields: [{ from: 'address.zip', type: 'integer' }] });
  const verdicts = Object.fromEntries(mapping.fields.map(({ from, verdict }) => [from, verdict]));
  expect(verdicts).toMatchObject({ 'address.zip': 'converted', 'address.city': 'exact' });
});

test('a text type does not request NULL for an empty string in an existing number column', () => {
  const job = { target: createTarget({ v: 'int' }), fields: [{ from: 'v', type: 'STRING' }] };
  expect(simulateTransfer(createTableSource({ v: 'string' }, [['']]), 'hive', job).rejects).toEqual([
    [0, 'v', 'value.empty-text'],
  ]);
});

test("a member's type does not request a loss for its sibling", () => {
  const source = createTableSource({ v: 'struct<a:timestamp,b:timestamp>' }, [['{"b":"2024-03-01 08:00:00"}']]);
  const listRejects = (...names) =>
    simulateTransfer(source, 'hive', {
      target: createTarget({ v: 'struct<a:date,b:date>' }),
      fields: names.map((from) => ({ from, type: 'DATE' })),
    }).rejects;
  expect([listRejects('v.a'), listRejects('v.a', 'v.b')]).toEqual([[[0, 'v.b', 'value.loses-precision']], []]);
});

describe('a date field whose sampled values have no time', () => {
  const document = '{"day":"2026-01-05","other":"2026-01-05","at":"2026-01-05T08:00:00Z"}';
  const source = createIndexSource({ day: { type: 'date' }, other: { type: 'date' }, at: { type: 'date' } }, [
    document,
  ]);

  test('becomes a DATE partition column in any time zone', () => {
    const job = { to: { partitionBy: ['day', 'at'] }, timezone: 'America/New_York' };
    expect(simulateTransfer(source, 'hive', job)).toMatchObject({
      types: { day: 'DATE', other: 'TIMESTAMP', at: 'TIMESTAMP' },
      rows: [{ day: '2026-01-05' }],
    });
  });

  test('does not report an accepted judge.fraction', () => {
    const { mapping } = simulateTransfer(source, 'solr', {
      accept: ['judge.fraction'],
      target: { fields: [], patterns: [{ name: '*', kinds: ['instant'], type: { kind: 'instant', digits: 3 } }] },
    });
    expect(mapping.findings.filter(({ loss }) => loss).map(({ field }) => field)).toEqual(['at']);
  });
});

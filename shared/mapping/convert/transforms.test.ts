import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { editJob } from '#shared/job/edit-job.ts';
import { parseJob } from '#shared/job/parse-job.ts';
import { proposeDatePatterns } from '#shared/values/date-patterns.ts';
import { checkSample } from '../sample/check-sample.ts';
import { previewDraftTransform, previewTransforms } from '../sample/preview-transforms.ts';
import { createIndexSource, createTableSource, simulateTransfer, toTableSource } from '../transfer.fixture.ts';

const RUN_OPTIONS = { seed: 20, numRuns: 30 };
const SHA256_OF_A = 'ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb';
const JOB_HEAD = 'from: {hive: w, table: a}\nto: {hive: w, table: b}\n';
const text = fc.string({ unit: fc.constantFrom(...'aB1 ."\\$\n/é李😀') });

function transformColumn(type, values, transforms, { entry, ...settings } = {}) {
  const source = createTableSource(
    { v: type },
    values.map((value) => [value]),
  );
  return simulateTransfer(source, 'hive', {
    timezone: 'UTC',
    fields: [{ from: 'v', transforms, ...entry }],
    ...settings,
  });
}

/** Returns the result for each value, or `!` and the code of its reject. */
function listResults(...parameters) {
  const { rows, rejects, blocked } = transformColumn(...parameters);
  expect(blocked).toEqual([]);
  const results = rows.map(({ v }) => v);
  for (const [row, , code] of rejects) results.splice(row, 0, `!${code}`);
  return results;
}

describe('text transforms', () => {
  const cases = [
    ['lower', (value) => value.toLowerCase()],
    ['upper', (value) => value.toUpperCase()],
    [{ extract: '/(\\w+)' }, (value) => /\/(\w+)/u.exec(value)?.[1] ?? null],
    [{ extract: '[^a]1?' }, (value) => /[^a]1?/u.exec(value)?.[0] ?? null],
    [{ extract: '(a)|B' }, (value) => /(a)|B/u.exec(value)?.[1] ?? null],
    [{ replace: ['(a|李)+', '$1\\0$&'] }, (value) => value.replace(/(a|李)+/gu, () => '$1\\0$&')],
    [{ replace: ['x*', '-'] }, (value) => value.replace(/x*/gu, '-')],
    [{ nullIf: ['', 'a'] }, (value) => (value === '' || value === 'a' ? null : value)],
    [{ lookup: { a: '"', B: null }, else: '?' }, (value) => (value === 'a' ? '"' : value === 'B' ? null : '?')],
  ];

  test.each(cases)(
    '%j equals its JavaScript model, for a value and for each element',
    async (transform, applyModel) => {
      await fc.assert(
        fc.property(fc.array(fc.option(text), { minLength: 1 }), (values) => {
          const expected = values.map((value) => (value === null ? null : applyModel(value)));
          expect(listResults('STRING', values, [transform])).toEqual(expected);
          expect(JSON.parse(listResults('ARRAY<STRING>', [JSON.stringify(values)], [transform])[0])).toEqual(expected);
        }),
        RUN_OPTIONS,
      );
    },
  );

  test('a lookup miss rejects its row, also for a property name of Object', () => {
    expect(listResults('STRING', ['Y', 'y', 'constructor', null], [{ lookup: { Y: 'yes' } }])).toEqual([
      'yes',
      '!value.lookup-miss',
      '!value.lookup-miss',
      null,
    ]);
  });

  test('nullIf and lookup compare typed values, and nullIf keeps the type', () => {
    expect(transformColumn('DECIMAL(5,2)', ['-1.00', '2.50'], [{ nullIf: ['-1', 'n/a'] }])).toMatchObject({
      rows: [{ v: null }, { v: '2.50' }],
      types: { v: 'DECIMAL(5,2)' },
    });
    expect(listResults('ARRAY<INT>', ['[0,7,null]'], [{ nullIf: ['0'] }])).toEqual(['[null,7,null]']);
    expect(listResults('DOUBLE', ['1.0'], [{ lookup: { 1: 'one' } }])).toEqual(['one']);
    const source = createIndexSource({ v: { type: 'long' } }, ['{"v":"n/a"}', '{"v":"12"}', '{"v":"x"}']);
    expect(
      simulateTransfer(source, 'hive', { fields: [{ from: 'v', transforms: [{ nullIf: ['n/a'] }] }] }),
    ).toMatchObject({ rows: [{ v: null }, { v: '12' }], rejects: [[2, 'v', expect.any(String)]] });
  });

  test('default and split apply to each element', () => {
    expect(listResults('ARRAY<STRING>', ['["a","n/a"]', null], [{ nullIf: ['n/a'] }, { default: '?' }])).toEqual([
      '["a","?"]',
      '["?"]',
    ]);
    expect(listResults('ARRAY<STRING>', ['[null]', null], [{ default: '[]' }])).toEqual(['[null]', '[]']);
    expect(listResults('ARRAY<STRING>', ['["a,b","c"]'], [{ split: ',' }])).toEqual(['[["a","b"],["c"]]']);
  });

  test.each([
    ['first', 'a'],
    ['join', 'a|b'],
    ['array', '["a","b"]'],
  ])('the shape %s applies to the result of split', (shape, expected) => {
    const entry = { from: 'v', shape, separator: '|', transforms: [{ split: ',' }, 'trim'] };
    for (const source of [
      createTableSource({ v: 'STRING' }, [['a, b']]),
      createIndexSource({ v: { type: 'keyword' } }, ['{"v":"a, b"}']),
    ])
      expect(simulateTransfer(source, 'hive', { fields: [entry] })).toMatchObject({
        rows: [{ v: expected }],
        blocked: [],
      });
  });
});

describe('regular expressions', () => {
  test('a pattern with exponential backtracking completes', () => {
    const value = `${'a'.repeat(5000)}!`;
    expect(listResults('STRING', [value], [{ extract: '^(a+)+$' }])).toEqual([null]);
    expect(listResults('STRING', [value], [{ replace: ['^(a|aa)+$', ''] }])).toEqual([value]);
  });

  test('a value that is too long for the pattern rejects its row', () => {
    expect(listResults('STRING', ['a'.repeat(200_000)], [{ extract: '[ab]{900}c' }])).toEqual(['!value.regex-input']);
  });

  test.each([
    [{ extract: '(a' }, 'transform.regex-invalid'],
    [{ extract: '(a)\\1' }, 'transform.regex-invalid'],
    [{ replace: ['a(?=b)', ''] }, 'transform.regex-invalid'],
    [{ replace: ['', 'x'] }, 'transform.regex-empty'],
    [{ extract: 'a{1000}b{1000}c{1000}' }, 'transform.regex-too-complex'],
    [{ formatDate: 'qq' }, 'value.unknown-format'],
    [{ formatDate: 'YYYYMMdd' }, 'transform.week-year'],
  ])('%j blocks the plan', (transform, code) => {
    expect(transformColumn('STRING', ['2024-01-01'], [transform]).blocked).toEqual([['v', code]]);
  });
});

describe('formatDate', () => {
  test('an instant is formatted in the time zone, as Temporal does, and an offset pattern keeps the instant', async () => {
    const zones = fc.constantFrom('UTC', 'Asia/Shanghai', 'America/New_York', 'Australia/Lord_Howe');
    await fc.assert(
      fc.property(fc.integer({ min: 0, max: 2e9 }), zones, (seconds, timezone) => {
        const instant = Temporal.Instant.fromEpochMilliseconds(seconds * 1000);
        const source = createIndexSource({ v: { type: 'date' } }, [JSON.stringify({ v: instant.toString() })]);
        const formats = {
          local: "yyyy-MM-dd'T'HH:mm:ss",
          day: 'yyyyMMdd',
          offset: "yyyy-MM-dd'T'HH:mm:ssXXX",
          epoch: 'epoch_second',
        };
        const fields = Object.entries(formats).map(([to, formatDate]) => ({
          from: 'v',
          to,
          transforms: [{ formatDate }],
        }));
        const local = instant.toZonedDateTimeISO(timezone).toPlainDateTime().toString();
        expect(simulateTransfer(source, 'hive', { timezone, fields }).rows).toMatchObject([
          { local, day: local.slice(0, 10).replaceAll('-', ''), offset: instant.toString(), epoch: String(seconds) },
        ]);
      }),
      RUN_OPTIONS,
    );
  });

  test.each([
    ['DATE', '2024-03-01', '20240301'],
    ['TIMESTAMP', '2024-03-01 00:30:00.123456789', '20240301'],
    ['STRING', '2024-03-01 00:30:00', '20240301'],
    ['STRING', '2024-03-01T00:30:00Z', '20240229'],
    ['BIGINT', '1709253000000', '20240229'],
    ['STRING', '01/03/2024', '!value.not-time'],
    ['ARRAY<DATE>', '["2024-03-01",null]', '["20240301",null]'],
  ])('%s %s in New York is %s', (type, value, expected) => {
    expect(listResults(type, [value], [{ formatDate: 'yyyyMMdd' }], { timezone: 'America/New_York' })).toEqual([
      expected,
    ]);
  });
});

describe('hashed fields', () => {
  test("a rule's hash follows each new transform, also on a derived field", () => {
    for (const transform of [
      'lower',
      { extract: '(a)' },
      { replace: ['A', 'a'] },
      { nullIf: ['x'] },
      { lookup: { a: 'a' } },
    ]) {
      const fields = [{ from: 'v' }, { from: 'v', to: 'part', transforms: [transform] }];
      const { rows } = transformColumn('STRING', ['a'], [], {
        fields,
        rules: [{ match: 'v', transforms: [{ hash: 'sha256' }] }],
      });
      expect(rows).toEqual([{ v: SHA256_OF_A, part: SHA256_OF_A }]);
    }
  });

  test('a part of a field that its entry hashes blocks the plan', () => {
    const fields = [
      { from: 'v', transforms: [{ hash: 'md5' }] },
      { from: 'v', to: 'part', transforms: [{ extract: '(.+)@' }] },
    ];
    expect(transformColumn('STRING', ['a@b'], [], { fields }).blocked).toEqual([['v', 'mapping.clear-copy']]);
  });
});

describe('members of an array of objects', () => {
  const properties = {
    lines: { properties: { n: { type: 'long' }, user: { properties: { email: { type: 'keyword' } } } } },
  };
  const hashRule = { match: '*.email', transforms: [{ hash: 'sha256' }] };

  test.each([undefined, 'json'])('a hash applies to every form of the member, with the shape %s', (shape) => {
    const source = createIndexSource(properties, [
      '{"lines":[{"n":1,"user":{"email":"a"}},{"user.email":"a"},{"user":{"email":null}},{"n":2}]}',
      '{"lines":{"user":{"email":"a"}}}',
      '{}',
    ]);
    const { rows, blocked, rejects } = simulateTransfer(source, 'hive', {
      rules: [hashRule],
      fields: [{ from: 'lines', shape }],
    });
    expect([blocked, rejects]).toEqual([[], []]);
    expect(rows.map(({ lines }) => lines?.split(SHA256_OF_A).length)).toEqual([3, 2, undefined]);
    expect(JSON.stringify(rows)).not.toContain('\\"a\\"');
  });

  test('a member changes its type, and its other members are unchanged', async () => {
    await fc.assert(
      fc.property(
        fc.array(fc.array(fc.record({ note: text, code: fc.option(fc.nat()) }, { noNullPrototype: true })), {
          minLength: 1,
        }),
        (rows) => {
          const values = rows.map((lines) =>
            JSON.stringify(lines.map(({ note, code }) => ({ note, code: code === null ? null : `#${code}` }))),
          );
          const fields = [{ from: 'v.code', transforms: [{ extract: '\\d+' }, { cast: 'integer' }] }];
          const result = transformColumn('ARRAY<STRUCT<note:STRING,code:STRING>>', values, [], { fields });
          expect(result.types.v).toMatch(/code`?:BIGINT/);
          expect(result.rows.map(({ v }) => JSON.parse(v))).toEqual(rows);
        },
      ),
      RUN_OPTIONS,
    );
  });

  test('a reject names the member, a default is blocked, and an id must not expose a hashed member', () => {
    const simulate = (transforms, email = 'x') =>
      simulateTransfer(createIndexSource(properties, [`{"lines":[{"user":{"email":"${email}"}}]}`]), 'hive', {
        fields: [{ from: 'lines.user.email', transforms }],
      });
    expect(simulate([{ lookup: {} }]).rejects).toEqual([[0, 'lines.user.email', 'value.lookup-miss']]);
    expect(simulate([{ default: 'x' }]).blocked).toEqual([['lines.user.email', 'mapping.transform-in-struct']]);
    expect(simulate([{ hash: 'md5' }], 'd0').rejects.map(([, , code]) => code)).toEqual(['value.clear-id']);
  });
});

test('a round trip restores the original field and omits a derived field that is listed first', () => {
  const source = createIndexSource({ url: { type: 'keyword' } }, ['{"url":"/p/7"}']);
  const fields = [{ from: 'url', to: 'id', transforms: [{ extract: '\\d+' }] }, { from: 'url' }];
  const { rows } = simulateTransfer(toTableSource(simulateTransfer(source, 'hive', { fields })), 'elasticsearch');
  expect(rows).toEqual([{ url: '/p/7' }]);
});

describe('the job file', () => {
  const parseTransforms = (yaml, params) =>
    parseJob(`${JOB_HEAD}fields: [{from: v, transforms: ${yaml}}]`, params).fields[0].transforms;

  test('any arguments survive an edit and a parse', async () => {
    const argument = fc.oneof(text, fc.constantFrom('null', '~', 'yes', '007', '{a: [b]}', '#', '- x'));
    await fc.assert(
      fc.property(argument, argument, fc.option(argument), (first, second, result) => {
        const value = [
          'lower',
          { extract: first },
          { replace: [first, second] },
          { nullIf: [first, second] },
          { lookup: { [first]: result }, else: result },
        ];
        expect(
          parseJob(editJob(JOB_HEAD, [{ path: ['fields', 0], value: { from: 'v', transforms: value } }])).fields[0]
            .transforms,
        ).toEqual(value);
      }),
      RUN_OPTIONS,
    );
  });

  test('lookup values stay text, and replace needs two values', () => {
    expect(parseTransforms('[upper, {lookup: {Y: yes, 01: 2}, else: null}]')).toEqual([
      'upper',
      { lookup: { Y: 'yes', '01': '2' }, else: null },
    ]);
    expect(() => parseTransforms('[{replace: [a]}]')).toThrow('job.listLength');
  });

  test('a parameter matches only itself in a pattern, and is unchanged in a replacement', () => {
    const transforms = parseTransforms("[{replace: ['^${p}$', '<${p}>']}]", { p: '.*[a-z]_' });
    expect(listResults('STRING', ['.*[a-z]_', 'abc_'], transforms)).toEqual(['<.*[a-z]_>', 'abc_']);
  });
});

describe('the sample', () => {
  test.each([
    [['25/11/2026', 'n/a'], ['dd/MM/yyyy']],
    [['01/02/2024'], ['dd/MM/yyyy', 'MM/dd/yyyy']],
    [['1/2/2024 9:05', '12/25/2024 10:00'], ['M/d/yyyy H:mm']],
    [['20240301'], ['yyyyMMdd']],
    [['1709251200'], ['epoch_second']],
    [['2024-03-01T08:00:00Z'], ['iso8601']],
    [['42', 'abc'], []],
  ])('%j fits the date patterns %j', (values, expected) => {
    expect(proposeDatePatterns(values)).toEqual(expected);
  });

  test('the fix for rejected dates replaces the pattern and keeps the other transforms', () => {
    const findFix = (values, transforms) => {
      const { mapping, sample } = transformColumn('STRING', values, transforms);
      return checkSample(mapping, sample)[0].fix?.field;
    };
    expect(findFix(['25/11/2026'], ['trim', { parseDate: 'yyyy-MM-dd' }])).toEqual({
      transforms: ['trim', { parseDate: 'dd/MM/yyyy' }],
    });
    expect(findFix(['01/02/2024'], [{ parseDate: 'yyyy-MM-dd' }])).toBeUndefined();
  });

  test('each transform has its own before and after', () => {
    const { mapping, sample } = transformColumn(
      'STRING',
      ['/p/1', '/p/2', '/'],
      [{ extract: '\\d' }, { lookup: { 1: 'one' } }],
    );
    const [extraction, lookup] = previewTransforms(mapping, sample, mapping.fields[0]);
    expect(extraction).toMatchObject({
      changedCount: 3,
      examples: [{ before: '/p/1', after: '1' }, { after: null }, { after: '2' }],
    });
    expect(lookup).toMatchObject({
      inputs: ['1', '2'],
      rejectedCount: 1,
      examples: [{ after: 'one' }, { problem: { code: 'value.lookup-miss' } }],
    });
    expect(previewDraftTransform(extraction, { extract: '[a-z]' }, 'UTC').map(({ after }) => after)).toEqual([
      'p',
      null,
      'p',
    ]);
  });

  test.each([
    [[], 'warning', 96],
    [[{ cast: 'date' }], 'note', 4],
  ])('the partition count is stated for a time with the transforms %j', (transforms, severity, count) => {
    const times = Array.from({ length: 96 }, (_, hour) =>
      Temporal.PlainDateTime.from('2024-03-01').add({ hours: hour }).toString().replace('T', ' '),
    );
    const { mapping, sample } = transformColumn('TIMESTAMP', times, transforms);
    expect(checkSample(mapping, sample, ['V'])).toMatchObject([
      { severity, message: { params: { count, sampled: 96 } } },
    ]);
  });
});

import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createTranslator } from '../i18n/translate.ts';
import { ForagerError } from '../model/errors.ts';
import { buildJobJsonSchema } from './job-schema.ts';
import { listJobParameters, parseJob } from './parse-job.ts';

const t = createTranslator('en');
const HIVE = '  hive: warehouse\n  table: web.logs\n';
const SEARCH = '  elasticsearch: search\n  index: logs\n';
const buildJobText = ({ from = HIVE, to = SEARCH, rest: extraYaml = '' } = {}) =>
  `version: 1\nfrom:\n${from}to:\n${to}${extraYaml}`;

function getErrorMessage(text, params) {
  try {
    parseJob(text, params);
  } catch (error) {
    expect(error.record.class).toBe('usage');
    return t(error.record.code, error.record.params);
  }
  throw new Error('Expected parseJob to throw a usage error');
}

describe('parsing', () => {
  const completeJob = buildJobText({
    from: `${HIVE}  where: dt = '\${date}'\n`,
    to: `${SEARCH}  mode: upsert\n`,
    rest: 'key: [id]\nfields:\n  - { from: user_id, to: user.id, type: keyword }\n  - { from: debug, skip: true }\n',
  });

  test('parses a complete job with any BOM, line ending or document marker', () => {
    const expected = {
      from: { store: 'hive', connection: 'warehouse', table: 'web.logs', where: "dt = '2024-03-01'" },
      to: { store: 'elasticsearch', connection: 'search', index: 'logs', mode: 'upsert' },
      key: ['id'],
      fields: [
        { from: 'user_id', to: 'user.id', type: 'keyword' },
        { from: 'debug', skip: true },
      ],
    };
    for (const text of [completeJob, `\uFEFF${completeJob.replaceAll('\n', '\r\n')}`, `---\n\n${completeJob}\n\n`]) {
      expect(parseJob(text, { date: '2024-03-01' })).toEqual(expected);
    }
  });

  test('coerces loosely formatted values to their schema types', () => {
    const parsed = parseJob(
      buildJobText({
        from: '  hbase: thrift://h:9090\n  table: t\n  startRow: 007\n  stopRow: 1e3\n  prefix:\n',
        to: `${HIVE}  mode: Replace\n  format: ORC\n  addColumns: Yes\n  allowShrink: no\n  maxRejects: 10_000\n  partitionBy: dt\n  partition: {dt: 20240101, d: 2024-01-01}\n`,
        rest: 'key: id\nfields:\n  - { from: no, to: 1.10, transforms: Trim }\n  - { to: c, transforms: [{ constant: 00 }] }\n',
      }),
    );
    expect(parsed.from).toEqual({
      store: 'hbase',
      connection: 'thrift://h:9090',
      table: 't',
      startRow: '007',
      stopRow: '1e3',
    });
    expect(parsed.to).toMatchObject({
      mode: 'replace',
      format: 'orc',
      addColumns: true,
      allowShrink: false,
      maxRejects: 10000,
      partitionBy: ['dt'],
      partition: { dt: '20240101', d: '2024-01-01' },
    });
    expect(parsed.key).toEqual(['id']);
    expect(parsed.fields).toEqual([
      { from: 'no', to: '1.10', transforms: ['trim'] },
      { to: 'c', transforms: [{ constant: '00' }] },
    ]);
  });

  test('preserves every digit of numbers in query DSL', () => {
    const from = `${SEARCH}  query: {terms: {id: [9007199254740993, 12, 007, 0.1234567890123456789, true, '5', null]}}\n`;
    expect(parseJob(buildJobText({ from })).from.query).toEqual({
      terms: { id: ['9007199254740993', 12, '007', '0.1234567890123456789', true, '5', null] },
    });
  });

  test('resolves an alias to its anchor', () => {
    const extraYaml = 'fields:\n  - { from: a, transforms: &tidy [trim] }\n  - { from: b, transforms: *tidy }\n';
    expect(parseJob(buildJobText({ rest: extraYaml })).fields[1].transforms).toEqual(['trim']);
  });

  test.each([
    [buildJobText({ to: `${SEARCH}  mdoe: upsert\n` }), 'Unknown key "mdoe" at line 8. Did you mean "mode"?'],
    [buildJobText({ to: '  elasticsearch: s\n  indx: logs\n' }), '"indx" at line 7. Did you mean "index"?'],
    [buildJobText({ to: '  elastic: s\n  index: logs\n' }), 'Did you mean "elasticsearch"?'],
    [buildJobText({ rest: 'feilds: []\n' }), 'line 8. Did you mean "fields"?'],
    [
      buildJobText({ rest: 'fields:\n  - { from: a, transforms: [{ parse_date: x }] }\n' }),
      'line 9. Did you mean "parseDate"?',
    ],
    [buildJobText({ rest: 'mode: upsert\n' }), 'belongs under "to"'],
    [buildJobText({ to: `${SEARCH}  key: id\n` }), 'belongs at the top'],
    [buildJobText({ to: `${SEARCH}  mode: upsret\n` }), 'line 8 cannot be "upsret". Did you mean "upsert"?'],
    [buildJobText({ to: `${SEARCH}  maxRejects: -1\n` }), '"to.maxRejects" at line 8 cannot be -1'],
    [buildJobText({ to: `${SEARCH}  maxRejects: many\n` }), 'must be a number'],
    [buildJobText({ to: `${SEARCH}  index: other\n` }), 'given twice'],
    [buildJobText({ to: '  elasticsearch: s\n' }), '"to.index" needs a value'],
    [buildJobText({ to: `${SEARCH}  solr: s\n` }), 'names both'],
    [buildJobText({ from: '  elasticsearch: s\n  index: *-logs\n' }), 'Put quotes around it'],
    [buildJobText({ from: `${HIVE}  where: !deleted\n` }), 'not valid YAML at line 5'],
    [buildJobText({ from: `${HIVE}  query: SELECT 1\n` }), 'query'],
    [buildJobText({ from: '\thive: w\n' }), 'tab'],
    [buildJobText({ rest: 'shiny: true\n' }).replace('1', '2'), 'needs a newer Forager'],
    [
      buildJobText({ from: '  hive：w\n  table: t\n' }),
      'Line 3 of the job file has a non-breaking space or a full-width',
    ],
    [buildJobText({ to: `${SEARCH}  mode:\n` }), '"to.mode" needs a value'],
    [
      buildJobText({ to: '  elasticsearch: s\n  index: logs\u00a0\n' }),
      'Line 7 of the job file has a non-breaking space',
    ],
    [buildJobText({ from: `${HIVE}  where: a\u00a0= 1\n` }), '"where" at line 5 has a non-breaking space'],
    [buildJobText({ from: `${SEARCH}  query: a:1\u00a0AND\u00a0b:2\n` }), '"query" at line 5 has a non-breaking space'],
    [buildJobText({ from: `${SEARCH}  query: city:“New York”\n` }), 'a curly quote'],
    [`\`\`\`yaml\n${buildJobText()}\`\`\`\n`, 'Line 1 of the job file is a Markdown code fence'],
    ['', 'not a job file'],
    ['v\0e\0r\0', 'not UTF-8'],
    [`# ${'x'.repeat(9 << 20)}`, 'limit of 8 MB'],
  ])('reports error %#: $1', (text, expected) => {
    expect(getErrorMessage(text)).toContain(expected);
  });

  test.each([
    '  hive: jdbc:hive2://h:10000/;user=u;password=hunter2\n  table: t\n',
    '  elasticsearch: https://u:hunter2@h:9200\n  index: i\n',
    `${SEARCH}  password: hunter2\n`,
    '  hive: beeline -u "jdbc:hive2://h:10000/" -n u -p hunter2\n  table: t\n',
    '  hive: jdbc:hive2://h:10000/ u hunter2\n  table: t\n',
    '  elasticsearch: curl -u u:hunter2 https://h:9200\n  index: i\n',
    '  elasticsearch: u:hunter2@h:9200\n  index: i\n',
    '  elasticsearch: https://u:hunter2@h:9200\n',
    '  elasticsearch: https://h:9200?password=hunter2\n  index: i\n',
    `${HIVE}  staging: webhdfs://u:hunter2@h:9870/tmp\n`,
  ])('rejects a password without including it in the error: %j', (to) => {
    const errorMessage = getErrorMessage(buildJobText({ to }));
    expect(errorMessage).toContain('forager connections add');
    expect(errorMessage).not.toContain('hunter2');
  });

  test('rejects exponential and circular aliases', () => {
    const levels = Array.from(
      { length: 12 },
      (_, level) => `    a${level + 1}: &a${level + 1} [${Array(9).fill(`*a${level}`).join()}]\n`,
    );
    expect(getErrorMessage(buildJobText({ from: `${SEARCH}  query:\n    a0: &a0 [x]\n${levels.join('')}` }))).toContain(
      'expand too far',
    );
    expect(getErrorMessage(buildJobText({ from: `${SEARCH}  query: &q {bool: *q}\n` }))).toContain('expand too far');
  });

  test('any corrupted file produces a job or a usage error', async () => {
    const randomText = fc.string({ unit: fc.constantFrom(...'\n :-[]{},&*!|>\'"#$?a1'), maxLength: 6 });
    await fc.assert(
      fc.property(fc.nat(completeJob.length), fc.nat(12), randomText, (offset, deleteCount, insertedText) => {
        try {
          expect(
            parseJob(completeJob.slice(0, offset) + insertedText + completeJob.slice(offset + deleteCount), {
              date: 'x',
            }).to.mode,
          ).toBeDefined();
        } catch (error) {
          expect(error).toBeInstanceOf(ForagerError);
        }
      }),
      { seed: 1, numRuns: 600 },
    );
  });
});

describe('parameters', () => {
  const parseWhere = (sql, params) =>
    parseJob(buildJobText({ from: `${HIVE}  where: ${JSON.stringify(sql)}\n` }), params).from.where;
  const parseQuery = (text, params) =>
    parseJob(buildJobText({ from: `${SEARCH}  query: ${JSON.stringify(text)}\n` }), params).from.query;

  test('are listed unless commented out or escaped, and a missing one is reported by name', () => {
    const text = buildJobText({
      from: `${HIVE}  where: |\n    a = '\${day}' -- it's \${no}\n    /* \${nor} */ AND b = \${n} AND c = '$\${kept} $\${hiveconf:x}'\n`,
      to: '  elasticsearch: ${server}\n  index: logs-${day}\n  maxRejects: ${n}\n',
    });
    expect(listJobParameters(text)).toEqual(['day', 'n', 'server']);
    expect(getErrorMessage(text, { day: '1', server: 's' })).toContain('"n" at line 5 has no value');
    const parsed = parseJob(text, { day: 'x', n: '5', server: 's\nmode: delete' });
    expect(parsed.to).toMatchObject({ connection: 's\nmode: delete', index: 'logs-x', maxRejects: 5, mode: 'append' });
    expect(parsed.from.where).toContain("b = 5 AND c = '${kept} ${hiveconf:x}'");
  });

  test('can be written in SQL as the variables of a Hive script', () => {
    const where = "dt = '${hivevar:date}' AND n > ${hiveconf:n}";
    expect(listJobParameters(buildJobText({ from: `${HIVE}  where: ${JSON.stringify(where)}\n` }))).toEqual([
      'date',
      'n',
    ]);
    expect(parseWhere(where, { date: '2024-03-01', n: '5' })).toBe("dt = '2024-03-01' AND n > 5");
  });

  test('accept only a number or an identifier outside SQL quotes', () => {
    expect(parseWhere('a-${n} > ${c} AND `x${c}` = 1', { n: '-1', c: 't.col' })).toBe('a- -1 > t.col AND `xt.col` = 1');
    for (const value of ['1 OR 1=1', '2024-03-01', '', "'a'", 'a--'])
      expect(() => parseWhere('a = ${v}', { v: value })).toThrow('NotBare');
    expect(() => parseWhere("`it's` = ${v}", { v: 'a b' })).toThrow('NotBare');
    expect(() => parseWhere("a = 'x\\'' AND b = ${v}", { v: 'a b' })).toThrow('NotBare');
    expect(() => parseWhere('`${v}` = 1', { v: 'a` OR `b' })).toThrow('NotBare');
  });

  const anyText = fc.string({ unit: fc.constantFrom(...'\'"\\${}v;-/* \n仓🚚') });

  test('remain one string literal inside SQL quotes, for any value', async () => {
    await fc.assert(
      fc.property(anyText, fc.constantFrom("'", '"'), (value, quote) => {
        const [, body] = new RegExp(`^a = ${quote}((?:[^${quote}\\\\$]|\\\\.)*)${quote}$`).exec(
          parseWhere(`a = ${quote}\${v}${quote}`, { v: value }),
        );
        expect(
          body.replace(/\\([0-7]{3})|\\(.)/g, (_, code, plain) => plain ?? String.fromCharCode(parseInt(code, 8))),
        ).toBe(value);
      }),
      { seed: 1 },
    );
  });

  test('are escaped in a query string', () => {
    expect(parseQuery('a:"${v}" AND t:[${d} TO *]', { v: 'x" OR \\', d: '2024-03-01T00:00:00Z' })).toBe(
      'a:"x\\" OR \\\\" AND t:[2024-03-01T00\\:00\\:00Z TO *]',
    );
    for (const value of ['*', 'a OR b', 'OR', 'a)'])
      expect(() => parseQuery('a:${v}', { v: value })).toThrow('NotBare');
  });

  test('remain one string in query DSL, for any value', async () => {
    await fc.assert(
      fc.property(anyText, (value) => {
        expect(JSON.parse(parseQuery('{"term": {"a": "${v}", "n": ${n}}}', { v: value, n: '2' }))).toEqual({
          term: { a: value, n: 2 },
        });
        expect(parseQuery({ term: { a: '${v}' } }, { v: value })).toEqual({ term: { a: value } });
      }),
      { seed: 1, numRuns: 50 },
    );
    expect(() => parseQuery('{"term": {"n": ${v}}}', { v: '1, "x": 2' })).toThrow('NotBare');
    expect(() => parseQuery('{"query_string": {"query": "a:${v}"}}', { v: 'x OR *' })).toThrow('NotBare');
    expect(() => parseQuery({ query_string: { query: 'a:${v}' } }, { v: 'x OR *' })).toThrow('NotBare');
  });
});

test('docs/job.schema.json is current (update it with vitest -u)', async () => {
  await expect(`${JSON.stringify(buildJobJsonSchema(), null, 2)}\n`).toMatchFileSnapshot('../../docs/job.schema.json');
});

test.each([
  [HIVE, 'where', "title = '“a\u00a0b”' -- “why”"],
  [SEARCH, 'query', 'title:"“a\u00a0b”"'],
])('accepts curly quotes and non-breaking spaces inside strings and comments: %#', (from, key, filter) => {
  expect(parseJob(buildJobText({ from: `${from}  ${key}: ${filter}\n` })).from[key]).toBe(filter);
});

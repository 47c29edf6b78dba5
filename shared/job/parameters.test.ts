import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { parseJob } from './parse-job.ts';

const HIVE = { hive: 'warehouse', table: 't' };
const SEARCH = { elasticsearch: 'search', index: 'i' };
const SOLR = { solr: 'solr', collection: 'c' };
const HBASE = { hbase: 'hbase', table: 't' };

const parseWithValue = (job, parameterValue) =>
  parseJob(stringify({ from: HIVE, to: SEARCH, ...job }), { v: parameterValue });
const withQuery = (query, store = SEARCH) => ({ from: { ...store, query } });
const withWhere = (where) => ({ from: { ...HIVE, where } });

test.each([
  [{ to: { ...HIVE, partition: { g: '${v}' } } }, ['*', '']],
  [{ to: { ...HIVE, partition: '${v}' } }, ['*']],
  [{ to: { ...HIVE, location: '/data/${v}' } }, ['', '..', 'a/../..', 'a*', '[ab]']],
  [{ to: { ...SEARCH, index: 'p-${v}' } }, ['{g}', '']],
  [{ from: { ...SEARCH, index: ['a', '${v}'] } }, ['*', 'a,b', '-a', '_all', '<a-{now/d}>', 'far:a', ' ']],
  [{ from: { ...SOLR, collection: '${v}' } }, ['a,b']],
  [{ from: { ...HBASE, prefix: 'user#${v}' } }, ['']],
  [{ from: { ...HBASE, stopRow: '${v}' } }, ['', ' ']],
  [{ from: { ...HIVE, hive: 'jdbc:hive2://h/${v}' } }, ['db;auth=noSasl']],
  [{ rules: [{ match: 'a${v}', skip: true }] }, ['*', '']],
  [withWhere("a LIKE '${v}%'"), ['', '%', 'a\\']],
  [withWhere("a like concat('%', '${v}')"), ['%']],
  [withWhere("dt >= '${v}'"), ['']],
  [withWhere("'${v}' <= dt"), ['']],
  [withWhere('${v} (a)'), ['not']],
  [withQuery('t:["${v}" TO *]'), ['', '*', 'now', 'now-1d', '2024-03-01||+1d']],
  [withQuery('t:>${v}'), ['now']],
  [withQuery('t:"${v}"', SOLR), ['NOW/DAY', '2024-03-01T00:00:00Z+1DAY']],
  [withQuery('_exists_:"${v}"'), ['*']],
  [withQuery('{!lucene v="${v}"}', SOLR), ['*:*']],
  [withQuery('_query_:"${v}"', SOLR), ['a OR b']],
  [withQuery({ range: { t: { gte: '${v}' } } }), ['', 'now', 'now-1d']],
  [withQuery('{"bool":{"filter":[{"range":{"t":{"gte":"${v}"}}}]}}'), ['', 'now']],
  [withQuery({ prefix: { a: '${v}' } }), ['']],
  [withQuery({ exists: { field: '${v}' } }), ['*']],
])('%j rejects the values %j', (job, values) => {
  for (const value of values) expect(() => parseWithValue(job, value), value).toThrow(/job\.parameter/);
  if (job.to?.partition !== '${v}') expect(parseWithValue(job, '20240301').from).toBeDefined();
});

test.each([
  [withWhere("a LIKE '${v}%' AND b = '${v}'"), 'x_y', "a LIKE 'x\\\\_y%' AND b = 'x_y'"],
  [withWhere("a RLIKE '^${v}'"), '.*', "a RLIKE '^\\\\.\\\\*'"],
  [withWhere("a <> '${v}'"), '', "a <> ''"],
  [withQuery('t:[1 TO 2] AND a:"${v}"'), 'now', 't:[1 TO 2] AND a:"now"'],
  [withQuery('a:"[" AND b:"\\"${v}"'), '*', 'a:"[" AND b:"\\"*"'],
  [withQuery('t:[now-${v}d TO *]'), '7', 't:[now-7d TO *]'],
  [withQuery('a:/${v}.*/'), 'a.b', 'a:/a\\.b.*/'],
  [withQuery('?q=a:"${v}"'), 'x&df=+', '?q=a:"x%26df%3D%2B"'],
  [withQuery({ wildcard: { a: { value: '${v}*' } } }), 'a*?', { wildcard: { a: { value: 'a\\*\\?*' } } }],
  [withQuery({ regexp: { a: '${v}' } }), '.*', { regexp: { a: '\\.\\*' } }],
])('%j encodes %j as data', (job, value, expected) => {
  const { from } = parseWithValue(job, value);
  expect(from.where ?? from.query).toEqual(expected);
});

test('keys without special syntax accept any value unchanged', async () => {
  const job = { from: { ...HBASE, prefix: 'a${v}' }, fields: [{ to: 'c', transforms: [{ constant: '${v}' }] }] };
  const value = fc.string({ unit: fc.constantFrom(...'*,{}$|<:-a'), minLength: 1 });
  await fc.assert(
    fc.property(value, (parameterValue) => {
      expect(parseWithValue(job, parameterValue)).toMatchObject({
        from: { prefix: `a${parameterValue}` },
        fields: [{ transforms: [{ constant: parameterValue }] }],
      });
    }),
    { seed: 1, numRuns: 50 },
  );
});

import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { quoteLiteral } from '#shared/connectors/hive/sql.ts';
import { buildSelect } from './relation.ts';
import { parseFilter, parseQuery } from './user-sql.ts';

const buildLimitedQuery = (sql, selection = {}) =>
  buildSelect({ query: parseQuery(sql) }, { limit: 5, ...selection })
    .replace(/\s+/g, ' ')
    .trim();

test.each([
  ["\uFEFFselect 1 -- it's\r\n; ", 'select 1 LIMIT 5'],
  ['SELECT /*+ MAPJOIN(b) */ a FROM t /* ; */ limit 2', 'SELECT /*+ MAPJOIN(b) */ a FROM t LIMIT 2'],
  ['SELECT * FROM (SELECT * FROM t LIMIT 1) u LIMIT 10, 20', 'SELECT * FROM (SELECT * FROM t LIMIT 1) u LIMIT 10, 5'],
  ['SELECT t.limit, `insert` FROM t', 'SELECT t.limit, `insert` FROM t LIMIT 5'],
])('a LIMIT is applied to %j', (sql, expected) => expect(buildLimitedQuery(sql)).toBe(expected));

test('a WITH clause stays at the start of a wrapped query', () => {
  expect(buildLimitedQuery('with a AS (SELECT 1), b(x) as (SELECT 2) SELECT * FROM b', { expressions: ['x'] })).toBe(
    'with a AS (SELECT 1), b(x) as (SELECT 2) SELECT x FROM (SELECT * FROM b) forager_rows LIMIT 5',
  );
});

test.each([
  ['DROP TABLE t', 'notSelect'],
  ['FROM t INSERT OVERWRITE TABLE u SELECT *', 'notSelect'],
  ['WITH a AS (SELECT 1) DELETE FROM t', 'notSelect'],
  ['-- nothing', 'notSelect'],
  ['SET a=b; SELECT 1', 'severalStatements'],
  ["SELECT 'a", 'unbalanced'],
  ['SELECT (1', 'unbalanced'],
  ['SELECT 1 /* a', 'unbalanced'],
])('%j is rejected', (sql, code) => expect(() => parseQuery(sql)).toThrow(`hive.read.${code}`));

test('a filter is parenthesized, and unbalanced parentheses are rejected', () => {
  expect([parseFilter('WHERE a OR b; -- c'), parseFilter(' ')]).toEqual(['(a OR b)', undefined]);
  expect(() => parseFilter('a) OR (b')).toThrow('hive.read.unbalanced');
});

test('the content of a string literal is not parsed as SQL', async () => {
  const text = fc.array(
    fc.constantFrom("'", '"', '`', '\\', '--', '/*', '*/', ';', '(', ')', '\n', ' LIMIT 1', ' INSERT '),
  );
  const property = fc.property(text, (parts) => {
    const body = `SELECT ${quoteLiteral(parts.join(''))}`;
    expect(parseQuery(`${body};`)).toEqual({ prefix: '', body });
  });
  await fc.assert(property, { seed: 1 });
});

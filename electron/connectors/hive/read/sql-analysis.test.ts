import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { quoteIdentifier, quoteLiteral } from '#shared/connectors/hive/sql.ts';
import { listSqlTerms } from '#shared/sql/terms.ts';
import { analyzeColumnUsage } from './null-partition-usage.ts';
import { restoreNullsInFilter } from './null-partitions.ts';
import { isDeterministic, isRepeatableFilter, pinCurrentTime } from './volatile-filter.ts';

test('a quoted name and a literal are one term each, whatever they contain', async () => {
  const text = fc
    .array(fc.constantFrom("'", '"', '`', '\\', '--', '.', '(', ' ', '\n', 'a', '仓'), { minLength: 1 })
    .map((parts) => parts.join(''));
  const property = fc.property(text, text, (name, value) => {
    const terms = listSqlTerms(`t.${quoteIdentifier(name)} = ${quoteLiteral(value)}`);
    expect(terms.map(({ nameParts }) => nameParts)).toEqual([['t', name], [], []]);
  });
  await fc.assert(property, { seed: 1 });
});

test.each([
  ['(rand() < 0.1)', false],
  ['(dt = (select max(dt) from t))', false],
  ["(rand = 'uuid()')", true],
])('isRepeatableFilter(%j) is %s', (filter, expected) => expect(isRepeatableFilter(filter)).toBe(expected));

test.each([
  ['SELECT * FROM t LIMIT 5', false],
  ['SELECT * FROM t TABLESAMPLE (1 PERCENT)', false],
  ['SELECT `limit` FROM t', true],
])('isDeterministic(%j) is %s', (sql, expected) => expect(isDeterministic(sql)).toBe(expected));

test('only calls for the current time are pinned', async () => {
  const session = { queryRows: async () => [['2024-01-02', '1704153600']] };
  const unchangedSql = "unix_timestamp(now) AND `current_date` = 'current_date'";
  expect(await pinCurrentTime(session, `d = Current_Date AND unix_timestamp( ) > ${unchangedSql}`)).toBe(
    `d = CAST('2024-01-02' AS DATE) AND CAST('1704153600' AS BIGINT) > ${unchangedSql}`,
  );
  expect(await pinCurrentTime(session, unchangedSql)).toBeUndefined();
});

test.each([
  "(day(ts) = 1 AND note = 'day')",
  '(ts > now() - INTERVAL 1 day)',
  '(extract(day FROM ts) = 1)',
  '(event.day = 1 AND events[0].day = 1)',
  "(day = '__HIVE_DEFAULT_PARTITION__')",
])('the filter %s is not rewritten for the partition column day', (filter) => {
  expect(restoreNullsInFilter(filter, 'logs', new Map([['day', 'is_null']]))).toBe(filter);
});

test('a qualified or quoted partition column is rewritten', () => {
  expect(restoreNullsInFilter('(Logs.`DAY` > 1)', 'logs', new Map([['day', 'is_null']]))).toBe(
    '(NOT (is_null) AND (Logs.`DAY` > 1) OR (is_null) AND (if(is_null, NULL, `day`) > 1))',
  );
});

test.each([
  ['SELECT id, t.dt AS day, count(*) FROM t GROUP BY id, dt', false, false],
  ['SELECT * FROM (SELECT dt FROM t) u', false, false],
  ["SELECT concat(id, dt, 'x') FROM t", true, false],
  ['SELECT * FROM t ORDER BY dt DESC LIMIT 1', true, false],
  ['SELECT upper(b) FROM (SELECT a AS b FROM (SELECT dt AS a FROM t) u) v', true, false],
  ['SELECT id FROM t WHERE dt IS NULL', true, true],
  ["SELECT id FROM t WHERE nvl(dt, '') = ''", true, true],
])('in %j, dt is used in an expression: %s, and tested for NULL: %s', (sql, isComputed, isTested) => {
  const { computedColumns, nullTestedColumns } = analyzeColumnUsage(sql);
  expect([computedColumns.has('dt'), nullTestedColumns.has('dt')]).toEqual([isComputed, isTested]);
});

import { quoteLiteral } from '#shared/connectors/hive/sql.ts';
import { applyReplacements, callsFunction, hasSubquery, listSqlTerms } from '#shared/sql/terms.ts';
import type { HiveSession } from '../client/session.ts';

// Each split and the audit count runs as a separate statement, and a resumed run may send that statement on a later
// day. The filter must select the same rows in all these statements.

/** The result type of each function that returns the current time when it has no argument. */
const CURRENT_TIME_FUNCTION_TYPES = new Map([
  ['CURRENT_DATE', 'DATE'],
  ['CURDATE', 'DATE'],
  ['CURRENT_TIMESTAMP', 'TIMESTAMP'],
  ['NOW', 'TIMESTAMP'],
  ['UNIX_TIMESTAMP', 'BIGINT'],
]);
const NONDETERMINISTIC_FUNCTIONS = [
  ...['RAND', 'RANDN', 'RANDOM', 'UUID', 'SHUFFLE', 'SURROGATE_KEY', 'MONOTONICALLY_INCREASING_ID'],
  ...['REFLECT', 'REFLECT2', 'JAVA_METHOD'],
];

/** Returns false if `sql` selects rows at random or by position, so that a second execution may return other rows. */
export const isDeterministic = (sql: string): boolean =>
  !callsFunction(sql, [...NONDETERMINISTIC_FUNCTIONS, 'TABLESAMPLE']) &&
  !listSqlTerms(sql).some(({ text }) => text === 'LIMIT');

/** Returns false if a second evaluation of `filter` over the same table may select other rows. */
export const isRepeatableFilter = (filter: string): boolean => !hasSubquery(filter) && isDeterministic(filter);

function findCurrentTimeCalls(filter: string): { start: number; end: number; type: string }[] {
  return listSqlTerms(filter).flatMap(({ text, start, end }, index, terms) => {
    const type = CURRENT_TIME_FUNCTION_TYPES.get(text);
    if (!type) return [];
    const closingTerm = terms[index + 2];
    if (terms[index + 1]?.text === '(' && closingTerm?.text === ')') return [{ start, end: closingTerm.end, type }];
    return text.startsWith('CURRENT_') ? [{ start, end, type }] : [];
  });
}

/** Replaces each call for the current time with the server's value. Returns undefined if `filter` has no such call. */
export async function pinCurrentTime(
  session: Pick<HiveSession, 'queryRows'>,
  filter: string,
): Promise<string | undefined> {
  const calls = findCurrentTimeCalls(filter);
  if (calls.length === 0) return undefined;
  const expressions = calls.map(({ start, end }, index) => `CAST(${filter.slice(start, end)} AS STRING) AS c${index}`);
  const [values] = await session.queryRows(`SELECT ${expressions.join(', ')}`);
  return applyReplacements(
    filter,
    calls.map((call, index) => ({ ...call, text: `CAST(${quoteLiteral(values![index]!)} AS ${call.type})` })),
  );
}

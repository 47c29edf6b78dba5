import type { HiveSession } from '../client/session.ts';
import type { Relation } from './relation.ts';
import { isSortedQuery } from './user-sql.ts';

// A LIMIT that the user did not write truncates a result without an error, so a result of exactly that size fails.

const REMOVE_ORDER_BY = 'hive.remove.orderby.in.subquery';
/** Kyuubi's Spark extension adds this LIMIT to every query. No value of the setting disables it. */
const FORCED_MAX_ROWS = 'spark.sql.watchdog.forcedMaxOutputRows';
const MAX_LIMIT = 2 ** 31 - 1;

/**
 * Hive removes the ORDER BY of a subquery that has no LIMIT, unless `REMOVE_ORDER_BY` is false. Returns `relation` with
 * `MAX_LIMIT` if `REMOVE_ORDER_BY` is in `rejectedSettings` and the order would be lost, and undefined otherwise.
 */
export function preserveSortOrder(relation: Relation, rejectedSettings: string[]): Relation | undefined {
  if (!rejectedSettings.includes(REMOVE_ORDER_BY) || !('query' in relation)) return undefined;
  const { query } = relation;
  if (query.limit || !isSortedQuery(query)) return undefined;
  return { query: { ...query, limit: { offsetPrefix: '', rowCount: MAX_LIMIT, offsetSuffix: '' } } };
}

/** Returns the row count at which a result is truncated, and the setting that causes it. */
export async function getResultRowLimit(
  session: HiveSession,
  hasSortLimit: boolean,
): Promise<{ setting: string; rowCount: number } | undefined> {
  if (hasSortLimit) return { setting: REMOVE_ORDER_BY, rowCount: MAX_LIMIT };
  const value = session.server.sqlEngine === 'spark' ? await session.getSetting(FORCED_MAX_ROWS) : undefined;
  return value === undefined ? undefined : { setting: FORCED_MAX_ROWS, rowCount: Number(value) };
}

import type { UserQuery } from './user-sql.ts';

/**
 * A row source for a SELECT: either a query, or a quoted table name with filter conditions. If set, `columns` replaces
 * the table's column list.
 */
export type Relation = { table: string; conditions: string[]; columns?: string[] } | { query: UserQuery };

export interface Selection {
  /** If omitted, all columns are selected and a query is not wrapped in a subquery. */
  expressions?: string[];
  /** LATERAL VIEW clauses. `limit` is applied before these clauses. */
  views?: string[];
  limit?: number;
}

export const getWithClause = (relation: Relation): string => ('query' in relation ? relation.query.prefix : '');

export function buildSelect(relation: Relation, { expressions, views = [], limit }: Selection): string {
  const selectList = expressions?.join(', ') ?? '*';
  const prefix = getWithClause(relation);
  const limitClause = limit === undefined ? '' : ` LIMIT ${limit}`;
  if (views.length > 0) {
    return `${prefix}SELECT ${selectList} FROM (${buildBaseSelect(relation, '*', limit)}) forager_rows ${views.join(' ')}`;
  }
  if ('table' in relation || !expressions) return prefix + buildBaseSelect(relation, selectList, limit);
  return `${prefix}SELECT ${selectList} FROM (${buildBaseSelect(relation, '*')}) forager_rows${limitClause}`;
}

/**
 * Builds a query that returns one row if any of the first `limit` rows of `relation` meets `condition` after the
 * LATERAL VIEWs in `views`.
 */
export function buildExistsQuery(
  relation: Relation,
  { condition, views, limit }: { condition: string; views: string; limit?: number },
): string {
  const subquery = `(${buildBaseSelect(relation, '*', limit)}) forager_rows`;
  return `${getWithClause(relation)}SELECT 1 FROM ${subquery} ${views} WHERE ${condition} LIMIT 1`;
}

/** Returns the text after FROM, for a statement that has its own select list. */
export const buildFromClause = (relation: Relation): string =>
  'table' in relation
    ? buildBaseSelect(relation, '*').slice('SELECT * FROM '.length)
    : `(${buildBaseSelect(relation, '*')}) forager_rows`;

function buildBaseSelect(relation: Relation, selectList: string, limit?: number): string {
  if ('table' in relation) {
    const whereClause = relation.conditions.length > 0 ? ` WHERE ${relation.conditions.join(' AND ')}` : '';
    const filteredTable = relation.table + whereClause;
    const rowSource = relation.columns
      ? `(SELECT ${relation.columns.join(', ')} FROM ${filteredTable}) forager_table`
      : filteredTable;
    return `SELECT ${selectList} FROM ${rowSource}${limit === undefined ? '' : ` LIMIT ${limit}`}`;
  }
  const { body, limit: queryLimit } = relation.query;
  const rowLimit = Math.min(limit ?? Infinity, queryLimit?.rowCount ?? Infinity);
  return rowLimit === Infinity
    ? body
    : `${body} LIMIT ${queryLimit?.offsetPrefix ?? ''}${rowLimit}${queryLimit?.offsetSuffix ?? ''}`;
}

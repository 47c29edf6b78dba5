import { quoteIdentifier, type TableName } from '#shared/connectors/hive/sql.ts';
import { parseHiveType } from '#shared/connectors/hive/types.ts';
import { TIME_EXPRESSIONS } from '../plan/time-expressions.ts';
import { createSyntheticToken, getDepthChange, isAnyOf, isWord, formatTokens, type Token } from './tokens.ts';

/** A table name in a query, located at `tokens[start..end)`. */
export interface TableReference extends TableName {
  start: number;
  end: number;
}

/** A select list item that a job can express without SQL. */
export interface SelectItem {
  alias?: string;
  /** The column name, or `*` for all columns. Undefined for a constant. */
  column?: string;
  constant?: string;
  cast?: string;
  /** The separator of a `concat_ws` over one array. */
  separator?: string;
  /** The time zone in which the item converts the column to a timestamp. */
  timezone?: string;
}

export const isName = (token: Token | undefined) => token?.kind === 'word' || token?.kind === 'name';
const foldIdentifier = (token: Token) => (token.value.includes('${') ? token.value : token.value.toLowerCase());
const FROM_CLAUSE_TERMINATORS = [
  'where',
  'group',
  'order',
  'having',
  'limit',
  'lateral',
  'union',
  'sort',
  'cluster',
  'distribute',
  'window',
  'select',
];

/** Returns the tables that a query reads, excluding the names that its WITH clause defines. */
export function listTableReferences(tokens: Token[]): TableReference[] {
  const cteNames = new Set(
    tokens
      .filter((token, index) => isName(token) && isWord(tokens[index + 1], 'as') && isWord(tokens[index + 2], '('))
      .map(foldIdentifier),
  );
  const references: TableReference[] = [];
  // `extract(year FROM ts)` also contains FROM, but has no SELECT inside its parentheses.
  const scopes = [{ hasSelect: true, isInFromClause: false }];
  tokens.forEach((token, index) => {
    const scope = scopes.at(-1)!;
    if (isWord(token, '(')) scopes.push({ hasSelect: false, isInFromClause: false });
    if (isWord(token, ')') && scopes.length > 1) scopes.pop();
    if (isWord(token, 'select')) scope.hasSelect = true;
    if (isAnyOf(token, ...FROM_CLAUSE_TERMINATORS)) scope.isInFromClause = false;
    const startsFromClause = isWord(token, 'from') && scope.hasSelect && !isWord(tokens[index - 1], 'distinct');
    scope.isInFromClause ||= startsFromClause;
    if (
      !(startsFromClause || isWord(token, 'join') || (scope.isInFromClause && isWord(token, ','))) ||
      !isName(tokens[index + 1])
    )
      return;
    const isQualified = isWord(tokens[index + 2], '.') && isName(tokens[index + 3]);
    const [table, database] = (
      isQualified
        ? [foldIdentifier(tokens[index + 1]!), foldIdentifier(tokens[index + 3]!)]
        : foldIdentifier(tokens[index + 1]!).split('.')
    ).reverse();
    if (database !== undefined || !cteNames.has(table!))
      references.push({ database, table: table!, start: index + 1, end: index + (isQualified ? 4 : 2) });
  });
  return references;
}

/** Matches the keywords that can follow a table name that has no alias. */
const WORD_AFTER_TABLE =
  /^(where|join|left|right|full|inner|cross|on|group|order|sort|limit|lateral|union|intersect|except|minus|having|cluster|distribute|window|select)$/i;

/**
 * Returns `query` with each table name replaced by the tokens that `getReplacement` returns for it, if any. With
 * `needsAlias`, a replacement that has no alias gets the table's name as one.
 */
export function replaceTableReferences(
  query: Token[],
  getReplacement: (name: TableName) => { tokens: Token[]; needsAlias: boolean } | undefined,
): Token[] {
  const parts: Token[][] = [];
  let copiedCount = 0;
  for (const { start, end, ...name } of listTableReferences(query)) {
    const replacement = getReplacement(name);
    if (!replacement) continue;
    const next = query[end];
    const hasAlias = next?.kind === 'name' || (next?.kind === 'word' && !WORD_AFTER_TABLE.test(next.value));
    parts.push(query.slice(copiedCount, start), replacement.tokens);
    if (replacement.needsAlias && !hasAlias)
      parts.push([createSyntheticToken('name', name.table, ` ${quoteIdentifier(name.table)}`)]);
    copiedCount = end;
  }
  return [...parts, query.slice(copiedCount)].flat();
}

export function splitAtCommas(tokens: Token[]): Token[][] {
  const parts: Token[][] = [[]];
  let depth = 0;
  for (const token of tokens) {
    depth += getDepthChange(token);
    if (depth === 0 && isWord(token, ',')) parts.push([]);
    else parts.at(-1)!.push(token);
  }
  return parts;
}

const removeWhitespace = (sql: string) => sql.replace(/\s+/g, '');

/** Returns the column, type and time zone if `tokens` are one of the `TIME_EXPRESSIONS` that export generates. */
function matchTimeExpression(tokens: Token[]): { column: Token; type: string; timezone?: string } | undefined {
  const column = tokens.find(({ kind }) => kind === 'name');
  if (!column) return undefined;
  const normalizedSql = removeWhitespace(formatTokens(tokens));
  const zones = tokens.flatMap(({ kind, value }) => (kind === 'string' ? value.replace(/^GMT(?=[+-])/, '') : []));
  for (const timeExpression of Object.values(TIME_EXPRESSIONS)) {
    const { type } = timeExpression;
    const matchesZone = (zone: string) =>
      removeWhitespace(timeExpression.toSql(quoteIdentifier(column.value), zone)) === normalizedSql;
    const timezone = [...zones.slice(0, 1), ...zones.slice(-1)].find(matchesZone);
    if (type === 'DATE' ? matchesZone('') : timezone !== undefined) return { column, type, timezone };
  }
  return undefined;
}

/**
 * Returns `query` with each generated time expression replaced by its column. `types` maps the select list index of
 * each such column to its type.
 */
export function unwrapTimeExpressions(query: Token[]): {
  query: Token[];
  types: Map<number, string>;
  timezone?: string;
} {
  const types = new Map<number, string>();
  let depth = 0;
  const topLevelTokens = query.filter((token) => (depth += getDepthChange(token)) === 0);
  const [select, from, union] = ['select', 'from', 'union'].map((word) =>
    topLevelTokens.find((token) => isWord(token, word)),
  );
  if (!select || !from || union) return { query, types };
  const replacements = new Map<Token, Token[]>();
  let timezone: string | undefined;
  splitAtCommas(query.slice(query.indexOf(select) + 1, query.indexOf(from))).forEach((item, index) => {
    const timeMatch = matchTimeExpression(item);
    if (!timeMatch || (timeMatch.timezone !== undefined && timeMatch.timezone !== (timezone ??= timeMatch.timezone)))
      return;
    types.set(index, timeMatch.type);
    for (const token of item) replacements.set(token, []);
    replacements.set(item[0]!, [
      { ...timeMatch.column, sql: /^\s*/.exec(item[0]!.sql)![0] + timeMatch.column.sql.trim() },
    ]);
  });
  return { query: query.flatMap((token) => replacements.get(token) ?? token), types, timezone };
}

function parseSelectExpression(tokens: Token[], tableNames: string[]): SelectItem | undefined {
  const [first, second] = tokens;
  if (!first) return undefined;
  if (tokens.length === 3 && isWord(second, '.') && tableNames.includes(foldIdentifier(first)))
    return parseSelectExpression(tokens.slice(2), []);
  if (tokens.length === 1 && first.kind === 'string') return { constant: first.value };
  if (tokens.length === 1) return isName(first) || isWord(first, '*') ? { column: foldIdentifier(first) } : undefined;
  if (!isWord(second, '(') || !isWord(tokens.at(-1), ')')) return undefined;
  const timeMatch = matchTimeExpression(tokens);
  if (timeMatch)
    return { column: foldIdentifier(timeMatch.column), cast: timeMatch.type, timezone: timeMatch.timezone };
  const argumentTokens = tokens.slice(2, -1);
  const parseColumnName = (part: Token[]) =>
    part.length <= 3 ? parseSelectExpression(part, tableNames)?.column : undefined;
  if (isWord(first, 'cast')) {
    const asIndex = argumentTokens.findIndex((token) => isWord(token, 'as'));
    const [column, cast] = [
      parseColumnName(argumentTokens.slice(0, asIndex)),
      parseHiveType(formatTokens(argumentTokens.slice(asIndex + 1)))?.native?.name,
    ];
    return column && cast ? { column, cast } : undefined;
  }
  const [[separator] = [], array = [], extraArgument] = splitAtCommas(argumentTokens);
  const column = parseColumnName(array);
  return isWord(first, 'concat_ws') && separator?.kind === 'string' && column && !extraArgument
    ? { column, separator: separator.value }
    : undefined;
}

/** Returns the select list of a query that only projects columns of one table, or undefined for any other query. */
export function parseSimpleSelect(tokens: Token[]): SelectItem[] | undefined {
  const [table, secondTable] = listTableReferences(tokens);
  if (!table || secondTable || !isWord(tokens[0], 'select') || isWord(tokens[1], 'distinct')) return undefined;
  const aliasTokens = tokens.slice(table.end).filter((token) => !isWord(token, 'as'));
  if (aliasTokens.length > 1 || !isWord(tokens[table.start - 1], 'from')) return undefined;
  const tableNames = [table.table, ...aliasTokens.map(foldIdentifier)];
  const items = splitAtCommas(tokens.slice(1, table.start - 1)).map((part) => {
    const unaliasedItem = parseSelectExpression(part, tableNames);
    if (unaliasedItem || !isName(part.at(-1))) return unaliasedItem;
    const item = parseSelectExpression(part.slice(0, isWord(part.at(-2), 'as') ? -2 : -1), tableNames);
    return item && { ...item, alias: foldIdentifier(part.at(-1)!) };
  });
  return items.every((item) => item !== undefined) ? items : undefined;
}

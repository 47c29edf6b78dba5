import { isName, splitAtCommas } from '../parse/select.ts';
import type { ColumnDefinition } from '../parse/statement.ts';
import { getDepthChange, isAnyOf, isWord, type Token } from '../parse/tokens.ts';

const FRACTIONAL_FUNCTION = /^(avg|b?round|pow(er)?|sqrt|exp|ln|log\d*|rand|std\w*|var(iance|_\w+)|percentile\w*)$/i;
const SET_OPERATORS = ['union', 'intersect', 'except', 'minus'];
const SELECT_LIST_TERMINATORS = ['from', 'where', 'limit', 'order', ...SET_OPERATORS];

/** Whether Hive rounds or truncates a fraction that is converted to the column type `type`. */
export const isExactNumericType = (type: string): boolean => /^((TINY|SMALL|BIG)?INT$|DECIMAL)/.test(type);

export const isFractionalType = (type: string): boolean => /^(FLOAT|DOUBLE|DECIMAL)/.test(type);

/** Returns the number of tokens at the end of the select list item `item` that are its alias. */
function countAliasTokens(item: Token[]): number {
  const [previous, last] = [item.at(-2), item.at(-1)];
  if (!previous || !isName(last) || isAnyOf(last, 'end', 'null', 'true', 'false')) return 0;
  if (isWord(previous, 'as')) return 2;
  const endsOperand = previous.kind === 'symbol' ? isAnyOf(previous, ')', ']') : !isAnyOf(previous, 'div', 'over');
  return Number(endsOperand);
}

/** Returns the index ranges of the select lists outside parentheses. A set operation has several. */
function findSelectLists(query: Token[]): { start: number; end: number }[] {
  const ranges: { start: number; end: number }[] = [];
  let depth = 0;
  query.forEach((token, index) => {
    if ((depth += getDepthChange(token)) > 0) return;
    const range = ranges.at(-1);
    if (isWord(token, 'select')) ranges.push({ start: index + 1, end: query.length });
    else if (range?.end === query.length && isAnyOf(token, ...SELECT_LIST_TERMINATORS)) range.end = index;
  });
  return ranges;
}

/**
 * Adds the CAST that an INSERT applies implicitly to each select list item that can have a fraction and fills an integer
 * or DECIMAL column of `targetColumns`. `sourceColumns` are the known columns of the query's tables. Other conversions
 * remain checked, so a job rejects the text that Hive would store as NULL.
 */
export function addImplicitCasts(
  query: Token[],
  targetColumns: ColumnDefinition[],
  sourceColumns: ColumnDefinition[],
): Token[] {
  const sourceTypes = new Map(sourceColumns.map(({ name, type }) => [name.toLowerCase(), type]));
  const mayHaveFraction = (expression: Token[], type: string) =>
    expression.some((token, index) => {
      const next = expression[index + 1];
      if (isWord(token, '.')) return next?.kind === 'word' && /^\d/.test(next.value);
      if (!isName(token)) return isWord(token, '/');
      if (isWord(next, '(')) return FRACTIONAL_FUNCTION.test(token.value);
      const sourceType = sourceTypes.get(token.value.toLowerCase()) ?? '';
      return isFractionalType(sourceType) && (sourceType !== type || expression.length > 3);
    });
  // These operators would compare the converted values instead of the original ones.
  const comparesRows = query.some(
    (token, index) =>
      (isWord(token, 'distinct') && isWord(query[index - 1], 'select')) ||
      (isAnyOf(token, ...SET_OPERATORS) && !isWord(query[index + 1], 'all')),
  );
  if (comparesRows) return query;

  const replacements = new Map<Token, Token>();
  for (const { start, end } of findSelectLists(query)) {
    const items = splitAtCommas(query.slice(start, end));
    if (items.length !== targetColumns.length) continue;
    const laterWords = new Set(query.slice(end).map(({ value }) => value.toLowerCase()));
    const selectsByValue = laterWords.has('having') || (laterWords.has('limit') && laterWords.has('by'));
    items.forEach((item, index) => {
      const { type } = targetColumns[index]!;
      const expression = item.slice(0, item.length - countAliasTokens(item));
      const isAliasCompared = expression.length < item.length && laterWords.has(item.at(-1)!.value.toLowerCase());
      if (!isExactNumericType(type) || !mayHaveFraction(expression, type) || (selectsByValue && isAliasCompared))
        return;
      const [first, last] = [expression[0]!, expression.at(-1)!];
      replacements.set(first, { ...first, sql: ` CAST(${first.sql.trimStart()}` });
      replacements.set(last, { ...last, sql: `${(replacements.get(last) ?? last).sql} AS ${type})` });
    });
  }
  return query.map((token) => replacements.get(token) ?? token);
}

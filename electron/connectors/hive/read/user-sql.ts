import { ForagerError } from '#shared/model/errors.ts';
import { tokenizeSql } from '#shared/sql/lexer.ts';

// A user's query or filter is embedded in generated statements. It is tokenized only to the extent that embedding
// requires.

/** A SELECT statement, split at the positions where generated SQL is inserted. */
export interface UserQuery {
  /** The WITH clause, which Hive 3 accepts only at the start of a statement. */
  prefix: string;
  /** The text after `prefix`, excluding a trailing LIMIT clause. */
  body: string;
  /** The trailing LIMIT clause: its row count, and the offset text before or after that count. */
  limit?: { offsetPrefix: string; rowCount: number; offsetSuffix: string };
}

/** A top-level word or punctuation character. A parenthesized group is one token with the text `()`. */
interface Token {
  text: string;
  start: number;
  end: number;
}

const QUERY_STARTS = new Set(['SELECT', 'FROM', 'VALUES', '()']);

/** Parses `sql` and throws unless it is a single query, so that reading and planning never modify a table. */
export function parseQuery(sql: string): UserQuery {
  const { text, tokens } = scanSql(sql, 'query');
  // A WITH clause ends at the first `AS (...)` that no comma follows.
  const isAfterLastCte = (_: Token, index: number) =>
    tokens[index - 1]?.text === '()' && tokens[index - 2]?.text === 'AS' && tokens[index]?.text !== ',';
  const mainToken = tokens[tokens[0]?.text === 'WITH' ? tokens.findIndex(isAfterLastCte) : 0];
  if (!mainToken || !QUERY_STARTS.has(mainToken.text) || tokens.some((token) => token.text === 'INSERT')) {
    throw new ForagerError('usage', 'hive.read.notSelect');
  }
  const prefix = mainToken === tokens[0] ? '' : text.slice(tokens[0]?.start, mainToken.start);
  const limit = tokens.findLast((token) => token.text === 'LIMIT');
  const [, offsetPrefix = '', rowCountText, offsetSuffix = ''] =
    /^LIMIT\s+(\d+\s*,\s*)?(\d+)(\s+OFFSET\s+\d+)?$/i.exec(text.slice(limit?.start ?? text.length)) ?? [];
  if (!limit || !rowCountText) return { prefix, body: text.slice(mainToken.start) };
  return {
    prefix,
    body: text.slice(mainToken.start, limit.start),
    limit: { offsetPrefix, rowCount: Number(rowCountText), offsetSuffix },
  };
}

/** Returns whether `query` sorts its rows at its top level. */
export const isSortedQuery = ({ body }: UserQuery): boolean =>
  scanSql(body, 'query').tokens.some(
    ({ text }, index, tokens) => /^(ORDER|SORT|CLUSTER)$/.test(text) && tokens[index + 1]?.text === 'BY',
  );

/** Returns the filter in parentheses, or undefined if `sql` is blank. */
export function parseFilter(sql: string): string | undefined {
  const { text, tokens } = scanSql(sql, 'where');
  const startToken = tokens[0]?.text === 'WHERE' ? tokens[1] : tokens[0];
  return startToken && `(${text.slice(startToken.start)})`;
}

/**
 * Returns the top-level tokens of `sql`, and its text without comments and trailing semicolons. Optimizer hints are
 * preserved.
 */
function scanSql(sql: string, setting: 'query' | 'where'): { text: string; tokens: Token[] } {
  const text = tokenizeSql(sql)
    .map((token) => (token.kind === 'comment' && !token.isUnterminated ? ' ' : token.text))
    .join('');
  const tokens: Token[] = [];
  let depth = 0;
  for (const { kind, text: tokenText, start, end, isUnterminated } of tokenizeSql(text)) {
    if (kind === 'space') continue;
    // A part of a dotted name, such as `t.limit`, is not a keyword.
    const isQualified = kind === 'word' && (text[start - 1] === '.' || text[end] === '.');
    const keyword = isQualified ? '' : tokenText.toUpperCase();
    if (depth === 0) tokens.push({ text: tokenText === '(' ? '()' : keyword, start, end });
    tokens.at(-1)!.end = end;
    if (tokenText === '(') depth++;
    if ((tokenText === ')' && --depth < 0) || isUnterminated)
      throw new ForagerError('usage', 'hive.read.unbalanced', { setting });
  }
  if (depth > 0) throw new ForagerError('usage', 'hive.read.unbalanced', { setting });
  while (tokens.at(-1)?.text === ';') tokens.pop();
  if (tokens.some((token) => token.text === ';'))
    throw new ForagerError('usage', 'hive.read.severalStatements', { setting });
  return { text: text.slice(0, tokens.at(-1)?.end ?? 0), tokens };
}

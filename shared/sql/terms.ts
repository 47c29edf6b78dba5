import { getIdentifier, isCommentOrHint, type SqlToken, tokenizeSql } from './lexer.ts';

/** A string literal, a dotted name, or a single punctuation character. */
export interface SqlTerm {
  /** The source text in upper case, for comparison with keywords. Backticks are preserved. */
  text: string;
  /** The unquoted, lower-case parts of a dotted name or number. It is empty for a literal or punctuation. */
  nameParts: string[];
  start: number;
  end: number;
}

const isNamePart = (token: SqlToken | undefined) => token?.kind === 'word' || token?.kind === 'name';

/** Returns the terms of `sql` at every nesting depth, excluding comments and hints. */
export function listSqlTerms(sql: string): SqlTerm[] {
  const tokens = tokenizeSql(sql).filter((token) => token.kind !== 'space' && !isCommentOrHint(token));
  const terms: SqlTerm[] = [];
  for (let index = 0; index < tokens.length; index++) {
    const { start } = tokens[index]!;
    const parts = isNamePart(tokens[index]) ? [tokens[index]!] : [];
    while (parts.length > 0 && tokens[index + 1]?.text === '.' && isNamePart(tokens[index + 2]))
      parts.push(tokens[(index += 2)]!);
    const { end } = tokens[index]!;
    const nameParts = parts.map((part) => getIdentifier(part).toLowerCase());
    terms.push({ text: sql.slice(start, end).toUpperCase(), nameParts, start, end });
  }
  return terms;
}

export interface SqlReplacement {
  start: number;
  end: number;
  text: string;
}

/** Applies `replacements` to `sql`. The replacements must be in ascending order and must not overlap. */
export const applyReplacements = (sql: string, replacements: SqlReplacement[]): string =>
  replacements.reduceRight((result, { start, end, text }) => result.slice(0, start) + text + result.slice(end), sql);

export const hasSubquery = (filter: string): boolean => listSqlTerms(filter).some(({ text }) => text === 'SELECT');

/** Returns whether `sql` calls a function whose upper-case name is in `functionNames`. */
export const callsFunction = (sql: string, functionNames: string[]): boolean =>
  listSqlTerms(sql).some(({ text }, index, terms) => functionNames.includes(text) && terms[index + 1]?.text === '(');

/** Returns whether the name at `index` is a column, and not a function, type, interval unit or struct member. */
export function isColumnReference(terms: SqlTerm[], index: number): boolean {
  const [previous = '', next = ''] = [terms[index - 1]?.text, terms[index + 1]?.text];
  const isExtractUnit = terms[index - 2]?.text === 'EXTRACT' && next === 'FROM';
  return !isExtractUnit && !/^(\.|\)|AS|TO|\d+|['"][^]*)$/.test(previous) && !/^[('"]/.test(next);
}

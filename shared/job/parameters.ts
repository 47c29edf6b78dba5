import { quoteLiteral } from '../connectors/hive/sql.ts';
import { ForagerError } from '../model/errors.ts';
import { type ParameterUse, rejectSyntax, requireNonBlank, type ValueEncoder } from '../model/parameter-encoders.ts';
import { isCommentOrHint, type SqlToken, tokenizeSql } from '../sql/lexer.ts';

/** Returns the value of the parameter `name`, or undefined if the parameter has no value. */
export type ParameterResolver = (name: string) => string | undefined;

/**
 * Matches a parameter. `$${name}` is the escaped literal `${name}`. A name with a colon does not match, but
 * see `HIVE_VARIABLE`.
 */
const PARAMETER = /\$(\$?)\{([\p{L}_][\p{L}\p{N}_.-]*)\}/gu;

const NUMBER = /^-?\d+(\.\d+)?([eE][+-]?\d+)?$/;
const NAME = /^[\p{L}\p{N}_]+(\.[\p{L}\p{N}_]+)*$/u;

/** Escapes each `${name}` in `text`, so that it is not parsed as a parameter. */
export const escapeParameters = (text: string): string => text.replace(PARAMETER, (match) => `$${match}`);

/** Replaces each parameter with a letter, so that its braces are not parsed as the syntax of `text`. */
export const maskParameters = (text: string): string => text.replace(PARAMETER, 'x');

export function substituteParameters(
  text: string,
  resolveParameter: ParameterResolver,
  encode: ValueEncoder = (value) => value,
): string {
  return text.replace(PARAMETER, (match, escaped: string, name: string, offset: number) => {
    if (escaped) return match.slice(1);
    const value = resolveParameter(name);
    if (value === undefined) return match;
    return encode(value, { name, before: text.slice(0, offset), after: text.slice(offset + match.length) });
  });
}

/**
 * Substitutes the parameters in `substring`, which starts at `offset` in `fullText`. `encode` receives the context from
 * `fullText`.
 */
export function substituteSubstringParameters(
  fullText: string,
  substring: string,
  offset: number,
  resolveParameter: ParameterResolver,
  encode: ValueEncoder,
): string {
  return substituteParameters(substring, resolveParameter, (value, { name, before, after }) =>
    encode(value, {
      name,
      before: fullText.slice(0, offset) + before,
      after: after + fullText.slice(offset + substring.length),
    }),
  );
}

export function throwUnquotedValueError({ name }: ParameterUse): never {
  throw new ForagerError('usage', 'job.parameterNotBare', { name });
}

export const isNumberLiteral = (value: string): boolean => NUMBER.test(value);

export const encodeNumberOrName: ValueEncoder = (value, use) =>
  NUMBER.test(value) || NAME.test(value) ? value : throwUnquotedValueError(use);

/**
 * Matches SQL that ends inside the first string after `operator`, or inside a `concat(...)` that follows `operator`.
 */
const compileOperandPattern = (operator: string) =>
  new RegExp(
    String.raw`(?:${operator})\s*(?:\(\s*|concat\s*\((?:\s*'[^']*'\s*,)*\s*)?(?:'(?:[^'\\]|\\[^])*|"(?:[^"\\]|\\[^])*)$`,
    'i',
  );

const LIKE_OPERAND = compileOperandPattern(String.raw`\bi?like`);
const REGEX_OPERAND = compileOperandPattern(String.raw`\b(?:rlike|regexp)|\bregexp_\w+\s*\([^(),]*,`);
const BOUND_OPERAND = compileOperandPattern(String.raw`(?<![<=])>=?|<=?|\bbetween`);

function escapePatternSyntax(value: string, use: ParameterUse): string {
  // Servers differ in how LIKE reads an escaped percent sign or backslash.
  if (LIKE_OPERAND.test(use.before))
    return rejectSyntax(requireNonBlank(value, use), /[%\\]/, use).replaceAll('_', '\\_');
  if (REGEX_OPERAND.test(use.before)) return requireNonBlank(value, use).replace(/[\\^$.*+?()[\]{}|-]/g, '\\$&');
  const isBound = BOUND_OPERAND.test(use.before) || /^['"]\s*(>|<(?!=?>))/.test(use.after);
  return isBound ? requireNonBlank(value, use) : value;
}

const encodeInSqlString: ValueEncoder = (value, use) =>
  quoteLiteral(escapePatternSyntax(value, use)).slice(1, -1).replaceAll('"', '\\"');

const encodeInSqlName: ValueEncoder = (value, use) =>
  /[`$\\;]/.test(value) ? throwUnquotedValueError(use) : requireNonBlank(value, use);

function encodeInSqlExpression(value: string, use: ParameterUse): string {
  rejectSyntax(encodeNumberOrName(value, use), /^(and|or|not|all|distinct)$/i, use);
  // After a minus sign, a negative number would start a comment.
  return value.startsWith('-') ? ` ${value}` : value;
}

/**
 * Matches a variable in the notation of a Hive script, and its escaped form. The session disables Hive's own variable
 * substitution, so the server would compare with the literal text.
 */
const HIVE_VARIABLE = /(?<!\\)\$(\$?)\{(?:hivevar|hiveconf):([\p{L}_][\p{L}\p{N}_.-]*)\}/gu;

export function substituteSqlParameters(originalSql: string, resolveParameter: ParameterResolver): string {
  const sql = originalSql.replace(HIVE_VARIABLE, (match, escaped: string, name: string) =>
    escaped ? match.slice(1) : `\${${name}}`,
  );
  const substituteTokenParameters = (token: SqlToken) => {
    const { kind, text, start } = token;
    if (isCommentOrHint(token)) return text;
    if (kind !== 'string')
      return substituteParameters(text, resolveParameter, kind === 'name' ? encodeInSqlName : encodeInSqlExpression);
    // Splits at escape sequences, so that a backslash escapes the dollar sign after it and not the first character of
    // the value.
    return text.replace(/\\[^]|[^\\]+/g, (substring, offset: number) =>
      substituteSubstringParameters(sql, substring, start + offset, resolveParameter, encodeInSqlString),
    );
  };
  return tokenizeSql(sql).map(substituteTokenParameters).join('');
}

/**
 * Returns whether `filter` has a non-breaking space or a curly quote outside its string literals. A search server
 * parses such a character as part of a term.
 */
export function hasConfusableCharacter(filter: string, language: 'sql' | 'lucene'): boolean {
  const outsideStrings =
    language === 'sql'
      ? tokenizeSql(filter)
          .map(({ kind, text }) => (kind === 'space' || kind === 'symbol' ? text : ''))
          .join('')
      : filter.replace(/\\[^]|"(?:[^"\\]+|\\[^])*"?/g, '');
  return /[\u00a0“”]/.test(outsideStrings);
}

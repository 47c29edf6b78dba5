import type { Message } from '../i18n/message.ts';
import { joinTokens, PHRASE, type QueryToken, splitTokensAtOperator, tokenizeQuery } from './tokenize-query.ts';

/** The features that differ between the servers' query string parsers. */
interface QueryParser {
  /** Whether `field:>=value` is a range. */
  supportsComparisons: boolean;
  /** Whether a group of only negated clauses, such as `(NOT a)`, matches documents. */
  supportsNegativeGroups: boolean;
}

const FIELD = String.raw`(?<field>[\p{L}_@][\p{L}\p{N}_.@-]*)`;
const SQL_STRING = String.raw`'(?:[^']|'')*'(?![^\s(),])`;
const VALUE = String.raw`(?:${PHRASE}|${SQL_STRING}|(?:[^\s()"=<>\\]|\\[^])(?:[^\s()"\\]|\\[^])*)`;
const COMPARATOR = '(?<comparator>[<>!=]=|<>|[<>=])';

/** Converts a SQL literal or an unquoted value to one Lucene term or phrase. */
function toLuceneValue(value: string): string {
  if (value.startsWith('"')) return value;
  const isSqlString = /^'[^]*'$/.test(value);
  if (!isSqlString && !/^[-+]|[:/[\]{}!^~]|^(AND|OR|NOT|TO)$/.test(value)) return value;
  return `"${isSqlString ? value.slice(1, -1).replaceAll("''", "'").replace(/["\\]/g, '\\$&') : value}"`;
}

type Captures = Record<'field' | 'comparator' | 'value' | 'upper' | 'negation', string>;

function formatComparison({ field, comparator, value }: Captures): string {
  const operand = toLuceneValue(value);
  const ranges: Record<string, string> = {
    '>=': `[${operand} TO *]`,
    '>': `{${operand} TO *]`,
    '<=': `[* TO ${operand}]`,
    '<': `[* TO ${operand}}`,
  };
  return `${/!=|<>/.test(comparator) ? 'NOT ' : ''}${field}:${ranges[comparator] ?? operand}`;
}

function formatList({ field, negation, value }: Captures): string {
  const items = value.match(new RegExp(String.raw`${PHRASE}|${SQL_STRING}|[^\s,]+`, 'g')) ?? [];
  return `${negation ? 'NOT ' : ''}${field}:(${items.map(toLuceneValue).join(' OR ')})`;
}

function formatLike({ field, negation, value }: Captures): string {
  const escaped = value.slice(1, -1).replace(/[^\p{L}\p{N}%_]/gu, '\\$&');
  return `${negation ? 'NOT ' : ''}${field}:${escaped.replaceAll('%', '*').replaceAll('_', '?') || '""'}`;
}

const defineRule = (pattern: string, format: (captures: Captures) => string) => ({
  pattern: new RegExp(pattern, 'iuy'),
  format,
});

/** Clauses in another query language, which Lucene parses as unrelated search terms. */
const COMMON_RULES = [
  defineRule(String.raw`${FIELD}\s*${COMPARATOR}\s*(?<value>${VALUE})`, formatComparison),
  defineRule(String.raw`${FIELD}\s*:\s*${COMPARATOR}(?:\s+|(?=["']))(?<value>${VALUE})`, formatComparison),
  defineRule(String.raw`${FIELD}\s*:\s*(?<value>${SQL_STRING})`, (captures) =>
    formatComparison({ ...captures, comparator: '=' }),
  ),
  defineRule(String.raw`${FIELD}\s+(?<negation>not\s+)?in\s*\((?<value>(?:${PHRASE}|[^()"])+)\)`, formatList),
  defineRule(String.raw`${FIELD}\s+(?<negation>not\s+)?like\s+(?<value>${SQL_STRING})`, formatLike),
  defineRule(
    String.raw`${FIELD}\s+is\s+(?<negation>not\s+)?null\b`,
    ({ field, negation }) => `${negation ? '' : 'NOT '}${field}:*`,
  ),
  defineRule(
    String.raw`${FIELD}\s+between\s+(?<value>${VALUE})\s+and\s+(?<upper>${VALUE})`,
    ({ field, value, upper }) => `${field}:[${toLuceneValue(value)} TO ${toLuceneValue(upper)}]`,
  ),
];

const RULES_WITH_COMPARISONS = [
  ...COMMON_RULES,
  defineRule(String.raw`${FIELD}\s*:\s*(?<comparator>[<>]=?)(?<value>${VALUE})`, formatComparison),
];

interface RewrittenClause {
  text: string;
  /** The offset after the original clause. */
  end: number;
}

function rewriteClause(query: string, offset: number, parser: QueryParser): RewrittenClause | undefined {
  for (const { pattern, format } of parser.supportsComparisons ? COMMON_RULES : RULES_WITH_COMPARISONS) {
    pattern.lastIndex = offset;
    const captures = pattern.exec(query)?.groups as Captures | undefined;
    if (captures && !/^(AND|OR|NOT)$/.test(captures.field)) return { text: format(captures), end: pattern.lastIndex };
  }
  return undefined;
}

/**
 * Rewrites clauses in another query language, and lower-case operators. The value that follows `field:` is never
 * changed.
 */
function correctClauses(query: string, parser: QueryParser): string {
  let corrected = '';
  let consumedOffset = 0;
  let isFieldValue = false;
  for (const { kind, text, offset } of tokenizeQuery(query)) {
    if (offset < consumedOffset) {
      corrected += text.slice(consumedOffset - offset);
      continue;
    }
    const startsClause: boolean = !isFieldValue && (kind === 'term' || kind === 'field');
    const isOperator: boolean = startsClause && /^(and|or|not)$/i.test(text);
    const clause: RewrittenClause | undefined =
      startsClause && !isOperator ? rewriteClause(query, offset, parser) : undefined;
    corrected += clause?.text ?? (isOperator ? text.toUpperCase() : text);
    consumedOffset = clause?.end ?? offset;
    if (kind !== 'space') isFieldValue = kind === 'field' && !clause;
  }
  return corrected;
}

/** Whether every clause outside parentheses is negated. */
function isPureNegative(tokens: QueryToken[]): boolean {
  let [depth, isNegated, clauseCount] = [0, false, 0];
  for (const { kind, text } of tokens) {
    if (depth === 0 && kind !== 'space' && kind !== 'field' && !/^(AND|&&|\+|[~^].*)$/.test(text)) {
      const isNegation = /^(NOT|-|!)$/.test(text);
      if (!isNegation && !isNegated) return false;
      isNegated = isNegation;
      clauseCount++;
    }
    if (kind === 'open') depth++;
    if (kind === 'close') depth--;
  }
  return clauseCount > 0;
}

const OPERATOR = /^(AND|OR|NOT|&&|\|\|)$/;

/**
 * In `a b AND c`, Lucene requires `b` and `c` and ignores `a`. Inserts the omitted `AND` in each operand that already
 * contains an `AND`.
 */
function insertOmittedOperators(text: string): string {
  const tokens = tokenizeQuery(text);
  const separatorTokens = new Set<QueryToken>();
  for (const operand of splitTokensAtOperator(tokens, 'OR')) {
    if (splitTokensAtOperator(operand, 'AND').length === 1) continue;
    let depth = 0;
    for (const [index, token] of operand.entries()) {
      if (token.kind === 'open') depth++;
      if (token.kind === 'close') depth--;
      const [previous, next] = [operand[index - 1], operand[index + 1]];
      if (depth > 0 || token.kind !== 'space' || !previous || !next) continue;
      const endsClause = !['field', 'modifier', 'localParams'].includes(previous.kind) && !OPERATOR.test(previous.text);
      const startsOptionalClause = next.kind !== 'modifier' && !OPERATOR.test(next.text) && !/^[~^]/.test(next.text);
      if (endsClause && startsOptionalClause) separatorTokens.add(token);
    }
  }
  return tokens.map((token) => (separatorTokens.has(token) ? ' AND ' : token.text)).join('');
}

/**
 * Lucene has no operator precedence: `a AND b OR c` ignores `c`, and `a OR NOT b` means `a AND NOT b`. Adds parentheses
 * so that one nesting level follows Boolean precedence.
 */
function correctLevel(level: string, requiresPositiveClause: boolean): string {
  const text = insertOmittedOperators(level);
  const operands = splitTokensAtOperator(tokenizeQuery(text), 'OR');
  if (operands.length === 1) return requiresPositiveClause && isPureNegative(operands[0]!) ? `*:* AND ${text}` : text;
  const needsGroup = (operand: QueryToken[]) =>
    isPureNegative(operand) || splitTokensAtOperator(operand, 'AND').length > 1;
  if (!operands.some(needsGroup)) return text;
  const formatOperand = (operand: QueryToken[]) => {
    const operandText = joinTokens(operand).trim();
    return needsGroup(operand) ? `(${isPureNegative(operand) ? '*:* AND ' : ''}${operandText})` : operandText;
  };
  return operands.map(formatOperand).join(' OR ');
}

function correctGrouping(query: string, parser: QueryParser): string {
  const levels = [''];
  for (const { kind, text } of tokenizeQuery(query)) {
    if (kind === 'open') levels.push('');
    else if (kind === 'close' && levels.length === 1) return query;
    else {
      const appended = kind === 'close' ? `(${correctLevel(levels.pop()!, !parser.supportsNegativeGroups)})` : text;
      levels.push(levels.pop()! + appended);
    }
  }
  return levels.length === 1 ? correctLevel(levels[0]!, false) : query;
}

/** Returns the corrected form of `query`, or `query` itself if Lucene interprets it as written. */
export function correctQuerySyntax(query: string, parser: QueryParser): string {
  // `{!parser}` selects another Solr query language.
  if (/^\s*\{!/.test(query)) return query;
  return correctGrouping(correctClauses(query, parser), parser);
}

/**
 * Returns an error with the corrected text if Lucene would accept `query` but match different documents than intended.
 */
export function checkQuerySyntax(query: string, parser: QueryParser): Message | undefined {
  const corrected = correctQuerySyntax(query, parser);
  return corrected === query ? undefined : { code: 'job.querySyntax', params: { corrected } };
}

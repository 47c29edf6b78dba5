import type { Message, MessageCode, MessageParams } from '#shared/i18n/message.ts';
import {
  findUnescapedCharacter,
  getIdentifier,
  isCommentOrHint,
  readToken,
  type SqlToken,
  unescapeLiteral,
} from '#shared/sql/lexer.ts';
import { assertWithinLimit, type TokenCounter } from './script-limits.ts';

export interface Token {
  /** The token type. `name` is an identifier in backticks. */
  kind: 'word' | 'name' | 'string' | 'symbol' | 'end';
  /** The token's text. For a string or a name, quotes and escapes are removed. */
  value: string;
  /** The token as normalized SQL, including the preceding whitespace and comments. */
  sql: string;
  start: number;
  end: number;
  startsLine: boolean;
}

export class StatementParseError extends Error {
  readonly offset: number;
  readonly reason: Message;

  constructor(offset: number, code: MessageCode, params?: MessageParams) {
    super(code);
    this.offset = offset;
    this.reason = { code, params };
  }
}

/**
 * Matches text that starts a statement and cannot continue a statement. Requiring a second keyword excludes prose such
 * as "Create a table".
 */
export const NEW_STATEMENT =
  /(?:(?:create|drop|alter|truncate)\s+(?:or\s+replace\s+)?(?:external|temporary|transactional|managed|materialized|table|database|schema|view|function)\b|insert\s+(?:into|overwrite)\b|(?:add|list|delete)\s+(?:jars?|files?|archives?)\b|set\s+[\w.:-]+\s*=|use\s+\S+\s*(?:;|$)|load\s+data\b|delete\s+from\s+\S+\s*(?:;|where\b)|update\s+\S+\s+set\s|merge\s+into\s|truncate\s+\S+\s*(?:;|partition\b)|(?:msck|analyze)\s+\w+\s+\S)/imy;

const NEXT_LINE_STATEMENT = new RegExp(`[ \\t]*\\n${NEW_STATEMENT.source}`, 'imy');

/** Matches the lines up to a terminating semicolon, if none of them is blank or starts another statement. */
const STATEMENT_REMAINDER = new RegExp(
  `(?:[^;\\n]{0,1000}\\n(?![ \\t]*(?:$|select\\s|with\\s|${NEW_STATEMENT.source}))){0,100}[^;\\n]{0,1000};[ \\t]*(?:--.*)?$`,
  'imy',
);

const ZERO_WIDTH_SPACE = '\u200b';
/** Limits the text that is scanned again for each line of an unparsable statement. */
const MAX_COMMENT_LENGTH = 65_540;
/** Matches the full-width forms that a Chinese input method or a web page substitutes for ASCII punctuation. */
const FULL_WIDTH_PUNCTUATION = /[\uff01-\uff5e]/;
const QUOTES = ["'‘’", '"“”'];

export function matchAtOffset(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

/**
 * Skips the whitespace, comments and semicolons between statements. Returns the offset after the skipped text, which is
 * the start of a comment only if that comment is unterminated.
 */
export function skipStatementSeparators(text: string, offset: number): { end: number; hasSemicolon: boolean } {
  let [end, hasSemicolon] = [offset, false];
  for (let token; (token = readToken(text, end)) && !token.isUnterminated; end = token.end) {
    if (token.text === ';' || token.text === '；') hasSemicolon = true;
    else if (token.kind !== 'space' && token.text !== ZERO_WIDTH_SPACE && !isCommentOrHint(token)) break;
  }
  return { end, hasSemicolon };
}

/** Adapts the HiveQL lexer to pasted text, which may contain curly quotes, full-width punctuation and prose. */
export class TokenStream {
  readonly #text: string;
  readonly #allowsMixedQuotes: boolean;
  #nextToken: Token | undefined;
  readonly tokenCounter: TokenCounter;
  /** The end offset of the last consumed token. */
  offset: number;

  /** With `allowsMixedQuotes`, a curly quote also closes a string that a straight quote opened. */
  constructor(text: string, offset: number, tokenCounter: TokenCounter, allowsMixedQuotes = false) {
    this.tokenCounter = tokenCounter;
    this.#text = text;
    this.offset = offset;
    this.#allowsMixedQuotes = allowsMixedQuotes;
  }

  peek(): Token {
    return (this.#nextToken ??= this.#readToken());
  }

  consumeToken(): Token {
    const token = this.peek();
    this.tokenCounter.addTokens(1);
    this.#nextToken = undefined;
    this.offset = token.end;
    return token;
  }

  /** Consumes `words` and returns true if they are the next tokens. Otherwise consumes nothing and returns false. */
  acceptWords(...words: string[]): boolean {
    const [offset, next] = [this.offset, this.peek()];
    if (words.every((word) => isWord(this.peek(), word) && this.consumeToken())) return true;
    [this.offset, this.#nextToken] = [offset, next];
    return false;
  }

  startsWith(...words: string[]): boolean {
    const [offset, next] = [this.offset, this.peek()];
    const isMatch = this.acceptWords(...words);
    [this.offset, this.#nextToken] = [offset, next];
    return isMatch;
  }

  expectWords(...words: string[]): void {
    if (!this.acceptWords(...words)) this.throwExpected(words.join(' ').toUpperCase());
  }

  throwExpected(expected: string): never {
    const { kind, value, start } = this.peek();
    // A string literal may be a password, so the error never includes its value.
    if (kind === 'end') throw new StatementParseError(this.offset, 'script.ends-early', { expected });
    throw new StatementParseError(start, 'script.expected', {
      expected,
      found: kind === 'string' ? "'…'" : value.slice(0, 40),
    });
  }

  parseString(): string {
    if (this.peek().kind !== 'string') this.throwExpected("'…'");
    let text = this.consumeToken().value;
    // Hive concatenates adjacent literals, which is how it parses a doubled quote.
    while (this.#text[this.offset] === "'") text += this.consumeToken().value;
    return text;
  }

  parseName(): string {
    if (this.peek().kind !== 'word' && this.peek().kind !== 'name') this.throwExpected('name');
    return this.consumeToken().value;
  }

  /** Parses a parenthesized, comma-separated list, calling `parseItem` for each item. */
  parseList<Item>(parseItem: () => Item): Item[] {
    this.expectWords('(');
    const items: Item[] = [];
    while (!this.acceptWords(')')) {
      assertWithinLimit('fields', items.push(parseItem()));
      if (!this.acceptWords(',') && !isWord(this.peek(), ')')) this.throwExpected(', )');
    }
    return items;
  }

  /** Whether the input ends or the next token starts another statement, as it does after an omitted semicolon. */
  isAtNewStatement(): boolean {
    const { kind, startsLine, start } = this.peek();
    return kind === 'end' || (startsLine && matchAtOffset(NEW_STATEMENT, this.#text, start) !== null);
  }

  /** Whether a semicolon terminates the current statement after the next token. */
  hasTerminatorAhead(): boolean {
    return matchAtOffset(STATEMENT_REMAINDER, this.#text, this.peek().start) !== null;
  }

  /** Returns the first lexer token after `offset` that is neither whitespace nor a comment. */
  #skipSpace(): SqlToken | undefined {
    let token = readToken(this.#text, this.offset);
    while (token && (token.kind === 'space' || token.kind === 'comment' || token.text === ZERO_WIDTH_SPACE)) {
      if (token.kind === 'comment' && (token.isUnterminated || token.text.length > MAX_COMMENT_LENGTH))
        throw new StatementParseError(token.start, 'script.open-comment');
      token = readToken(this.#text, token.end);
    }
    return token;
  }

  #readToken(): Token {
    const token = this.#skipSpace();
    const start = token?.start ?? this.#text.length;
    const space = this.#text.slice(this.offset, start);
    const leadingSpace = space === '' || space === ' ' ? space : space.replace(/[^\S\n]|[\u200b\ufeff]/g, ' ');
    const createToken = (kind: Token['kind'], value: string, sql: string, length: number): Token => ({
      kind,
      value,
      sql: leadingSpace + sql,
      start,
      end: start + length,
      startsLine: space.includes('\n'),
    });
    if (!token) return createToken('end', '', '', 0);
    const firstCharacter = token.text[0]!;
    const quotes = QUOTES.find((quoteSet) => quoteSet.includes(firstCharacter));
    if (quotes) {
      const body = this.#readString(
        start,
        firstCharacter === quotes[0] && !this.#allowsMixedQuotes ? firstCharacter : quotes,
      );
      return createToken('string', unescapeLiteral(body), quotes[0]! + body + quotes[0]!, body.length + 2);
    }
    if (token.kind === 'word') return createToken('word', token.text, token.text, token.text.length);
    if (token.kind === 'name') {
      // A name ends within its line, so that a Markdown code fence does not quote the following statements.
      const identifier = readToken(token.text.split('\n', 1)[0]!, 0)!;
      if (!identifier.isUnterminated)
        return createToken(token.kind, getIdentifier(identifier), identifier.text, identifier.end);
    }
    const symbol = FULL_WIDTH_PUNCTUATION.test(firstCharacter) ? firstCharacter.normalize('NFKC') : firstCharacter;
    return createToken('symbol', symbol, symbol, 1);
  }

  #readString(start: number, closingQuotes: string): string {
    const text = this.#text;
    for (let offset = start; (offset = findUnescapedCharacter(text, offset + 1, `${closingQuotes};`)) >= 0;) {
      if (text[offset] !== ';') return text.slice(start + 1, offset);
      // An unterminated string ends at a semicolon that precedes a new statement, so that later statements are still
      // parsed.
      if (matchAtOffset(NEXT_LINE_STATEMENT, text, offset + 1)) break;
    }
    throw new StatementParseError(start, 'script.open-string');
  }
}

export const isWord = (token: Token | undefined, word: string): boolean =>
  (token?.kind === 'word' || token?.kind === 'symbol') && token.value.toLowerCase() === word;

export const isAnyOf = (token: Token | undefined, ...words: string[]): boolean =>
  words.some((word) => isWord(token, word));

/** Returns the change in parenthesis depth that `token` causes: 1, -1 or 0. */
export const getDepthChange = (token: Token): number => Number(isWord(token, '(')) - Number(isWord(token, ')'));

/** Creates a token that is not in the script. `sql` includes its leading whitespace. */
export const createSyntheticToken = (kind: Token['kind'], value: string, sql = value): Token => ({
  kind,
  value,
  sql,
  start: 0,
  end: 0,
  startsLine: false,
});

export const formatTokens = (tokens: Token[]): string =>
  tokens
    .map((token) => token.sql)
    .join('')
    .trim();

// The HiveQL lexer. Its rules for comments, string literals and quoted identifiers are those of Hive's `HiveLexer.g`.

export interface SqlToken {
  /** `name` is an identifier in backticks, and `hint` is a block comment that starts with a plus sign. */
  kind: 'space' | 'comment' | 'hint' | 'string' | 'name' | 'word' | 'symbol';
  /** The source text, including quotes and comment delimiters. */
  text: string;
  start: number;
  end: number;
  /** True if the closing delimiter is missing, in which case the token extends to the end of the input. */
  isUnterminated: boolean;
}

const PATTERNS: [kind: SqlToken['kind'], pattern: RegExp][] = [
  ['space', /\s+/y],
  ['comment', /--[^\r\n]*/y],
  ['name', /(?:`[^`]*`)+/y],
  // A `${variable}` is part of a word, because it is substituted before Hive tokenizes the statement.
  ['word', /(?:[\p{L}\p{M}\p{N}_]+|\$\$?\{[^{}\s]*\})+/uy],
];

const ESCAPES: Record<string, string> = {
  '0': '\0',
  b: '\b',
  n: '\n',
  r: '\r',
  t: '\t',
  Z: '\x1a',
  '%': '\\%',
  _: '\\_',
};

/**
 * Returns the offset of the first unescaped character at or after `start` that is in `characters`, or -1 if there is
 * none.
 */
export function findUnescapedCharacter(sql: string, start: number, characters: string): number {
  for (let offset = start; offset < sql.length; offset++) {
    if (characters.includes(sql[offset]!)) return offset;
    if (sql[offset] === '\\') offset++;
  }
  return -1;
}

/** Returns the token at offset `start`, or undefined at the end of `sql`. */
export function readToken(sql: string, start: number): SqlToken | undefined {
  const createToken = (kind: SqlToken['kind'], end: number, isUnterminated = false): SqlToken => ({
    kind,
    text: sql.slice(start, end),
    start,
    end,
    isUnterminated,
  });
  const createDelimitedToken = (kind: SqlToken['kind'], closingOffset: number, delimiterLength: number) =>
    closingOffset < 0 ? createToken(kind, sql.length, true) : createToken(kind, closingOffset + delimiterLength);

  const character = sql[start];
  if (character === undefined) return undefined;
  if (character === "'" || character === '"')
    return createDelimitedToken('string', findUnescapedCharacter(sql, start + 1, character), 1);
  if (sql.startsWith('/*', start))
    return createDelimitedToken(sql[start + 2] === '+' ? 'hint' : 'comment', sql.indexOf('*/', start + 2), 2);
  for (const [kind, pattern] of PATTERNS) {
    pattern.lastIndex = start;
    if (pattern.test(sql)) return createToken(kind, pattern.lastIndex);
  }
  if (character === '`') return createToken('name', sql.length, true);
  return createToken('symbol', start + String.fromCodePoint(sql.codePointAt(start)!).length);
}

/** Returns every token of `sql`, including whitespace and comments, so their texts concatenate to `sql`. */
export function tokenizeSql(sql: string): SqlToken[] {
  const tokens: SqlToken[] = [];
  for (let token = readToken(sql, 0); token; token = readToken(sql, token.end)) tokens.push(token);
  return tokens;
}

export const isCommentOrHint = ({ kind }: SqlToken): boolean => kind === 'comment' || kind === 'hint';

/** Returns the identifier that a `word` or `name` token denotes. */
export const getIdentifier = ({ kind, text }: SqlToken): string =>
  kind === 'name' ? text.slice(1, -1).replaceAll('``', '`') : text;

/** Returns the value of a string literal whose text between the quotes is `body`. */
export const unescapeLiteral = (body: string): string =>
  body.replace(/\\(?:u([\da-fA-F]{4})|([01][0-7]{2})|([^]))/g, (_, hex?: string, octal?: string, character = '') =>
    hex || octal
      ? String.fromCharCode(parseInt(hex ?? octal!, hex ? 16 : 8))
      : (ESCAPES[character as string] ?? (character as string)),
  );

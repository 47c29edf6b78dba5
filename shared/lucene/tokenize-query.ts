/** A token of a Lucene query string. The texts of all tokens concatenate to the query. */
export interface QueryToken {
  kind: 'space' | 'open' | 'close' | 'modifier' | 'field' | 'phrase' | 'range' | 'regex' | 'localParams' | 'term';
  text: string;
  offset: number;
}

export const PHRASE = String.raw`"(?:[^"\\]|\\[^])*"`;

const TOKEN_PATTERNS: Record<QueryToken['kind'], string> = {
  space: String.raw`\s+`,
  open: String.raw`\(`,
  close: String.raw`\)`,
  modifier: String.raw`(?<!:)[-+!]`,
  field: String.raw`(?:[^\s()[\]{}"/:\\]|\\[^])+\s*:`,
  phrase: PHRASE,
  localParams: String.raw`\{!(?:${PHRASE}|[^}"])*\}`,
  range: String.raw`[[{](?:${PHRASE}|[^\]}"])*[\]}]`,
  regex: String.raw`/(?:[^/\\]|\\[^])*/`,
  term: String.raw`(?:[^\s()[\]{}"\\]|\\[^])+|[^]`,
};

const TOKEN_KINDS = Object.keys(TOKEN_PATTERNS) as QueryToken['kind'][];
const TOKEN = new RegExp(TOKEN_KINDS.map((kind) => `(${TOKEN_PATTERNS[kind]})`).join('|'), 'g');

/** Accepts any text. A character that starts no valid token becomes a `term`, and the server reports the syntax error. */
export function tokenizeQuery(query: string): QueryToken[] {
  return Array.from(query.matchAll(TOKEN), (match) => ({
    kind: TOKEN_KINDS.find((_, index) => match[index + 1] !== undefined)!,
    text: match[0],
    offset: match.index,
  }));
}

export const joinTokens = (tokens: QueryToken[]): string => tokens.map(({ text }) => text).join('');

/** Splits `tokens` at each `operator` outside parentheses. The operator's own tokens are omitted. */
export function splitTokensAtOperator(tokens: QueryToken[], operator: 'AND' | 'OR'): QueryToken[][] {
  const symbol = operator === 'AND' ? '&&' : '||';
  const operands: QueryToken[][] = [[]];
  let depth = 0;
  for (const token of tokens) {
    if (token.kind === 'open') depth++;
    if (token.kind === 'close') depth--;
    if (depth === 0 && (token.text === operator || token.text === symbol)) operands.push([]);
    else operands.at(-1)!.push(token);
  }
  return operands;
}

/** A field name in a query. `text` is its escaped form at `offset`. */
export interface FieldReference {
  name: string;
  text: string;
  offset: number;
}

/** Returns the fields that `tokens` search, including the operand of Elasticsearch's `_exists_`. */
export function findFieldReferences(tokens: QueryToken[]): FieldReference[] {
  const significant = tokens.filter(({ kind }) => kind !== 'space');
  return significant.flatMap(({ kind, text: tokenText, offset }, index) => {
    const isExistsOperand = kind === 'term' && significant[index - 1]?.text === '_exists_:';
    if (kind !== 'field' && !isExistsOperand) return [];
    const text = isExistsOperand ? tokenText : tokenText.slice(0, -1).trimEnd();
    return text === '_exists_' ? [] : { name: text.replace(/\\([^])/g, '$1'), text, offset };
  });
}

/** Returns `query` with the field of `reference` renamed to `name`. */
export const replaceFieldReference = (query: string, { text, offset }: FieldReference, name: string): string =>
  query.slice(0, offset) + name.replace(/[\s:/()[\]{}"\\]/g, '\\$&') + query.slice(offset + text.length);

import type { TableName } from '#shared/connectors/hive/sql.ts';
import { parseHiveType } from '#shared/connectors/hive/types.ts';
import { assertWithinLimit } from './script-limits.ts';
import type { ColumnDefinition, CreateTable, Insert, PartitionSpec, Property, Statement } from './statement.ts';
import { getDepthChange, StatementParseError, isAnyOf, isWord, type Token, type TokenStream } from './tokens.ts';

/** Matches the start of Chinese prose, Markdown, or client output after a statement. */
const NOT_SQL = /^\s*(?:\p{Script=Han}|[#+|]|``$|OK$|Time$|INFO$)/u;

/** Matches a token that cannot end a statement. */
const CONTINUATION_TOKEN = /^(,|=|select|from|as|by|and|or|where|on|join)$/i;

/** Returns the token as text. A string literal is redacted because it may be a password. */
function formatRedactedToken({ kind, value }: Token): string {
  if (kind === 'string') return "'…'";
  return kind === 'name' ? `\`${value}\`` : value;
}

/** Whether a statement without a semicolon ends at `previous` and prose starts at the next token. */
const isProseStart = (previous: Token | undefined, tokens: TokenStream) =>
  previous !== undefined &&
  tokens.peek().startsLine &&
  !CONTINUATION_TOKEN.test(previous.value) &&
  NOT_SQL.test(formatRedactedToken(tokens.peek())) &&
  !tokens.hasTerminatorAhead();

/** Consumes and returns the tokens up to the end of the statement, or up to one of `stopWords` outside parentheses. */
function readRemainingTokens(tokens: TokenStream, ...stopWords: string[]): Token[] {
  const remainingTokens: Token[] = [];
  for (let depth = 0; ;) {
    const next = tokens.peek();
    if (depth === 0 && (isProseStart(remainingTokens.at(-1), tokens) || isAnyOf(next, ...stopWords)))
      return remainingTokens;
    if (isWord(next, ';') || tokens.isAtNewStatement()) return depth > 0 ? tokens.throwExpected(')') : remainingTokens;
    assertWithinLimit('depth', (depth += getDepthChange(next)));
    if (depth < 0) tokens.throwExpected(';');
    remainingTokens.push(tokens.consumeToken());
  }
}

function readTableName(tokens: TokenStream): TableName {
  // SHOW CREATE TABLE puts the database and table names in one pair of backticks.
  const parts = tokens.parseName().split('.');
  if (tokens.acceptWords('.')) parts.push(tokens.parseName());
  const [table, database] = parts.map((part) => (part.includes('${') ? part : part.toLowerCase())).reverse();
  return { database, table: table! };
}

/**
 * Consumes a column type and returns its text, without the comments and constraints that may occur at any depth. Adds a
 * constraint to `table.unsupportedClauses`.
 */
function readTypeText(tokens: TokenStream, table: CreateTable): string {
  const parts: string[] = [];
  for (let depth = 0; ;) {
    const next = tokens.peek();
    if (next.kind === 'end' || isWord(next, ';') || (depth === 0 && isAnyOf(next, ',', ')'))) return parts.join('');
    const lastCharacter = parts.at(-1)?.at(-1) ?? '';
    // A struct member may be named `comment`, so the word is a keyword only after a type.
    if (/[\w>)]/.test(lastCharacter) && tokens.acceptWords('comment')) tokens.parseString();
    else if (tokens.acceptWords('not', 'null')) table.unsupportedClauses.push('NOT NULL');
    else {
      assertWithinLimit('depth', (depth += Number(isAnyOf(next, '<', '(')) - Number(isAnyOf(next, '>', ')'))));
      const separator = next.kind === 'word' && /\w/.test(lastCharacter) ? ' ' : '';
      parts.push(separator + formatRedactedToken(tokens.consumeToken()));
    }
  }
}

function parseColumn(tokens: TokenStream, table: CreateTable): ColumnDefinition {
  const name = tokens.parseName();
  const { start } = tokens.peek();
  const text = readTypeText(tokens, table);
  const type = parseHiveType(text)?.native?.name;
  if (type === undefined)
    throw new StatementParseError(start, 'script.bad-type', { column: name, type: text.slice(0, 60) });
  return { name, type };
}

function parseProperties(tokens: TokenStream): Property[] {
  return tokens.parseList(() => {
    const offset = tokens.peek().start;
    const name = tokens.parseString().trim();
    tokens.expectWords('=');
    return { name, value: tokens.parseString(), offset };
  });
}

/** The SerDe property that each clause of ROW FORMAT DELIMITED sets. */
const DELIMITER_PROPERTIES = {
  'fields terminated by': 'field.delim',
  'escaped by': 'escape.delim',
  'collection items terminated by': 'collection.delim',
  'map keys terminated by': 'mapkey.delim',
  'lines terminated by': 'line.delim',
  'null defined as': 'serialization.null.format',
};

/** Parses one clause into `table`. Returns false if the next tokens are not a clause. */
function parseTableClause(tokens: TokenStream, table: CreateTable): boolean {
  const offset = tokens.peek().start;
  const acceptPhrase = (...phrases: string[]) => phrases.some((phrase) => tokens.acceptWords(...phrase.split(' ')));
  const skipList = () => tokens.parseList(() => readRemainingTokens(tokens, ',', ')'));
  const [, name] = Object.entries(DELIMITER_PROPERTIES).find(([phrase]) => acceptPhrase(phrase)) ?? [];
  if (name) table.properties.push({ name, value: tokens.parseString(), offset });
  else if (acceptPhrase('comment')) tokens.parseString();
  else if (acceptPhrase('row format serde')) table.serde = tokens.parseString().trim();
  else if (acceptPhrase('outputformat')) table.outputFormat = tokens.parseString();
  else if (acceptPhrase('partitioned by')) table.partitionColumns = tokens.parseList(() => parseColumn(tokens, table));
  else if (acceptPhrase('clustered by')) {
    table.unsupportedClauses.push('CLUSTERED BY');
    skipList();
    if (acceptPhrase('sorted by')) skipList();
    tokens.expectWords('into');
    tokens.parseName();
    tokens.expectWords('buckets');
  } else if (acceptPhrase('skewed by')) {
    table.unsupportedClauses.push('SKEWED BY');
    skipList();
    tokens.expectWords('on');
    skipList();
    acceptPhrase('stored as directories');
  } else if (acceptPhrase('with serdeproperties', 'tblproperties')) table.properties.push(...parseProperties(tokens));
  else if (acceptPhrase('stored by')) table.storedBy = tokens.consumeToken().value.trim();
  else if (acceptPhrase('stored as'))
    table.storedAs = acceptPhrase('inputformat') ? tokens.parseString() : tokens.parseName();
  else if (acceptPhrase('location')) table.location = tokens.parseString();
  else if (acceptPhrase('like')) table.like = readTableName(tokens);
  else if (acceptPhrase('as')) table.query = parseQuery(tokens);
  else return acceptPhrase('row format delimited');
  return true;
}

function parseCreateTable(tokens: TokenStream, modifiers: string[]): CreateTable {
  const ifNotExists = tokens.acceptWords('if', 'not', 'exists');
  const table: CreateTable = {
    kind: 'create',
    table: readTableName(tokens),
    modifiers,
    ifNotExists,
    columns: [],
    partitionColumns: [],
    unsupportedClauses: [],
    properties: [],
  };
  if (isWord(tokens.peek(), '(')) table.columns = tokens.parseList(() => parseColumn(tokens, table));
  while (!table.query && parseTableClause(tokens, table));
  if (table.columns.length === 0 && !table.query && !table.like) tokens.throwExpected('(');
  return table;
}

function parseQuery(tokens: TokenStream): Token[] {
  if (!isAnyOf(tokens.peek(), 'select', 'with', '(', 'values', 'from')) tokens.throwExpected('SELECT');
  return readRemainingTokens(tokens);
}

function parsePartitionValue(tokens: TokenStream): PartitionSpec[number] {
  const name = tokens.parseName().toLowerCase();
  const valueTokens = tokens.acceptWords('=') ? readRemainingTokens(tokens, ',', ')') : undefined;
  // The type name of a literal such as DATE '2024-03-01' is not part of its value.
  if (valueTokens?.[1]?.kind === 'string' && isAnyOf(valueTokens[0], 'date', 'timestamp')) valueTokens.shift();
  const call = valueTokens?.find((token) => isAnyOf(token, '(', 'current_date', 'current_timestamp'));
  if (call) throw new StatementParseError(call.start, 'script.expected', { expected: "'…'", found: call.value });
  return { name, value: valueTokens?.map((token) => token.value).join('') };
}

/** Reads the SELECT of a multi-insert, and returns it with `fromClause` after its select list. */
function readMultiInsertQuery(tokens: TokenStream, fromClause: Token[]): Token[] {
  const query = readRemainingTokens(tokens, 'insert');
  let depth = 0;
  const clauseIndex = query.findIndex(
    (token, index) =>
      (depth += getDepthChange(token)) === 0 &&
      (isAnyOf(token, 'where', 'having', 'limit', 'lateral') || isWord(query[index + 1], 'by')),
  );
  return clauseIndex < 0
    ? [...query, ...fromClause]
    : [...query.slice(0, clauseIndex), ...fromClause, ...query.slice(clauseIndex)];
}

function parseInsert(tokens: TokenStream, withClause: Token[], fromClause: Token[]): Insert {
  const overwrite = tokens.acceptWords('overwrite');
  if (!overwrite) tokens.expectWords('into');
  tokens.acceptWords('table');
  const table = readTableName(tokens);
  const partition = tokens.acceptWords('partition') ? tokens.parseList(() => parsePartitionValue(tokens)) : [];
  const ifNotExists = tokens.acceptWords('if', 'not', 'exists');
  const startsSubquery = tokens.startsWith('(', 'select');
  const columns =
    isWord(tokens.peek(), '(') && !startsSubquery
      ? tokens.parseList(() => tokens.parseName().toLowerCase())
      : undefined;
  tokens.tokenCounter.addTokens(withClause.length + fromClause.length);
  const select = fromClause.length > 0 ? readMultiInsertQuery(tokens, fromClause) : parseQuery(tokens);
  return { kind: 'insert', table, overwrite, ifNotExists, partition, columns, query: [...withClause, ...select] };
}

/**
 * Parses an INSERT or a query. In `WITH … INSERT` and `FROM … INSERT … INSERT …`, part of the query precedes the
 * INSERT.
 */
function parseInsertsOrQuery(tokens: TokenStream, offset: number): Statement[] {
  const withClause = isWord(tokens.peek(), 'with') ? readRemainingTokens(tokens, 'insert', 'select', 'from') : [];
  const fromClause = isWord(tokens.peek(), 'from') ? readRemainingTokens(tokens, 'insert', 'select') : [];
  if (fromClause[0]) fromClause[0] = { ...fromClause[0], sql: ` ${fromClause[0].sql.trim()}` };
  const inserts: Statement[] = [];
  while ((inserts.length === 0 || fromClause.length > 0) && tokens.acceptWords('insert')) {
    if (tokens.startsWith('overwrite', 'local') || tokens.startsWith('overwrite', 'directory')) break;
    inserts.push({ offset, ...parseInsert(tokens, withClause, fromClause) });
  }
  if (inserts.length > 0) return inserts;
  const [first] = readRemainingTokens(tokens);
  if (isWord(first, 'select')) return [{ offset, kind: 'harmless', keywords: 'SELECT' }];
  const keywords = isWord(first, 'overwrite') ? 'INSERT OVERWRITE DIRECTORY' : 'WITH';
  return [{ offset, kind: 'unsupported', keywords }];
}

/** Parses what follows the table name in TRUNCATE, DELETE or DROP PARTITION. See `Delete.scope`. */
function parseDeleteScope(tokens: TokenStream): PartitionSpec | undefined {
  const parseEntry = () => {
    const [name, operator, value, extraToken] = readRemainingTokens(tokens, ',', ')');
    return isWord(operator, '=') && value && !extraToken
      ? { name: name!.value.toLowerCase(), value: value.value }
      : null;
  };
  const entries = tokens.acceptWords('partition') ? tokens.parseList(parseEntry) : [];
  const isComplete = readRemainingTokens(tokens).every((token) => isAnyOf(token, 'purge', 'force'));
  return isComplete && entries.every((entry) => entry !== null) ? entries : undefined;
}

/** Consumes the rest of a statement that no job can express, and that changes only `tables` if they are given. */
function skipUnsupported(tokens: TokenStream, offset: number, keywords: string, tables?: TableName[]): Statement {
  // LOAD DATA, MSCK and EXCHANGE PARTITION name a table after the keyword TABLE.
  while (tables && (readRemainingTokens(tokens, 'table'), tokens.acceptWords('table')))
    tables.push(readTableName(tokens));
  readRemainingTokens(tokens);
  return { offset, kind: 'unsupported', keywords, tables };
}

function parseAlterTable(tokens: TokenStream, offset: number): Statement {
  const table = readTableName(tokens);
  if (tokens.acceptWords('set', 'tblproperties') || tokens.acceptWords('set', 'serdeproperties'))
    return { offset, kind: 'alter', table, properties: parseProperties(tokens) };
  if (tokens.acceptWords('rename', 'to'))
    return { offset, kind: 'unsupported', keywords: 'RENAME TO', tables: [table, readTableName(tokens)] };
  if (tokens.acceptWords('drop') && (tokens.acceptWords('if', 'exists') || tokens.startsWith('partition')))
    return { offset, kind: 'delete', table, keywords: 'DROP PARTITION', scope: parseDeleteScope(tokens) };
  return skipUnsupported(tokens, offset, 'ALTER TABLE', [table]);
}

function parseCreate(tokens: TokenStream, offset: number): Statement {
  tokens.acceptWords('or', 'replace');
  const modifiers: string[] = [];
  while (isAnyOf(tokens.peek(), 'external', 'temporary', 'transactional', 'managed'))
    modifiers.push(tokens.consumeToken().value.toLowerCase());
  if (tokens.acceptWords('table')) return { offset, ...parseCreateTable(tokens, modifiers) };
  const objectType = tokens.parseName().toUpperCase();
  const keywords = `CREATE ${objectType}`;
  if (objectType === 'FUNCTION' || objectType === 'MACRO') {
    const functionName = readTableName(tokens).table;
    readRemainingTokens(tokens);
    return { offset, kind: 'unsupported', keywords, tables: [], functionName };
  }
  if (objectType !== 'VIEW')
    return skipUnsupported(tokens, offset, keywords, /^(DATABASE|SCHEMA)$/.test(objectType) ? [] : undefined);
  // Under IF NOT EXISTS, an existing view may have another query.
  const ifNotExists = tokens.acceptWords('if', 'not', 'exists');
  const table = readTableName(tokens);
  return !ifNotExists && tokens.acceptWords('as')
    ? { offset, kind: 'view', table, query: parseQuery(tokens) }
    : skipUnsupported(tokens, offset, keywords, [table]);
}

function parseDrop(tokens: TokenStream, offset: number): Statement {
  tokens.acceptWords('temporary');
  const objectType = tokens.parseName().toUpperCase();
  if (objectType !== 'TABLE' && objectType !== 'VIEW')
    return skipUnsupported(
      tokens,
      offset,
      `DROP ${objectType}`,
      /^(FUNCTION|MACRO)$/.test(objectType) ? [] : undefined,
    );
  tokens.acceptWords('if', 'exists');
  const table = readTableName(tokens);
  tokens.acceptWords('purge');
  return { offset, kind: 'drop', table };
}

/** The allow-list of statements, other than queries, that change no data. */
const HARMLESS_KEYWORDS = ['SHOW', 'DESC', 'DESCRIBE', 'ANALYZE'];

function parseCommand(tokens: TokenStream, offset: number): Statement {
  const keywords = tokens.consumeToken().value.toUpperCase();
  if (keywords === 'CREATE') return parseCreate(tokens, offset);
  if (keywords === 'DROP') return parseDrop(tokens, offset);
  if (keywords === 'USE') return { offset, kind: 'use', database: readTableName(tokens).table };
  if (keywords === 'ALTER' && tokens.acceptWords('table')) return parseAlterTable(tokens, offset);
  if (keywords === 'TRUNCATE' || keywords === 'DELETE') {
    tokens.acceptWords(keywords === 'DELETE' ? 'from' : 'table');
    return { offset, kind: 'delete', table: readTableName(tokens), keywords, scope: parseDeleteScope(tokens) };
  }
  if (keywords === 'UPDATE' || (keywords === 'MERGE' && tokens.acceptWords('into')))
    return skipUnsupported(tokens, offset, keywords, [readTableName(tokens)]);
  if (keywords === 'LOAD') return skipUnsupported(tokens, offset, 'LOAD DATA', []);
  if (!HARMLESS_KEYWORDS.includes(keywords))
    return skipUnsupported(tokens, offset, keywords, keywords === 'MSCK' ? [] : undefined);
  readRemainingTokens(tokens);
  return { offset, kind: 'harmless', keywords };
}

/** Parses one statement up to its semicolon. Returns several statements for a multi-insert. */
export function parseStatement(tokens: TokenStream): Statement[] {
  const offset = tokens.peek().start;
  if (isAnyOf(tokens.peek(), 'with', 'from', 'insert', 'select')) return parseInsertsOrQuery(tokens, offset);
  return [parseCommand(tokens, offset)];
}

import { stripVTControlCharacters } from 'node:util';
import { parseTableName } from '#shared/connectors/hive/sql.ts';
import type { ScriptImport } from '#shared/model/script-import.ts';
import { parseStatement } from './parse-statement.ts';
import { assertWithinLimit, TokenCounter } from './script-limits.ts';
import type { Statement } from './statement.ts';
import {
  StatementParseError,
  isWord,
  matchAtOffset,
  NEW_STATEMENT,
  skipStatementSeparators,
  TokenStream,
} from './tokens.ts';

export interface Script extends Pick<ScriptImport, 'invalidStatements' | 'skippedText'> {
  statements: Statement[];
  getLineNumber: (offset: number) => number;
}

/** Matches the start of a query. These keywords can also occur inside a statement or start a sentence. */
const QUERY_START =
  /(?:select\s+\S|with\s+\S+\s+as\s*\(|from\s*\(|from\s[^;]{1,4000}?\binsert\s+(?:into|overwrite)\b|(?:desc|describe|show)\s[^;\n]*;)/iy;
/** Matches statements with unquoted values, which extend to the end of the line. */
const UNQUOTED_STATEMENT = /(?:set\s+([\w.:-]+)\s*=([^;\n]*)|(add|list|delete)\s+(jar|file|archive)s?\b[^;\n]*)/iy;
/**
 * Matches text that makes the next statement its operand: EXPLAIN, a variable that may contain it, or a SET without a
 * value.
 */
const OPERAND_PREFIX = /(?:[^\n;]*["'`(])?explain\b|\$\{[^{}\s]*\}(?=[ \t]*$)|set\s+[\w.:-]+\s*=(?=[ \t]*$)/imy;
/** Matches an EXPLAIN option, or any other word that is alone on its line. */
const EXPLAIN_OPTION =
  /(?:extended|formatted|dependency|logical|authorization|analyze|reoptimization|locks|ast|cbo|cost|joincost|codegen|vectorization|only|summary|operator|expression|detail|debug|ddl|rewrite)\b|\w+(?=[ \t]*$)/imy;
const EXIT = /(?:(?:exit|quit)\s*;|!(?:exit|quit|q)\b)/iy;
/** Matches a statement that starts with WITH or FROM, in which a later line may start with INSERT. */
const INSERT_PREFIX = /^(?:with|from)\b/i;
const THROUGH_SEMICOLON = /[^]*?(?:;[ \t]*(?:--.*)?$|(?![^]))/my;
const LINE = /.*/y;
const CLIENT_PROMPT = /^[ \t]*(?:(?:hive(?: \(\w+\))?|spark-sql|beeline|\d+: jdbc:\S*)>|(?:\. ?)+>|(?<= {2})>(?= ))/gm;
/** Matches the start of a statement that changes one table, and captures that table's name. */
const CHANGED_TABLE_NAME =
  /(?:(?:create|alter|drop|truncate)\s+(?:\w+\s+){0,3}?table\s+(?:if\s+(?:not\s+)?exists\s+)?|insert\s+(?:into\s+(?:table\s+)?|overwrite\s+table\s+))([^\s(;]+)/iy;
/** Matches the client commands that only print or format output. */
const HARMLESS_COMMAND =
  /^(?:set(?:\s+[\w.:-]+)?\s*;|!(?:set|tables?|columns?|describe|outputformat|echo|verbose|brief)\b)/i;
/** Matches the start of a command that the parser does not support, and that needs no semicolon to be recognized. */
const UNKNOWN_COMMAND =
  /^(?:dfs\s+-|![a-z]|source\s+\S+\s*$|(?:cache|uncache|import|export|replace|refresh|lock)\s+(?:external\s+)?table\b)/i;
const HANDLER_OR_NEXT = /(stored\s*by)|\n[ \t]*(?:create|insert|drop)\s/gi;
const MAX_EXCERPT_LENGTH = 60;

function createLineNumberFinder(text: string): (offset: number) => number {
  const lineStarts = [0];
  for (let offset = 0; (offset = text.indexOf('\n', offset) + 1) > 0;) lineStarts.push(offset);
  return (offset) => {
    let [low, high] = [0, lineStarts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (lineStarts[middle]! <= offset) low = middle;
      else high = middle;
    }
    return low + 1;
  };
}

function readStatement(
  text: string,
  offset: number,
  tokenCounter: TokenCounter,
  allowsMixedQuotes: boolean,
): { statements: Statement[]; end: number } {
  const tokens = new TokenStream(text, offset, tokenCounter, allowsMixedQuotes);
  const statements = parseStatement(tokens);
  const end = tokens.offset;
  const trailingSpace = matchAtOffset(/\s*(?:--.*\s*)*/y, text, end)![0];
  // Without a semicolon, a statement ends at the end of its line, unless the next line continues it with an
  // unrecognized clause.
  const isContinued =
    !trailingSpace.includes('\n') ||
    matchAtOffset(/(?:stored|tblproperties|with\s+serde|row\s+format|[(),'‘’])/iy, text, end + trailingSpace.length);
  if (isContinued && !tokens.isAtNewStatement() && !isWord(tokens.peek(), ';')) tokens.throwExpected(';');
  return { statements, end };
}

function readStatementLeniently(
  text: string,
  offset: number,
  tokenCounter: TokenCounter,
): ReturnType<typeof readStatement> {
  try {
    return readStatement(text, offset, tokenCounter, false);
  } catch (error) {
    if (!(error instanceof StatementParseError)) throw error;
    try {
      return readStatement(text, offset, tokenCounter, true);
    } catch (secondError) {
      throw secondError instanceof StatementParseError ? error : secondError;
    }
  }
}

/**
 * Returns the offset after the statement at `offset`. An unparsable statement ends at the next line that ends with a
 * semicolon.
 */
function findStatementEnd(text: string, offset: number, tokenCounter: TokenCounter): number {
  try {
    return readStatementLeniently(text, offset, tokenCounter).end;
  } catch (error) {
    if (!(error instanceof StatementParseError)) throw error;
    return offset + matchAtOffset(THROUGH_SEMICOLON, text, offset)![0].length;
  }
}

/** Returns the first word of `line` in upper case, as the name of a statement that was not parsed. */
const getLeadingKeyword = (line: string) => /^!?[a-z]{1,20}\b/i.exec(line)?.[0].toUpperCase() ?? 'STATEMENT';

/**
 * Returns the statement that represents the unparsable text at `offset`. It is `unparsable` if that text creates a
 * handler table, so that later statements do not overwrite it as a native table.
 */
function describeInvalidStatement(text: string, offset: number, line: string): Statement {
  const table = parseTableName(
    matchAtOffset(CHANGED_TABLE_NAME, text, offset)?.[1]!.replaceAll('`', '').toLowerCase() ?? '',
  );
  const keywords = getLeadingKeyword(line);
  return table && keywords === 'CREATE' && matchAtOffset(HANDLER_OR_NEXT, text, offset)?.[1]
    ? { offset, kind: 'unparsable', table }
    : { offset, kind: 'unsupported', keywords, tables: table && [table] };
}

/**
 * Returns the length of the unrecognized command at the start of `line`, or 0 if the line is prose. A line that ends
 * with a semicolon is a command, unless it starts as Chinese prose or a heading does.
 */
function measureUnknownCommand(line: string): number {
  const [terminatedText = ''] = /^(?![\p{Script=Han}#])[^;]*;\s*/u.exec(line) ?? [];
  const remainder = line.slice(terminatedText.length);
  const isTerminated =
    terminatedText !== '' && (/^(--|$)/.test(remainder) || matchAtOffset(NEW_STATEMENT, remainder, 0));
  if (isTerminated) return terminatedText.length;
  return UNKNOWN_COMMAND.test(line) ? line.length : 0;
}

/**
 * Returns the start of `line`, truncated after any keyword that suggests a secret, because skipped text may contain a
 * password.
 */
const formatRedactedExcerpt = (line: string) =>
  line
    .trim()
    .replace(/(pass|pwd|secret|token|key|密码|:\/\/[^/\s:]*:).*/i, '$1…')
    .slice(0, MAX_EXCERPT_LENGTH);

/**
 * Parses the statements in `input`, which may also contain prose. An unparsable statement does not affect the others.
 */
export function parseScript(input: string): Script {
  assertWithinLimit('scriptCharacters', input.length);
  const tokenCounter = new TokenCounter();
  const text = stripVTControlCharacters(input)
    .replace(/\r\n?|[\u2028\u2029]/g, '\n')
    .replace(CLIENT_PROMPT, '');
  const script: Script = {
    statements: [],
    invalidStatements: [],
    skippedText: [],
    getLineNumber: createLineNumberFinder(text),
  };
  /** Whether the lines being skipped are prose or part of an unparsable statement. */
  let skipReason: 'prose' | 'unparsable' | undefined;

  /** The offset of the `OPERAND_PREFIX` whose operand comes next. */
  let prefixOffset: number | undefined;

  for (let offset = 0; offset < text.length;) {
    assertWithinLimit('scriptStatements', script.statements.length + script.skippedText.length);
    const separators = skipStatementSeparators(text, offset);
    if (separators.hasSemicolon) prefixOffset = undefined;
    if ((offset = separators.end) >= text.length) break;
    const line = matchAtOffset(LINE, text, offset)![0];
    const isInOpenComment = line.startsWith('/*');
    if (isInOpenComment || matchAtOffset(EXIT, text, offset)) {
      const end = offset + matchAtOffset(/[^;\n]*/y, text, offset)![0].length;
      if (isInOpenComment ? skipReason !== 'unparsable' : skipStatementSeparators(text, end).end < text.length)
        script.invalidStatements.push({
          line: script.getLineNumber(offset),
          reason: { code: isInOpenComment ? 'script.open-comment' : 'script.after-exit' },
        });
      break;
    }
    const isStatement =
      matchAtOffset(NEW_STATEMENT, text, offset) ||
      (skipReason !== 'unparsable' && matchAtOffset(QUERY_START, text, offset));
    const prefix =
      matchAtOffset(OPERAND_PREFIX, text, offset) ??
      (prefixOffset === undefined ? null : matchAtOffset(EXPLAIN_OPTION, text, offset));
    if (prefix && (prefixOffset === undefined || !isStatement || /^analyze/i.test(line))) {
      prefixOffset ??= offset;
      offset += prefix[0].length;
      continue;
    }
    const operatorOffset = prefixOffset;
    prefixOffset = undefined;
    if (operatorOffset !== undefined && isStatement) {
      script.statements.push({
        offset: operatorOffset,
        kind: 'non-executable',
        keywords: /^set\b/i.test(text.slice(operatorOffset, operatorOffset + 4)) ? 'SET' : 'EXPLAIN',
      });
      [offset, skipReason] = [findStatementEnd(text, offset, tokenCounter), undefined];
      continue;
    }
    const unquotedMatch = matchAtOffset(UNQUOTED_STATEMENT, text, offset);
    if (unquotedMatch) {
      const [statementText, name, value = '', verb, resourceType] = unquotedMatch;
      script.statements.push(
        name
          ? { offset, kind: 'set', name, value: value.trim() }
          : { offset, kind: 'harmless', keywords: `${verb} ${resourceType}`.toUpperCase() },
      );
      [offset, skipReason] = [offset + statementText.length, undefined];
    } else if (isStatement) {
      try {
        const { statements, end } = readStatementLeniently(text, offset, tokenCounter);
        script.statements.push(...statements);
        [offset, skipReason] = [end, undefined];
      } catch (error) {
        if (!(error instanceof StatementParseError)) throw error;
        // Prose may start with "Select", and a standalone query moves no data.
        const isProse = /^select/i.test(line);
        if (isProse) script.skippedText.push({ line: script.getLineNumber(offset), text: formatRedactedExcerpt(line) });
        else {
          script.invalidStatements.push({ line: script.getLineNumber(error.offset), reason: error.reason });
          script.statements.push(describeInvalidStatement(text, offset, line));
        }
        if (error.reason.code === 'script.open-comment') [offset, skipReason] = [error.offset, 'unparsable'];
        else if (INSERT_PREFIX.test(line))
          [offset, skipReason] = [findStatementEnd(text, offset, tokenCounter), undefined];
        else [offset, skipReason] = [offset + line.length, /;\s*$/.test(line) ? undefined : 'unparsable'];
      }
    } else if (skipReason !== 'unparsable' && measureUnknownCommand(line) > 0) {
      const kind = HARMLESS_COMMAND.test(line) ? 'harmless' : 'unsupported';
      script.statements.push({ offset, kind, keywords: getLeadingKeyword(line) });
      const isContinued = !line.startsWith('!') && !line.includes(';');
      [offset, skipReason] = [offset + measureUnknownCommand(line), isContinued ? 'unparsable' : undefined];
    } else {
      if (!skipReason)
        script.skippedText.push({ line: script.getLineNumber(offset), text: formatRedactedExcerpt(line) });
      skipReason = skipReason === 'unparsable' && /;\s*$/.test(line) ? undefined : (skipReason ?? 'prose');
      offset += line.length;
    }
  }
  return script;
}

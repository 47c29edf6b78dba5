import {
  Composer,
  type CST,
  type Document,
  isScalar,
  Lexer,
  LineCounter,
  type Node,
  Parser,
  Scalar,
  YAMLParseError,
} from 'yaml';
import type { Message, MessageCode, MessageParams } from '../i18n/message.ts';
import { LIMITS } from '../model/limits.ts';
import { findSourceSizeProblem, findStackProblem } from './check-job-size.ts';

/** An error in a job file. */
export interface JobProblem extends Message {
  line?: number;
}

export interface JobDocument {
  document: Document;
  /** YAML syntax errors. A document with syntax errors cannot be read or edited. */
  syntaxProblems: JobProblem[];
  createProblem: (node: unknown, code: MessageCode, params?: MessageParams) => JobProblem;
}

/**
 * Matches a non-breaking space, full-width space or full-width colon next to a key. Web pages and input methods insert
 * these characters.
 */
const CONFUSABLE_PUNCTUATION = /^ *(- )?([\u00A0\u3000]|\w+(：|:[\u00A0\u3000]))/m;

/**
 * Parses `text` with every scalar as a string, so that `007` is preserved until the key's schema determines its type.
 */
export function parseJobDocument(text: string): JobDocument {
  const lineCounter = new LineCounter();
  const createProblemAtOffset = (offset: number, code: MessageCode, params?: MessageParams): JobProblem => {
    const line = Math.max(1, lineCounter.linePos(offset).line);
    return { code, params: { ...params, line }, line };
  };
  let inputProblem = findTextProblem(text);
  const source = inputProblem ? '' : text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  inputProblem ??= findSourceSizeProblem(source);
  lineCounter.addNewLine(0);
  const parser = new Parser(lineCounter.addNewLine);
  // Unlike `parseDocument`, this stops as soon as a limit is exceeded, and its errors never quote the source, which may
  // contain a password.
  function* parseTokens(): Generator<CST.Token> {
    for (const lexeme of new Lexer().lex(inputProblem ? '' : source)) {
      yield* parser.next(lexeme);
      const problem = findStackProblem(parser.stack);
      if (problem) return void (inputProblem = createProblemAtOffset(parser.offset, problem.code, problem.params));
    }
    yield* parser.end();
  }
  const composer = new Composer({
    schema: 'failsafe',
    // `ValueReader` detects duplicate keys in linear time, and reports their names.
    uniqueKeys: false,
    logLevel: 'error',
  });
  const [firstDocument, secondDocument] = composer.compose(parseTokens(), true, source.length);
  const document = firstDocument!;
  if (secondDocument)
    document.errors.push(new YAMLParseError([secondDocument.range[0], secondDocument.range[1]], 'MULTIPLE_DOCS', ''));
  const syntaxProblems = [...document.errors, ...document.warnings].slice(0, 1).map((error) => {
    const fenceOffset = source.search(/^```/m);
    if (fenceOffset >= 0) return createProblemAtOffset(fenceOffset, 'job.fence');
    const confusableOffset = source.search(CONFUSABLE_PUNCTUATION);
    if (confusableOffset >= 0) return createProblemAtOffset(confusableOffset, 'job.lookAlike');
    if (error.code === 'TAB_AS_INDENT') return createProblemAtOffset(error.pos[0], 'job.tab');
    if (error.code === 'MULTIPLE_DOCS') return createProblemAtOffset(error.pos[0], 'job.severalDocuments');
    if (error.code === 'RESOURCE_EXHAUSTION') return createProblemAtOffset(error.pos[0], 'job.tooComplex');
    return createProblemAtOffset(error.pos[0], 'job.syntax', { reason: error.message.split(': ')[0]! });
  });
  return {
    document,
    syntaxProblems: inputProblem ? [inputProblem] : syntaxProblems,
    createProblem: (node, code, params) => createProblemAtOffset((node as Node | null)?.range?.[0] ?? 0, code, params),
  };
}

function findTextProblem(text: string): JobProblem | undefined {
  // A UTF-16 code unit is at most three UTF-8 bytes, so a short text need not be encoded to check its size.
  const isTooLarge =
    text.length * 3 > LIMITS.jobFileBytes &&
    (text.length > LIMITS.jobFileBytes || new TextEncoder().encode(text).length > LIMITS.jobFileBytes);
  if (isTooLarge) return { code: 'job.tooLarge', params: { megabytes: LIMITS.jobFileBytes / 1024 / 1024 } };
  // NUL and U+FFFD result from decoding a UTF-16 or GBK file as UTF-8.
  return text.includes('\0') || text.includes('\uFFFD') ? { code: 'job.notUtf8' } : undefined;
}

export const isUnquotedScalar = (node: unknown): node is Scalar<string> =>
  isScalar(node) && node.type === Scalar.PLAIN && node.tag === undefined;

/** Returns whether `node` is missing, empty or one of the YAML null literals. */
export const isBlankNode = (node: unknown): boolean =>
  node === null || node === undefined || (isUnquotedScalar(node) && /^(~|null|Null|NULL|)$/.test(node.value));

/**
 * The unvalidated values of a job file, as displayed in forms. Every scalar is a string, and parameters are not
 * substituted.
 */
export interface RawJob {
  from?: Record<string, unknown>;
  to?: Record<string, unknown>;
  [key: string]: unknown;
}

export function getRawJob({ document, syntaxProblems }: JobDocument): RawJob | undefined {
  if (syntaxProblems.length > 0) return undefined;
  const toRecord = (value: unknown) =>
    typeof value === 'object' && value !== null ? (value as Record<string, unknown>) : undefined;
  try {
    const values = toRecord(document.toJS()) ?? {};
    return { ...values, from: toRecord(values.from), to: toRecord(values.to) };
  } catch {
    // `toJS` throws for an unresolved alias or too many aliases. `ValueReader` reports these errors with their line
    // numbers.
    return undefined;
  }
}

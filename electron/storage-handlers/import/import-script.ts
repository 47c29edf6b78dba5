import { serializeJob } from '#shared/job/edit-job.ts';
import { createUniqueName } from '#shared/mapping/names.ts';
import { extractSecrets } from '#shared/connectors/connection-url.ts';
import { getDatasetName } from '#shared/connectors/spec-settings.ts';
import { ForagerError } from '#shared/model/errors.ts';
import type { TargetSpec } from '#shared/model/job.ts';
import type { ScriptImport } from '#shared/model/script-import.ts';
import { readToken } from '#shared/sql/lexer.ts';
import { parseScript } from '../parse/parse-script.ts';
import { assertWithinLimit, TokenCounter } from '../parse/script-limits.ts';
import { type Addresses, ScriptImporter } from './importer.ts';

const VARIABLE_PATTERN = /\$\{(hivevar:|hiveconf:|env:)?([\w.-]+)\}/g;
const ASSIGNMENT_PATTERN = /^[ \t]*set\s+(?:(hivevar:)|hiveconf:)?([\w.-]+)\s*=([^;]*)/i;
/** Matches a whole block comment or one line, so that `ASSIGNMENT_PATTERN` never matches a line inside a comment. */
const BLOCK_COMMENT_OR_LINE = /[ \t]{0,80}\/\*[^]*?(?:\*\/|$)|.+/g;
/** Limits the growth of variables that are defined in terms of each other. */
const MAX_VARIABLE_LENGTH = 1000;
const MAX_FILE_NAME_LENGTH = 80;

/** Splits `line` into its statements if one of them may be a SET. A semicolon in a string or a comment ends none. */
function splitAtAssignments(line: string): string[] {
  if (!/(?:^|;)[ \t]*set\s/i.test(line)) return [line];
  const statements: string[] = [];
  const tokenCounter = new TokenCounter();
  let start = 0;
  const lastSemicolonOffset = line.lastIndexOf(';');
  for (let token, offset = 0; offset <= lastSemicolonOffset && (token = readToken(line, offset)); offset = token.end) {
    if (token.kind !== 'space') tokenCounter.addTokens(1);
    if (token.text !== ';') continue;
    assertWithinLimit('scriptStatements', statements.push(line.slice(start, token.end)));
    start = token.end;
  }
  return [...statements, line.slice(start)];
}

/**
 * Substitutes the variables that `script` assigns. The other variables become job parameters. Adds the name of each
 * referenced variable to `variableNames`.
 */
function substituteVariables(script: string, variableNames: Set<string>): string {
  // Hive has separate namespaces, and Spark reads `${name}` from either. Undefined marks a value that is too long.
  const [variables, settings] = [new Map<string, string | undefined>(), new Map<string, string | undefined>()];
  const findValue = (namespace: string | undefined, name: string) => {
    if (namespace === 'env:') return undefined;
    return (namespace === 'hiveconf:' ? [settings, variables] : [variables, settings])
      .find((values) => values.has(name))
      ?.get(name);
  };
  let characterCount = script.length;
  assertWithinLimit('scriptCharacters', characterCount);
  if (!script.includes('${')) return script;
  const substituteInStatement = (originalText: string) => {
    const text = originalText.replace(VARIABLE_PATTERN, (reference, namespace: string | undefined, name: string) => {
      const value = findValue(namespace, name) ?? `\${${name}}`;
      variableNames.add(name);
      assertWithinLimit('scriptCharacters', (characterCount += value.length - reference.length));
      return value;
    });
    const [, namespace, name, value = ''] = ASSIGNMENT_PATTERN.exec(text) ?? [];
    if (name !== undefined)
      (namespace ? variables : settings).set(name, value.length <= MAX_VARIABLE_LENGTH ? value.trim() : undefined);
    return text;
  };
  return script.replace(BLOCK_COMMENT_OR_LINE, (line) => splitAtAssignments(line).map(substituteInStatement).join(''));
}

/** Returns the name of the target `to`, without characters that are invalid in a file name. */
function getJobFileName(to: TargetSpec): string {
  const targetName = getDatasetName(to);
  const sanitizedName = targetName.replace(/\$?\{([^|}]*)[^}]*\}/g, '$1').replace(/[^\p{L}\p{N}_.-]+/gu, '_');
  return sanitizedName.slice(0, MAX_FILE_NAME_LENGTH).replace(/^\.+|[._-]+$/g, '') || 'job';
}

/**
 * Converts the storage handler script `text` to jobs without executing it. `isNameInUse` reports whether a file name
 * already exists.
 */
export function importScript(
  text: string,
  addresses: Addresses,
  isNameInUse: (name: string) => boolean = () => false,
): ScriptImport {
  const variableNames = new Set<string>();
  const script = parseScript(substituteVariables(text, variableNames));
  const sanitizedAddresses = Object.entries(addresses).map(([store, address]) => [
    store,
    address && extractSecrets(address).url,
  ]);
  const importer = new ScriptImporter(Object.fromEntries(sanitizedAddresses) as Addresses, script, variableNames);
  for (const statement of script.statements) importer.processStatement(statement);
  importer.finalizeTables();

  const names = new Set<string>();
  const jobs = importer.jobs
    .sort((left, right) => left.offset - right.offset)
    .map(({ job, offset }) => {
      const name = createUniqueName(
        getJobFileName(job.to),
        (candidate) => names.has(candidate.toLowerCase()) || isNameInUse(candidate),
        '-',
      );
      names.add(name.toLowerCase());
      return { name, job, text: serializeJob(job), line: script.getLineNumber(offset) };
    });
  // U+FFFD results from decoding another encoding as UTF-8. It is harmless in a comment that no job contains.
  const retainedTexts = jobs.length > 0 ? jobs.map((job) => job.text) : [text];
  if (retainedTexts.some((retainedText) => retainedText.includes('\uFFFD')))
    throw new ForagerError('usage', 'script.not-utf8');
  return {
    jobs,
    findings: importer.findings.sort((left, right) => left.line - right.line),
    invalidStatements: script.invalidStatements,
    skippedText: script.skippedText,
  };
}

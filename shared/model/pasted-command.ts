import type { Secrets } from './connection.ts';
import { joinJdbcUrl, type JdbcSetting, splitJdbcUrl } from './jdbc-settings.ts';

/**
 * The connection that a Beeline or curl command line uses. `url` is empty if the command has no URL, and `url` may
 * contain secrets.
 */
export interface PastedCommand {
  url: string;
  user?: string;
  secrets: Secrets;
}

/** Splits a POSIX shell command into words, without expansion. A lone backslash, which continues a line, is omitted. */
function splitShellWords(command: string): string[] {
  const words = command.match(/(?!\\\s)(?:'[^']*'|"(?:[^"\\]|\\[^])*"|\\[^]|\S)+/g) ?? [];
  return words.map((word) =>
    word.replace(
      /'([^']*)'|"((?:[^"\\]|\\[^])*)"|\\([^])/g,
      (_, singleQuoted?: string, doubleQuoted?: string, escaped?: string) =>
        singleQuoted ?? doubleQuoted?.replace(/\\([$`"\\])/g, '$1') ?? escaped!,
    ),
  );
}

/** Separates the values of `valueOptions` (`-u x`, `-ux`, `--user x`, `--user=x`) from the operands. Other options are dropped. */
function parseArguments(words: string[], valueOptions: string[]): { options: JdbcSetting[]; operands: string[] } {
  const options: JdbcSetting[] = [];
  const operands: string[] = [];
  for (let index = 0; index < words.length; index++) {
    const word = words[index]!;
    // curl allows switches before a short option, as in `-sku`.
    const [, longName, shortName, attachedValue] = /^(?:(--[\w-]+)=?|-[fgiksSLv]*([a-zA-Z]))([^]*)$/.exec(word) ?? [];
    const name = longName ?? `-${shortName}`;
    if (attachedValue === undefined) operands.push(word);
    else if (valueOptions.includes(name)) options.push([name, attachedValue || (words[++index] ?? '')]);
  }
  return { options, operands };
}

const findValues = (options: JdbcSetting[], ...names: string[]) =>
  options.filter(([name]) => names.includes(name)).map(([, value]) => value);

function splitAtFirst(text: string, separator: string): [string, string | undefined] {
  const index = text.indexOf(separator);
  return index < 0 ? [text, undefined] : [text.slice(0, index), text.slice(index + 1)];
}

function parseBeeline(words: string[], isConnectCommand: boolean): PastedCommand {
  const { options, operands } = parseArguments(words, ['-u', '-n', '-p', '-e', '--hiveconf', '--hivevar']);
  const [operandUrl, operandUser, operandPassword] = operands;
  const [url = operandUrl?.match(/^jdbc:.*/is)?.[0] ?? ''] = findValues(options, '-u');
  const [user = isConnectCommand ? operandUser : undefined] = findValues(options, '-n');
  const [password = isConnectCommand ? operandPassword : undefined] = findValues(options, '-p');
  const parts = splitJdbcUrl(url);
  const findSettings = (option: string) =>
    findValues(options, option).map((setting): JdbcSetting => {
      const [name, value = ''] = splitAtFirst(setting, '=');
      return [name, value.replace(/[%;?#]/g, encodeURIComponent)];
    });
  parts.conf.push(...findSettings('--hiveconf'));
  parts.variables.push(...findSettings('--hivevar'));
  return { url: url && joinJdbcUrl(parts), ...(user && { user }), secrets: password ? { password } : {} };
}

function decodeBase64(encoded: string): string | undefined {
  try {
    return new TextDecoder().decode(Uint8Array.fromBase64(encoded));
  } catch {
    return undefined;
  }
}

/** Removes the request from a curl URL: the query, an Elasticsearch endpoint with its index, or the path below `/solr`. */
function toBaseUrl(url: string): string {
  const [, origin = '', path = ''] = /^((?:\w+:\/\/)?(?:[^?]*@)?[^/?#]*)([^?#]*)/.exec(url)!;
  const request = /(?<=\/solr)\/.*|(\/[^/]+)?\/_(search|count|doc|mapping|settings|bulk|stats)\b.*|\/_.*|\/$/;
  // curl's default scheme is HTTP.
  return `${origin.includes('://') ? '' : 'http://'}${origin}${path.replace(request, '')}`;
}

const CURL_VALUE_OPTIONS =
  '-u --user -H --header --url -x --proxy -U --proxy-user -d --data --data-raw --data-binary --json -e --referer -E --cert -b --cookie --pass --resolve';

function parseCurl(words: string[]): PastedCommand {
  const { options, operands } = parseArguments(words, CURL_VALUE_OPTIONS.split(' '));
  const candidates = [...findValues(options, '--url'), ...operands];
  const url =
    candidates.find((word) => /^https?:\/\//i.test(word)) ??
    candidates.find((word) => /^(.*@)?[\w.-]+:\d+(\/|\?|$)/.test(word));
  const authorization = findValues(options, '-H', '--header')
    .map((header) => /^authorization:\s*(basic|apikey)\s+(\S+)/i.exec(header))
    .find(Boolean);
  const [, scheme, token] = authorization ?? [];
  const isBasic = scheme?.toLowerCase() === 'basic';
  const [credentials = isBasic ? decodeBase64(token!) : undefined] = findValues(options, '-u', '--user');
  const [user, password] = splitAtFirst(credentials ?? '', ':');
  return {
    url: url ? toBaseUrl(url) : '',
    ...(user && { user }),
    secrets: { ...(password && { password }), ...(token && !isBasic && { apiKey: token }) },
  };
}

/**
 * Parses a pasted command. Returns undefined unless `text` is a Beeline or curl command, `!connect`, or a URL followed
 * by their options.
 */
export function parsePastedCommand(text: string): PastedCommand | undefined {
  const [, program, commandArguments] =
    /^(?:[$%#>]\s+)?(?:[^\s:]*[/\\])?(beeline|hive|curl|!connect)(?:\.exe)?\s+([^]*)$/i.exec(text) ?? [];
  if (program === undefined) {
    if (/^(-u\s+)?["']?jdbc:[^]*\s-[np]\s/i.test(text)) return parseBeeline(splitShellWords(text), false);
    return /^["']?https?:\S*\s+-/i.test(text) ? parseCurl(splitShellWords(text)) : undefined;
  }
  // A connection may have a name such as "hive prod".
  if (!/(^|\s)-|:/.test(commandArguments!)) return undefined;
  const words = splitShellWords(commandArguments!);
  return /curl/i.test(program) ? parseCurl(words) : parseBeeline(words, program.startsWith('!'));
}

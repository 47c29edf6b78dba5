export type JdbcSetting = [name: string, value: string];

/** The components of `jdbc:hive2://hosts/database;session?conf#variables`. */
export interface JdbcParts {
  /** The part of the URL before the first setting. */
  head: string;
  session: JdbcSetting[];
  conf: JdbcSetting[];
  variables: JdbcSetting[];
}

/** Splits `url` into its components. Values are not percent-decoded. */
export function splitJdbcUrl(url: string): JdbcParts {
  const parts: JdbcParts = { head: '', session: [], conf: [], variables: [] };
  // A `?` or `#` starts a section only if a setting follows that character, so a password may contain those characters.
  const [head = '', ...tokens] = url.trim().split(/(;|[?#](?=[\w.:-]+=))/);
  parts.head = head;
  let section = parts.session;
  for (let i = 0; i < tokens.length; i += 2) {
    if (tokens[i] === '?') section = parts.conf;
    if (tokens[i] === '#') section = parts.variables;
    const [name = '', ...value] = (tokens[i + 1] ?? '').split('=');
    if (name.trim()) section.push([name.trim(), value.join('=')]);
  }
  return parts;
}

export function joinJdbcUrl({ head, session, conf, variables }: JdbcParts): string {
  const formatSection = (prefix: string, settings: JdbcSetting[]) =>
    settings.length > 0 ? prefix + settings.map((setting) => setting.join('=')).join(';') : '';
  return head + formatSection(';', session) + formatSection('?', conf) + formatSection('#', variables);
}

export function decodePercentEncoding(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    // An invalid `%` sequence means that `text` was not percent-encoded.
    return text;
  }
}

import { extractSecrets, isConnectionUrl } from '#shared/connectors/connection-url.ts';
import type { Connection } from '#shared/model/connection.ts';
import { joinJdbcUrl, type JdbcSetting, splitJdbcUrl } from '#shared/model/jdbc-settings.ts';

/**
 * Removes the secrets that version 0.1.0 stored as part of `url`, as it did for a pasted command line. Each recognized
 * secret gets the source `ask`. Returns `connection` itself if its URL has no secret.
 */
export function sanitizeConnection(connection: Connection): Connection {
  const extracted = extractSecrets(connection.url);
  const secretNames = Object.keys(extracted.secrets);
  if (secretNames.length === 0 && isConnectionUrl(connection.url)) return connection;
  const url = removeUnrecognizedText(extracted.url);
  if (url === connection.url) return connection;
  const secrets = { ...Object.fromEntries(secretNames.map((name) => [name, 'ask' as const])), ...connection.secrets };
  return { ...connection, url: url || 'http://', user: connection.user ?? extracted.user, secrets };
}

/**
 * Sanitizes the URLs of `record.connections`, and their copies in every other string of `record`, such as the job and
 * error messages. Returns `record` itself if neither URL changes.
 */
export function sanitizeRunRecord<Run extends { connections: Record<'from' | 'to', Connection> }>(record: Run): Run {
  const replacements = Object.values(record.connections)
    .map((connection) => [connection.url, sanitizeConnection(connection).url] as const)
    .filter(([storedUrl, url]) => storedUrl !== url)
    // One URL may be a prefix of the other.
    .sort(([first], [second]) => second.length - first.length);
  if (replacements.length === 0) return record;
  const replaceUrls = (_key: string, value: unknown) =>
    typeof value === 'string'
      ? replacements.reduce((text, [storedUrl, url]) => text.replaceAll(storedUrl, () => url), value)
      : value;
  return JSON.parse(JSON.stringify(record, replaceUrls)) as Run;
}

/**
 * Removes unrecognized words, or an HTTP query. It retains the database and every valid JDBC setting, such as
 * `ssl=true`.
 */
function removeUnrecognizedText(url: string): string {
  if (isConnectionUrl(url)) return url;
  const shortened = /^jdbc:/i.test(url) ? removeUnrecognizedJdbcText(url) : url.replace(/[\s?].*$/s, '');
  return isConnectionUrl(shortened) ? shortened : url;
}

function removeUnrecognizedJdbcText(url: string): string {
  const parts = splitJdbcUrl(url);
  // A host list may have spaces around its commas.
  const head = parts.head.replace(/\s*,\s*/g, ',').replace(/\s.*$/s, '');
  const baseParts = { head, session: [], conf: [], variables: [] };
  const sanitizeSection = (section: 'session' | 'conf' | 'variables') =>
    parts[section].flatMap(([name, value]): JdbcSetting[] => {
      const validValue = [value, value.replace(/\s+-.*$/s, ''), value.trim().replace(/\s.*$/s, '')].find((candidate) =>
        isConnectionUrl(joinJdbcUrl({ ...baseParts, [section]: [[name, candidate]] })),
      );
      // A session setting with no value may be the part of a password that follows a semicolon.
      return validValue !== undefined && (value !== '' || section !== 'session') ? [[name, validValue]] : [];
    });
  return joinJdbcUrl({
    head,
    session: sanitizeSection('session'),
    conf: sanitizeSection('conf'),
    variables: sanitizeSection('variables'),
  });
}

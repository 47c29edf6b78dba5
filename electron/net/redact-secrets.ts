import type { Endpoint } from '#shared/model/connection.ts';
import { decodePercentEncoding, splitJdbcUrl } from '#shared/model/jdbc-settings.ts';

/**
 * A secret shorter than `MIN_SECRET_LENGTH` can occur inside ordinary words, where redacting it would corrupt the text
 * and reveal the secret.
 */
const MIN_SECRET_LENGTH = 4;

/**
 * Replaces the endpoint's secrets in `text` with `***`. A server may echo a request in an error message, which is then
 * stored.
 */
export function redactSecrets(text: string, { connection, secrets }: Endpoint): string {
  const { session, conf, variables } = splitJdbcUrl(secrets.urlSettings ?? '');
  const urlSecrets = [...session, ...conf, ...variables].map(([, value]) => decodePercentEncoding(value));
  const plainSecrets = [...Object.values(secrets), ...urlSecrets].filter(
    (secret) => secret?.length >= MIN_SECRET_LENGTH,
  );
  const basicCredentials = secrets.password ? [`${connection.user}:${secrets.password}`] : [];
  const base64Secrets = [...basicCredentials, ...plainSecrets.filter((secret) => secret.includes(':'))].map((secret) =>
    Buffer.from(secret).toString('base64'),
  );
  return [...base64Secrets, ...plainSecrets].reduce(
    (redactedText, secret) => redactedText.replaceAll(secret, '***'),
    text,
  );
}

import type { Endpoint } from '#shared/model/connection.ts';
import { getUrlAddress } from './address.ts';
import { createAwsSignatureHeaders } from './aws-signature.ts';
import type { OutgoingRequest } from './http-exchange.ts';
import { openSecurityContext } from './kerberos/security-context.ts';
import { withAbortSignal } from './timeout.ts';

export function formatBasicAuthorization(user: string, password = ''): string {
  return `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;
}

/**
 * Returns the headers that authenticate `request`. `service` is the server's principal if the connection uses Kerberos.
 */
export async function createAuthHeaders(
  endpoint: Endpoint,
  request: OutgoingRequest,
  service: string | undefined,
): Promise<Record<string, string>> {
  const { connection, secrets } = endpoint;
  if (service) return { authorization: `Negotiate ${await createNegotiateToken(endpoint, request, service)}` };
  if (connection.aws) return createAwsSignatureHeaders(connection.aws, request);
  if (secrets.apiKey) {
    // Elasticsearch displays an API key both as `id:key` and in base64, so both formats are accepted.
    const key = secrets.apiKey.trim();
    return { authorization: `ApiKey ${key.includes(':') ? Buffer.from(key).toString('base64') : key}` };
  }
  if (connection.user && secrets.password)
    return { authorization: formatBasicAuthorization(connection.user, secrets.password) };
  return {};
}

/**
 * Creates a SPNEGO token, which a server accepts only once. This needs no round trip once the service ticket is cached.
 */
async function createNegotiateToken(
  endpoint: Endpoint,
  { url, signal }: OutgoingRequest,
  service: string,
): Promise<string> {
  const context = await openSecurityContext(endpoint, service, getUrlAddress(url).host, 'spnego');
  try {
    return (await withAbortSignal(context.step(), signal)).token.toString('base64');
  } finally {
    context.release();
  }
}

import { createHash } from 'node:crypto';
import aws4, { type Credentials } from 'aws4';
import type { Connection } from '#shared/model/connection.ts';
import { ForagerError } from '#shared/model/errors.ts';
import { readOptionalFile } from './credential-file.ts';
import type { OutgoingRequest } from './http-exchange.ts';

/**
 * Returns the AWS Signature Version 4 headers. Credentials are loaded for each request, because temporary credentials
 * are rotated.
 */
export async function createAwsSignatureHeaders(
  { region, service = 'es' }: NonNullable<Connection['aws']>,
  { url, method, path, body = '' }: OutgoingRequest,
): Promise<Record<string, string>> {
  // OpenSearch Serverless requires the SHA-256 hash of `body` as a header.
  const headers = { 'x-amz-content-sha256': createHash('sha256').update(body).digest('hex') };
  const signed = aws4.sign({ host: url.host, method, path, region, service, headers }, await loadCredentials());
  return Object.fromEntries(
    Object.entries(signed.headers ?? {}).map(([name, value]) => [name.toLowerCase(), String(value)]),
  );
}

async function loadCredentials(): Promise<Credentials> {
  const { env } = process;
  if (env.AWS_ACCESS_KEY_ID && env.AWS_SECRET_ACCESS_KEY) {
    return {
      accessKeyId: env.AWS_ACCESS_KEY_ID,
      secretAccessKey: env.AWS_SECRET_ACCESS_KEY,
      sessionToken: env.AWS_SESSION_TOKEN,
    };
  }
  const profile = env.AWS_PROFILE || 'default';
  const file = env.AWS_SHARED_CREDENTIALS_FILE || '~/.aws/credentials';
  const sections = (await readOptionalFile(file)).split(/^\s*\[/m);
  const section = sections.find((text) => text.startsWith(`${profile}]`)) ?? '';
  const getProfileValue = (name: string) =>
    new RegExp(`^\\s*aws_${name}\\s*=[ \\t]*["']?([^\\s"']+)`, 'im').exec(section)?.[1];
  const [accessKeyId, secretAccessKey] = [getProfileValue('access_key_id'), getProfileValue('secret_access_key')];
  if (!accessKeyId || !secretAccessKey) throw new ForagerError('fatal', 'net.aws.noCredentials', { profile });
  return { accessKeyId, secretAccessKey, sessionToken: getProfileValue('session_token') };
}

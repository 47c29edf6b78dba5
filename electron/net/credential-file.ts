import { createReadStream } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { ForagerError } from '#shared/model/errors.ts';
import { LIMITS } from '#shared/model/limits.ts';
import { expandHomeDirectory } from './os-account.ts';

/** Reads a certificate, key or keytab file. Throws `net.unreadableFile` if the read fails. */
export async function readCredentialFile(file: string): Promise<Buffer> {
  const path = expandHomeDirectory(file);
  let bytes: Buffer;
  try {
    bytes = Buffer.concat(await createReadStream(path, { end: LIMITS.credentialFileBytes }).toArray());
  } catch (error) {
    throw new ForagerError('usage', 'net.unreadableFile', { file }, (error as Error).message);
  }
  if (bytes.length <= LIMITS.credentialFileBytes) return bytes;
  throw new ForagerError('usage', 'net.fileTooLarge', { file, megabytes: LIMITS.credentialFileBytes / 2 ** 20 });
}

/** Returns the text of a configuration file, or an empty string if the file or the home directory is unavailable. */
export async function readOptionalFile(file: string): Promise<string> {
  try {
    return await readFile(expandHomeDirectory(file), 'utf8');
  } catch {
    return '';
  }
}

/** Decodes a PEM certificate or key, trims each line and converts line endings to LF. */
export const normalizePem = (bytes: Buffer): string =>
  bytes
    .toString()
    .split(/\r\n?|\n/)
    .map((line) => line.trim())
    .join('\n');

/** Returns the only non-blank line of a password or key file. Spaces are preserved as part of the secret. */
export async function readSecretFile(file: string): Promise<string> {
  const text = new TextDecoder().decode(await readCredentialFile(file));
  if (text.includes('\0') || text.includes('\uFFFD')) throw new ForagerError('usage', 'net.secretNotUtf8', { file });
  const [secret, ...extraLines] = text.split(/[\r\n]/).filter((line) => line.trim() !== '');
  if (secret === undefined) throw new ForagerError('usage', 'net.secretEmpty', { file });
  if (extraLines.length > 0) throw new ForagerError('usage', 'net.secretLines', { file });
  return secret;
}

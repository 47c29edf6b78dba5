import { X509Certificate } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import ssh2 from 'ssh2';
import { afterAll, afterEach, expect, test, vi } from 'vitest';
import { createAwsSignatureHeaders } from './aws-signature.ts';
import { normalizePem, readSecretFile } from './credential-file.ts';
import { readKeyStore } from './tls/key-store.ts';

const directory = mkdtempSync(join(tmpdir(), 'forager-login-'));
afterAll(() => rmSync(directory, { recursive: true }));
afterEach(() => vi.unstubAllEnvs());

function writeCredentialFile(content) {
  const file = join(directory, 'login');
  writeFileSync(file, content);
  return file;
}

test.each(['pä ss', 'pä ss\n', '\ufeffpä ss\r\n', '\npä ss\n   \n\n'])('reads the secret from %j', async (content) => {
  expect(await readSecretFile(writeCredentialFile(content))).toBe('pä ss');
});

test.each([
  ['net.secretEmpty', ' \n'],
  ['net.secretLines', 'ana\npass\n'],
  ['net.secretNotUtf8', Buffer.from('\ufeffpass', 'utf16le')],
  ['net.secretNotUtf8', Buffer.from('päss', 'latin1')],
])('rejects an invalid secret file with %s', async (code, content) => {
  await expect(readSecretFile(writeCredentialFile(content))).rejects.toThrow(code);
});

const [certificate] = rootCertificates;

test.each([' \r\n', '\r', '\n    '])(
  'reads a certificate and an SSH key with the line ending %j',
  async (lineEnding) => {
    const { certificates } = await readKeyStore(
      writeCredentialFile(`\ufeff${certificate.replaceAll('\n', lineEnding)}`),
    );
    expect(certificates.map((pem) => new X509Certificate(pem).raw)).toEqual([new X509Certificate(certificate).raw]);

    const key = ssh2.utils.generateKeyPairSync('ecdsa', { bits: 256 }).private;
    expect(normalizePem(Buffer.from(key.replaceAll('\n', lineEnding)))).toBe(key);
  },
);

test('rejects a certificate with a missing line', async () => {
  await expect(readKeyStore(writeCredentialFile(certificate.replace(/\n.+/, '')))).rejects.toThrow('net.tls.badStore');
});

test('parses quoted AWS credentials, and does not read a blank value from the next line', async () => {
  const signRequest = (token) => {
    const file = writeCredentialFile(
      `[default]\r\naws_session_token =${token}\r\naws_access_key_id = "id"\r\naws_secret_access_key = k`,
    );
    vi.stubEnv('AWS_ACCESS_KEY_ID', '').stubEnv('AWS_PROFILE', '').stubEnv('AWS_SHARED_CREDENTIALS_FILE', file);
    return createAwsSignatureHeaders(
      { region: 'r' },
      { url: new URL('http://search.example.com'), method: 'GET', path: '/' },
    );
  };
  expect(await signRequest(" 't'")).toMatchObject({
    authorization: expect.stringContaining('Credential=id/'),
    'x-amz-security-token': 't',
  });
  expect(await signRequest('')).not.toHaveProperty('x-amz-security-token');
});

test('a file without an end is refused at the size limit', async () => {
  await expect(readSecretFile('/dev/zero')).rejects.toMatchObject({ record: { code: 'net.fileTooLarge' } });
});

import type { Duplex } from 'node:stream';
import ssh2, { type Client, type ServerHostKeyAlgorithm } from 'ssh2';
import type { Connection, Secrets } from '#shared/model/connection.ts';
import { ForagerError } from '#shared/model/errors.ts';
import { normalizePem, readCredentialFile, readOptionalFile } from '../credential-file.ts';
import { computeKeyFingerprint, listKnownKeys } from './known-hosts.ts';

export type SshSettings = NonNullable<Connection['ssh']>;

const AUTH_TIMEOUT_MS = 20_000;
const KEEP_ALIVE_MS = 30_000;
const RSA_ALGORITHMS: ServerHostKeyAlgorithm[] = ['rsa-sha2-512', 'rsa-sha2-256', 'ssh-rsa'];

/** Authenticates over `socket`. The host key is verified before any password or signature is sent. */
export async function authenticateSsh(
  socket: Duplex,
  settings: SshSettings,
  { sshPassword }: Secrets,
): Promise<Client> {
  const { host, port = 22, user, keyFile, hostKey } = settings;
  const knownHostKeys = hostKey ? [] : listKnownKeys(await readKnownHosts(), host, port);
  const trustedFingerprints = hostKey
    ? [`SHA256:${hostKey.trim().replace(/^SHA256:|=+$/g, '')}`]
    : knownHostKeys.map((key) => key.fingerprint);
  const privateKey = keyFile ? normalizePem(await readCredentialFile(keyFile)).trim() : undefined;
  const parsedKey = privateKey === undefined ? undefined : ssh2.utils.parseKey(privateKey, sshPassword);
  if (parsedKey instanceof Error || parsedKey?.isPrivateKey() === false) {
    throw new ForagerError('usage', 'net.ssh.badKey', { file: keyFile ?? '' });
  }
  // A host has keys of several types, so only the algorithms of the keys in known_hosts are requested.
  const hostKeyAlgorithms = knownHostKeys.flatMap(({ type }) => {
    if (type === 'ssh-rsa') return RSA_ALGORITHMS;
    return /^(ssh-ed25519|ecdsa-sha2-nistp\d+)$/.test(type) ? type : [];
  });

  const client = new ssh2.Client();
  let fingerprint: string | undefined;
  const authentication = new Promise<void>((resolve, reject) => {
    client
      .on('ready', resolve)
      .on('close', () => reject(new Error('The SSH server closed the connection before authentication completed')));
    // An unreachable SSH agent fails only that authentication method.
    client.on('error', (error) => error.level !== 'agent' && reject(error));
  });
  client.on('keyboard-interactive', (_name, _text, _language, prompts, sendResponses) =>
    sendResponses(prompts.map(() => sshPassword ?? '')),
  );
  client.connect({
    sock: socket,
    username: user,
    ...(privateKey && { privateKey, passphrase: sshPassword }),
    ...(!privateKey &&
      (sshPassword ? { password: sshPassword, tryKeyboard: true } : { agent: process.env.SSH_AUTH_SOCK })),
    ...(hostKeyAlgorithms.length > 0 && {
      algorithms: { serverHostKey: [...new Set(hostKeyAlgorithms)] as ServerHostKeyAlgorithm[] },
    }),
    hostVerifier: (key: Buffer) => trustedFingerprints.includes((fingerprint = computeKeyFingerprint(key))),
    readyTimeout: AUTH_TIMEOUT_MS,
    keepaliveInterval: KEEP_ALIVE_MS,
  });
  try {
    await authentication;
    return client;
  } catch (error) {
    const { level, message } = error as Error & { level?: string };
    if (fingerprint && !trustedFingerprints.includes(fingerprint)) {
      throw new ForagerError('fatal', trustedFingerprints.length > 0 ? 'net.ssh.changedKey' : 'net.ssh.unknownKey', {
        host,
        fingerprint,
      });
    }
    if (level === 'client-authentication') throw new ForagerError('fatal', 'net.ssh.login', { host, user });
    throw new ForagerError('connection', 'net.ssh.failed', { host, reason: message });
  }
}

async function readKnownHosts(): Promise<string> {
  const files = ['~/.ssh/known_hosts', '/etc/ssh/ssh_known_hosts'];
  return (await Promise.all(files.map(readOptionalFile))).join('\n');
}

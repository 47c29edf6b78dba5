import { createHash, createHmac } from 'node:crypto';

export interface KnownKey {
  type: string;
  fingerprint: string;
}

/** Returns the SHA-256 fingerprint of `key` in the format of `ssh-keygen -l`. */
export function computeKeyFingerprint(key: Buffer): string {
  return `SHA256:${createHash('sha256').update(key).digest('base64').replace(/=+$/, '')}`;
}

/** Returns the unrevoked keys for `host` and `port` in `text`, the content of an OpenSSH known_hosts file. */
export function listKnownKeys(text: string, host: string, port: number): KnownKey[] {
  const hostName = (port === 22 ? host : `[${host}]:${port}`).toLowerCase();
  const entries = text.split('\n').flatMap((line) => {
    const [, marker, hostPatterns, type, key] = /^\s*(?:(@\S+)\s+)?([^#\s]\S*)\s+(\S+)\s+(\S+)/.exec(line) ?? [];
    if (!hostPatterns || !type || !key || !matchesHost(hostPatterns, hostName)) return [];
    return { marker, type, fingerprint: computeKeyFingerprint(Buffer.from(key, 'base64')) };
  });
  const revokedFingerprints = new Set(
    entries.filter(({ marker }) => marker === '@revoked').map(({ fingerprint }) => fingerprint),
  );
  return entries
    .filter(({ marker, fingerprint }) => !marker && !revokedFingerprints.has(fingerprint))
    .map(({ type, fingerprint }) => ({ type, fingerprint }));
}

function matchesHost(hostPatterns: string, hostName: string): boolean {
  const [, salt, hash] = /^\|1\|(.+)\|(.+)$/.exec(hostPatterns) ?? [];
  if (salt) return createHmac('sha1', Buffer.from(salt, 'base64')).update(hostName).digest('base64') === hash;
  const matchingPatterns = hostPatterns.split(',').filter((pattern) => {
    const escaped = pattern.replace(/^!/, '').replace(/[^*?]+/g, (literal) => RegExp.escape(literal));
    return new RegExp(`^${escaped.replaceAll('*', '.*').replaceAll('?', '.')}$`, 'i').test(hostName);
  });
  return matchingPatterns.length > 0 && !matchingPatterns.some((pattern) => pattern.startsWith('!'));
}

import type { Connection } from '#shared/model/connection.ts';
import { computeDigest } from './run-index.ts';
import type { RunRecord } from './run-record.ts';

const DEFAULT_SSH_PORT = 22;
const BASE_DIGEST_LENGTH = computeDigest().length;

/** Returns the canonical name of the SSH host from which a connection's URL is resolved, or undefined if it has none. */
export function getSshHost({ ssh }: Pick<Connection, 'ssh'>): string | undefined {
  const { host, port = DEFAULT_SSH_PORT } = ssh ?? {};
  return host && `${host.toLowerCase()}${port === DEFAULT_SSH_PORT ? '' : `:${port}`}`;
}

/**
 * Qualifies a digest of URLs with the SSH hosts of `connections`, because one URL names a different server behind each
 * host. The hosts are a suffix, so the prefix in a run's id does not depend on them. It is idempotent.
 */
export function withSshHosts(digest: string, connections: (Connection | undefined)[]): string {
  const hosts = connections.map((connection) => connection && getSshHost(connection));
  return digest.slice(0, BASE_DIGEST_LENGTH) + (hosts.some(Boolean) ? computeDigest(hosts) : '');
}

/** Adds the SSH hosts to the digests of `record`, which version 0.1.0 stored without them. */
export function migrateRunDigests(record: RunRecord): void {
  const { from, to } = record.connections;
  // A replay reads its rows from disk.
  const sourceConnection = record.progress.receipt.replayOf === undefined ? from : undefined;
  record.transferDigest = withSshHosts(record.transferDigest, [sourceConnection, to]);
  record.targetDigest = withSshHosts(record.targetDigest, [to]);
}

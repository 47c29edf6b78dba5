import { setTimeout as sleep } from 'node:timers/promises';
import { ForagerError } from '#shared/model/errors.ts';
import { UNAVAILABLE_STATUSES, ignoreStatus } from '../client/response-error.ts';
import { buildIndexPath, type SearchServer } from '../client/search-server.ts';
import type { ExistingTarget } from './inspect-target.ts';

/** The time for which shard copies may be unassigned, with no copy recovering, before a retryable error is thrown. */
const UNASSIGNED_TIMEOUT_MS = 3000;
const POLL_INTERVAL_MS = 200;

interface ShardCopies {
  /** The number of active copies of each shard, including the primary, indexed by shard number. */
  activeCounts: number[];
  isRecovering: boolean;
}

/**
 * Reads the routing table, which needs only the `view_index_metadata` privilege. Returns undefined if the API is
 * unavailable.
 */
export async function getShardCopies(server: SearchServer, index: string): Promise<ShardCopies | undefined> {
  const request = { path: buildIndexPath(index, '/_search_shards') };
  const reply = await ignoreStatus(
    UNAVAILABLE_STATUSES,
    server.requestJson<{ shards: { state: string }[][] }>(request),
  );
  return (
    reply && {
      activeCounts: reply.shards.map((copies) => copies.filter(({ state }) => /STARTED|RELOCATING/.test(state)).length),
      isRecovering: reply.shards.flat().some(({ state }) => state === 'INITIALIZING'),
    }
  );
}

/** Returns the configured number of copies of each shard, or Infinity if replicas expand automatically. */
function getConfiguredCopyCount({ settings }: ExistingTarget): number {
  const isAutomatic = (settings['index.auto_expand_replicas'] ?? 'false') !== 'false';
  return isAutomatic ? Infinity : Number(settings['index.number_of_replicas'] ?? 0) + 1;
}

/**
 * Waits until every shard of `index` has as many active copies as the shards of `replacedIndex` have, or one copy if it
 * replaces no index. Throws the transient `es.write.shardCopies` when copies are missing and none is recovering.
 */
export async function waitForShardCopies(
  server: SearchServer,
  index: ExistingTarget,
  replacedIndex?: string,
): Promise<void> {
  for (let deadline = Date.now() + UNASSIGNED_TIMEOUT_MS; ;) {
    const [copies, replacedCopies] = await Promise.all([
      getShardCopies(server, index.name),
      replacedIndex === undefined ? undefined : getShardCopies(server, replacedIndex),
    ]);
    // If the routing table is not readable, the index was loaded with its replicas enabled.
    if (!copies) return;
    const requiredCount = Math.min(Math.max(1, ...(replacedCopies?.activeCounts ?? [])), getConfiguredCopyCount(index));
    const shard = copies.activeCounts.findIndex((count) => count < requiredCount);
    if (shard < 0) return;
    if (copies.isRecovering) deadline = Date.now() + UNASSIGNED_TIMEOUT_MS;
    else if (Date.now() > deadline) {
      const params = { index: index.name, shard, activeCount: copies.activeCounts[shard]!, requiredCount };
      throw new ForagerError('overloaded', 'es.write.shardCopies', params);
    }
    await sleep(POLL_INTERVAL_MS, undefined, { signal: server.signal });
  }
}

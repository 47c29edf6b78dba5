import { setTimeout as sleep } from 'node:timers/promises';
import { ignoreStatus } from '../client/response-error.ts';
import type { SearchServer } from '../client/search-server.ts';
import { findIndices } from '../read/matched-indices.ts';
import { MAX_REFRESH_WAIT_MS, parseRefreshIntervalMs } from '../refresh-interval.ts';

/** The additional delay that allows for the duration of the refresh itself, in milliseconds. */
const REFRESH_MARGIN_MS = 500;

/** Refreshes `index`. Returns false if the account lacks the privilege. */
export async function refreshIndex(server: SearchServer, index: string): Promise<boolean> {
  return (await ignoreStatus([403], server.api.indices.refresh({ index }))) !== undefined;
}

/**
 * Waits for the next scheduled refresh of `index`, for an account that may not refresh it. Returns false if the refresh
 * interval exceeds `MAX_REFRESH_WAIT_MS`.
 */
export async function awaitRefresh(server: SearchServer, index: string): Promise<boolean> {
  const indices = await findIndices(server, index);
  const intervalsMs = indices.map(({ settings }) => parseRefreshIntervalMs(settings));
  const maxIntervalMs = Math.max(0, ...intervalsMs);
  if (maxIntervalMs > MAX_REFRESH_WAIT_MS) return false;
  await sleep(maxIntervalMs + REFRESH_MARGIN_MS, undefined, { signal: server.signal });
  return true;
}

import { createLossFinding } from '#shared/model/accepted-losses.ts';
import type { Finding } from '#shared/model/finding.ts';
import { UNAVAILABLE_STATUSES, ignoreStatus } from '../client/response-error.ts';
import { buildIndexPath, type SearchServer } from '../client/search-server.ts';
import { chunkIndexNames } from '../index-info.ts';
import { DEFAULT_REFRESH_INTERVAL_MS, MAX_REFRESH_WAIT_MS, parseRefreshIntervalMs } from '../refresh-interval.ts';
import { chunkExpression } from './index-expression.ts';
import type { MatchedIndex } from './matched-indices.ts';
import type { ResponseEnvelope } from './scan-hits.ts';

export interface RefreshResult {
  /** The time to wait for a scheduled refresh before reading, in milliseconds. */
  delayMs: number;
  findings: Finding[];
}

/** A searchable snapshot has no unrefreshed writes, so its refresh interval is ignored. */
const getRefreshIntervalMs = ({ settings }: MatchedIndex): number =>
  settings['index.store.type'] === 'snapshot' ? DEFAULT_REFRESH_INTERVAL_MS : parseRefreshIntervalMs(settings);

async function tryRefreshIndex(server: SearchServer, index: string): Promise<boolean> {
  const reply = await ignoreStatus(
    UNAVAILABLE_STATUSES,
    server.requestJson<ResponseEnvelope>({ method: 'POST', path: buildIndexPath(index, '/_refresh') }),
  );
  return reply !== undefined && !reply._shards?.failed;
}

/** Makes acknowledged writes searchable in the indices whose `refresh_interval` exceeds the default. */
export async function refreshSource(
  server: SearchServer,
  expression: string,
  indices: MatchedIndex[],
): Promise<RefreshResult> {
  const staleIndices = indices.filter((index) => getRefreshIntervalMs(index) > DEFAULT_REFRESH_INTERVAL_MS);
  // An account may have privileges on an alias and no privileges on its indices.
  const targets = staleIndices.every(({ isDirect }) => isDirect)
    ? chunkIndexNames(staleIndices.map(({ name }) => name)).map(String)
    : chunkExpression(expression);
  const outcomes = await Promise.all(targets.map((index) => tryRefreshIndex(server, index)));
  if (outcomes.every(Boolean)) return { delayMs: 0, findings: [] };

  const unscheduledIndex = staleIndices.find((index) => getRefreshIntervalMs(index) > MAX_REFRESH_WAIT_MS);
  if (!unscheduledIndex)
    return { delayMs: Math.max(...staleIndices.map(getRefreshIntervalMs)) + DEFAULT_REFRESH_INTERVAL_MS, findings: [] };
  const params = {
    index: unscheduledIndex.name,
    interval: unscheduledIndex.settings['index.refresh_interval'] as string,
  };
  return { delayMs: 0, findings: [createLossFinding('es.read.notRefreshed', params)] };
}

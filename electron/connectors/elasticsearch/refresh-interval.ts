import type { Settings } from './index-info.ts';

export const DEFAULT_REFRESH_INTERVAL_MS = 1000;
/** The longest refresh interval for which a run waits, if the account may not refresh the index. */
export const MAX_REFRESH_WAIT_MS = 60_000;
const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000 };

/** Returns `index.refresh_interval` in milliseconds. Returns Infinity for `-1`, and for units larger than a minute. */
export function parseRefreshIntervalMs(settings: Settings): number {
  const interval = settings['index.refresh_interval'] as string | undefined;
  if (interval === undefined) return DEFAULT_REFRESH_INTERVAL_MS;
  const [, count, unit] = /^(\d+)(ms|s|m)$/.exec(interval) ?? [];
  return unit ? Number(count) * UNIT_MS[unit]! : Infinity;
}

import type { LogicalType } from '#shared/model/logical-type.ts';
import { findTimeZone } from '#shared/values/time-zone.ts';

const CANONICAL_INSTANT = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(\.\d+)?Z$/;

/** Formats `epochMs` as a local date-time in `timezone`, such as `2024-03-01 08:30:00`. An unknown zone is UTC. */
export function formatLocalTime(epochMs: number, timezone: string): string {
  const offsetSeconds = findTimeZone(timezone)?.getOffset(Math.floor(epochMs / 1000)) ?? 0;
  return new Date(epochMs + offsetSeconds * 1000).toISOString().slice(0, -5).replace('T', ' ');
}

/** Returns `text` for display. An instant becomes its local date-time in `timezone`, and any other value is unchanged. */
export function formatDisplayValue(text: string, type: LogicalType, timezone: string): string {
  const [, wholeSeconds, fraction = ''] = (type.kind === 'instant' && CANONICAL_INSTANT.exec(text)) || [];
  const epochMs = Date.parse(`${wholeSeconds}Z`);
  return wholeSeconds && !Number.isNaN(epochMs) ? formatLocalTime(epochMs, timezone) + fraction : text;
}

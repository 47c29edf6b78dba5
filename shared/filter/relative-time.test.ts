import { expect, test } from 'vitest';
import { findTimeZone } from '../values/time-zone.ts';
import { isRelativeTime, resolveRelativeTime } from './relative-time.ts';

test.each([
  ['now', 'UTC', '2024-03-10T18:30:00.250Z'],
  ['today', 'Asia/Shanghai', '2024-03-10T16:00:00.000Z'],
  ['yesterday', '+08:00', '2024-03-09T16:00:00.000Z'],
  ['today-7d', 'UTC', '2024-03-03T00:00:00.000Z'],
  ['today - 1w + 90m', 'UTC', '2024-03-03T01:30:00.000Z'],
  ['today+21d-1M', 'UTC', '2024-02-29T00:00:00.000Z'],
  ['today-1y', 'UTC', '2023-03-10T00:00:00.000Z'],
  ['now-1d', 'America/New_York', '2024-03-09T19:30:00.250Z'],
  ['now-24h', 'America/New_York', '2024-03-09T18:30:00.250Z'],
  // Midnight of 2024-03-10 is in a daylight-saving gap in Havana.
  ['today', 'America/Havana', '2024-03-10T05:00:00.000Z'],
])('resolves %s in %s', (text, zone, expected) => {
  const nowMs = Date.parse('2024-03-10T18:30:00.250Z');
  expect(new Date(resolveRelativeTime(text, nowMs, findTimeZone(zone))).toISOString()).toBe(expected);
});

test.each(['2024-03-10', 'today-7', 'now-1x', 'tomorrow', ''])('"%s" is not a relative time', (text) => {
  expect(isRelativeTime(text)).toBe(false);
  expect(resolveRelativeTime(text, 0, findTimeZone('UTC'))).toBeUndefined();
});

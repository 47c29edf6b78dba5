import { expect, test } from 'vitest';
import { encodeText } from '#shared/values/bytes.ts';
import { compileGapPredicate } from './time-zone-guard.ts';

test.each([
  ['America/New_York', '2024-03-10 01:59:59.999', false],
  ['America/New_York', '2024-03-10 02:00:00', true],
  ['America/New_York', '2024-03-10 02:59:59.999999999', true],
  ['America/New_York', '2024-03-10 03:00:00', false],
  ['America/New_York', '2024-11-03 01:30:00', false],
  ['America/New_York', '0001-01-01 00:00:00', false],
  ['America/Sao_Paulo', '2018-11-04 00:00:00', true],
  ['Asia/Shanghai', '1991-04-14 02:30:00', true],
  ['Pacific/Apia', '2011-12-30 12:00:00', true],
])('in %s, %s is in a daylight-saving gap: %s', (zone, time, expected) =>
  expect(compileGapPredicate(zone)(encodeText(`xx${time}`), 2)).toBe(expected),
);

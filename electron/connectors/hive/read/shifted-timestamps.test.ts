import { expect, test } from 'vitest';
import { findTimeZone } from '#shared/values/time-zone.ts';
import { findHourShifts } from './shifted-timestamps.ts';

test.each([
  ['America/New_York', '2024-03-10 01:59:59', []],
  ['America/New_York', '2024-03-10 03:00:00', ['2024-03-10 02']],
  ['America/New_York', '["2024-03-10 04:00:00","2024-03-10 03:59:59.9"]', ['2024-03-10 02']],
  ['America/New_York', '2024-11-03 01:30:00', []],
  ['America/Sao_Paulo', '2018-11-04 01:15:00', ['2018-11-04 00']],
  ['Australia/Lord_Howe', '2024-10-06 02:45:00', ['2024-10-06 02']],
  ['Australia/Lord_Howe', '2024-10-06 03:00:00', []],
])('in %s, %s may have been stored in the hours %j', (zoneName, text, expected) => {
  expect(findHourShifts(findTimeZone(zoneName), text).map(({ storedHour }) => storedHour)).toEqual(expected);
});

import { expect, test } from 'vitest';
import { createFormatter } from './format.ts';

const format = createFormatter('en');

test('durations never round up into the next unit', () => {
  expect([0, 4250, 59_999, 60_000, 725_000, 4_325_000].map(format.duration)).toEqual([
    '0.0 s',
    '4.2 s',
    '59.9 s',
    '1:00',
    '12:05',
    '1:12:05',
  ]);
});

test('byte sizes use the largest unit that fits', () => {
  expect([0, 900, 1536, 3 * 2 ** 30, 250 * 2 ** 20].map(format.bytes)).toEqual([
    '0 B',
    '900 B',
    '1.5 KB',
    '3.0 GB',
    '250 MB',
  ]);
});

test('a percentage is 100% only for a ratio of 1', () => {
  expect([0.999, 1].map(format.percent)).toEqual(['99%', '100%']);
});

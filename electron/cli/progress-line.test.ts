import { expect, test } from 'vitest';
import { createTranslator } from '#shared/i18n/translate.ts';
import { formatProgressLine } from './progress-line.ts';

test.each([
  [50, 100, '50%'],
  [100, 100, '99%'],
  [101, 100, undefined],
  [50, undefined, undefined],
])('a running transfer that has written %s of %s rows shows the percentage %s', (written, total, expected) => {
  const receipt = { status: 'running', written, total, rejected: 0, skipped: 0, retries: 0, phases: {} };
  const line = formatProgressLine({ receipt, phase: 'transfer', rowsPerSecond: 1 }, createTranslator('en'));
  expect(/\d+%/.exec(line)?.[0]).toBe(expected);
});

import { expect, test } from 'vitest';
import { createTranslator } from '#shared/i18n/translate.ts';
import { formatErrorLines } from '../service/format-receipt.ts';
import { formatFindingLines } from './format-plan.ts';

const t = createTranslator('en');
const formatDetailLines = (finding) =>
  formatFindingLines([{ severity: 'warning', message: { code: 'mapping.no-fields' }, ...finding }], t).slice(1);
const label = { code: 'mapping.fix.skip' };

test.each([
  [{ field: { skip: true } }, 'Under "fields", write: - { from: "@timestamp", skip: true }'],
  [{ field: { shape: 'json', type: undefined } }, 'Under "fields", write: - { from: "@timestamp", shape: json }'],
  [{ field: { from: 'time' } }, 'In its entry, write: from: time'],
  [{ field: { type: undefined } }, 'Remove "type" from its entry or rule.'],
  [{ setting: { path: ['to', 'partition'], value: '*' } }, 'Under "to", write: partition: "*"'],
  [{ setting: { path: ['key'], value: ['id'] } }, 'At the top of the job, write: key: [ id ]'],
])('a fix is formatted as the text to write in the job file: %j', (fix, text) => {
  expect(formatDetailLines({ field: '@timestamp', fix: { label, ...fix } })).toEqual([
    `  Fix: Skip the field. ${text}`,
  ]);
});

test('an example with no value shows its key, or nothing', () => {
  expect(formatDetailLines({ example: { value: '3.7', key: 'a' } })).toEqual(['  For example, in a: 3.7']);
  expect(formatDetailLines({ example: { value: '', key: 'a' } })).toEqual(['  For example, in a.']);
  expect(formatDetailLines({ example: { value: '' } })).toEqual([]);
});

test("the server's error detail follows an error, unless the message already quotes it", () => {
  const problem = 'SemanticException: Invalid column reference';
  const error = { class: 'usage', code: 'cli.usage', params: { problem } };
  expect(formatErrorLines({ ...error, detail: `FAILED: ${problem}` }, t)).toHaveLength(1);
  expect(formatErrorLines({ ...error, detail: `${problem} at line 3` }, t)).toHaveLength(2);
});

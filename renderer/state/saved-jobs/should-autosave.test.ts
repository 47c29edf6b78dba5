import { expect, test } from 'vitest';
import { parseJobDocument, getRawJob } from '#shared/job/job-document.ts';
import { shouldAutosave } from './should-autosave.ts';

const UNEDITED_JOB = 'version: 1\nfrom:\n  hive: lake\n  table: orders\nto:\n  elasticsearch: search\n';

test.each([
  ['no edits', '', false],
  ['a target', '  index: orders', true],
  ['a target whose parameter has no value', '  index: orders-${day}', true],
  ['a misspelled field key', 'fields: [{ from: id, tpye: long }]', true],
  ['invalid YAML', 'fields: [{ from: id', true],
])('a new job with %s', (_, extraYaml, expected) => {
  expect(shouldAutosave(getRawJob(parseJobDocument(UNEDITED_JOB + extraYaml)))).toBe(expected);
});

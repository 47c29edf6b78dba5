import { expect, test } from 'vitest';
import { parseJobDocument, getRawJob } from '#shared/job/job-document.ts';
import { readJob } from '#shared/job/parse-job.ts';
import { findManualSaveReason } from './autosave-policy.ts';

const JOB = `version: 1
from: { hive: warehouse, table: orders, where: "dt = '\${date}'" }
to: { elasticsearch: search, index: orders }
`;
const UNFINISHED_JOB = JOB.replace(', index: orders', '');

function createSnapshot({ text, isBlocked }) {
  const file = parseJobDocument(text);
  return { text, isBlocked, draft: readJob(file, {}), rawJob: getRawJob(file) };
}

const findReason = (saved, edited, isExternal = false) =>
  findManualSaveReason(createSnapshot(saved), createSnapshot(edited), isExternal);

test.each([
  ['a setting', `${JOB}timezone: UTC\n`, undefined],
  ['a misspelled key', JOB.replace('where', 'wehre'), 'cannotRun'],
  ['an empty file', '\n', 'cannotRun'],
  ['another table', JOB.replace('table: orders', 'table: users'), 'sourceChanged'],
  ['another target connection', JOB.replace('search,', 'production,'), 'targetChanged'],
])('%s in a runnable job', (_, text, expected) => {
  expect(findReason({ text: JOB }, { text })).toBe(expected);
  expect(findReason({ text: JOB }, { text }, true)).toBe(expected ?? 'externalFile');
});

test('any edit to a job that cannot run is autosaved', () => {
  expect(findReason({ text: UNFINISHED_JOB }, { text: JOB })).toBeUndefined();
  expect(findReason({ text: UNFINISHED_JOB }, { text: '\n' })).toBeUndefined();
});

test('a blocked mapping is autosaved only if the saved mapping is also blocked', () => {
  const edited = { text: `${JOB}key: [nope]\n`, isBlocked: true };
  expect(findReason({ text: JOB, isBlocked: false }, edited)).toBe('cannotRun');
  expect(findReason({ text: JOB, isBlocked: true }, edited)).toBeUndefined();
});

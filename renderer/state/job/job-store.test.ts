import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import {
  applyInitialFilter,
  applyJobEdits,
  openJob,
  redoEdit,
  revertJob,
  setJobText,
  undoEdit,
  useJob,
} from './job-store.ts';

vi.mock('../rpc.ts', () => ({}));

const JOB = `# Nightly
version: 1
from: { hive: warehouse, table: orders }
to: { elasticsearch: search, index: orders }
`;

const getText = () => useJob.getState().text;
const setIndex = (value) => applyJobEdits([{ path: ['to', 'index'], value }]);

function typeComment(comment, delayMs) {
  vi.advanceTimersByTime(delayMs);
  setJobText(`${JOB}# ${comment}\n`);
}

beforeEach(() => {
  vi.useFakeTimers();
  openJob({ text: JOB, path: 'orders.yaml' });
});
afterEach(() => vi.useRealTimers());

test('undo and redo restore the exact text and the parsed job of each step', () => {
  const getVersion = () => {
    const { text, draft, rawJob } = useJob.getState();
    return [text, draft.to.index, rawJob.to.index];
  };
  const versions = ['orders', 'first', 'second'].map((name) => [
    JOB.replace('index: orders', `index: ${name}`),
    name,
    name,
  ]);
  setIndex('first');
  setIndex('second');
  const actions = [undoEdit, undoEdit, undoEdit, redoEdit, redoEdit, redoEdit, undoEdit];
  expect(actions.map((action) => (action(), getVersion()))).toEqual(
    [1, 0, 0, 1, 2, 2, 1].map((index) => versions[index]),
  );
});

test('an edit after an undo starts from the restored text, and clears the redo stack', () => {
  setIndex('first');
  undoEdit();
  applyJobEdits([{ path: ['timezone'], value: 'UTC' }]);
  redoEdit();
  expect(getText()).toBe(`${JOB}timezone: UTC\n`);
});

test('the edits of one call are one step, and an edit that changes nothing is none', () => {
  applyJobEdits([
    { path: ['to', 'index'], value: 'first' },
    { path: ['timezone'], value: 'UTC' },
  ]);
  setIndex('first');
  undoEdit();
  expect(getText()).toBe(JOB);
});

test('keystrokes that are less than a second apart are one step', () => {
  typeComment('a', 0);
  typeComment('ab', 999);
  typeComment('abc', 1000);
  undoEdit();
  expect(getText()).toBe(`${JOB}# ab\n`);
  undoEdit();
  expect(getText()).toBe(JOB);
});

test.each([
  ['an undo', undoEdit],
  ['opening a job', () => openJob({ text: JOB })],
  ['a form edit', () => setIndex('first')],
])('a keystroke after %s starts a new step', (_, action) => {
  typeComment('a', 0);
  action();
  const expectedText = getText();
  typeComment('b', 0);
  undoEdit();
  expect(getText()).toBe(expectedText);
});

test('undoing invalid YAML makes the job savable and editable again', () => {
  setJobText('to: [');
  expect(useJob.getState()).toMatchObject({ isSavable: false, rawJob: undefined });
  undoEdit();
  expect(useJob.getState()).toMatchObject({ isSavable: true, rawJob: { to: { index: 'orders' } } });
});

test('a revert can be undone', () => {
  setIndex('first');
  const editedText = getText();
  revertJob();
  expect(useJob.getState()).toMatchObject({ text: JOB, isDirty: false });
  undoEdit();
  expect(useJob.getState()).toMatchObject({ text: editedText, isDirty: true });
});

test('the automatic partition filter is not an undo step', () => {
  applyInitialFilter('dt = 1');
  undoEdit();
  expect(useJob.getState().rawJob.from.where).toBe('dt = 1');
});

test.each([undoEdit, redoEdit])('%o never restores the text of the previous job', (action) => {
  setIndex('first');
  setIndex('second');
  undoEdit();
  openJob({ text: 'version: 1\n' });
  action();
  expect(useJob.getState()).toMatchObject({ text: 'version: 1\n', isDirty: false });
});

test('the undo stack drops its oldest steps, and retains the last 200', () => {
  for (let step = 1; step <= 210; step++) setIndex(`step-${step}`);
  const { undoStack } = useJob.getState();
  expect(undoStack).not.toContain(JOB);
  expect(undoStack).toHaveLength(200);
  expect(undoStack[0]).toContain('index: step-10 ');
});

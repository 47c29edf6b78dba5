import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { ForagerError } from '#shared/model/errors.ts';
import { commitDraft, registerDraft } from '#renderer/ui/pending-draft.ts';
import {
  applyJobEdits,
  closeJob,
  openNewJob,
  setBlocked,
  setJobText,
  setParameter,
  undoEdit,
  useJob,
} from '../job/job-store.ts';
import { removeBackgroundJob, useJobTabs } from '../job/job-tabs.ts';
import { duplicateJob, renameJob } from './job-actions.ts';
import {
  activateJobTab,
  closeJobTab,
  flushSave,
  leaveJob,
  loadSavedJobs,
  openJobFile,
  saveJobAs,
  startAutosave,
  useSavedJobs,
} from './saved-jobs-store.ts';

const mainProcess = vi.hoisted(() => ({}));
vi.mock('../rpc.ts', () => ({ callRpc: async (method, input) => mainProcess[method](input) }));

const AUTOSAVE_DELAY_MS = 700;
const FILE = 'jobs/orders.yaml';
const EXTERNAL_FILE = 'documents/orders.yaml';
const JOB = 'version: 1\nfrom: { hive: warehouse, table: orders }\nto: { elasticsearch: search, index: orders }\n';
const EDITED_JOB = `${JOB}timezone: UTC\n`;

let files;
const waitForAutosave = () => vi.advanceTimersByTimeAsync(AUTOSAVE_DELAY_MS);
const getSessionId = () => useJob.getState().sessionId;
const closeActiveTab = () => closeJobTab(getSessionId());
const getTabCount = () => useJobTabs.getState().sessionIds.length;
const listSavedTexts = () => mainProcess.saveJob.mock.calls.map(([{ text }]) => text);

function writeJob({ destination, text }) {
  const file = destination.file ?? `jobs/${destination.name}.yaml`;
  files.set(file, text);
  return { file };
}

/** Blocks the next save, and returns a function that completes it. */
function blockNextSave() {
  const { promise, resolve } = Promise.withResolvers();
  mainProcess.saveJob.mockImplementationOnce((input) => promise.then(() => writeJob(input)));
  return resolve;
}

function dispatchWindowEvent(name) {
  window.dispatchEvent(new Event(name));
  return vi.advanceTimersByTimeAsync(0);
}

beforeEach(async () => {
  files = new Map([FILE, EXTERNAL_FILE].map((file) => [file, JOB]));
  Object.assign(mainProcess, {
    listJobs: () => [...files.keys()].filter((file) => file.startsWith('jobs/')).map((file) => ({ file })),
    readJob: ({ file }) => files.get(file),
    saveJob: vi.fn(writeJob),
    renameJob({ file, name }) {
      const text = files.get(file);
      files.delete(file);
      return writeJob({ destination: { name }, text });
    },
  });
  vi.useFakeTimers();
  vi.stubGlobal('window', Object.assign(new EventTarget(), { setTimeout }));
  closeJob();
  useJobTabs.getState().sessionIds.forEach(removeBackgroundJob);
  useSavedJobs.setState({ saveError: undefined, pendingLeaveAction: undefined });
  await loadSavedJobs();
  await openJobFile(FILE);

  // `startAutosave` never unsubscribes, and the store is shared with other test files.
  using subscribeSpy = vi.spyOn(useJob, 'subscribe');
  startAutosave(commitDraft);
  return subscribeSpy.mock.results[0].value;
});

afterEach(() => vi.useRealTimers().unstubAllGlobals());

test('consecutive edits are saved once, after the delay that follows the last one', async () => {
  setJobText(`${JOB}# Draft\n`);
  await vi.advanceTimersByTimeAsync(AUTOSAVE_DELAY_MS - 1);
  setJobText(EDITED_JOB);
  await vi.advanceTimersByTimeAsync(AUTOSAVE_DELAY_MS - 1);
  expect(listSavedTexts()).toEqual([]);
  await vi.advanceTimersByTimeAsync(1);
  expect([listSavedTexts(), files.get(FILE), useJob.getState().isDirty]).toEqual([[EDITED_JOB], EDITED_JOB, false]);
});

test('an undo is saved only if the edit was saved', async () => {
  setJobText(EDITED_JOB);
  undoEdit();
  await waitForAutosave();
  expect([listSavedTexts(), useJob.getState().isDirty]).toEqual([[], false]);
  setJobText(EDITED_JOB);
  await waitForAutosave();
  undoEdit();
  await waitForAutosave();
  expect(listSavedTexts()).toEqual([EDITED_JOB, JOB]);
});

test('a new job gets a file only after an edit, and an edit during that save goes to the same file', async () => {
  files.clear();
  openNewJob(JOB.replace(', index: orders', ''));
  await waitForAutosave();
  expect(files.size).toBe(0);

  const completeSave = blockNextSave();
  applyJobEdits([{ path: ['to', 'index'], value: 'orders' }]);
  await waitForAutosave();
  setJobText(EDITED_JOB);
  await waitForAutosave();
  completeSave();
  await waitForAutosave();
  expect([...files]).toEqual([[useJob.getState().path, EDITED_JOB]]);
  expect(useJob.getState().isDirty).toBe(false);
});

test('a save that completes after another job was opened does not give that job its path', async () => {
  const completeSave = blockNextSave();
  setJobText(EDITED_JOB);
  await waitForAutosave();
  openNewJob('version: 1\n');
  completeSave();
  await waitForAutosave();
  expect([files.get(FILE), useJob.getState().path]).toEqual([EDITED_JOB, undefined]);
});

test.each([
  ['breaks the job', FILE, `${JOB}unknownKey: 1\n`],
  ['changes the source', FILE, JOB.replace('table: orders', 'table: users')],
  ['is to an external file', EXTERNAL_FILE, EDITED_JOB],
])('an edit that %s requires an explicit save', async (_, file, text) => {
  await openJobFile(file);
  setJobText(text);
  await waitForAutosave();
  expect([files.get(file), useJob.getState().isDirty]).toEqual([JOB, true]);
  await flushSave({ isExplicit: true });
  expect([files.get(file), useJob.getState().isDirty]).toEqual([text, false]);
});

test.each([
  ['a password', JOB.replace('hive: warehouse', 'hive: warehouse, password: sesame')],
  ['invalid YAML', 'to: ['],
])('a job with %s is not saved, even explicitly, until it is corrected', async (_, text) => {
  setJobText(text);
  await waitForAutosave();
  await flushSave({ isExplicit: true });
  expect([listSavedTexts(), useSavedJobs.getState().saveError.code]).toEqual([[], 'jobs.unsavable']);
  setJobText(EDITED_JOB);
  await waitForAutosave();
  expect([listSavedTexts(), useSavedJobs.getState().saveError]).toEqual([[EDITED_JOB], undefined]);
});

test('after a failed save, the job stays dirty and leaving it requires a confirmation', async () => {
  mainProcess.saveJob.mockRejectedValue(new ForagerError('usage', 'jobs.changedOnDisk'));
  setJobText(EDITED_JOB);
  await waitForAutosave();
  expect(useSavedJobs.getState().saveError.code).toBe('jobs.changedOnDisk');
  await closeActiveTab();
  expect(useJob.getState()).toMatchObject({ text: EDITED_JOB, isDirty: true });
  useSavedJobs.getState().pendingLeaveAction();
  expect([useJob.getState().text, useSavedJobs.getState().saveError]).toEqual(['', undefined]);
});

test('leaving a job saves it without the delay', async () => {
  setJobText(EDITED_JOB);
  await closeActiveTab();
  expect([files.get(FILE), useJob.getState().text]).toEqual([EDITED_JOB, '']);
});

test("closing the window saves a field's uncommitted text without the delay", async () => {
  onTestFinished(registerDraft(() => setJobText(EDITED_JOB)));
  await dispatchWindowEvent('beforeunload');
  expect(files.get(FILE)).toBe(EDITED_JOB);
});

test('a file that another program changed is reloaded on focus, unless the job has unsaved edits', async () => {
  files.set(FILE, EDITED_JOB);
  await dispatchWindowEvent('focus');
  expect(useJob.getState()).toMatchObject({ text: EDITED_JOB, isDirty: false });
  setJobText(`${JOB}# Draft\n`);
  files.set(FILE, JOB);
  await dispatchWindowEvent('focus');
  expect(useJob.getState()).toMatchObject({ text: `${JOB}# Draft\n`, isDirty: true });
});

test('each tab has its own undo history and parameters, and a file is open in one tab only', async () => {
  setJobText(EDITED_JOB);
  setParameter('day', 'monday');
  await Promise.all([openJobFile(EXTERNAL_FILE), openJobFile(EXTERNAL_FILE)]);
  undoEdit();
  expect(useJob.getState()).toMatchObject({ path: EXTERNAL_FILE, text: JOB, undoStack: [] });
  expect(useJob.getState().params).toEqual({});
  await openJobFile(FILE);
  expect(useJob.getState()).toMatchObject({ text: EDITED_JOB, params: { day: 'monday' } });
  undoEdit();
  expect([useJob.getState().text, getTabCount()]).toEqual([JOB, 2]);
  setParameter('day', '');
});

test('unsaved edits stay in a background tab, and closing that tab shows it and requires a confirmation', async () => {
  const brokenJob = `${JOB}unknownKey: 1\n`;
  const sessionId = getSessionId();
  setJobText(brokenJob);
  await openJobFile(EXTERNAL_FILE);
  await waitForAutosave();
  expect([files.get(FILE), useSavedJobs.getState().pendingLeaveAction]).toEqual([JOB, undefined]);
  await closeJobTab(sessionId);
  expect([useJob.getState().text, getTabCount()]).toEqual([brokenJob, 2]);
  useSavedJobs.getState().pendingLeaveAction();
  await waitForAutosave();
  expect([useJob.getState().path, getTabCount(), files.get(FILE)]).toEqual([EXTERNAL_FILE, 1, JOB]);
});

test('a new job without a target is replaced by the next one only while it has no edits', async () => {
  const openTable = (table) => leaveJob(() => openNewJob(`from: { hive: warehouse, table: ${table} }\n`));
  await openTable('first');
  await openTable('second');
  expect(getTabCount()).toBe(2);
  const sessionId = getSessionId();
  applyJobEdits([{ path: ['from', 'where'], value: 'id > 1' }]);
  await openTable('third');
  expect(getTabCount()).toBe(3);
  await closeJobTab(sessionId);
  expect(useJob.getState().rawJob.from).toMatchObject({ table: 'second', where: 'id > 1' });
  expect(useSavedJobs.getState().pendingLeaveAction).toBeTypeOf('function');
});

test('a changed filter is saved only after the source was read with it', async () => {
  const setFilter = (value) => applyJobEdits([{ path: ['from', 'where'], value }]);
  setFilter('no_column = 1');
  await waitForAutosave();
  setBlocked(true);
  await waitForAutosave();
  setFilter('id = 1');
  setBlocked(undefined);
  await waitForAutosave();
  expect(listSavedTexts()).toEqual([]);
  setBlocked(false);
  await waitForAutosave();
  expect(listSavedTexts()).toEqual([expect.stringContaining('id = 1')]);
});

test('a background tab follows a rename, and is reloaded if its file has changed', async () => {
  const sessionId = getSessionId();
  await openJobFile(EXTERNAL_FILE);
  await renameJob(FILE, 'nightly');
  files.set('jobs/nightly.yaml', EDITED_JOB);
  await activateJobTab(sessionId);
  await waitForAutosave();
  expect(useJob.getState()).toMatchObject({ path: 'jobs/nightly.yaml', text: EDITED_JOB });
  expect([getTabCount(), files.has(FILE)]).toEqual([2, false]);
});

test('a duplicate has the unsaved edits, and the original file is unchanged', async () => {
  await openJobFile(EXTERNAL_FILE);
  setJobText(EDITED_JOB);
  await duplicateJob(EXTERNAL_FILE, 'copy');
  expect(useJob.getState()).toMatchObject({ path: 'jobs/copy.yaml', text: EDITED_JOB });
  expect(files.get(EXTERNAL_FILE)).toBe(JOB);
});

test('a tab that is activated during Save As keeps its own file', async () => {
  mainProcess.saveJobAs = async ({ text }) => {
    await openJobFile(EXTERNAL_FILE);
    return writeJob({ destination: { name: 'copy' }, text });
  };
  await saveJobAs();
  expect(useJob.getState()).toMatchObject({ path: EXTERNAL_FILE, isDirty: false });
});

import { create } from 'zustand';
import { buildConnectionRenameEdits } from '#shared/job/connection-names.ts';
import type { Connection } from '#shared/model/connection.ts';
import { type ErrorRecord, toErrorRecord } from '#shared/model/errors.ts';
import type { SavedJob } from '#shared/model/plan.ts';
import type { JobInput } from '#shared/model/run.ts';
import { isPathDenied, runInBackground, showView, useApp } from '../app-store.ts';
import { applyJobEdits, type JobState, markJobSaved, openJob, setParameters, useJob } from '../job/job-store.ts';
import {
  findJobTab,
  isPreviewJob,
  moveJobToBackground,
  removeActiveJob,
  removeBackgroundJob,
  restoreBackgroundJob,
  useJobTabs,
} from '../job/job-tabs.ts';
import { callRpc } from '../rpc.ts';
import { findManualSaveReason, isSourceUnchecked, type ManualSaveReason } from './autosave-policy.ts';
import { generateJobName } from './generate-job-name.ts';
import { shouldAutosave } from './should-autosave.ts';

interface SavedJobsState {
  jobs: SavedJob[];
  /** The error that prevented the open job's last edits from being saved. */
  saveError?: ErrorRecord;
  /** The action that closes or reloads the open job, deferred until the user decides about its unsaved edits. */
  pendingLeaveAction?: () => void;
}

interface SaveOptions {
  /** True for a save that the user requested, which bypasses the autosave policy. */
  isExplicit?: boolean;
  asNewJob?: boolean;
}

const AUTOSAVE_DELAY_MS = 700;
const UNSAVED_EDITS_ERROR: ErrorRecord = { class: 'usage', code: 'jobs.unsavedEdits.text' };
const NEVER_SAVED_ERROR: ErrorRecord = { class: 'usage', code: 'jobs.neverSaved' };
const UNSAVABLE_ERROR: ErrorRecord = { class: 'usage', code: 'jobs.unsavable' };

export const useSavedJobs = create<SavedJobsState>(() => ({ jobs: [] }));

/** Returns why autosave must not overwrite the file of `job`. `jobs` lists the jobs in the data directory. */
export function findOverwriteConflict(job: JobState, jobs: SavedJob[]): ManualSaveReason | undefined {
  const { text, path, savedJob } = job;
  if (!savedJob || text === savedJob.text) return undefined;
  return findManualSaveReason(
    savedJob,
    job,
    jobs.every(({ file }) => file !== path),
  );
}

const isAutosaveSuspended = (job: JobState, jobs: SavedJob[]): boolean =>
  findOverwriteConflict(job, jobs) !== undefined ||
  (job.savedJob !== undefined && isSourceUnchecked(job.savedJob, job));

/** Returns why closing the active `job` would lose edits. An unsavable job is reported before any save attempt. */
export function findUnsavedReason(job: JobState, { jobs, saveError }: SavedJobsState): ErrorRecord | undefined {
  if (!job.isDirty) return undefined;
  if (!job.isSavable) return UNSAVABLE_ERROR;
  if (saveError) return saveError;
  if (job.path !== undefined) return isAutosaveSuspended(job, jobs) ? UNSAVED_EDITS_ERROR : undefined;
  return job.undoStack.length > 0 && !shouldAutosave(job.rawJob) ? NEVER_SAVED_ERROR : undefined;
}

/** Returns whether a job in a background tab has unsaved edits. Such a job is not saved until it is activated. */
export const hasUnsavedEdits = ({ text, savedJob, undoStack }: JobState): boolean =>
  savedJob ? text !== savedJob.text : undoStack.length > 0;

/** Returns why closing the window would lose the edits of any open job. */
export function useUnsavedReason(): ErrorRecord | undefined {
  const savedJobsState = useSavedJobs();
  const activeReason = findUnsavedReason(useJob(), savedJobsState);
  const backgroundJobs = useJobTabs((state) => state.backgroundJobs);
  const unsavedJob = [...backgroundJobs.values()].find(({ job }) => hasUnsavedEdits(job))?.job;
  if (activeReason || !unsavedJob) return activeReason;
  return { class: 'usage', code: 'jobs.unsavedTab', params: { name: getJobLabel(unsavedJob, savedJobsState.jobs) } };
}

export async function loadSavedJobs(): Promise<void> {
  useSavedJobs.setState({ jobs: await callRpc('listJobs', {}) });
}

export const getJobName = (file: string, jobs: SavedJob[]): string =>
  jobs.find((job) => job.file === file)?.name ?? file.replace(/^.*[\\/]|\.ya?ml$/gi, '');

/** Returns the name of an open job. A job without a file has the name that its first save would give it. */
export const getJobLabel = ({ path, rawJob }: JobState, jobs: SavedJob[]): string =>
  path === undefined ? generateJobName(rawJob) : getJobName(path, jobs);

function needsSave(isExplicit: boolean): boolean {
  const { text, path, isDirty, rawJob } = useJob.getState();
  if (text === '') return false;
  return isExplicit ? isDirty || !path : isDirty && (path !== undefined || shouldAutosave(rawJob));
}

async function saveJob({ isExplicit = false, asNewJob = false }: SaveOptions): Promise<void> {
  const jobState = useJob.getState();
  if (jobState.isDirty && jobState.text === jobState.savedJob?.text) useJob.setState({ isDirty: false });
  if (!needsSave(isExplicit)) return useSavedJobs.setState({ saveError: undefined });
  const { text, isSavable, sessionId, rawJob } = jobState;
  const path = asNewJob ? undefined : jobState.path;
  if (!isSavable) return useSavedJobs.setState({ saveError: UNSAVABLE_ERROR });
  if (!isExplicit && isAutosaveSuspended(jobState, useSavedJobs.getState().jobs)) {
    // The error of an explicit save, such as a file that changed on disk, still applies.
    if (useSavedJobs.getState().saveError === UNSAVABLE_ERROR) useSavedJobs.setState({ saveError: undefined });
    return;
  }
  try {
    const { file } = await callRpc('saveJob', {
      destination: path ? { file: path } : { name: generateJobName(rawJob) },
      text,
      allowPrompt: isExplicit,
    });
    // Reloads the list, because a file that is not in `jobs` is treated as external.
    if (!path) await loadSavedJobs();
    if (useJob.getState().sessionId === sessionId) markJobSaved(file, jobState);
    useSavedJobs.setState({ saveError: undefined });
  } catch (error) {
    useSavedJobs.setState({ saveError: toErrorRecord(error) });
  }
}

let lastSave = Promise.resolve();

/**
 * Saves the open job immediately. Never rejects: a failure is stored in `saveError`. Saves are serialized, so a new job
 * creates only one file.
 */
export function flushSave(options: SaveOptions = {}): Promise<void> {
  return (lastSave = lastSave.then(() => saveJob(options)));
}

/** Saves the open job under a new name in the data directory, and does not modify its original file. */
export const saveAsNewJob = (): Promise<void> => flushSave({ isExplicit: true, asNewJob: true });

export async function saveJobAs(): Promise<void> {
  await lastSave;
  const jobState = useJob.getState();
  const { text, path, isSavable } = jobState;
  if (text === '') return;
  if (!isSavable) return useSavedJobs.setState({ saveError: UNSAVABLE_ERROR });
  const name = path ? getJobName(path, []) : 'job';
  const saveResult = await callRpc('saveJobAs', { name, text });
  if (!saveResult) return;
  await loadSavedJobs();
  // The menu, or a file that the system opens, can activate another tab while the dialog is open.
  if (useJob.getState().sessionId !== jobState.sessionId) return;
  const overwrittenId = findJobTab(saveResult.file);
  if (overwrittenId !== undefined && overwrittenId !== jobState.sessionId) removeBackgroundJob(overwrittenId);
  markJobSaved(saveResult.file, jobState);
  useSavedJobs.setState({ saveError: undefined });
}

/** Calls `openNextJob`, whose job gets a new tab unless the active job is only a preview. */
function openInNewTab(openNextJob: () => void): void {
  const { saveError } = useSavedJobs.getState();
  if (!isPreviewJob(useJob.getState())) moveJobToBackground(saveError);
  useSavedJobs.setState({ saveError: undefined });
  openNextJob();
  showView('job');
}

/** Saves the active job and then calls `openNextJob`, which must open a job. Unsaved edits stay in their tab. */
export async function leaveJob(openNextJob: () => void): Promise<void> {
  await flushSave();
  openInNewTab(openNextJob);
}

/** Completes the activation of a background job, whose file or allowed paths may have changed in the meantime. */
function resumeActiveJob(saveError: ErrorRecord | undefined): void {
  useSavedJobs.setState({ saveError });
  void flushSave();
  runInBackground(reloadChangedFile());
}

/** Saves the active job, and then shows the job `sessionId`. */
export async function activateJobTab(sessionId: number): Promise<void> {
  await flushSave();
  showView('job');
  if (!useJobTabs.getState().backgroundJobs.has(sessionId)) return;
  moveJobToBackground(useSavedJobs.getState().saveError);
  resumeActiveJob(restoreBackgroundJob(sessionId));
}

function discardJobTab(sessionId: number): void {
  if (sessionId === useJob.getState().sessionId) resumeActiveJob(removeActiveJob());
  else removeBackgroundJob(sessionId);
}

/** Calls `leaveAction`, after a confirmation if the active job has unsaved edits. */
function confirmLeave(leaveAction: () => void): void {
  if (!findUnsavedReason(useJob.getState(), useSavedJobs.getState())) return leaveAction();
  showView('job');
  useSavedJobs.setState({ pendingLeaveAction: leaveAction });
}

/** Closes the job `sessionId`. A job with unsaved edits is shown first, and closed after a confirmation. */
export async function closeJobTab(sessionId: number): Promise<void> {
  const backgroundJob = useJobTabs.getState().backgroundJobs.get(sessionId)?.job;
  if (backgroundJob && !hasUnsavedEdits(backgroundJob)) return removeBackgroundJob(sessionId);
  if (backgroundJob) await activateJobTab(sessionId);
  await flushSave();
  if (sessionId === useJob.getState().sessionId) confirmLeave(() => discardJobTab(sessionId));
}

/** Saves the open job explicitly, and then calls `leaveAction` unless the save failed. */
export async function saveAndLeaveJob(leaveAction: () => void): Promise<void> {
  await flushSave({ isExplicit: true });
  if (useJob.getState().isDirty) return;
  useSavedJobs.setState({ pendingLeaveAction: undefined });
  leaveAction();
}

/** The most recent parameter values of each job file, by path. The values are not persisted. */
const lastParameters = new Map<string, JobInput['params']>();

/** Opens `file`, or activates its tab. If it is the active job and failed to save, offers to read it again. */
export async function openJobFile(file: string, params?: JobInput['params']): Promise<void> {
  const openJobText = (text: string) => openJob({ text, path: file, params: params ?? lastParameters.get(file) });
  // Reading an open file again would reset the main process's change detection.
  const fileText = findJobTab(file) === undefined ? await callRpc('readJob', { file }) : undefined;
  await flushSave();
  const sessionId = findJobTab(file);
  if (sessionId === undefined)
    return fileText === undefined ? openJobFile(file, params) : openInNewTab(() => openJobText(fileText));
  if (sessionId === useJob.getState().sessionId && useSavedJobs.getState().saveError) {
    return confirmLeave(() => {
      useSavedJobs.setState({ saveError: undefined });
      runInBackground(callRpc('readJob', { file }).then(openJobText));
    });
  }
  await activateJobTab(sessionId);
  if (params) setParameters(params);
}

export async function chooseJobFile(): Promise<void> {
  const file = await callRpc('chooseJob', {});
  if (file !== undefined) await openJobFile(file);
}

/** Opens the job of a run: the current contents of `file`, or the recorded `text` if the file cannot be opened. */
export async function openRunJob({ text, params, file }: JobInput): Promise<void> {
  const openCopy = () => leaveJob(() => openJob({ text, params }));
  await (file === undefined ? openCopy() : openJobFile(file, params).catch(openCopy));
}

export async function removeSavedJob({ name, file }: Omit<SavedJob, 'modifiedAt'>): Promise<void> {
  await lastSave;
  const sessionId = findJobTab(file);
  if (sessionId !== undefined) discardJobTab(sessionId);
  await callRpc('removeJob', { name });
  await loadSavedJobs();
}

/** Reloads the open job if another program has changed its file, unless the job has unsaved edits. */
async function reloadChangedFile(): Promise<void> {
  const { path: file, isDirty, text, params, sessionId } = useJob.getState();
  if (file === undefined || isDirty) return;
  const fileText = await callRpc('readJob', { file, peek: true }).catch(() => text);
  const isUnchanged = () => useJob.getState().sessionId === sessionId && useJob.getState().text === text;
  if (fileText === text || !isUnchanged()) return;
  // The read is queued as a save, so that no other tab is activated before the job is replaced.
  const pendingReload = lastSave.then(async () => {
    if (isUnchanged()) openJob({ text: await callRpc('readJob', { file }), path: file, params });
  });
  lastSave = pendingReload.catch(() => undefined);
  await pendingReload;
}

/** Calls `saveConnection`. If the call renames `oldConnection`, updates the references in the open job. */
export async function saveConnectionAndUpdateJob(
  oldConnection: Connection | undefined,
  saveConnection: () => Promise<Connection>,
): Promise<void> {
  await flushSave();
  const { name } = await saveConnection();
  if (!oldConnection || oldConnection.name === name) return;
  // The main process has already rewritten the job file if it is in the data directory.
  await reloadChangedFile();
  applyJobEdits(buildConnectionRenameEdits(useJob.getState().rawJob, oldConnection, name));
}

export function startAutosave(commitDraft: () => void): void {
  let timer: number | undefined;
  useJob.subscribe(({ text, isDirty, path, params, isBlocked }, previousState) => {
    if (path !== undefined) lastParameters.set(path, params);
    if (!isDirty || (text === previousState.text && previousState.isDirty && isBlocked === previousState.isBlocked))
      return;
    clearTimeout(timer);
    timer = window.setTimeout(() => void flushSave(), AUTOSAVE_DELAY_MS);
  });
  useApp.subscribe(({ pathGrantCount }, previousState) => {
    if (pathGrantCount === previousState.pathGrantCount || !isPathDenied(useSavedJobs.getState().saveError)) return;
    useSavedJobs.setState({ saveError: undefined });
    void flushSave();
  });
  window.addEventListener('beforeunload', () => {
    commitDraft();
    void flushSave();
  });
  window.addEventListener('focus', () => runInBackground(reloadChangedFile()));
}

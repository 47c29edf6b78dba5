import { create } from 'zustand';
import type { ErrorRecord } from '#shared/model/errors.ts';
import { useEditorView } from '../mapping/view-store.ts';
import { closeJob, type JobState, restoreJob, useJob } from './job-store.ts';

/** The state of an open job that is not the active one. `useJob` and `useEditorView` have the state of the active job. */
interface BackgroundJob {
  job: JobState;
  editorView: ReturnType<typeof useEditorView.getState>;
  saveError?: ErrorRecord;
}

interface JobTabsState {
  /** The `sessionId` of each open job, in tab order. */
  sessionIds: number[];
  backgroundJobs: ReadonlyMap<number, BackgroundJob>;
}

export const useJobTabs = create<JobTabsState>(() => ({ sessionIds: [], backgroundJobs: new Map() }));

// A newly opened job replaces the tab of the previous job, unless that job was moved to the background.
useJob.subscribe(({ sessionId, text }, { sessionId: previousId }) => {
  if (sessionId === previousId) return;
  const { sessionIds, backgroundJobs } = useJobTabs.getState();
  const addedIds = text === '' || sessionIds.includes(sessionId) ? [] : [sessionId];
  const replacedIndex = backgroundJobs.has(previousId) ? -1 : sessionIds.indexOf(previousId);
  useJobTabs.setState({
    sessionIds: replacedIndex < 0 ? [...sessionIds, ...addedIds] : sessionIds.toSpliced(replacedIndex, 1, ...addedIds),
    backgroundJobs: omitBackgroundJob(sessionId),
  });
});

function omitBackgroundJob(sessionId: number): JobTabsState['backgroundJobs'] {
  return new Map([...useJobTabs.getState().backgroundJobs].filter(([id]) => id !== sessionId));
}

/** Returns whether `job` has no file and no input from the user. The next job that is opened replaces its tab. */
export const isPreviewJob = ({ path, undoStack, redoStack, params }: JobState): boolean =>
  path === undefined && undoStack.length + redoStack.length + Object.keys(params).length === 0;

/** Returns the `sessionId` of the open job whose file is `path`. */
export function findJobTab(path: string): number | undefined {
  const backgroundJobs = [...useJobTabs.getState().backgroundJobs.values()].map(({ job }) => job);
  return [useJob.getState(), ...backgroundJobs].find((job) => job.path === path)?.sessionId;
}

/** Stores the active job in its tab. The caller must open or restore another job next. */
export function moveJobToBackground(saveError: ErrorRecord | undefined): void {
  const job = useJob.getState();
  if (job.text === '') return;
  const editorView = { ...useEditorView.getState(), editingCell: undefined };
  useJobTabs.setState(({ backgroundJobs }) => ({
    backgroundJobs: new Map(backgroundJobs).set(job.sessionId, { job, editorView, saveError }),
  }));
}

/** Makes the background job `sessionId` the active job, and returns its `saveError`. */
export function restoreBackgroundJob(sessionId: number): ErrorRecord | undefined {
  const { job, editorView, saveError } = useJobTabs.getState().backgroundJobs.get(sessionId)!;
  useEditorView.setState(editorView, true);
  restoreJob(job);
  return saveError;
}

export function removeBackgroundJob(sessionId: number): void {
  useJobTabs.setState(({ sessionIds }) => ({
    sessionIds: sessionIds.filter((id) => id !== sessionId),
    backgroundJobs: omitBackgroundJob(sessionId),
  }));
}

/** Discards the active job, and activates the next tab, or else the previous one. Returns that job's `saveError`. */
export function removeActiveJob(): ErrorRecord | undefined {
  const { sessionIds } = useJobTabs.getState();
  const index = sessionIds.indexOf(useJob.getState().sessionId);
  const nextId = sessionIds[index + 1] ?? sessionIds[index - 1];
  if (nextId !== undefined) return restoreBackgroundJob(nextId);
  closeJob();
  return undefined;
}

/** Changes the path of the open job whose file is `oldPath`, if there is one. */
export function updateJobPath(oldPath: string, path: string): void {
  if (useJob.getState().path === oldPath) return useJob.setState({ path });
  const entries = [...useJobTabs.getState().backgroundJobs].map(
    ([id, tab]) => [id, tab.job.path === oldPath ? { ...tab, job: { ...tab.job, path } } : tab] as const,
  );
  useJobTabs.setState({ backgroundJobs: new Map(entries) });
}

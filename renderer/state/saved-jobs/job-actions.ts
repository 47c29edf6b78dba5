import { create } from 'zustand';
import { getPortableJobText, openNewJob, useJob } from '../job/job-store.ts';
import { findJobTab, updateJobPath } from '../job/job-tabs.ts';
import type { JobDataset } from '../job/raw-job.ts';
import { callRpc } from '../rpc.ts';
import { buildReusedJobText } from './reuse-job.ts';
import { activateJobTab, flushSave, leaveJob, loadSavedJobs, openJobFile, useSavedJobs } from './saved-jobs-store.ts';

/** Identifies an open job by its `sessionId`, or any job by the path of its file. */
export type JobReference = number | string;

type JobDialog = { kind: 'rename' | 'remove'; file: string } | { kind: 'reuse'; source?: JobDataset };

export const useJobDialog = create<{ jobDialog?: JobDialog }>(() => ({}));

export const openJobDialog = (jobDialog: JobDialog) => useJobDialog.setState({ jobDialog });
export const closeJobDialog = () => useJobDialog.setState({ jobDialog: undefined });

/** Makes `reference` the active job. Unlike `openJobFile`, it never offers to reload a job that failed to save. */
export function activateJob(reference: JobReference): Promise<void> {
  if (typeof reference === 'number') return activateJobTab(reference);
  const sessionId = findJobTab(reference);
  return sessionId === undefined ? openJobFile(reference) : activateJobTab(sessionId);
}

export async function renameJob(file: string, name: string): Promise<void> {
  await flushSave();
  const renamedJob = await callRpc('renameJob', { file, name });
  // Both stores change before the next render, because an open file that is not in `jobs` is treated as external.
  useSavedJobs.setState(({ jobs }) => ({ jobs: jobs.map((job) => (job.file === file ? renamedJob : job)) }));
  updateJobPath(file, renamedJob.file);
}

/** Saves a copy of the job, with its unsaved edits, as `name` in the data directory, and opens the copy. */
export async function duplicateJob(reference: JobReference, name: string): Promise<void> {
  await activateJob(reference);
  const { isSavable, params } = useJob.getState();
  // `flushSave` has already reported why the text cannot be saved.
  if (!isSavable) return;
  const { file } = await callRpc('saveJob', { destination: { name }, text: getPortableJobText(), allowPrompt: true });
  await loadSavedJobs();
  await openJobFile(file, params);
}

/** Opens a new job that applies the active job to `source`, and writes to `targetName`. */
export function reuseActiveJob(source: Required<JobDataset>, targetName: string): Promise<void> {
  const text = buildReusedJobText(getPortableJobText(), source, targetName);
  const { params } = useJob.getState();
  return leaveJob(() => {
    openNewJob(text, params);
    // The job keeps its own filter, or none, so the automatic partition filter does not apply.
    useJob.setState({ isNewSource: false });
  });
}

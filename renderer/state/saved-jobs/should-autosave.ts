import type { RawJob } from '#shared/job/job-document.ts';
import { getRawDataset, getRawQuery } from '../job/raw-job.ts';

/**
 * Returns whether a new job contains user edits, so that merely browsing a table creates no file. It inspects `rawJob`,
 * not the validated job, because an invalid key or an unset parameter is still an edit.
 */
export const shouldAutosave = (rawJob: RawJob | undefined): boolean =>
  !rawJob ||
  Boolean(getRawDataset(rawJob, 'to')?.name) ||
  Boolean(rawJob.fields ?? rawJob.rules ?? getRawQuery(rawJob));

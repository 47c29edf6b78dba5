import type { Side } from '#shared/job/job-schema.ts';
import type { JobSnapshot } from '../job/job-store.ts';
import { getRawDataset } from '../job/raw-job.ts';

/** The reason why an edit requires an explicit save. */
export type ManualSaveReason = 'cannotRun' | 'sourceChanged' | 'targetChanged' | 'externalFile';

/** A missing parameter does not make the job invalid, because its value is supplied at run time. */
const isValid = ({ draft }: JobSnapshot) => draft.problems.every(({ code }) => code === 'job.parameterMissing');

const formatDataset = ({ rawJob }: JobSnapshot, side: Side) => JSON.stringify(getRawDataset(rawJob, side));

/** Returns whether `edited` has changed the source's settings, such as its filter, and has not read the source yet. */
export const isSourceUnchecked = (saved: JobSnapshot, edited: JobSnapshot): boolean =>
  edited.isBlocked === undefined &&
  edited.draft.problems.length === 0 &&
  isValid(saved) &&
  JSON.stringify(edited.rawJob?.from) !== JSON.stringify(saved.rawJob?.from);

/**
 * Returns why autosave must not replace `saved` with `edited`, or undefined if it may. `isExternal` is set for a file
 * outside the data directory.
 */
export function findManualSaveReason(
  saved: JobSnapshot,
  edited: JobSnapshot,
  isExternal: boolean,
): ManualSaveReason | undefined {
  if (isValid(saved)) {
    if (!isValid(edited)) return 'cannotRun';
    if (formatDataset(edited, 'from') !== formatDataset(saved, 'from')) return 'sourceChanged';
    if (formatDataset(edited, 'to') !== formatDataset(saved, 'to')) return 'targetChanged';
    if (edited.isBlocked && !saved.isBlocked) return 'cannotRun';
  }
  return isExternal ? 'externalFile' : undefined;
}

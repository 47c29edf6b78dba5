import { dialects } from '#shared/connectors/dialects.ts';
import { getShortName, isLocalStore } from '#shared/connectors/local-paths.ts';
import type { RawJob } from '#shared/job/job-document.ts';
import { listQueryTables } from '#shared/sql/table-references.ts';
import { formatRawValue, getRawDataset, getRawQuery, type JobDataset } from '../job/raw-job.ts';

const MAX_SOURCE_NAME_LENGTH = 40;

/** Returns the label of the target's store, or the upper-case extension of a target file. */
const getTargetLabel = ({ store, name }: Required<JobDataset>) =>
  (isLocalStore(store) && /\.(\w+)$/.exec(name.replace(/\.gz$/i, ''))?.[1]!.toUpperCase()) || dialects[store].label;

/** Returns the default file name of a new job, in the form "source → target". */
export function generateJobName(rawJob: RawJob | undefined): string {
  const [from, to] = [getRawDataset(rawJob, 'from'), getRawDataset(rawJob, 'to')];
  const targetStoreLabel = to && getTargetLabel(to);
  if (from?.name)
    return [getShortName(from).slice(0, MAX_SOURCE_NAME_LENGTH), targetStoreLabel].filter(Boolean).join(' → ');
  const tables = listQueryTables(formatRawValue(getRawQuery(rawJob)))
    .join(', ')
    .slice(0, MAX_SOURCE_NAME_LENGTH);
  const nameParts = tables
    ? [`${tables} (SQL)`, targetStoreLabel]
    : [from && dialects[from.store].label, (to && getShortName(to)) || targetStoreLabel];
  return nameParts.filter(Boolean).join(' → ') || 'job';
}

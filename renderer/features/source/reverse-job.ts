import { isLocalStore } from '#shared/connectors/local-paths.ts';
import { getNameKey } from '#shared/connectors/spec-settings.ts';
import type { JobEdit } from '#shared/job/edit-job.ts';
import type { RawJob } from '#shared/job/job-document.ts';
import { getRawDataset, type JobDataset } from '#renderer/state/job/raw-job.ts';

/**
 * The reverse job derives its fields from the origins recorded in the target, and must accept its losses separately.
 */
const DROPPED_KEYS = ['key', 'accept', 'otherFields', 'rules', 'fields'];
/** Matches a per-row placeholder in a target name. It does not match `${name}`, which is a parameter. */
const ROW_TEMPLATE_PATTERN = /(?<!\$)\{[^}]*\}/g;
const MULTI_INDEX_PATTERN = /[*,]/;

const buildSideSection = ({ store, connection }: JobDataset, name: string) => ({
  [store]: connection,
  [getNameKey(store)]: name || (isLocalStore(store) ? '' : undefined),
});

/**
 * Returns the edits that swap source and target. A templated target becomes a wildcard source, and a multi-index source
 * leaves the target name empty.
 */
export function buildReverseEdits(rawJob: RawJob | undefined): JobEdit[] {
  const [from, to] = [getRawDataset(rawJob, 'from')!, getRawDataset(rawJob, 'to')!];
  return [
    { path: ['from'], value: buildSideSection(to, to.name.replace(ROW_TEMPLATE_PATTERN, '*')) },
    { path: ['to'], value: buildSideSection(from, MULTI_INDEX_PATTERN.test(from.name) ? '' : from.name) },
    ...DROPPED_KEYS.map((key) => ({ path: [key] })),
  ];
}

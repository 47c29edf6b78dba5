import { isLocalStore } from '#shared/connectors/local-paths.ts';
import { STORE_KINDS, connectorDefinitions } from '#shared/connectors/registry.ts';
import { getNameKey } from '#shared/connectors/spec-settings.ts';
import type { JobEdit } from '#shared/job/edit-job.ts';
import type { RawJob } from '#shared/job/job-document.ts';
import type { Side } from '#shared/job/job-schema.ts';
import type { StoreKind } from '#shared/model/store-kind.ts';

export interface JobDataset {
  store: StoreKind;
  connection: string;
  name?: string;
}

/** Formats a raw job value on one line: a list as comma-separated items, and an object as JSON. */
export function formatRawValue(value: unknown): string {
  if (Array.isArray(value)) return value.map(formatRawValue).join(', ');
  if (typeof value === 'object' && value !== null) return JSON.stringify(value);
  return typeof value === 'string' ? value : '';
}

/**
 * Returns the dataset of `side` before parameter substitution, even if incomplete. Returns undefined if it names no
 * store.
 */
export function getRawDataset(rawJob: RawJob | undefined, side: Side): Required<JobDataset> | undefined {
  const section = rawJob?.[side];
  const store = STORE_KINDS.find((kind) => section && kind in section);
  if (!section || !store) return undefined;
  return {
    store,
    connection: isLocalStore(store) ? '' : formatRawValue(section[store]),
    name: formatRawValue(section[getNameKey(store)]),
  };
}

/** Returns whether the user still has to select the connection of `dataset`. */
export const lacksConnection = (dataset: JobDataset | undefined): boolean =>
  dataset?.connection === '' && !isLocalStore(dataset.store);

/** Tries the keys of all stores, because an incomplete job may name no store. */
const findRawFilter = (rawJob: RawJob | undefined, keyName: 'queryKey' | 'predicateKey'): unknown =>
  STORE_KINDS.flatMap((store) => connectorDefinitions[store].source[keyName] ?? [])
    .map((key) => rawJob?.from?.[key])
    .find((value) => value !== undefined);

/** Returns the source's query before parameter substitution. */
export const getRawQuery = (rawJob: RawJob | undefined) => findRawFilter(rawJob, 'queryKey');

/** Returns the source's row predicate before parameter substitution. */
export const getRawPredicate = (rawJob: RawJob | undefined) => findRawFilter(rawJob, 'predicateKey');

export const getFilterText = (rawJob: RawJob | undefined): string =>
  formatRawValue(getRawPredicate(rawJob) ?? getRawQuery(rawJob));

/** Returns the edits that set the source's row predicate, or remove it if `value` is undefined. */
export function buildPredicateEdits(rawJob: RawJob | undefined, value: string | undefined): JobEdit[] {
  const source = getRawDataset(rawJob, 'from');
  const key = source && connectorDefinitions[source.store].source.predicateKey;
  return key ? [{ path: ['from', key], value }] : [];
}

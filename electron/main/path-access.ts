import { isLocalStore, isRelativePath, LOCAL_STORE } from '#shared/connectors/local-paths.ts';
import { getDatasetName, getNameKey } from '#shared/connectors/spec-settings.ts';
import { getRawJob, parseJobDocument } from '#shared/job/job-document.ts';
import type { Side } from '#shared/job/job-schema.ts';
import { substituteParameters } from '#shared/job/parameters.ts';
import { parseJobInput } from '#shared/job/job-input.ts';
import { ForagerError } from '#shared/model/errors.ts';
import type { SourceSpec, TargetSpec } from '#shared/model/job.ts';
import type { JobInput, Receipt } from '#shared/model/run.ts';
import { resolveDatasetPath } from '../service/resolve-paths.ts';

/** An absolute path or glob that is read (`from`) or written (`to`). */
export interface PathAccess {
  side: Side;
  path: string;
}

const SIDES = ['from', 'to'] as const;

/** Throws for a relative path without `jobFile`, because the user does not know the working directory of a GUI. */
export function resolveWindowSpec<Spec extends SourceSpec | TargetSpec>(spec: Spec, jobFile?: string): Spec {
  const path = getDatasetName(spec);
  if (isLocalStore(spec.store) && jobFile === undefined && isRelativePath(path))
    throw new ForagerError('usage', 'app.relativePath', { path });
  return resolveDatasetPath(spec, jobFile);
}

export const listSpecPaths = (side: Side, resolvedSpec: SourceSpec | TargetSpec): PathAccess[] =>
  isLocalStore(resolvedSpec.store) ? [{ side, path: getDatasetName(resolvedSpec) }] : [];

/** Lists the paths that a job accesses, with its parameters substituted. Throws if the job is invalid. */
export function listJobPaths(input: JobInput): PathAccess[] {
  const job = parseJobInput(input);
  return SIDES.flatMap((side) => listSpecPaths(side, resolveWindowSpec(job[side], input.file)));
}

/**
 * Lists the paths that opening `jobFile` allows if its content is `text`, even if the job is invalid. A path with a
 * parameter is excluded, because the page supplies the value.
 */
export function listLiteralPaths(text: string, jobFile: string): PathAccess[] {
  const rawJob = getRawJob(parseJobDocument(text));
  const nameKey = getNameKey(LOCAL_STORE);
  return SIDES.flatMap((side) => {
    const rawPath = rawJob?.[side]?.[nameKey];
    if (typeof rawPath !== 'string' || rawPath.trim() === '' || hasParameter(rawPath)) return [];
    const spec = { store: LOCAL_STORE, connection: '', [nameKey]: substituteParameters(rawPath, () => undefined) };
    return listSpecPaths(side, resolveDatasetPath(spec as SourceSpec, jobFile));
  });
}

const hasParameter = (text: string) =>
  substituteParameters(text, () => '') !== substituteParameters(text, () => undefined);

export const listReceiptPaths = (receipt: Receipt): PathAccess[] =>
  SIDES.filter((side) => isLocalStore(receipt[side].store)).map((side) => ({ side, path: receipt[side].name }));

import { dirname, resolve } from 'node:path';
import { connectorDefinitions } from '#shared/connectors/registry.ts';
import { getDatasetName } from '#shared/connectors/spec-settings.ts';
import type { Job, SourceSpec, TargetSpec } from '#shared/model/job.ts';
import { expandHomeDirectory } from '../net/os-account.ts';

/**
 * Returns `spec` with an absolute dataset name, if that name is a local path. A relative path starts at the directory
 * of `jobFile`, or at the working directory if the job has no file. `~/` is the home directory.
 */
export function resolveDatasetPath<Spec extends SourceSpec | TargetSpec>(spec: Spec, jobFile?: string): Spec {
  const { isLocalPath, nameKey } = connectorDefinitions[spec.store].dataset;
  if (!isLocalPath) return spec;
  const path = expandHomeDirectory(getDatasetName(spec));
  return { ...spec, [nameKey]: resolve(dirname(jobFile ?? '.'), path) };
}

/** A run stores the resolved job, so its resume and its history do not depend on the working directory. */
export const resolveJobPaths = (job: Job, jobFile?: string): Job => ({
  ...job,
  from: resolveDatasetPath(job.from, jobFile),
  to: resolveDatasetPath(job.to, jobFile),
});

import { connectorDefinitions } from '../connectors/registry.ts';
import { ForagerError } from '../model/errors.ts';
import type { Job, SourceSpec, TargetSpec } from '../model/job.ts';
import type { JobInput } from '../model/run.ts';
import { parseJobDocument } from './job-document.ts';
import type { Side } from './job-schema.ts';
import { type JobDraft, parseJob, readJob } from './parse-job.ts';

/** Returns `spec` with the connection that `input` puts in place of the job's. */
export function overrideConnection<Spec extends SourceSpec | TargetSpec>(
  spec: Spec,
  side: Side,
  { connectionOverrides }: JobInput,
): Spec {
  const connection = connectionOverrides?.[side];
  if (connection === undefined) return spec;
  if (!connectorDefinitions[spec.store].connection) throw new ForagerError('usage', 'batch.noConnection', { side });
  return { ...spec, connection };
}

/** Returns the job that `input` runs. Throws the first problem as a `usage` error. */
export function parseJobInput(input: JobInput): Job {
  const job = parseJob(input.text, input.params, input);
  return { ...job, from: overrideConnection(job.from, 'from', input), to: overrideConnection(job.to, 'to', input) };
}

/** Reads `input` if it can declare parameters. The text search avoids a second parse of every other job. */
export const readParameterizedJob = (input: JobInput): JobDraft | undefined =>
  input.text.includes('params') ? readJob(parseJobDocument(input.text), input.params, input) : undefined;

/** Sets `referenceTime` if `input` has a relative date, so that each later parse resolves it to the same date. */
export function fixReferenceTime(input: JobInput): JobInput {
  if (input.referenceTime !== undefined || !readParameterizedJob(input)?.resolvedParameters?.hasRelativeDate)
    return input;
  return { ...input, referenceTime: new Date().toISOString() };
}

/** Returns `input` with the absolute value of each declared parameter, including defaults. A run records this form. */
export function withAbsoluteParameters(input: JobInput, draft = readParameterizedJob(input)): JobInput {
  const entries = (draft?.resolvedParameters?.declaredParameters ?? []).flatMap(({ name, value }) =>
    value ? [[name, value.absoluteValue] as const] : [],
  );
  return { ...input, params: { ...input.params, ...Object.fromEntries(entries) } };
}

import { isDeepStrictEqual } from 'node:util';
import { dialects } from '#shared/connectors/dialects.ts';
import { connectorDefinitions } from '#shared/connectors/registry.ts';
import { getRawJob, parseJobDocument } from '#shared/job/job-document.ts';
import type { SchemaBaseline } from '#shared/model/drift.ts';
import type { Job } from '#shared/model/job.ts';
import type { JobInput } from '#shared/model/run.ts';
import { getRunId, isReadable, type RunHistory } from '#electron/persistence/runs/run-history.ts';
import { getJobKeys } from '#electron/persistence/runs/run-index.ts';
import type { RunRecord } from '#electron/persistence/runs/run-record.ts';

/**
 * Returns the settings that determine the source's fields, before parameter substitution, so that `logs-${date}` is the
 * same source on every date.
 */
function getSourceIdentity({ from: { store } }: Job, { text }: JobInput): unknown[] {
  const { dataset, source } = connectorDefinitions[store];
  const sqlKeys = dialects[store].capabilities.queryLanguage === 'sql' ? [source.queryKey!] : [];
  const section = getRawJob(parseJobDocument(text))?.from;
  return [store, ...[dataset.nameKey, ...sqlKeys].map((key) => section?.[key])];
}

/** The runs of the job's own file take precedence over those of another file with the same source and target. */
async function findLastCompletedRun(history: RunHistory, job: Job, input: JobInput): Promise<RunRecord | undefined> {
  for (const key of getJobKeys(job, input).toReversed()) {
    for await (const entry of history.findRuns([key]))
      if (isReadable(entry) && entry.state.status === 'done') return entry;
  }
  return undefined;
}

/** Returns the source's fields in the last completed run of `job`, unless the job has been given another source since. */
export async function findSchemaBaseline(
  history: RunHistory,
  job: Job,
  input: JobInput,
): Promise<SchemaBaseline | undefined> {
  const record = await findLastCompletedRun(history, job, input);
  if (!record) return undefined;
  const isSameSource =
    record.input.text === input.text ||
    isDeepStrictEqual(getSourceIdentity(record.job, record.input), getSourceIdentity(job, input));
  const run = getRunId(record);
  const fields = isSameSource ? await history.readSourceFields(run) : undefined;
  return fields && { run, fields, drift: record.progress.receipt.drift };
}

import { withAbsoluteParameters } from '#shared/job/job-input.ts';
import { listJobParameters } from '#shared/job/parse-job.ts';
import type { JobInput } from '#shared/model/run.ts';
import { computeDigest } from '#electron/persistence/runs/run-index.ts';
import type { Transfer } from '../task.ts';
import { computeRunDigests } from '../transfer-identity.ts';

/** Returns the id of the watermark of `transfer`, and the absolute values of the parameters that the job uses. */
export function identifyWatermark(transfer: Transfer, input: JobInput): { id: string; params: Record<string, string> } {
  const { params } = withAbsoluteParameters(input);
  const usedNames = Object.keys(params).length > 0 ? listJobParameters(input.text) : [];
  const entries = usedNames.toSorted().map((name) => [name, params[name] ?? ''] as const);
  return {
    id: computeDigest(computeRunDigests(transfer).transferDigest, entries),
    params: Object.fromEntries(entries),
  };
}

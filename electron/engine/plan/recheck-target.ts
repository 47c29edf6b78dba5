import type { MessageCode } from '#shared/i18n/message.ts';
import { applyAcceptedLosses } from '#shared/model/accepted-losses.ts';
import type { Finding } from '#shared/model/finding.ts';
import type { Job } from '#shared/model/job.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import type { WritePlan } from '#electron/connectors/api/connector.ts';
import type { RunState } from '#electron/persistence/runs/run-state.ts';
import type { OpenTransfer } from '../open-transfer.ts';
import { type RetryContext, withRetry } from '../retry.ts';
import { isBlocker } from './plan-transfer.ts';

/**
 * Blockers that protect the rows stored in a target. These blockers do not apply if the run itself wrote all those
 * rows.
 */
const STORED_ROW_BLOCKERS = new Set<MessageCode>([
  'es.plan.modeRequired',
  'es.plan.replaceErases',
  'es.plan.routedDocuments',
  'hbase.looksBinary',
  'hbase.notAtomic',
  'solr.cannotRollBack',
]);

/**
 * Plans the target again for a resume from `state`, because the target may have changed since the run began. `findings`
 * has only the blockers and the accepted losses. Once the commit may have begun, the target is not planned again.
 */
export async function recheckTarget(
  context: RetryContext,
  { target, targetSchema }: Pick<OpenTransfer, 'target' | 'targetSchema'>,
  { job, writeSchema, state }: { job: Job; writeSchema: WriteSchema; state: RunState },
): Promise<Pick<WritePlan, 'findings' | 'altersRecords' | 'uncomparableFields'>> {
  if (state.stage !== 'transferring') return { findings: [] };
  const plan = await withRetry(context, () => target.planWrite(writeSchema));
  const findings: Finding[] = [...targetSchema.findings, ...plan.findings]
    .filter(isBlocker)
    .filter(({ message }) => state.checkpoint.targetHadRows || !STORED_ROW_BLOCKERS.has(message.code))
    .map((finding) => applyAcceptedLosses(finding, job.accept));
  return { ...plan, findings };
}

/** Returns `warnings` followed by the `findings` that `warnings` does not contain yet. */
export function mergeFindings(warnings: Finding[], findings: Finding[]): Finding[] {
  const toKey = ({ message, field }: Finding) => JSON.stringify([message, field]);
  const keys = new Set(warnings.map(toKey));
  return [...warnings, ...findings.filter((finding) => !keys.has(toKey(finding)))];
}

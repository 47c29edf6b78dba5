import { toWriterSpec } from '#shared/model/job.ts';
import { withAbortSignal } from '#electron/net/timeout.ts';
import { serializeErrorEvent } from '#electron/persistence/formats/run-log.ts';
import type { OpenTransfer } from '../open-transfer.ts';
import { sanitizeError } from '../sanitize-error.ts';
import { computeAliasDigests, type DatasetIds } from '../transfer-identity.ts';
import type { RunSession } from './run-session.ts';

const SCHEMA_TIMEOUT_MS = 10_000;

/** A replay does not open its source, so its `sourceClient` is undefined and its schema is read from the stored run. */
export const getDatasetIds = ({ sourceClient, sourceSchema, targetSchema }: OpenTransfer): DatasetIds => ({
  source: sourceClient && sourceSchema.datasetId,
  target: targetSchema.datasetId,
});

/** Saves `ids` in the run's record. Earlier aliases are retained, because a replace gives its target a new id. */
export async function recordDatasetIds(
  { task, lockedRun: { record, save } }: RunSession,
  ids: DatasetIds,
): Promise<void> {
  const { transferDigests, targetDigests } = computeAliasDigests(task, ids, record.progress.receipt.replayOf);
  record.datasetIds = ids;
  record.aliases = {
    transferDigests: [...new Set([...(record.aliases?.transferDigests ?? []), ...transferDigests.slice(1)])],
    targetDigests: [...new Set([...(record.aliases?.targetDigests ?? []), ...targetDigests.slice(1)])],
  };
  await save();
}

/** Records the id of a target that the run has created, so that the guards find the run even if it is killed. */
export async function recordCreatedTarget(session: RunSession): Promise<void> {
  const { hasCreatedTarget, datasetIds } = session.lockedRun.record;
  if (hasCreatedTarget && datasetIds?.target === undefined) await refreshTargetId(session);
}

/** Records the id that the target has after the commit. */
export async function recordFinalTarget(session: RunSession): Promise<void> {
  await (session.task.job.to.mode === 'replace' ? refreshTargetId(session) : recordCreatedTarget(session));
}

/**
 * Reads and records the target's id. An error does not fail the run, because the guards still identify the target by
 * address.
 */
async function refreshTargetId(session: RunSession): Promise<void> {
  const { task, openTransfer, lockedRun, log, endpoints } = session;
  try {
    const pendingSchema = openTransfer!.targetClient.createTarget(toWriterSpec(task.job.to)).getSchema();
    const { datasetId } = await withAbortSignal(pendingSchema, AbortSignal.timeout(SCHEMA_TIMEOUT_MS));
    if (datasetId !== undefined) await recordDatasetIds(session, { ...lockedRun.record.datasetIds, target: datasetId });
  } catch (error) {
    log.warn(serializeErrorEvent(sanitizeError(error, endpoints)), 'reading the target id failed');
  }
}

import type { Message } from '#shared/i18n/message.ts';
import type { Receipt } from '#shared/model/run.ts';
import type { Checkpoint, RunRecord } from '#electron/persistence/runs/run-record.ts';
import { isRunStopped } from '#electron/persistence/runs/run-state.ts';

const MAX_LISTED_SPLITS = 5;

/**
 * Returns the receipt of `record`, with `status`, `resumable`, `discardable` and `targetStateMessage` computed from
 * its current state.
 */
export function buildReceipt(record: RunRecord): Receipt {
  const { state, writerState } = record;
  const { receipt } = record.progress;
  const isUnfinished = isRunStopped(state) && !receipt.dryRun;
  const resumable = isUnfinished && state.stage !== 'closed';
  const targetStateMessage = state.checkpoint
    ? buildResumeMessage(state.checkpoint, receipt.mode)
    : receipt.targetStateMessage;
  return {
    ...receipt,
    status: state.status,
    resumable,
    // The rejects of a resumable run are never pruned, so discarding it is what lets them expire.
    discardable:
      (isUnfinished && writerState !== undefined) ||
      (resumable && (state.status === 'interrupted' || receipt.rejected > 0)),
    targetStateMessage: isUnfinished ? targetStateMessage : undefined,
  };
}

function buildResumeMessage(checkpoint: Checkpoint, mode: Receipt['mode']): Message {
  if (mode === 'sync') return { code: 'sync.remains' };
  const ids = checkpoint.splits.filter(({ done }) => !done).map(({ split }) => split.id);
  if (ids.length === 0) return { code: 'run.remains.toPublish' };
  const splits = ids.slice(0, MAX_LISTED_SPLITS).join(', ') + (ids.length > MAX_LISTED_SPLITS ? ', …' : '');
  return { code: 'run.remains.toResume', params: { count: ids.length, splits } };
}

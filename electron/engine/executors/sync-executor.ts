import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { RowCounts, SyncCounts } from '#shared/model/run.ts';
import type { Source, Split } from '#electron/connectors/api/connector.ts';
import type { SplitCheckpoint } from '#electron/persistence/runs/run-record.ts';
import { createPrivateDirectory } from '#electron/persistence/versioned-file.ts';
import { createEmptyCounts } from '../counts.ts';
import { releaseCommittedWriter } from '../run/release-writer.ts';
import { recordFinalTarget } from '../run/dataset-identity.ts';
import type { RunSession } from '../run/run-session.ts';
import { ChangedRows } from '../sync/changed-rows.ts';
import { assertDeletesAllowed, deleteRecords } from '../sync/delete-records.ts';
import { type Deletions, findChanges } from '../sync/find-changes.ts';
import { Spool } from '../sync/spool.ts';
import { dryRunExecutor } from './dry-run-executor.ts';
import { localExecutor, transferAndCommitRows } from './local-executor.ts';
import type { PreparedRun, RunExecutor } from './run-executor.ts';

/**
 * Compares the source with the target, upserts the rows that differ, and then deletes the extra records. It keeps no
 * state between attempts: a resume compares again.
 */
export const createSyncExecutor = (isDryRun: boolean): RunExecutor => ({
  ...(isDryRun ? dryRunExecutor : localExecutor),
  async executeRun(session, preparedRun) {
    const { task, history, tracker } = session;
    const directory = join(history.getFilePath(task.run, 'work'), 'sync');
    await rm(directory, { recursive: true, force: true });
    await createPrivateDirectory(directory);
    await using disposables = new AsyncDisposableStack();
    disposables.defer(() => rm(directory, { recursive: true, force: true }));
    const changedRows = disposables.use(new ChangedRows(join(directory, 'pages')));
    const keySpool = disposables.use(new Spool<string[]>(join(directory, 'deletes')));

    Object.assign(tracker.receipt, {
      inserted: undefined,
      updated: undefined,
      deleted: undefined,
      unchanged: undefined,
    });
    tracker.enterPhase('transfer');
    const deletions = await findChanges(session, preparedRun, { directory, changedRows, keySpool });
    tracker.progress.activity = undefined;
    if (deletions.keyCount > 0) await assertDeletesAllowed(session, preparedRun);
    const counts = await writeChangedRows(session, preparedRun, changedRows);
    Object.assign(tracker.receipt, counts, { deleted: isDryRun ? deletions.keyCount : 0 });
    if (isDryRun) return;
    if (deletions.keyCount > 0) await deleteExtraRecords(session, preparedRun, deletions, directory);
    await recordFinalTarget(session);
  },
});

const createSplitCheckpoint = (split: Split): SplitCheckpoint => ({
  split,
  done: false,
  counts: createEmptyCounts(),
  reservedRowCount: 0,
  restartCount: 0,
});

/** Sends the changed and the rejected rows through the pipeline. Inserts and updates are separate splits. */
export async function writeChangedRows(
  session: RunSession,
  preparedRun: PreparedRun,
  changedRows: ChangedRows,
): Promise<Omit<SyncCounts, 'deleted'>> {
  const { receipt } = session.tracker;
  const { openTransfer, mapping, checkpoint } = preparedRun;
  const sourceSplits = checkpoint.splits.map(({ split }) => split);
  const inserts = changedRows.listSplits(sourceSplits, 'inserts');
  const changes = [...inserts, ...changedRows.listSplits(sourceSplits, 'updates')];
  const unchanged = changes.reduce((count, { rowCount }) => count - rowCount, receipt.read);
  if (changes.length === 0 && openTransfer.targetSchema.exists && !receipt.addedFields) {
    const checks = { targetRowCount: null, lookupCount: 0, comparedCount: 0 };
    Object.assign(receipt, { skipped: unchanged }, !receipt.dryRun && { verified: true, checks });
    return { inserted: 0, updated: 0, unchanged };
  }

  const splits = changes.map(({ split }) => createSplitCheckpoint(split));
  const unchangedSplit = {
    ...createSplitCheckpoint({ id: 'unchanged', definition: null }),
    done: true,
    counts: { ...createEmptyCounts(), read: unchanged, skipped: unchanged },
  };
  const preparedWrites = {
    ...preparedRun,
    // The comparison has checked the source's row count and its implicit keys, so the pipeline only reads.
    openTransfer: { ...openTransfer, source: changedRows as Pick<Source, 'read' | 'parallelism'> as Source },
    mapping: { ...mapping, implicitKey: undefined },
    checkpoint: { ...checkpoint, splits: [...splits, unchangedSplit], auditsSource: false },
  };
  await (receipt.dryRun
    ? dryRunExecutor.executeRun(session, preparedWrites)
    : transferAndCommitRows(session, preparedWrites));
  const countAccepted = (checkpoints: SplitCheckpoint[]) =>
    checkpoints.reduce((sum, { counts }) => sum + counts.read - counts.rejected, 0);
  const updated = countAccepted(splits.slice(inserts.length));
  if (!receipt.dryRun) receipt.overwritten = updated;
  return { inserted: countAccepted(splits.slice(0, inserts.length)), updated, unchanged };
}

async function deleteExtraRecords(
  session: RunSession,
  preparedRun: PreparedRun,
  deletions: Deletions,
  directory: string,
): Promise<void> {
  const { receipt } = session.tracker;
  releaseCommittedWriter(session);
  const { read, written, rejected, skipped, overwritten, checks } = receipt;
  const rowCounts: RowCounts = { read, written, rejected, skipped, overwritten };
  Object.assign(receipt, { verified: false, targetStateMessage: { code: 'sync.remains' } });
  try {
    await deleteRecords(session, preparedRun, deletions, directory);
    receipt.deleted = receipt.written;
    if (receipt.checks && checks) {
      const lookupCount = checks.lookupCount + receipt.checks.lookupCount;
      receipt.checks = { targetRowCount: null, lookupCount, comparedCount: checks.comparedCount };
    }
  } finally {
    Object.assign(receipt, rowCounts);
  }
}

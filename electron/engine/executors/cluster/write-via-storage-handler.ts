import { ForagerError } from '#shared/model/errors.ts';
import type { RowCounts } from '#shared/model/run.ts';
import type { Sample } from '#shared/model/sample.ts';
import type { Writer } from '#electron/connectors/api/connector.ts';
import { GuardError } from '#electron/connectors/api/guards.ts';
import { type ProbeCell, requirePushdownWriter } from '#electron/connectors/api/sql-pushdown.ts';
import { createEmptyCounts } from '#electron/engine/counts.ts';
import type { OpenTransfer } from '#electron/engine/open-transfer.ts';
import { compileBatchPreparer } from '#electron/engine/pipeline/prepare-batch.ts';
import { withRetry } from '#electron/engine/retry.ts';
import type { ActiveRun } from '#electron/engine/run/active-run.ts';
import type { Transfer } from '#electron/engine/task.ts';
import { mergesRowsByKey } from '#electron/engine/write-rules.ts';
import { dependsOnRowOrder, findHandlerDirection } from '#electron/storage-handlers/plan/handler-direction.ts';
import { createClusterPlan } from './cluster-plan.ts';
import { dropHandlerTables, getHiveClient, openHandlerSession } from './handler-session.ts';
import { HandlerStatements } from './handler-statements.ts';
import { createHandlerJobContext, isNewOrEmptyTarget } from './plan-cluster-run.ts';

const SESSION_SETTINGS = {
  // Speculative execution could run a task twice and duplicate its rows.
  'mapreduce.map.speculative': 'false',
  'mapreduce.reduce.speculative': 'false',
  'hive.mapred.reduce.tasks.speculative.execution': 'false',
  'tez.am.speculation.enabled': 'false',
  // Storage handlers do not support vectorized rows, and statistics of their tables are meaningless.
  'hive.vectorized.execution.enabled': 'false',
  'hive.stats.column.autogather': 'false',
  'hive.query.results.cache.enabled': 'false',
};

export interface PushdownContext {
  transfer: Transfer;
  openTransfer: OpenTransfer;
  /**
   * The plan's sample rows, which verification reads back. Undefined for a resumed run, which has already recorded
   * those rows.
   */
  sample?: Sample;
  /** Whether only this run has written to the target. */
  isExclusiveTarget: boolean;
}

/**
 * Transfers the rows of `run` with one INSERT statement in Hive. The phases before and after the transfer are the same
 * as in a local run.
 */
export async function writeViaStorageHandler(run: ActiveRun<Writer>, context: PushdownContext): Promise<RowCounts> {
  const { job, checkpoint, tracker, rules } = run;
  const split = checkpoint.splits[0]!;
  if (!split.done) {
    if (context.sample) await recordReadBackSample(run, context.sample);
    else if (rules.idStrategy === 'generated') throw new GuardError('fatal', 'cluster.no-resume');
    await run.saveRecord();
    const direction = findHandlerDirection(job)!;
    const { transfer, openTransfer } = context;
    const isTargetEmpty =
      context.isExclusiveTarget ||
      isNewOrEmptyTarget(
        transfer,
        openTransfer,
        (await openTransfer.target.planWrite(run.mapping.writeSchema)).existingRowCount,
      );
    const handlerPlan = createClusterPlan(
      direction,
      await createHandlerJobContext(transfer, openTransfer, run.mapping, direction, isTargetEmpty),
    );
    const session = await withRetry(run, () => openHandlerSession(job, openTransfer, direction));
    const closeAndDropTable = () =>
      session.close().then(() => dropHandlerTables(getHiveClient(openTransfer, direction), job, [run.id]));
    try {
      const statements = new HandlerStatements(
        run,
        session,
        handlerPlan,
        transfer[direction.storeSide].secrets.password,
      );
      await session.applySettings(SESSION_SETTINGS);
      split.counts = await (direction.hiveSide === 'from' ? transferFromHive : transferRowsToHive)(
        run,
        statements,
        context,
      );
    } catch (error) {
      // The cleanup error is ignored so that `error` is reported. Discarding the run retries the cleanup.
      await closeAndDropTable().catch(() => undefined);
      throw error;
    }
    await withRetry(run, closeAndDropTable);
    split.done = true;
    await run.saveRecord();
  }
  Object.assign(tracker.receipt, split.counts);
  return split.counts;
}

async function recordReadBackSample(run: ActiveRun, sample: Sample): Promise<void> {
  const packBatch = compileBatchPreparer(run);
  let firstRowOffset = 0;
  for (const page of sample.batches) {
    const { pendingBatch, rows } = packBatch(page, {
      splitIndex: 0,
      splitId: '',
      startOffset: firstRowOffset,
      addCounts: () => undefined,
    });
    firstRowOffset += page.rowCount;
    // The store generates the ids of rows without a key, so those rows cannot be read back.
    if (run.rules.idStrategy !== 'generated') await run.readBackSample.sampleRows(pendingBatch, rows);
  }
  await run.readBackSample.sync();
}

async function transferFromHive(
  run: ActiveRun<Writer>,
  statements: HandlerStatements,
  { isExclusiveTarget, openTransfer }: PushdownContext,
): Promise<RowCounts> {
  const { checkpoint, tracker, rules } = run;
  const { rowCount, distinctKeyCount, sparseRowCount } = await statements.validateSourceRows();
  tracker.receipt.total = rowCount;
  const duplicateCount = mergesRowsByKey(rules) ? rowCount - distinctKeyCount : 0;
  const implicitKeyNames = run.mapping.implicitKey?.names.join(', ');
  if (implicitKeyNames && duplicateCount > 0)
    throw new GuardError('fatal', 'cluster.shared-keys', { count: duplicateCount, key: implicitKeyNames });
  if (duplicateCount > 0 && dependsOnRowOrder(run.job))
    throw new GuardError('fatal', 'cluster.ordered-keys', { count: duplicateCount });
  if (duplicateCount > 0 && sparseRowCount > 0)
    throw new GuardError('fatal', 'cluster.merged-keys', { count: duplicateCount });
  const addWarning = (code: 'cluster.repeated-keys' | 'cluster.keyless') =>
    tracker.receipt.warnings.push({ severity: 'warning', message: { code, params: { count: duplicateCount } } });
  if (rules.idStrategy === 'generated') addWarning('cluster.keyless');
  // Removes the plan's warning that the last row with a duplicate key is retained, which Hive does not guarantee.
  tracker.receipt.warnings = tracker.receipt.warnings.filter(({ message }) => message.code !== 'mapping.repeated-keys');
  if (duplicateCount > 0) addWarning('cluster.repeated-keys');
  checkpoint.altersRecords ||= duplicateCount > 0;
  let isStoreVerified = false;
  const verifyProbe = async (probe: ProbeCell) => {
    await statements.verifyProbe(probe);
    isStoreVerified = true;
  };
  const isTargetEmpty = async () =>
    (await openTransfer.target.planWrite(run.mapping.writeSchema)).existingRowCount === 0;
  await requirePushdownWriter(run.writer).writeViaStorageHandler(async (datasetName) => {
    await statements.createTable(datasetName);
    if (!isStoreVerified) await statements.assertSameStore(datasetName, isTargetEmpty);
    await statements.insertRows(statements.table);
    return rowCount;
  }, verifyProbe);
  return {
    ...createEmptyCounts(),
    read: rowCount,
    written: rowCount,
    overwritten: isExclusiveTarget ? duplicateCount : null,
  };
}

/**
 * Transfers rows into Hive and compares the transferred row count with the source's row count. If the source changes,
 * any number between its counts before and after the transfer is accepted.
 */
async function transferRowsToHive(
  run: ActiveRun<Writer>,
  statements: HandlerStatements,
  { openTransfer }: PushdownContext,
): Promise<RowCounts> {
  const countSourceRows = async () => (await withRetry(run, () => openTransfer.source.countRows('exact')))!;
  await statements.checkDocuments();
  await statements.createTable();
  await statements.validateSourceRows();
  const { readRequest } = run.mapping;
  const audit = readRequest.includesUnknownFields
    ? await withRetry(run, async () => openTransfer.source.auditFields?.(readRequest))
    : undefined;
  const [[field, count] = []] = audit?.unknownFields ?? [];
  if (field) throw new GuardError('fatal', 'handler.doubt.unknown-field.found', { field, count: count! });
  const initialRowCount = (run.tracker.receipt.total = audit?.rowCount ?? (await countSourceRows()));
  let rowCount = 0;
  await requirePushdownWriter(run.writer).writeViaStorageHandler(async (tableName) => {
    await statements.insertRows(tableName);
    return (rowCount = await statements.countRows(tableName));
  });
  if (rowCount !== initialRowCount) {
    const finalRowCount = await countSourceRows();
    if (rowCount < Math.min(initialRowCount, finalRowCount) || rowCount > Math.max(initialRowCount, finalRowCount))
      throw new ForagerError('fatal', 'cluster.miscounted', { rows: rowCount, expected: finalRowCount });
  }
  return { ...createEmptyCounts(), read: rowCount, written: rowCount };
}

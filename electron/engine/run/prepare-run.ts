import { writeFile } from 'node:fs/promises';
import { createSchemaSnapshot, findSchemaDrift } from '#shared/mapping/drift.ts';
import { skipsStoredKeys } from '#shared/mapping/resolve/check-incremental.ts';
import { ForagerError } from '#shared/model/errors.ts';
import { createFinding, type Finding } from '#shared/model/finding.ts';
import { formatTypeName } from '#shared/model/logical-type.ts';
import type { Receipt } from '#shared/model/run.ts';
import type { Checkpoint } from '#electron/persistence/runs/run-record.ts';
import { PRIVATE_FILE_MODE } from '#electron/persistence/versioned-file.ts';
import { createEmptyCounts } from '../counts.ts';
import type { PreparedRun, RunExecutor } from '../executors/run-executor.ts';
import { joinTransfer, loadTarget, type OpenTransfer, openTarget } from '../open-transfer.ts';
import { excludeOtherRanges, rollBackStoppedRuns, supersedeStoppedRuns } from '../plan/duplicate-run-guard.ts';
import { compileHistoryCheck, type RunRequest } from '../plan/history-check.ts';
import {
  isBlocker,
  type PlanResult,
  type PlanContext,
  planTransfer,
  resolvePlan,
  readSourceSample,
} from '../plan/plan-transfer.ts';
import { mergeFindings, recheckTarget } from '../plan/recheck-target.ts';
import { findSchemaBaseline } from '../plan/schema-baseline.ts';
import { withRetry } from '../retry.ts';
import { tuneGarbageCollector } from '../tune-heap.ts';
import { withFilterDescription } from '../transfer-identity.ts';
import { getWriteRules } from '../write-rules.ts';
import { getDatasetIds, recordDatasetIds } from './dataset-identity.ts';
import type { RunSession } from './run-session.ts';
import { cleanUpStoppedRun } from './stopped-run.ts';

/** `timezone` is that of the stored mapping, if the run is resumed. */
async function openSourceAndTarget(
  session: RunSession,
  executor: RunExecutor,
  timezone?: string,
): Promise<OpenTransfer> {
  const { task, clientScope, context, targetContext, tracker, fail } = session;
  const { input, state } = session.lockedRun.record;
  const { replayOf, incremental } = tracker.receipt;
  const resumedRange = state.checkpoint && incremental;
  const hasNewSource = session.openTransfer?.incrementalRead?.hasNewSource;
  const openTransfer = await joinTransfer(
    [executor.openSource(session), openTarget(clientScope, task, targetContext)],
    task.job,
    {
      ...context,
      fail,
      referenceTime: input.referenceTime ?? tracker.receipt.startedAt,
      timezone,
      watermarkRequest: replayOf
        ? undefined
        : { watermarks: session.history.watermarks, transfer: task, input, resumedRange, hasNewSource },
    },
  );
  tuneGarbageCollector(openTransfer.sourceSchema.fields.length);
  tracker.receipt.from = withFilterDescription(tracker.receipt.from, openTransfer.filter);
  tracker.receipt.incremental = openTransfer.incrementalRead?.range;
  return (session.openTransfer = openTransfer);
}

function toRunRequest(session: RunSession, executor: RunExecutor, openTransfer: OpenTransfer): RunRequest {
  const { task } = session;
  const { record } = session.lockedRun;
  return {
    transfer: task,
    input: record.input,
    datasetIds: getDatasetIds(openTransfer),
    replayOf: record.progress.receipt.replayOf,
    currentRunId: task.run,
    resumedRecord: task.record ? undefined : record,
    confirmations: executor.getConfirmations(session),
  };
}

function assertNotBlocked(receipt: Pick<Receipt, 'blockers'>, findings: Finding[]): void {
  if (!findings.some(isBlocker)) return;
  receipt.blockers = findings.filter(isBlocker);
  throw new ForagerError('usage', 'plan.blocked', { count: receipt.blockers.length });
}

/** Plans a run that has no checkpoint, and cleans up after earlier attempts. It does not open the writer. */
export async function prepareNewRun(session: RunSession, executor: RunExecutor): Promise<PreparedRun> {
  const { task, history, lockedRun, tracker, context } = session;
  const { record } = lockedRun;
  const { receipt } = tracker;
  // The earlier runs are looked up before the target's schema is read. Otherwise a run that created the target and
  // ended in between would be missed.
  let earlierRuns = await executor.findEarlierRuns(session);
  record.sawConcurrentRun = earlierRuns.concurrentRun !== undefined;
  await lockedRun.save();
  const openTransfer = await openSourceAndTarget(session, executor);
  const request = toRunRequest(session, executor, openTransfer);
  await recordDatasetIds(session, request.datasetIds);
  earlierRuns = await executor.addAliasedRuns(session, earlierRuns, request);
  const { stoppedRuns } = earlierRuns;
  earlierRuns = await excludeOtherRanges(history, earlierRuns, openTransfer);
  const checkHistory = await compileHistoryCheck(history, request, earlierRuns.unreadableRun);
  if (!request.replayOf)
    receipt.drift = findSchemaDrift(
      await findSchemaBaseline(history, task.job, record.input),
      openTransfer.sourceSchema,
    );
  const { runsOnCluster } = executor;
  const planContext: PlanContext = {
    ...context,
    runsOnCluster,
    transfer: task,
    openTransfer,
    ...earlierRuns,
    checkHistory,
    blocksRepeat: !record.again,
  };
  const assertPlanAllowed = (planResult: PlanResult) => {
    const { findings, destructive, to } = planResult.plan;
    assertNotBlocked(receipt, findings);
    if (destructive && request.confirmations?.forbidDestructive)
      assertNotBlocked(receipt, [createFinding('blocked', 'plan.targetGainedRows', { name: to.name })]);
    return planResult;
  };

  let planResult = assertPlanAllowed(
    await planTransfer(planContext, () => {
      tracker.enterPhase('query');
      return readSourceSample(planContext, !runsOnCluster);
    }),
  );
  const hasWriterState = record.writerState !== undefined;
  if (hasWriterState)
    await withRetry(context, () => cleanUpStoppedRun(history, lockedRun, () => openTransfer.targetClient, 'all'));
  const { hasChangedTarget, concurrentRun } = await withRetry(context, () =>
    supersedeStoppedRuns(history, earlierRuns.stoppedRuns, lockedRun, openTransfer.targetClient),
  );
  // A commit that the server is still executing would add rows after this run has looked up their keys.
  const retainedRuns = skipsStoredKeys(task.job)
    ? stoppedRuns.filter((run) => !earlierRuns.stoppedRuns.includes(run))
    : [];
  planContext.concurrentRun ??= concurrentRun;
  planContext.concurrentRun ??= await withRetry(context, () =>
    rollBackStoppedRuns(history, retainedRuns, openTransfer.targetClient),
  );
  if (!concurrentRun) await executor.dropTemporaryTables(session, openTransfer, earlierRuns.stoppedRuns);
  if (hasWriterState || hasChangedTarget || concurrentRun || retainedRuns.length > 0) {
    Object.assign(openTransfer, await loadTarget(openTransfer.targetClient, task.job.to, context));
    planResult = assertPlanAllowed(await resolvePlan(planContext, planResult));
  }

  const { mapping, plan, writePlan } = planResult;
  const splits = await executor.listSplits(session, openTransfer);
  if (!receipt.dryRun) {
    await openTransfer.incrementalRead?.scanUpperBound(openTransfer.source, splits, context);
    await openTransfer.incrementalRead?.removeStaleWatermarks();
  }
  Object.assign(receipt, createEmptyCounts(), {
    total: await withRetry(context, () => openTransfer.source.countRows('cheap')),
    timezone: plan.timezone,
    // The run's actual rejects supersede the estimate from the sample.
    warnings: plan.findings.filter(
      ({ severity, message }) => severity === 'warning' && message.code !== 'mapping.sample-rejects',
    ),
    addedFields: plan.addedFields,
    checks: undefined,
  });
  session.rules = getWriteRules(task.job, mapping.writeSchema);
  record.hasCreatedTarget ||= !plan.targetExists;
  await Promise.all([
    history.saveMapping(task.run, mapping),
    history.saveSourceFields(task.run, createSchemaSnapshot(openTransfer.sourceSchema, mapping.fields)),
  ]);
  for (const name of ['rejects.jsonl', 'probes.jsonl'] as const) {
    await writeFile(history.getFilePath(task.run, name), '', { mode: PRIVATE_FILE_MODE });
  }
  const checkpoint: Checkpoint = {
    splits: splits.map((split) => ({
      split,
      done: false,
      counts: createEmptyCounts(),
      reservedRowCount: 0,
      restartCount: 0,
    })),
    mayHaveResent: false,
    emptyColumns: mapping.writeSchema.fields.map((_, index) => index),
    altersRecords: writePlan?.altersRecords ?? false,
    uncomparableFields: writePlan?.uncomparableFields,
    auditsSource: plan.destructive,
    targetHadRows: plan.targetExists && plan.existingRowCount !== 0,
  };
  return { openTransfer, mapping, checkpoint, isResumed: false, sample: planResult.sample };
}

/** Prepares a resume with the run's stored mapping, so that all attempts convert rows in the same way. */
export async function prepareResumedRun(
  session: RunSession,
  executor: RunExecutor,
  checkpoint: Checkpoint,
): Promise<PreparedRun> {
  const mapping = await session.history.readMapping(session.task.run);
  const openTransfer = await openSourceAndTarget(session, executor, mapping.writeSchema.timezone);
  // Typed cells are not validated again after the reader, so a changed source type would make them parse incorrectly.
  const typeNames = new Map(openTransfer.sourceSchema.fields.map((field) => [field.name, formatTypeName(field.type)]));
  const changedField = mapping.source.fields.find(
    ({ name, type, untyped }) =>
      !mapping.source.document && !untyped && typeNames.has(name) && typeNames.get(name) !== formatTypeName(type),
  );
  if (changedField) throw new ForagerError('usage', 'run.sourceChanged', { field: changedField.name });
  const { receipt } = session.tracker;
  const rules = getWriteRules(session.task.job, mapping.writeSchema);
  const checkHistory = await compileHistoryCheck(session.history, toRunRequest(session, executor, openTransfer));
  const { job } = session.task;
  const writePlan = await recheckTarget(session.context, openTransfer, {
    job,
    writeSchema: mapping.writeSchema,
    state: session.lockedRun.record.state,
  });
  const findings = [...writePlan.findings, ...checkHistory(rules, openTransfer.targetSchema)];
  assertNotBlocked(receipt, findings);
  receipt.warnings = mergeFindings(receipt.warnings, findings);
  checkpoint.altersRecords ||= writePlan.altersRecords ?? false;
  checkpoint.uncomparableFields = [
    ...new Set(checkpoint.uncomparableFields).union(new Set(writePlan.uncomparableFields)),
  ];
  session.rules = rules;
  return { openTransfer, mapping, checkpoint, isResumed: true };
}

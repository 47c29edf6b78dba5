import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createTranslator, type Translate } from '#shared/i18n/translate.ts';
import type { ConvertedBatch } from '#shared/mapping/converter.ts';
import { splitKeyParts } from '#shared/mapping/join-key-parts.ts';
import type { Mapping } from '#shared/mapping/mapping.ts';
import { createColumn, getCellText, type RowProblem } from '#shared/model/batch.ts';
import { ForagerError } from '#shared/model/errors.ts';
import { type Job, toWriterSpec } from '#shared/model/job.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import type { Target } from '#electron/connectors/api/connector.ts';
import { PRIVATE_FILE_MODE } from '#electron/persistence/versioned-file.ts';
import { createEmptyCounts } from '../counts.ts';
import { openRun } from '../executors/open-run.ts';
import type { PreparedRun } from '../executors/run-executor.ts';
import { loadTarget } from '../open-transfer.ts';
import { BatchSender } from '../pipeline/batch-sender.ts';
import { compileRowSizeEstimator } from '../pipeline/batch-size.ts';
import type { PendingBatch } from '../pipeline/pending-batch.ts';
import { isBlocker } from '../plan/plan-transfer.ts';
import { RejectLog } from '../rejects/reject-log.ts';
import { withRetry } from '../retry.ts';
import { commitRun } from '../run/commit-run.ts';
import { ReadBackSample } from '../run/read-back-sample.ts';
import type { RunSession } from '../run/run-session.ts';
import { getWriteRules, hasRecordIds } from '../write-rules.ts';
import type { Deletions } from './find-changes.ts';

/** How a store's existing writers remove records. */
interface DeletionPlan {
  job: Job;
  writeSchema: WriteSchema;
  /** Completes a batch that has the `ids` and `keyParts` of the job's key. */
  completeBatch(batch: ConvertedBatch): ConvertedBatch;
}

/** Fails the run at the first rejected delete, which has no source row for the rejects file. */
class FailingRejectLog extends RejectLog {
  readonly #translate: Translate;

  constructor(file: string, mapping: Mapping, translate: Translate) {
    super(file, mapping, translate, []);
    this.#translate = translate;
  }

  override add({ batch }: PendingBatch, [problem]: RowProblem[]): Promise<void> {
    if (!problem) return Promise.resolve();
    const { row, reason, detail } = problem;
    const params = { key: getCellText(batch.ids!, row)!, reason: this.#translate(reason.code, reason.params) };
    return Promise.reject(new ForagerError('fatal', 'sync.deleteRejected', params, detail));
  }
}

function planDeletion(job: Job, target: Target, writeSchema: WriteSchema): DeletionPlan {
  const cellDeletion = target.planCellDeletion?.(writeSchema);
  if (cellDeletion) {
    return {
      job,
      writeSchema: cellDeletion.writeSchema,
      completeBatch(batch) {
        const nulls = createColumn(Array.from({ length: batch.rowCount }, () => null));
        return { ...batch, keyParts: cellDeletion.toKeyParts(batch), columns: writeSchema.fields.map(() => nulls) };
      },
    };
  }
  const hasIds = hasRecordIds(getWriteRules(job, writeSchema));
  return {
    job: { ...job, to: { ...toWriterSpec(job.to), mode: 'delete' } },
    writeSchema: { ...writeSchema, fields: hasIds ? [] : writeSchema.key, tree: [] },
    completeBatch: (batch) => ({ ...batch, columns: hasIds ? [] : batch.keyParts }),
  };
}

function buildKeyBatch(chunk: string[], { keys }: Deletions, { key, inputs }: WriteSchema): ConvertedBatch {
  const records = chunk.map((recordKey) => keys.parseKey(recordKey));
  const keyValues = records.map(({ id }) => splitKeyParts(id, key.length));
  return {
    rowCount: chunk.length,
    ids: createColumn(records.map(({ id }) => id)),
    keyParts: key.map((_, partIndex) => createColumn(keyValues.map((values) => values[partIndex]))),
    inputs: new Map(
      inputs.map(({ name }, index) => [name, createColumn(records.map(({ part }) => part!.inputValues[index]))]),
    ),
    columns: [],
    rows: Uint32Array.from(chunk.keys()),
    problems: [],
  };
}

/** Throws the first blocker of the writer that will delete the records. Call it before the run writes any row. */
export async function assertDeletesAllowed({ task, context }: RunSession, preparedRun: PreparedRun): Promise<void> {
  const { openTransfer, mapping } = preparedRun;
  const { job, writeSchema } = planDeletion(task.job, openTransfer.target, mapping.writeSchema);
  if (job.to.mode !== 'delete') return;
  const { target } = await loadTarget(openTransfer.targetClient, job.to, context);
  const { findings } = await withRetry(context, () => target.planWrite(writeSchema, 'cheap'));
  const blocker = findings.find((finding) => isBlocker(finding) && !finding.loss);
  if (blocker) throw new ForagerError('fatal', blocker.message.code, blocker.message.params);
}

/** Deletes the records with a second writer, commits, and checks a sample. It overwrites the counts of the receipt. */
export async function deleteRecords(
  session: RunSession,
  preparedRun: PreparedRun,
  deletions: Deletions,
  directory: string,
): Promise<void> {
  const { task, context, tracker } = session;
  const plan = planDeletion(task.job, preparedRun.openTransfer.target, preparedRun.mapping.writeSchema);
  const { job, writeSchema } = plan;
  const openedTarget = await loadTarget(preparedRun.openTransfer.targetClient, job.to, context);
  const mapping = { ...preparedRun.mapping, writeSchema, implicitKey: undefined };
  const rules = getWriteRules(job, writeSchema);
  const probeFile = join(directory, 'probes.jsonl');
  await writeFile(probeFile, '', { mode: PRIVATE_FILE_MODE });
  const preparedDeletes = {
    ...preparedRun,
    openTransfer: { ...preparedRun.openTransfer, ...openedTarget },
    mapping,
    checkpoint: { ...preparedRun.checkpoint, splits: [], mayHaveResent: false },
  };
  const run = {
    // The suffix separates this writer's staging tables and ownership markers from those of the first writer.
    ...(await openRun(session, preparedDeletes, `${task.run}-d`)),
    job,
    rules,
    rejectLog: new FailingRejectLog(join(directory, 'rejects.jsonl'), mapping, createTranslator(task.language)),
    readBackSample: new ReadBackSample(probeFile, rules),
  };

  tracker.enterPhase('transfer');
  const sender = new BatchSender(run);
  const estimateRowBytes = compileRowSizeEstimator(writeSchema);
  try {
    let startOffset = 0;
    for (const chunk of deletions.listChunks()) {
      const batch = plan.completeBatch(buildKeyBatch(chunk, deletions, preparedRun.mapping.writeSchema));
      const pendingBatch = {
        splitIndex: 0,
        splitId: 'deletes',
        startOffset,
        sourcePage: { rowCount: 0, columns: new Map() },
        batch,
        rowBytes: estimateRowBytes(batch),
        addCounts: () => undefined,
      };
      await sender.submitBatch(pendingBatch, batch.rows);
      startOffset += batch.rowCount;
    }
  } catch (error) {
    run.fail(error);
  }
  await sender.drain();
  run.signal.throwIfAborted();
  await Promise.all([withRetry(run, () => run.writer.flush()), run.readBackSample.sync()]);
  // A record that is already absent counts as deleted, because a resent delete finds no record either.
  const counts = { ...createEmptyCounts(), read: deletions.keyCount, written: deletions.keyCount };
  await commitRun(run, session.lockedRun.record, counts);
}

import { createTranslator } from '#shared/i18n/translate.ts';
import type { Writer } from '#electron/connectors/api/connector.ts';
import { parseWriterState, serializeWriterState } from '#electron/persistence/formats/writer-state.ts';
import { applyRunEvent } from '#electron/persistence/runs/run-state.ts';
import { createPrivateDirectory } from '#electron/persistence/versioned-file.ts';
import { DuplicateKeyDetector } from '../pipeline/duplicate-key-detector.ts';
import { generateIdRange } from '../pipeline/generated-ids.ts';
import { RejectLog } from '../rejects/reject-log.ts';
import { withRetry } from '../retry.ts';
import type { ActiveRun, RowWriter } from '../run/active-run.ts';
import { recordCreatedTarget } from '../run/dataset-identity.ts';
import { ReadBackSample } from '../run/read-back-sample.ts';
import type { RunSession } from '../run/run-session.ts';
import { getWriteRules } from '../write-rules.ts';
import type { PreparedRun } from './run-executor.ts';

/** Returns whether only this run writes to its target. */
export const ownsTarget = ({ task, lockedRun }: RunSession): boolean =>
  lockedRun.record.hasCreatedTarget === true || task.job.to.mode === 'replace';

/** Opens the target's writer, and deletes the rows that abandoned attempts wrote with generated ids. */
export async function openRun(
  session: RunSession,
  preparedRun: PreparedRun,
  writerId = session.task.run,
): Promise<ActiveRun<Writer>> {
  const run = createActiveRun(session, preparedRun, await openWriter(session, preparedRun, writerId));
  if (run.rules.idStrategy === 'generated') await recordCreatedTarget(session);
  return run;
}

async function openWriter(
  session: RunSession,
  { openTransfer, mapping, checkpoint }: PreparedRun,
  writerId: string,
): Promise<Writer> {
  const { task, history, context, tracker } = session;
  const { record, save } = session.lockedRun;
  const directory = history.getFilePath(task.run, 'work');
  await Promise.all([createPrivateDirectory(directory), history.setPendingRestore(task.run, true)]);
  const writer = await withRetry(context, () =>
    openTransfer.target.openWriter(mapping.writeSchema, {
      run: writerId,
      savedState:
        record.writerState === undefined
          ? undefined
          : parseWriterState(openTransfer.target, record.writerState, history.getFilePath(task.run, 'run.json')),
      directory,
      saveState: (state) => {
        record.writerState = serializeWriterState(openTransfer.target, state);
        return save();
      },
    }),
  );
  session.writer = writer;

  const orphanedIdRanges =
    openTransfer.targetSchema.exists && task.job.to.mode !== 'replace' ? record.orphanedIdRanges : [];
  for (const { run, splitIndex, splitId, rowCount } of orphanedIdRanges) {
    await withRetry(context, () => writer.rollbackSplit(splitId, generateIdRange(run, splitIndex, 0, rowCount)));
  }
  for (const run of new Set(orphanedIdRanges.map((range) => range.run).filter((range) => range !== task.run))) {
    tracker.receipt.warnings.push({ severity: 'warning', message: { code: 'run.removedLeftovers', params: { run } } });
  }
  record.orphanedIdRanges = [];
  applyRunEvent(record, { type: 'openWriter', checkpoint });
  await save();
  return writer;
}

export function createActiveRun<WriterType extends RowWriter>(
  session: RunSession,
  preparedRun: PreparedRun,
  writer: WriterType,
): ActiveRun<WriterType> {
  const { task, history, tracker, endpoints } = session;
  const { mapping, checkpoint } = preparedRun;
  const rules = getWriteRules(task.job, mapping.writeSchema);
  return {
    ...session.context,
    id: task.run,
    job: task.job,
    mapping,
    rules,
    writer,
    rejectLog: new RejectLog(
      history.getFilePath(task.run, 'rejects.jsonl'),
      mapping,
      createTranslator(task.language),
      endpoints,
    ),
    readBackSample: new ReadBackSample(history.getFilePath(task.run, 'probes.jsonl'), rules),
    duplicateKeyDetector:
      mapping.implicitKey && new DuplicateKeyDetector(history.getFilePath(task.run, 'keys'), mapping),
    throttle: session.controls.throttle,
    tracker,
    checkpoint,
    saveRecord: session.lockedRun.save,
    fail: session.fail,
  };
}

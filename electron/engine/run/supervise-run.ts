import { ForagerError } from '#shared/model/errors.ts';
import type { Receipt, RunControl, RunProgress } from '#shared/model/run.ts';
import { withAbortSignal } from '#electron/net/timeout.ts';
import { serializeEndedEvent } from '#electron/persistence/formats/run-log.ts';
import { type LockedRun, RunHistory } from '#electron/persistence/runs/run-history.ts';
import { applyRunEvent, type StoppedStatus } from '#electron/persistence/runs/run-state.ts';
import { sanitizeError } from '../sanitize-error.ts';
import type { TaskHandle, LoadConnector, RunTask } from '../task.ts';
import { endCompletedRun, endStoppedRun } from './end-run.ts';
import { runJob } from './run-job.ts';
import { RunControls, RunSession } from './run-session.ts';
import { buildReceipt } from './build-receipt.ts';
import { assertResumable, isStagedRun } from './stopped-run.ts';

const REPORT_INTERVAL_MS = 200;
const SAVE_INTERVAL_MS = 1000;

interface Outcome {
  status: StoppedStatus;
  endedAt?: string;
}

/** Runs a job in this process, and saves its record periodically and on every outcome. */
export function superviseRun(
  task: RunTask,
  loadConnector: LoadConnector,
  onProgress: (progress: RunProgress) => void,
): TaskHandle<Receipt> {
  const controls = new RunControls(task);
  const history = new RunHistory(task.dataDirectory);
  let saveProgress: (() => void) | undefined;
  const executeRun = async () => {
    const { lockedRun, previousOutcome } = task.record
      ? { lockedRun: await history.createRun(task.record) }
      : await lockForResume(history, task);
    const session = new RunSession(task, history, lockedRun, controls, loadConnector);
    const { record } = lockedRun;
    // A new rate limit is reported once it is saved, so that a resume has the limit that the user last saw.
    let savedRateLimit = session.tracker.updateProgress().maxRowsPerSecond;
    saveProgress = () => {
      const { maxRowsPerSecond } = session.tracker.updateProgress();
      lockedRun.save().then(() => (savedRateLimit = maxRowsPerSecond), session.fail);
    };
    const reportProgress = () =>
      onProgress(
        structuredClone({
          ...record.progress,
          maxRowsPerSecond: savedRateLimit,
          retryCause: record.state.status === 'running' ? session.tracker.retryCause : undefined,
          receipt: buildReceipt(record),
        }),
      );
    const updateAndReport = () => {
      session.tracker.updateProgress();
      reportProgress();
    };
    const timers = [setInterval(updateAndReport, REPORT_INTERVAL_MS), setInterval(saveProgress, SAVE_INTERVAL_MS)];
    try {
      reportProgress();
      await executeAttempt(session);
    } finally {
      timers.forEach(clearInterval);
      saveProgress = undefined;
      await finalizeRecord(session, previousOutcome);
    }
    reportProgress();
    return buildReceipt(record);
  };
  const applyControl = (command: RunControl) => {
    controls.applyControl(command);
    if (command.type === 'rate') saveProgress?.();
  };
  return { sendControl: applyControl, finished: executeRun() };
}

async function executeAttempt(session: RunSession): Promise<void> {
  const { signal } = session.controls.abortController;
  try {
    await withAbortSignal(runJob(session), session.unresponsiveSignal);
  } catch (error) {
    session.fail(error);
    return endStoppedRun(session, signal.reason);
  }
  await endCompletedRun(session);
}

/** Saves the final record and closes `session`. `previousOutcome` is that of the attempt before a resume. */
async function finalizeRecord(session: RunSession, previousOutcome?: Outcome): Promise<void> {
  const { task, history, lockedRun, tracker, log } = session;
  const { record } = lockedRun;
  const { receipt } = Object.assign(tracker.updateProgress(), { paused: false, activity: undefined, rowsPerSecond: 0 });
  receipt.endedAt = new Date().toISOString();
  // A blocked resume changed nothing, so the run retains its status.
  if (previousOutcome && receipt.blockers) {
    applyRunEvent(record, { type: 'stop', status: previousOutcome.status });
    receipt.endedAt = previousOutcome.endedAt;
  }
  log.info(serializeEndedEvent({ status: record.state.status, error: receipt.error }), 'ended');
  const hadNoEffect =
    task.record &&
    receipt.error?.class === 'usage' &&
    receipt.read === 0 &&
    record.writerState === undefined &&
    record.orphanedIdRanges.length === 0;
  if (hadNoEffect) applyRunEvent(record, { type: 'close' });
  await lockedRun.save().catch((error: unknown) => {
    receipt.warnings.push({ severity: 'warning', message: sanitizeError(error) });
  });
  await session.close();
  if (!hadNoEffect) return;
  await history.removeRun(record);
  const { run: id, startedAt, dryRun, from, to, error, blockers = [] } = receipt;
  const { file, params } = record.input;
  await history.blockedAttempts.addAttempt({ id, startedAt, file, params, dryRun, from, to, error: error!, blockers });
}

async function lockForResume(
  history: RunHistory,
  { run, confirmations }: RunTask,
): Promise<{ lockedRun: LockedRun; previousOutcome?: Outcome }> {
  const lockedRun = await history.lockRun(run);
  if (!lockedRun) throw new ForagerError('usage', 'run.busy', { run });
  try {
    assertResumable(lockedRun.record);
    const { record } = lockedRun;
    const { progress } = record;
    const status = record.state.status as StoppedStatus;
    const { endedAt, written } = progress.receipt;
    applyRunEvent(record, { type: 'resume' });
    record.sawConcurrentRun = undefined;
    record.again ||= confirmations.again === true;
    if (!isStagedRun(record)) record.earlierWrittenCount = Math.max(record.earlierWrittenCount ?? 0, written);
    Object.assign(progress, { phase: 'prepare', isPauseDisabled: undefined });
    Object.assign(progress.receipt, { error: undefined, blockers: undefined, endedAt: undefined });
    await lockedRun.save();
    return { lockedRun, previousOutcome: { status, endedAt } };
  } catch (error) {
    lockedRun.release();
    throw error;
  }
}

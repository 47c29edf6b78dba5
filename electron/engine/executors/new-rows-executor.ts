import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { createPrivateDirectory } from '#electron/persistence/versioned-file.ts';
import { findNewRows, NewRows } from '../incremental/find-new-rows.ts';
import { recordFinalTarget } from '../run/dataset-identity.ts';
import type { RunExecutor } from './run-executor.ts';
import { writeChangedRows } from './sync-executor.ts';

/**
 * Makes an append to a store without ids idempotent: `executor` writes only the rows whose key is not in the target. No
 * state is kept between attempts, so a resume compares again.
 */
export const withStoredKeysSkipped = (executor: RunExecutor): RunExecutor => ({
  ...executor,
  async executeRun(session, preparedRun) {
    const { task, history, tracker } = session;
    const directory = join(history.getFilePath(task.run, 'work'), 'new-rows');
    await rm(directory, { recursive: true, force: true });
    await createPrivateDirectory(directory);
    await using disposables = new AsyncDisposableStack();
    disposables.defer(() => rm(directory, { recursive: true, force: true }));
    const newRows = disposables.use(new NewRows(join(directory, 'pages')));
    tracker.enterPhase('transfer');
    await findNewRows(session, preparedRun, newRows, directory);
    tracker.progress.activity = undefined;
    // The run then starts again from the beginning, so these rows are compared again.
    if (preparedRun.openTransfer.incrementalRead?.hasNewSource) return;
    await writeChangedRows(session, preparedRun, newRows);
    if (!tracker.receipt.dryRun) await recordFinalTarget(session);
  },
});

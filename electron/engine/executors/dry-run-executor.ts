import { withRetry } from '../retry.ts';
import type { RowWriter } from '../run/active-run.ts';
import type { RunSession } from '../run/run-session.ts';
import { localExecutor } from './local-executor.ts';
import { createActiveRun } from './open-run.ts';
import type { PreparedRun, RunExecutor } from './run-executor.ts';
import { transferRows } from './transfer-rows.ts';

/** Reads and converts every row, and writes none. No earlier run, confirmation or reject limit applies to it. */
export const dryRunExecutor: RunExecutor = {
  ...localExecutor,
  findEarlierRuns: () => Promise.resolve({ stoppedRuns: [] }),
  getConfirmations: () => undefined,
  addAliasedRuns: (_session, earlierRuns) => Promise.resolve(earlierRuns),
  async executeRun(session, preparedRun) {
    const run = createActiveRun(session, preparedRun, await createDryRunWriter(session, preparedRun));
    await transferRows(session, preparedRun, run, { enforcesRejectLimits: false, auditsSource: false });
  },
};

/** Returns a writer that sends nothing. It rejects the rows that the real writer would reject before sending them. */
async function createDryRunWriter({ context }: RunSession, { openTransfer, mapping }: PreparedRun): Promise<RowWriter> {
  const checkRows = await withRetry(context, async () => openTransfer.target.compileRowCheck?.(mapping.writeSchema));
  return {
    skipsAllRows: true,
    limits: { maxRows: 10_000, maxBytes: Infinity, maxConcurrency: 1, initialRows: 10_000, initialConcurrency: 1 },
    write(batch, rows) {
      const rejected = checkRows?.(batch, rows) ?? [];
      const rejectedRows = new Set(rejected.map(({ row }) => row));
      const skipped = [...rows].filter((row) => !rejectedRows.has(row));
      return Promise.resolve({ rejected, skipped, deferred: [], overwritten: 0 });
    },
    flush: () => Promise.resolve(),
    rollbackSplit: () => Promise.resolve(),
  };
}

import type { Mapping } from '#shared/mapping/mapping.ts';
import type { Confirmations } from '#shared/model/confirmations.ts';
import type { Sample } from '#shared/model/sample.ts';
import type { Split } from '#electron/connectors/api/connector.ts';
import type { Checkpoint } from '#electron/persistence/runs/run-record.ts';
import type { OpenedSource, OpenTransfer } from '../open-transfer.ts';
import type { EarlierRuns } from '../plan/duplicate-run-guard.ts';
import type { RunRequest } from '../plan/history-check.ts';
import type { RunSession } from '../run/run-session.ts';

export interface PreparedRun {
  openTransfer: OpenTransfer;
  mapping: Mapping;
  checkpoint: Checkpoint;
  isResumed: boolean;
  /** The sample that the plan used. Undefined for a resumed run. */
  sample?: Sample;
}

/**
 * The steps in which local, dry, replay and cluster runs differ. A new run calls the methods in this order. A resume
 * from a checkpoint calls only `openSource`, `getConfirmations` and `executeRun`.
 */
export interface RunExecutor {
  /** Whether the plan checks the job against the storage handler. */
  runsOnCluster: boolean;
  /** Returns the runs of the same transfer that can block this run, or that this run supersedes. */
  findEarlierRuns(session: RunSession): Promise<EarlierRuns>;
  openSource(session: RunSession): Promise<OpenedSource>;
  /** Returns undefined if the findings that require a confirmation do not block the run. */
  getConfirmations(session: RunSession): Confirmations | undefined;
  /** Adds to `earlierRuns` the runs that `request.datasetIds` identify. */
  addAliasedRuns(session: RunSession, earlierRuns: EarlierRuns, request: RunRequest): Promise<EarlierRuns>;
  /** Drops the tables that `stoppedRuns` created outside their writers. */
  dropTemporaryTables(session: RunSession, openTransfer: OpenTransfer, stoppedRuns: string[]): Promise<void>;
  listSplits(session: RunSession, openTransfer: OpenTransfer): Promise<Split[]>;
  /** Transfers and commits the rows, and completes the receipt. */
  executeRun(session: RunSession, preparedRun: PreparedRun): Promise<void>;
}

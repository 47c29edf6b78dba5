import type { Connection } from '#shared/model/connection.ts';
import type { Job } from '#shared/model/job.ts';
import type { Json } from '#shared/model/json.ts';
import type { RowCounts, JobInput, Receipt, RunProgress } from '#shared/model/run.ts';
import type { Split } from '#electron/connectors/api/connector.ts';
import type { LockOwner } from './run-lock.ts';
import type { RunState } from './run-state.ts';

/** The durable progress of one split. Every row that it counts is durable after a crash of the process. */
export interface SplitCheckpoint {
  split: Split;
  done: boolean;
  position?: Json;
  counts: RowCounts;
  /** The number of source rows that correspond to `counts.read`, which counts rows after an explode. */
  sourceRowCount?: number;
  /**
   * No row beyond the offset `reservedRowCount` has been sent. It is saved before rows are sent, so that a restart can
   * determine which rows to remove.
   */
  reservedRowCount: number;
  restartCount: number;
}

export interface Checkpoint {
  splits: SplitCheckpoint[];
  /** True if some rows may have been sent twice, so the store's reports of existing keys are unreliable. */
  mayHaveResent: boolean;
  /** The indices of the target columns that have had no value so far. */
  emptyColumns: number[];
  /** True if the store modifies records on write, so they are not compared by value. */
  altersRecords: boolean;
  /** The indices of the fields that verification does not compare. See `WritePlan.uncomparableFields`. */
  uncomparableFields?: number[];
  /** True if the run replaces or deletes existing data, so the rows read are compared with `Source.auditRowCount`. */
  auditsSource?: boolean;
  /** True if the target had rows, or an unknown row count, when the run began. */
  targetHadRows?: boolean;
}

/** A range of generated ids that an abandoned attempt wrote directly to the target. */
export interface OrphanedIdRange {
  run: string;
  splitIndex: number;
  splitId: string;
  rowCount: number;
}

/** The progress view of a run, without the status, which `RunRecord.state` has. */
export type RecordedProgress = Omit<RunProgress, 'receipt' | 'retryCause'> & { receipt: Omit<Receipt, 'status'> };

/** The persistent state of a run. It contains no secret. */
export interface RunRecord {
  /** The run's lifecycle state. Only `applyRunEvent` assigns `state`. */
  state: RunState;
  progress: RecordedProgress;
  input: JobInput;
  job: Job;
  connections: { from: Connection; to: Connection };
  /** Runs with the same `transferDigest` move the same rows to the target that `targetDigest` identifies. */
  transferDigest: string;
  targetDigest: string;
  /** Additional digests of the same transfer and target, computed from the `datasetId`s that the servers reported. */
  aliases?: { transferDigests: string[]; targetDigests: string[] };
  /** The `datasetId` that each server last reported. */
  datasetIds?: { source?: string; target?: string };
  again: boolean;
  owner?: LockOwner;
  /** Whether the run detected a concurrent run of its transfer. Undefined until it has checked. */
  sawConcurrentRun?: boolean;
  hasCreatedTarget?: boolean;
  /** The writer's journal. It is set while the writer has side effects to revert. */
  writerState?: Json;
  orphanedIdRanges: OrphanedIdRange[];
  /** The highest number of rows that an earlier attempt of this run wrote directly to the target. */
  earlierWrittenCount?: number;
}

/** The part of a record that the guards and the restore of settings need when `run.json` is unreadable. */
export interface RunBackup extends Pick<RunRecord, 'job' | 'connections' | 'transferDigest' | 'owner' | 'writerState'> {
  dryRun: boolean;
}

export const toRunProgress = ({ progress, state }: RunRecord): RunProgress => ({
  ...progress,
  receipt: { ...progress.receipt, status: state.status },
});

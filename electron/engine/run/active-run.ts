import type { Mapping } from '#shared/mapping/mapping.ts';
import type { Job } from '#shared/model/job.ts';
import type { Writer } from '#electron/connectors/api/connector.ts';
import type { Checkpoint } from '#electron/persistence/runs/run-record.ts';
import type { DuplicateKeyDetector } from '../pipeline/duplicate-key-detector.ts';
import type { Throttle } from '../pipeline/throttle.ts';
import type { WrittenKeyLog } from '../pipeline/written-key-log.ts';
import type { RejectLog } from '../rejects/reject-log.ts';
import type { RetryContext } from '../retry.ts';
import type { WriteRules } from '../write-rules.ts';
import type { ReadBackSample } from './read-back-sample.ts';
import type { RunTracker } from './run-tracker.ts';

/** The subset of `Writer` that the pipeline needs. A dry run implements only this subset. */
export type RowWriter = Pick<
  Writer,
  'limits' | 'write' | 'notifyEndOfInput' | 'flush' | 'rollbackSplit' | 'prepareResend'
> & {
  /** True if the writer sends no request, and reports each accepted row as skipped. */
  skipsAllRows?: boolean;
};

/** The state of a run whose writer is open. */
export interface ActiveRun<WriterType extends RowWriter = RowWriter> extends RetryContext {
  id: string;
  job: Job;
  mapping: Mapping;
  rules: WriteRules;
  writer: WriterType;
  rejectLog: RejectLog;
  readBackSample: ReadBackSample;
  /** Detects duplicate keys. Set if the mapping has an implicit key. */
  duplicateKeyDetector?: DuplicateKeyDetector;
  /**
   * Set if rows create records by key in a new target, so that `PreparedCommit.targetRowCount` can be compared with the
   * number of distinct keys.
   */
  writtenKeyLog?: WrittenKeyLog;
  throttle: Throttle;
  tracker: RunTracker;
  /** The checkpoint in the run's record, which `saveRecord` persists. */
  checkpoint: Checkpoint;
  saveRecord: () => Promise<void>;
  /** Aborts the whole run. The first `cause` becomes the reason of `signal`. */
  fail: (cause: unknown) => void;
}

import type { TableName } from '#shared/connectors/hive/sql.ts';
import type { CommitResult } from '#electron/connectors/api/connector.ts';
import type { StagingTable } from './staging/transport.ts';
import type { UploadManifest } from './staging/upload-manifest.ts';

export const STATE_VERSION = 1;

/** The results of the row counts that precede publishing. */
export type StagingStats = {
  /** The values of each partition that receives staged rows. An unpartitioned table has one partition, `[]`. */
  affectedPartitions: string[][];
  /** For `append`: the row count of `affectedPartitions` before publishing. */
  previousRowCount?: number;
  /** For `append`: the row count of each of `affectedPartitions` before publishing. */
  previousPartitionRowCounts?: number[];
  /** For `replace`: the partitions in its scope that receive no staged rows. */
  partitionsToEmpty?: string[][];
  /** The affected partitions that the metastore does not list. Set only if their directories may contain files. */
  unregisteredPartitions?: string[][];
  /** The duration of the count queries, used as an estimate of the publish statement's duration. */
  durationMs?: number;
  /** The expected result of the MERGE statement. Set only for keyed write modes. */
  merge?: { hasDuplicateKeys: boolean; skippedCount: number; overwrittenCount: number };
};

/** The target's state during the load of a `replace`. */
export type ReplaceBaseline = {
  /**
   * Partition signatures by location. Without `startTime`, `signatures` includes every partition that the job may
   * overwrite.
   */
  signatures?: Record<string, string>;
  /** The metastore's time when the run began, in seconds since 1970. Set if `signatures` grows as rows are staged. */
  startTime?: number;
  /** A file that was modified after `fileStartTime`, in milliseconds since 1970, was written during the load. */
  fileStartTime?: number;
};

/**
 * The journaled state of a write. It is sufficient to resume the write, or to roll it back without the job definition.
 */
export interface WriterState {
  version: typeof STATE_VERSION;
  runId: string;
  table: TableName;
  /** True if the run creates the target table. */
  createsTable: boolean;
  /** True if the new table's directory was empty, so the run may delete its files. */
  ownsFiles?: boolean;
  staging: string;
  /** True if the staging tables are temporary, so that no other session can read them. */
  isStagingTemporary?: boolean;
  /** A hash of the staging tables' columns, which must be unchanged when the run resumes. */
  fingerprint: string;
  stagingTables: StagingTable[];
  manifest: UploadManifest;
  /** The name of the probe table. It is set while that table may exist. */
  probeTable?: TableName;
  baseline?: ReplaceBaseline;
  stagingStats?: StagingStats;
  /** The id of the session in which the publish statement may have run. */
  publishSessionId?: string;
  /** True if the statement in `publishSessionId` is known to have returned or been stopped. */
  isPublishFinished?: boolean;
  /** True if the publish statement is an INSERT OVERWRITE of an unpartitioned table. */
  overwritesTable?: boolean;
  /** When a publish statement was last sent, in milliseconds since 1970. */
  publishTime?: number;
  /** The id of the server that has the session `publishSessionId`, if it reports an id. */
  publishServerId?: string;
  /** True if the staging tables were moved, so the publish statement can no longer start to read them. */
  isInputMoved?: boolean;
  /** The commit result. It is set after the publish statement has succeeded. */
  commitResult?: CommitResult;
}

export function createWriterState(
  initialState: Pick<WriterState, 'runId' | 'table' | 'createsTable' | 'staging' | 'fingerprint'>,
): WriterState {
  return {
    version: STATE_VERSION,
    ...initialState,
    stagingTables: [],
    manifest: { attempt: 0, uploadedRanges: [], streams: [] },
  };
}

/** Returns the name prefix of every temporary table and directory that the run creates. */
export const getScratchNamePrefix = ({ runId }: WriterState): string => `forager_${runId.replaceAll('-', '_')}`;

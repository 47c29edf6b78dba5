import type { TargetSpec } from '#shared/model/job.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import type { HiveServer } from '../client/server-kind.ts';
import type { HiveSessionPool } from '../client/session-pool.ts';
import type { Destination } from './destination.ts';
import type { JobSessionPool } from './job-session-pool.ts';
import type { StaticPartitionValue } from './partition-scope.ts';
import type { WriterState } from './writer-state.ts';

/** The dependencies and state that all steps of one write share. */
export interface WriteContext {
  sessions: HiveSessionPool;
  jobSessions: JobSessionPool;
  server: HiveServer;
  spec: TargetSpec<'hive'>;
  writeSchema: WriteSchema;
  destination: Destination;
  staticValues: StaticPartitionValue[];
  /** The zone whose daylight-saving gaps this table cannot store. */
  conversionZone?: string;
  state: WriterState;
  /** Writes the current `state` to the journal. */
  saveState: () => Promise<void>;
}

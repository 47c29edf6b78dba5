import type { ErrorRecord } from './errors.ts';
import type { Finding } from './finding.ts';
import type { DatasetRef, Receipt } from './run.ts';

/** A request to run a job that ended before it changed anything. It has no run record and no receipt. */
export interface BlockedAttempt {
  /** An id in the format of a run id. */
  id: string;
  /** An ISO 8601 instant. */
  startedAt: string;
  /** The path of the job file at `startedAt`. The job's text is not stored, because invalid text may contain a secret. */
  file?: string;
  params: Record<string, string>;
  dryRun: boolean;
  /** `from` and `to` are undefined if the job or its connections could not be resolved. */
  from?: DatasetRef;
  to?: DatasetRef;
  error: ErrorRecord;
  blockers: Finding[];
}

/** A row of the history: a run with its `receipt`, or a `blocked` attempt. */
export type Attempt = {
  id: string;
  startedAt: string;
  /** The current path of the job file, after any rename. Undefined if the job had no file, or was deleted. */
  jobFile?: string;
  jobName?: string;
  params: Record<string, string>;
} & (
  | { receipt: Receipt; paused: boolean; blocked?: undefined }
  | { blocked: BlockedAttempt; receipt?: undefined; paused?: undefined }
);

export interface PruneOptions {
  /** Attempts that ended less than `minAgeDays` ago are not deleted. */
  minAgeDays: number;
  /** Whether to delete the runs whose rejects have not been delivered. */
  includesRejects: boolean;
  /** Whether to delete the attempts that the next run of a job is checked against. */
  includesBaselines: boolean;
}

/** The number of attempts older than `minAgeDays`, by category. An attempt can be in the last two categories at once. */
export interface PruneCounts {
  deletedCount: number;
  /** Runs that are running, can be resumed, or have left data to clean up. They are never deleted. */
  unfinishedCount: number;
  withRejectsCount: number;
  baselineCount: number;
}

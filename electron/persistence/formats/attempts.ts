import * as z from 'zod';
import { defineOpaqueObject, defineStoredObject, flag, optionalText, text } from '#shared/formats/stored-object.ts';
import type { BlockedAttempt } from '#shared/model/attempt.ts';
import type { VersionedFormat } from '../versioned-file.ts';
import { errorSchema, findingsSchema } from './finding.ts';
import { datasetSchema } from './run-progress.ts';

/** A change of a job file's path. `movedAt` is an ISO 8601 instant. */
export interface JobMove {
  from: string;
  to: string;
  movedAt: string;
}

const blockedAttemptSchema = defineStoredObject<BlockedAttempt>({
  id: ['id', text],
  startedAt: ['startedAt', text],
  file: ['file', optionalText],
  params: ['params', defineOpaqueObject<Record<string, string>>()],
  dryRun: ['dryRun', flag],
  from: ['from', datasetSchema.optional()],
  to: ['to', datasetSchema.optional()],
  error: ['error', errorSchema],
  blockers: ['blockers', findingsSchema],
});

const jobMoveSchema = defineStoredObject<JobMove>({
  from: ['from', text],
  to: ['to', text],
  movedAt: ['movedAt', text],
});

export const blockedAttemptFormat: VersionedFormat<BlockedAttempt> = { version: 1, schema: blockedAttemptSchema };

export const jobMovesFormat: VersionedFormat<{ moves: JobMove[] }> = {
  version: 1,
  schema: defineStoredObject<{ moves: JobMove[] }>({ moves: ['moves', z.array(jobMoveSchema)] }),
};

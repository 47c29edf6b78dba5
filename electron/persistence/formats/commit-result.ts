import * as z from 'zod';
import { defineStoredObject, optionalNumber } from '#shared/formats/stored-object.ts';
import type { CommitResult } from '#electron/connectors/api/connector.ts';
import { messageSchema } from './finding.ts';

/**
 * The schema of a `CommitResult`, which is stored in a run's checkpoint, and in the journal of a writer whose commit
 * writes the rows.
 */
export const commitResultSchema = defineStoredObject<CommitResult>({
  publishedCount: ['published', optionalNumber],
  skipped: ['skipped', optionalNumber],
  overwritten: ['overwritten', optionalNumber],
  warnings: ['warnings', z.array(messageSchema).optional()],
});

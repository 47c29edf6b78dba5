import * as z from 'zod';
import { defineStoredObject, flag, optionalNumber, optionalText, text } from '#shared/formats/stored-object.ts';
import type { WriterState } from './prepare-table.ts';

export const writerStateSchema = defineStoredObject<WriterState>({
  isNewTable: ['created', flag],
  stagingTable: ['staging', optionalText],
  copyStatus: ['copy', z.enum(['begun', 'done']).optional()],
  startedAt: ['startedAt', optionalNumber],
  stagingCreatedAt: ['stagingCreatedAt', optionalNumber],
  initialRowCount: ['initialRowCount', optionalNumber],
  copyTimestamp: ['copyTimestamp', optionalNumber],
  probeFamily: ['probeFamily', optionalText],
  partialMatches: ['partialMatches', z.array(z.tuple([text, text, text])).optional()],
});

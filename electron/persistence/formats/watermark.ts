import { defineOpaqueObject, defineStoredObject, optionalText, text, texts } from '#shared/formats/stored-object.ts';
import type { Watermark } from '#shared/model/watermark.ts';
import type { VersionedFormat } from '../versioned-file.ts';
import { datasetSchema } from './run-progress.ts';

export interface StoredWatermark extends Watermark {
  /** The `datasetId` of the target to which the rows up to `value` were written. */
  targetId?: string;
  /** The `creationIds` of the source from which `value` was read. */
  sourceIds?: string[];
  /** The digest of a source row that had `value`, by which a rebuilt source is distinguished from a new one. */
  rowDigest?: string;
  /** The `targetDigest` of the run, which all watermarks of one target share. */
  targetDigest?: string;
  /** A digest of the field's ordering and of the relative filter bounds under which `value` is valid. */
  comparisonDigest: string;
  /** Digests of the path of the job file that moved the watermark, and of that job's mode and mapping. */
  jobFileDigest?: string;
  mappingDigest?: string;
}

export const watermarkFormat: VersionedFormat<StoredWatermark> = {
  version: 1,
  indent: 2,
  schema: defineStoredObject<StoredWatermark>({
    id: ['id', text],
    field: ['field', text],
    value: ['value', text],
    from: ['from', datasetSchema],
    to: ['to', datasetSchema],
    params: ['params', defineOpaqueObject<Record<string, string>>()],
    run: ['run', text],
    job: ['job', optionalText],
    updatedAt: ['updatedAt', text],
    targetId: ['targetId', optionalText],
    sourceIds: ['sourceIds', texts.optional()],
    rowDigest: ['rowDigest', optionalText],
    targetDigest: ['targetDigest', optionalText],
    comparisonDigest: ['comparison', text],
    jobFileDigest: ['jobFileDigest', optionalText],
    mappingDigest: ['mappingDigest', optionalText],
  }),
};

import * as z from 'zod';
import { defineStoredObject, optionalText, text } from '#shared/formats/stored-object.ts';
import type { FieldChange, SchemaDrift, SnapshotField } from '#shared/model/drift.ts';
import type { VersionedFormat } from '../versioned-file.ts';

const changeSchema = defineStoredObject<FieldChange>({
  field: ['field', text],
  oldType: ['oldType', optionalText],
  newType: ['newType', optionalText],
  oldTargetName: ['oldTarget', optionalText],
  oldTargetType: ['oldTargetType', optionalText],
});

export const driftSchema = defineStoredObject<SchemaDrift>({
  sinceRun: ['since', text],
  changes: ['changes', z.array(changeSchema)],
});

const fieldSchema = defineStoredObject<SnapshotField>({
  field: ['field', text],
  type: ['type', text],
  targetName: ['target', optionalText],
  targetType: ['targetType', optionalText],
});

/** The format of `source-fields.json`. Unlike `mapping.json`, it has no values, so it outlasts the retention period. */
export const sourceFieldsFormat: VersionedFormat<{ fields: SnapshotField[] }> = {
  version: 1,
  schema: defineStoredObject<{ fields: SnapshotField[] }>({ fields: ['fields', z.array(fieldSchema)] }),
};

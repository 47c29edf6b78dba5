import * as z from 'zod';
import { logicalTypeSchema, memberFields, storeKindSchema } from '#shared/formats/logical-type.ts';
import { originsSchema, sourceFieldSchema } from '#shared/formats/origins.ts';
import {
  defineStoredObject,
  flag,
  number,
  opaqueJson,
  optionalFlag,
  optionalNumber,
  optionalText,
  path,
  text,
  texts,
} from '#shared/formats/stored-object.ts';
import type { DecisionSource, MappedField, Mapping } from '#shared/mapping/mapping.ts';
import type { FieldProfile } from '#shared/mapping/sample/profile.ts';
import { ARRAY_SHAPES, OBJECT_SHAPES, type Shape } from '#shared/model/job.ts';
import type { CopyRule, SourceSchema } from '#shared/model/schema.ts';
import type { VersionedFormat } from '../versioned-file.ts';
import { columnPlanSchema, sourceValueSchema } from './column-plan.ts';
import { findingsSchema } from './finding.ts';
import { RUN_FORMAT_VERSION } from './run-record.ts';
import { writeSchemaCodec, targetFieldSchema } from './write-schema.ts';

const shapeSchema = z.enum([...OBJECT_SHAPES, ...ARRAY_SHAPES]);
const shapesSchema: z.ZodType<readonly Shape[]> = z.array(shapeSchema);
const ruleIndicesSchema: z.ZodType<readonly number[]> = z.array(number);

const deciderSchema = z.union([
  defineStoredObject<Exclude<DecisionSource, { by: 'rule' }>>({
    by: ['by', z.enum(['entry', 'origin', 'target', 'default'])],
  }),
  defineStoredObject<Extract<DecisionSource, { by: 'rule' }>>({
    by: ['by', z.literal('rule')],
    ruleIndex: ['rule', number],
  }),
]);

const profileSchema = defineStoredObject<FieldProfile>({
  filledRowCount: ['filled', number],
  valueCount: ['values', number],
  unique: ['unique', flag],
  maxByteLength: ['longest', number],
  isProse: ['prose', flag],
  examples: ['examples', texts],
  unmapped: ['unmapped', optionalFlag],
  dateFormat: ['dateFormat', optionalText],
  isDateOnly: ['isDateOnly', optionalFlag],
});

const mappedFieldSchema = defineStoredObject<MappedField>({
  id: ['id', text],
  parentId: ['parent', optionalText],
  depth: ['depth', number],
  hasChildren: ['hasChildren', flag],
  path: ['path', path],
  from: ['from', text],
  entryIndex: ['entry', optionalNumber],
  sourceType: ['sourceType', logicalTypeSchema.optional()],
  isMetadata: ['metadata', flag],
  included: ['included', flag],
  isSkippedByName: ['isSkippedByName', optionalFlag],
  keyPartIndex: ['keyPart', optionalNumber],
  shape: ['shape', shapeSchema.optional()],
  shapes: ['shapes', shapesSchema],
  target: ['target', targetFieldSchema.optional()],
  columnIndex: ['column', optionalNumber],
  matchedBy: ['matchedBy', z.enum(['entry', 'origin', 'exact', 'normalised']).optional()],
  decidedBy: ['decidedBy', deciderSchema],
  ruleIndices: ['rules', ruleIndicesSchema],
  verdict: ['verdict', z.enum(['exact', 'converted', 'lossy', 'blocked'])],
  findings: ['findings', findingsSchema],
  profile: ['profile', profileSchema.optional()],
});

const partitionsSchema = defineStoredObject<NonNullable<SourceSchema['partitions']>>({
  columns: ['columns', texts],
  values: ['values', z.array(texts)],
});

const copyRuleSchema = defineStoredObject<CopyRule>({
  source: ['source', text],
  dest: ['dest', text],
  isInDocument: ['isInDocument', flag],
});

const sourceSchema = defineStoredObject<SourceSchema>({
  store: ['store', storeKindSchema],
  fields: ['fields', z.array(sourceFieldSchema)],
  document: ['document', optionalText],
  hasLiteralDots: ['hasLiteralDots', optionalFlag],
  patterns: ['patterns', z.array(sourceFieldSchema).optional()],
  ignoredMembers: ['ignored', texts.optional()],
  key: ['key', texts.optional()],
  timezone: ['timezone', optionalText],
  origins: ['origins', originsSchema.optional()],
  definitions: ['definitions', opaqueJson.optional()],
  partitions: ['partitions', partitionsSchema.optional()],
  copyRules: ['copyRules', z.array(copyRuleSchema).optional()],
  inferredSettings: ['inferredSettings', z.record(text, z.union([text, z.number()])).optional()],
  settingChoices: ['settingChoices', z.record(text, texts).optional()],
  datasetId: ['datasetId', optionalText],
  creationIds: ['creationIds', texts.optional()],
  findings: ['findings', findingsSchema],
});

const columnPlansSchema = defineStoredObject<Mapping['columnPlans']>({
  fields: ['fields', z.array(columnPlanSchema)],
  key: ['key', z.array(columnPlanSchema)],
  inputs: ['inputs', z.array(columnPlanSchema)],
});

const readRequestSchema = defineStoredObject<Mapping['readRequest']>({
  fields: ['fields', z.array(path)],
  skipped: ['skipped', z.array(path)],
  includesUnknownFields: ['unknown', flag],
  exactNumbers: ['exactNumbers', flag],
  acceptedLosses: ['acceptedLosses', texts.optional()],
});

const unfilledFieldSchema = defineStoredObject<Mapping['unfilledFields'][number]>({
  ...memberFields,
  path: ['path', path],
  suggestion: ['suggestion', optionalText],
});

const implicitKeySchema = defineStoredObject<NonNullable<Mapping['implicitKey']>>({
  names: ['names', texts],
  distinguishingNames: ['apart', texts],
});

const mappingSchema = defineStoredObject<Mapping>({
  fields: ['fields', z.array(mappedFieldSchema)],
  writeSchema: ['layout', writeSchemaCodec],
  source: ['source', sourceSchema],
  columnPlans: ['recipes', columnPlansSchema],
  explode: ['explode', sourceValueSchema.optional()],
  readRequest: ['read', readRequestSchema],
  unfilledFields: ['unfilled', z.array(unfilledFieldSchema)],
  proposedKey: ['proposedKey', optionalText],
  implicitKey: ['borrowedKey', implicitKeySchema.optional()],
  findings: ['findings', findingsSchema],
});

export const mappingFormat: VersionedFormat<Mapping> = { version: RUN_FORMAT_VERSION, schema: mappingSchema };

import * as z from 'zod';
import { logicalTypeSchema, membersSchema } from '#shared/formats/logical-type.ts';
import { encodingSchema, originsSchema } from '#shared/formats/origins.ts';
import {
  defineStoredObject,
  flag,
  opaqueJson,
  optionalFlag,
  optionalText,
  path,
  text,
  texts,
} from '#shared/formats/stored-object.ts';
import { NULL_POLICIES } from '#shared/model/job.ts';
import type { WriteSchema, TargetField } from '#shared/model/write-schema.ts';

export const targetFieldSchema = defineStoredObject<TargetField>({
  path: ['path', path],
  type: ['type', logicalTypeSchema],
  from: ['from', text],
  nulls: ['nulls', z.enum(NULL_POLICIES)],
  exists: ['exists', flag],
  metadata: ['metadata', optionalFlag],
  analyzer: ['analyzer', optionalText],
  encoding: ['encoding', encodingSchema.optional()],
});

export const writeSchemaCodec = defineStoredObject<WriteSchema>({
  fields: ['fields', z.array(targetFieldSchema)],
  tree: ['tree', membersSchema],
  key: ['key', z.array(targetFieldSchema)],
  inputs: ['inputs', membersSchema],
  definitions: ['definitions', opaqueJson.optional()],
  origins: ['origins', originsSchema],
  timezone: ['timezone', text],
  acceptedLosses: ['acceptedLosses', texts.optional()],
});

import * as z from 'zod';
import { logicalTypeSchema } from '#shared/formats/logical-type.ts';
import { encodingSchema } from '#shared/formats/origins.ts';
import {
  defineStoredObject,
  defineOpaqueObject,
  optionalFlag,
  optionalText,
  path,
  text,
  texts,
} from '#shared/formats/stored-object.ts';
import type { MemberTransforms, StructPart, ColumnPlan, SourceValue } from '#shared/mapping/mapping.ts';
import type { Transform } from '#shared/model/job.ts';
import { ROW_LOSSES } from '#shared/values/row-losses.ts';

export const sourceValueSchema = defineStoredObject<SourceValue>({
  path: ['path', path],
  type: ['type', logicalTypeSchema],
  encoding: ['encoding', encodingSchema.optional()],
  isEncodingGuessed: ['isEncodingGuessed', optionalFlag],
  rejectsBlankText: ['rejectsBlankText', optionalFlag],
  exploded: ['exploded', optionalFlag],
});

const partSchema = defineStoredObject<StructPart>({
  path: ['path', path],
  type: ['type', logicalTypeSchema],
});

const transformsSchema = z.array(z.custom<Transform>());

const memberTransformsSchema = defineStoredObject<MemberTransforms>({
  path: ['path', path],
  type: ['type', logicalTypeSchema],
  transforms: ['transforms', transformsSchema],
});

const omittedPatternsSchema = defineStoredObject<NonNullable<ColumnPlan['omittedPatterns']>>({
  prefix: ['prefix', text],
  patterns: ['patterns', texts],
  exemptNames: ['except', texts],
});

export const columnPlanSchema = defineStoredObject<ColumnPlan>({
  from: ['from', text],
  source: ['source', sourceValueSchema.optional()],
  omittedPaths: ['omitted', z.array(path).optional()],
  omittedPatterns: ['omittedLike', omittedPatternsSchema.optional()],
  shape: ['shape', z.enum(['join', 'first']).optional()],
  separator: ['separator', optionalText],
  reshapesResult: ['reshapesResult', optionalFlag],
  memberTransforms: ['memberTransforms', z.array(memberTransformsSchema).optional()],
  transforms: ['transforms', transformsSchema],
  perElement: ['perElement', optionalFlag],
  operands: ['operands', z.array(sourceValueSchema)],
  parts: ['parts', z.array(partSchema).optional()],
  type: ['type', logicalTypeSchema],
  memberNames: ['members', defineOpaqueObject<Record<string, string | null>>().optional()],
  required: ['required', z.enum(['key', 'input']).optional()],
  allowedLosses: ['allowedLosses', z.array(z.enum(ROW_LOSSES)).optional()],
  textIsBase64: ['textIsBase64', optionalFlag],
  binaryIsUtf8: ['binaryIsUtf8', optionalFlag],
});

import * as z from 'zod';
import { STORE_KINDS } from '../connectors/registry.ts';
import type { LogicalType, Member, NativeType, OfKind, TypeAttributes } from '../model/logical-type.ts';
import {
  defineStoredObject,
  number,
  opaqueJson,
  optionalFlag,
  optionalNumber,
  optionalText,
  type StoredFields,
  text,
  texts,
} from './stored-object.ts';

export const storeKindSchema = z.enum(STORE_KINDS);

export const logicalTypeSchema: z.ZodType<LogicalType> = z.lazy(() =>
  z.discriminatedUnion('kind', [
    booleanTypeSchema,
    binaryTypeSchema,
    pointTypeSchema,
    integerTypeSchema,
    floatTypeSchema,
    decimalTypeSchema,
    stringTypeSchema,
    timeTypeSchema,
    jsonTypeSchema,
    arrayTypeSchema,
    mapTypeSchema,
    structTypeSchema,
  ]),
);

export const memberFields: StoredFields<Member> = {
  name: ['name', text],
  type: ['type', logicalTypeSchema],
};

export const membersSchema = z.array(defineStoredObject<Member>(memberFields));

const nativeTypeSchema = defineStoredObject<NativeType>({
  store: ['store', storeKindSchema],
  name: ['name', text],
  definition: ['definition', opaqueJson.optional()],
});

const attributeFields: StoredFields<TypeAttributes> = {
  native: ['native', nativeTypeSchema.optional()],
  writeOnly: ['writeOnly', optionalFlag],
  preservesCoercedValues: ['preservesCoercedValues', optionalFlag],
  preservesSourceJson: ['preservesSourceJson', optionalFlag],
};

const booleanTypeSchema = defineStoredObject<OfKind<'boolean'>>({
  kind: ['kind', z.literal('boolean')],
  ...attributeFields,
});

const binaryTypeSchema = defineStoredObject<OfKind<'binary'>>({
  kind: ['kind', z.literal('binary')],
  ...attributeFields,
});

const pointTypeSchema = defineStoredObject<OfKind<'point'>>({
  kind: ['kind', z.literal('point')],
  ...attributeFields,
});

const integerTypeSchema = defineStoredObject<OfKind<'integer'>>({
  kind: ['kind', z.literal('integer')],
  bits: ['bits', z.literal([8, 16, 32, 64])],
  unsigned: ['unsigned', optionalFlag],
  ...attributeFields,
});

const floatTypeSchema = defineStoredObject<OfKind<'float'>>({
  kind: ['kind', z.literal('float')],
  bits: ['bits', z.literal([32, 64])],
  finite: ['finite', optionalFlag],
  max: ['max', optionalNumber],
  preservesDigits: ['keepsDigits', optionalFlag],
  ...attributeFields,
});

const decimalTypeSchema = defineStoredObject<OfKind<'decimal'>>({
  kind: ['kind', z.literal('decimal')],
  precision: ['precision', number],
  scale: ['scale', number],
  ...attributeFields,
});

const stringTypeSchema = defineStoredObject<OfKind<'string'>>({
  kind: ['kind', z.literal('string')],
  maxChars: ['maxChars', optionalNumber],
  maxBytes: ['maxBytes', optionalNumber],
  padded: ['padded', optionalFlag],
  forbidden: ['forbidden', optionalText],
  nullText: ['nullText', optionalText],
  delimiter: ['delimiter', optionalText],
  nullIsEmpty: ['nullIsEmpty', optionalFlag],
  escapesFormulas: ['escapesFormulas', optionalFlag],
  parsesAsArray: ['parsesAsArray', optionalFlag],
  isJsonText: ['json', optionalFlag],
  ...attributeFields,
});

const timeTypeSchema = defineStoredObject<OfKind<'date' | 'timestamp' | 'instant'>>({
  kind: ['kind', z.literal(['date', 'timestamp', 'instant'])],
  digits: ['digits', optionalNumber],
  formats: ['formats', texts.optional()],
  hasVaryingFormats: ['hasVaryingFormats', optionalFlag],
  range: ['range', z.tuple([number, number]).optional()],
  ...attributeFields,
});

const jsonTypeSchema = defineStoredObject<OfKind<'json'>>({
  kind: ['kind', z.literal('json')],
  allowsPlainText: ['orText', optionalFlag],
  ...attributeFields,
});

const arrayTypeSchema = defineStoredObject<OfKind<'array'>>({
  kind: ['kind', z.literal('array')],
  element: ['element', logicalTypeSchema],
  allowsSingleValue: ['orOne', optionalFlag],
  rejectsNullElements: ['noNulls', optionalFlag],
  unordered: ['unordered', optionalFlag],
  emptyIsNull: ['emptyIsNull', optionalFlag],
  ...attributeFields,
});

const mapTypeSchema = defineStoredObject<OfKind<'map'>>({
  kind: ['kind', z.literal('map')],
  key: ['key', logicalTypeSchema],
  value: ['value', logicalTypeSchema],
  emptyIsNull: ['emptyIsNull', optionalFlag],
  ...attributeFields,
});

const structTypeSchema = defineStoredObject<OfKind<'struct'>>({
  kind: ['kind', z.literal('struct')],
  members: ['members', membersSchema],
  ...attributeFields,
});

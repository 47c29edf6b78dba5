import * as z from 'zod';
import {
  defineStoredObject,
  flag,
  number,
  defineOpaqueObject,
  optionalText,
  type StoredFields,
  text,
  texts,
} from '#shared/formats/stored-object.ts';
import type { Message, MessageCode, MessageParams } from '#shared/i18n/message.ts';
import type { ErrorRecord } from '#shared/model/errors.ts';
import type { Finding, Fix } from '#shared/model/finding.ts';
import type { FieldEntry } from '#shared/model/job.ts';

const messageFields: StoredFields<Message> = {
  code: ['code', text as z.ZodType as z.ZodType<MessageCode>],
  params: ['params', defineOpaqueObject<MessageParams>().optional()],
};

export const messageSchema = defineStoredObject<Message>(messageFields);

export const errorSchema = defineStoredObject<ErrorRecord>({
  class: ['class', z.enum(['usage', 'connection', 'overloaded', 'too-large', 'fatal', 'cancelled'])],
  ...messageFields,
  detail: ['detail', optionalText],
});

const fixEntriesSchema = defineStoredObject<NonNullable<Fix['entries']>>({
  remove: ['remove', z.array(number)],
  add: ['add', z.array(defineOpaqueObject<FieldEntry>())],
});

const fixSettingSchema = defineStoredObject<NonNullable<Fix['setting']>>({
  path: ['path', texts],
  value: ['value', z.union([text, z.number(), flag, texts])],
});

const fixSchema = defineStoredObject<Fix>({
  label: ['label', messageSchema],
  field: ['field', defineOpaqueObject<Partial<FieldEntry>>().optional()],
  entries: ['entries', fixEntriesSchema.optional()],
  setting: ['setting', fixSettingSchema.optional()],
});

const exampleSchema = defineStoredObject<NonNullable<Finding['example']>>({
  value: ['value', text],
  key: ['key', optionalText],
});

const findingSchema = defineStoredObject<Finding>({
  severity: ['severity', z.enum(['note', 'warning', 'blocked'])],
  message: ['message', messageSchema],
  cause: ['cause', messageSchema.optional()],
  field: ['field', optionalText],
  example: ['example', exampleSchema.optional()],
  fix: ['fix', fixSchema.optional()],
  loss: ['loss', z.enum(['unaccepted', 'accepted']).optional()],
});

export const findingsSchema = z.array(findingSchema);

import * as z from 'zod';
import { ForagerError } from '../model/errors.ts';
import { ENCODINGS } from '../model/job.ts';
import { type OriginLink, type Origins, ORIGINS_VERSION } from '../model/origins.ts';
import type { SourceField } from '../model/schema.ts';
import { logicalTypeSchema, memberFields, storeKindSchema } from './logical-type.ts';
import {
  defineStoredObject,
  opaqueJson,
  optionalFlag,
  optionalNumber,
  optionalText,
  path,
  readStoredVersion,
  serializeObject,
  text,
} from './stored-object.ts';

export const encodingSchema = z.enum(ENCODINGS);

const untypedSchema = defineStoredObject<NonNullable<SourceField['untyped']>>({
  encoding: ['encoding', encodingSchema],
  isRecorded: ['recorded', optionalFlag],
  cellWidth: ['cellWidth', optionalNumber],
  isMixed: ['isMixed', optionalFlag],
});

export const sourceFieldSchema = defineStoredObject<SourceField>({
  ...memberFields,
  metadata: ['metadata', optionalFlag],
  declaredAs: ['declaredAs', logicalTypeSchema.optional()],
  optional: ['optional', optionalFlag],
  portableName: ['portableName', optionalText],
  untyped: ['untyped', untypedSchema.optional()],
});

const cellTypeSchema = defineStoredObject<NonNullable<OriginLink['cellFormat']>>({
  type: ['type', logicalTypeSchema],
  encoding: ['encoding', encodingSchema.optional()],
});

const linkSchema = defineStoredObject<OriginLink>({
  from: ['from', path],
  to: ['to', path],
  changed: ['changed', optionalFlag],
  derived: ['derived', optionalFlag],
  renamed: ['renamed', z.array(z.tuple([path, text])).optional()],
  cellFormat: ['stored', cellTypeSchema.optional()],
});

export const originsSchema = defineStoredObject<Origins>({
  version: ['version', z.literal(ORIGINS_VERSION)],
  store: ['store', storeKindSchema],
  fields: ['fields', z.array(sourceFieldSchema)],
  key: ['key', z.array(path)],
  links: ['links', z.array(linkSchema)],
  definitions: ['definitions', opaqueJson.optional()],
  timezone: ['timezone', optionalText],
});

/** Returns the JSON text that a connector stores with a table, index or collection. */
export const serializeOrigins = (origins: Origins): string => JSON.stringify(serializeObject(originsSchema, origins));

/** Parses the result of `serializeOrigins`. `datasetName` names the table, index or collection in an error. */
export function parseOrigins(json: string, datasetName: string): Origins {
  let stored: unknown;
  try {
    stored = JSON.parse(json);
  } catch {
    stored = undefined;
  }
  const parsed = originsSchema.safeParse(stored);
  if (parsed.success) return parsed.data;
  const isNewer = (readStoredVersion(stored) ?? 0) > ORIGINS_VERSION;
  throw new ForagerError('usage', isNewer ? 'origins.newer' : 'origins.damaged', { where: datasetName });
}

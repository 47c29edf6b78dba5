import * as z from 'zod';
import { connectorDefinitions, STORE_KINDS } from '../connectors/registry.ts';
import { getSettingsSchema } from '../connectors/spec-settings.ts';
import { readSettings } from '../model/filter.ts';
import { JOB_VERSION, jobSettings, writeSettings } from '../model/job.ts';
import { parameterSettings } from '../model/parameters.ts';
import type { StoreKind } from '../model/store-kind.ts';

export type Side = 'from' | 'to';

/** The subset of JSON Schema that is generated from the job's zod schemas. `ValueReader` and the GUI forms use it. */
export interface ValueSchema {
  type?: string;
  enum?: string[];
  const?: string;
  anyOf?: ValueSchema[];
  items?: ValueSchema;
  minItems?: number;
  maxItems?: number;
  properties?: Record<string, ValueSchema>;
  required?: string[];
  minProperties?: number;
  additionalProperties?: ValueSchema | false;
}

export interface Section {
  validator: z.ZodType;
  schema: ValueSchema;
}

const createSection = (validator: z.ZodType): Section => ({
  validator,
  schema: z.toJSONSchema(validator) as ValueSchema,
});

function buildSideValidator(store: StoreKind, side: Side): z.ZodType {
  const connectionShape = connectorDefinitions[store].connection && {
    [store]: z.string().min(1).describe("A saved connection's name, or a URL"),
  };
  const commonShape: z.ZodRawShape = (side === 'to' ? writeSettings : readSettings).shape;
  return getSettingsSchema(store, side).safeExtend({ ...commonShape, ...connectionShape });
}

const sections = new Map<string, Section>();

/** Returns the schema of the keys under `from` or `to` for `store`, including the key that names the connection. */
export function getSideSection(store: StoreKind, side: Side): Section {
  return sections.getOrInsertComputed(`${store}.${side}`, () => createSection(buildSideValidator(store, side)));
}

/** The schema of the top-level keys other than `version`, `params`, `from` and `to`. */
export const settingsSection = createSection(jobSettings);

export const parametersSection = createSection(parameterSettings);

/** Returns the JSON Schema of a whole job file, for YAML completion and validation in editors. */
export function buildJobJsonSchema(): unknown {
  const buildSideUnion = (side: Side) => z.union(STORE_KINDS.map((store) => buildSideValidator(store, side)));
  const fileSchema = z.strictObject({
    version: z.literal(JOB_VERSION),
    ...parameterSettings.shape,
    from: buildSideUnion('from'),
    to: buildSideUnion('to'),
    ...jobSettings.shape,
  });
  return z.toJSONSchema(fileSchema.meta({ title: 'Forager job' }), { target: 'draft-7' });
}

import * as z from 'zod';
import type { readSettings } from './filter.ts';
import { fieldNameSchema } from './path.ts';
import type { RegisteredStores, StoreKind } from './store-kind.ts';

export const JOB_VERSION = 1;

export const WRITE_MODES = ['append', 'create', 'update', 'upsert', 'delete', 'replace', 'sync'] as const;
const DELETE_SCOPES = ['all', 'filter'] as const;
export const NULL_POLICIES = ['auto', 'omit', 'write'] as const;
/** In a family map, `binary` applies to the values, `binary-keys` to the keys, and `binary-entries` to both. */
export const ENCODINGS = ['text', 'binary', 'binary-keys', 'binary-entries'] as const;
export const OBJECT_SHAPES = ['flatten', 'struct', 'map', 'json'] as const;
export const ARRAY_SHAPES = ['array', 'join', 'first', 'explode', 'json'] as const;
export const NAME_STYLES = ['snake_case', 'camelCase', 'keep'] as const;
export const CAST_TYPES = ['string', 'integer', 'double', 'boolean', 'date', 'timestamp', 'json'] as const;

export type WriteMode = (typeof WRITE_MODES)[number];
export type DeleteScope = (typeof DELETE_SCOPES)[number];
export type NullPolicy = (typeof NULL_POLICIES)[number];
export type Encoding = (typeof ENCODINGS)[number];
export type Shape = (typeof OBJECT_SHAPES)[number] | (typeof ARRAY_SHAPES)[number];
export type NameStyle = (typeof NAME_STYLES)[number];

const transformSchema = z.union([
  z.enum(['trim', 'lower', 'upper']),
  z.strictObject({ cast: z.enum(CAST_TYPES) }),
  /** One or more date patterns. A value without a time zone is parsed in the job's time zone. */
  z.strictObject({ parseDate: z.union([z.string(), z.array(z.string()).min(1)]) }),
  z.strictObject({ default: z.string() }),
  z.strictObject({ split: z.string().min(1) }),
  /** Appends other source fields. NULL values are omitted, as in Hive's `concat_ws`. */
  z.strictObject({ concat: z.array(fieldNameSchema).min(1), separator: z.string().optional() }),
  z.strictObject({ constant: z.string() }),
  z.strictObject({ hash: z.enum(['sha256', 'md5']) }),
  /** An RE2 pattern. The result is the first group of the first match, or NULL. */
  z.strictObject({ extract: z.string() }),
  /** An RE2 pattern, and the literal text that replaces each match. */
  z.strictObject({ replace: z.array(z.string()).length(2) }),
  z.strictObject({ nullIf: z.array(z.string()).min(1) }),
  /** A value that `lookup` does not list becomes `else`. If `else` is undefined, its row is rejected. */
  z.strictObject({ lookup: z.record(z.string(), z.string().nullable()), else: z.string().nullable().optional() }),
  z.strictObject({ formatDate: z.string().min(1) }),
]);

/** The options that are common to a field entry and a rule. */
const fieldOptionsShape = {
  type: z.string().min(1).optional(),
  skip: z.boolean().optional(),
  nulls: z.enum(NULL_POLICIES).optional(),
  analyzer: z.string().optional(),
  encoding: z.enum(ENCODINGS).optional(),
  shape: z.enum([...new Set([...OBJECT_SHAPES, ...ARRAY_SHAPES])]).optional(),
  /** The separator for `shape: join`. The default is a comma. */
  separator: z.string().optional(),
  transforms: z.array(transformSchema).optional(),
};

/**
 * A second entry with the same `from` adds a second target field. An entry without `from` requires a `constant`
 * transform.
 */
const fieldEntrySchema = z.strictObject({
  from: fieldNameSchema.optional(),
  to: fieldNameSchema.optional(),
  ...fieldOptionsShape,
});

/** Applies to every field whose dotted path matches `match` (`*` is a wildcard). Later rules take precedence. */
const ruleSchema = z.strictObject({
  match: z.union([z.string().min(1), z.array(z.string()).min(1)]),
  /** Restricts the rule to fields with this native source type. */
  ofType: z.string().optional(),
  names: z.enum(NAME_STYLES).optional(),
  ...fieldOptionsShape,
});

/** The keys under `to` that are common to all stores. */
export const writeSettings = z.strictObject({
  mode: z.enum(WRITE_MODES).optional(),
  maxRejects: z.number().int().nonnegative().optional(),
  allowShrink: z.boolean().optional(),
  /** The records that `sync` may delete if the source is restricted. */
  deleteScope: z.enum(DELETE_SCOPES).optional(),
});

/** The top-level keys other than `version`, `from` and `to`. */
export const jobSettings = z.strictObject({
  key: z.array(fieldNameSchema).optional(),
  timezone: z.string().optional(),
  otherFields: z.enum(['map', 'skip']).optional(),
  maxRowsPerSecond: z.number().positive().optional(),
  engine: z.enum(['local', 'cluster']).optional(),
  jars: z.array(z.string()).optional(),
  /**
   * Settings of an imported script that affect the written data and that Forager does not support. These settings block
   * the plan.
   */
  unsupported: z.array(z.string()).optional(),
  /** The codes of blockers whose loss of data the job accepts. */
  accept: z.array(z.string().min(1)).optional(),
  rules: z.array(ruleSchema).optional(),
  fields: z.array(fieldEntrySchema).optional(),
});

export type FieldName = z.infer<typeof fieldNameSchema>;
export type Transform = z.infer<typeof transformSchema>;
export type FieldEntry = z.infer<typeof fieldEntrySchema>;
export type Rule = z.infer<typeof ruleSchema>;

/**
 * In a job file, `hive: warehouse` specifies both `store` and `connection`, which is a saved connection's name or a
 * URL.
 */
interface ConnectionRef<Store extends StoreKind> {
  store: Store;
  connection: string;
}

export type SourceSpec<Store extends StoreKind = StoreKind> = {
  [Kind in Store]: ConnectionRef<Kind> &
    z.infer<RegisteredStores[Kind]['source']['settings']> &
    z.infer<typeof readSettings>;
}[Store];

export type TargetSpec<Store extends StoreKind = StoreKind> = {
  [Kind in Store]: ConnectionRef<Kind> &
    z.infer<RegisteredStores[Kind]['target']['settings']> &
    z.infer<typeof writeSettings> & {
      mode: WriteMode;
      /** Set if the job file has no `mode`, so that `append` is the default and not the user's choice. */
      isDefaultMode?: true;
      /** Set if `mode` is `sync` and a key under `from` has a parameter. */
      hasSourceParameter?: true;
      /** Set if the spec's writer or scan is a step of a `sync`. */
      isSync?: true;
    };
}[Store];

/** Returns the spec to pass to a connector. A connector never receives `sync`, whose rows are written by `upsert`. */
export const toWriterSpec = (spec: TargetSpec): TargetSpec =>
  spec.mode === 'sync' ? { ...spec, mode: 'upsert', isSync: true } : spec;

/** A validated job with its parameters substituted, as passed to the engine. */
export interface Job extends z.infer<typeof jobSettings> {
  from: SourceSpec;
  to: TargetSpec;
  /** The zone in which relative date parameters were resolved. Set only if the job has one, and has no `timezone`. */
  relativeDateTimezone?: string;
}

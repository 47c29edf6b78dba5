import * as z from 'zod';
import type { Json } from '../model/json.ts';
import type { Path } from '../model/path.ts';

// In a stored format's definition, a stored key is a string value and an in-memory key is a property of the type.
// Renaming the property therefore cannot change the format, and a property with no stored key is a compile error.

declare const serialized: unique symbol;

/**
 * A JSON object whose keys are stored keys. The brand prevents an in-memory object from being passed as a
 * `StoredObject`.
 */
export type StoredObject = { [key: string]: Json | undefined } & { readonly [serialized]: true };

export type StoredValue = StoredObject | string | number | boolean | null | undefined | readonly StoredValue[];

/** A codec for exactly `Value`. The `encode` member rejects a schema that omits `undefined`, `null` or a literal. */
export type Codec<Value> = z.ZodType<Value> & { encode: (value: Value) => unknown };

export type StoredFields<Type> = { [Key in keyof Type]-?: readonly [storedKey: string, codec: Codec<Type[Key]>] };

type AnyObject = Record<string, unknown>;

const isObject = (value: unknown): boolean => typeof value === 'object' && value !== null && !Array.isArray(value);

/**
 * Returns a function that copies each defined value from the first key of a pair to the second key, and drops all other
 * keys.
 */
const compileKeyMapping = (pairs: [string, string][]) => (source: AnyObject) => {
  const result: AnyObject = {};
  for (const [sourceKey, resultKey] of pairs)
    if (source[sourceKey] !== undefined) result[resultKey] = source[sourceKey];
  return result;
};

/** Maps the keys of one object without validation, for per-row formats and for output that is never read back. */
export function defineStoredKeys<Type>(keys: { [Key in keyof Type]-?: string }) {
  const pairs = Object.entries<string>(keys);
  return {
    serialize: compileKeyMapping(pairs) as (value: { [Key in keyof Type]: StoredValue }) => StoredObject,
    parse: compileKeyMapping(pairs.map(([property, storedKey]) => [storedKey, property])) as (stored: object) => Type,
  };
}

/**
 * Returns a zod codec between a stored object and `Type`. Parsing ignores unknown keys, or fails on unknown keys if
 * `isStrict` is set.
 */
export function defineStoredObject<Type>(fields: StoredFields<Type>, { isStrict = false } = {}) {
  const entries = Object.entries<readonly [string, z.ZodType]>(fields);
  const shape = Object.fromEntries(entries.map(([, field]) => field));
  const keys = defineStoredKeys<AnyObject>(Object.fromEntries(entries.map(([property, [key]]) => [property, key])));
  return z.codec((isStrict ? z.strictObject : z.object)(shape), defineOpaqueObject<Type>(), {
    decode: keys.parse as (stored: AnyObject) => Type,
    encode: keys.serialize as (value: unknown) => AnyObject,
  });
}

/** Returns the stored form of `value`. Values under an opaque codec are not copied. */
export const serializeObject = <Value>(codec: z.ZodType<Value>, value: NoInfer<Value>) =>
  codec.encode(value) as StoredObject;

/** Marks a record whose keys are data, such as field names or message parameters, as already serialized. */
export const toStoredRecord = (record: Record<string, StoredValue> | undefined) => record as StoredObject | undefined;

const anyObject = z.custom(isObject);

/**
 * Returns a codec for an object that is stored unchanged because its keys are data or a public schema, such as a
 * record, a job or a server's JSON.
 */
export const defineOpaqueObject = <Type>() => anyObject as z.ZodType<Type, Type>;

export const opaqueJson = z.custom<Json>();
export const text = z.string();
export const texts = z.array(text);
export const flag = z.boolean();
export const path: z.ZodType<Path> = z.array(text);

/** Serializing never fails: a number that is not finite is stored as null, as by `JSON.stringify`, and parses as NaN. */
export const number = z.codec(z.number().nullable(), z.custom<number>(), {
  decode: (stored) => stored ?? NaN,
  encode: (value) => (Number.isFinite(value) ? value : null),
});

export const optionalText = text.optional();
export const optionalFlag = flag.optional();
export const optionalNumber = number.optional();

export const VERSION_KEY = 'version';

const versionedSchema = defineStoredObject<{ version: number }>({ version: [VERSION_KEY, z.number()] });

/** Returns the `version` key of a stored object, or undefined if it has no numeric version. */
export const readStoredVersion = (stored: unknown): number | undefined =>
  versionedSchema.safeParse(stored).data?.version;

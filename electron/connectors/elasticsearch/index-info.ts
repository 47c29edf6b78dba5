import type { FieldMapping, Properties } from '#shared/connectors/elasticsearch/field-types.ts';
import type { Json } from '#shared/model/json.ts';

type JsonObject = Record<string, Json | undefined>;

/** Index settings, keyed by full dotted name, such as `index.refresh_interval`. */
export type Settings = JsonObject;

interface DynamicTemplate {
  mapping?: FieldMapping;
  [condition: string]: Json | undefined;
}

export interface Mappings {
  properties?: Properties;
  dynamic_templates?: Record<string, DynamicTemplate>[];
  /** Custom mapping metadata, which contains the marker that `readIndexMarker` reads. */
  _meta?: JsonObject;
  _source?: { enabled?: boolean; mode?: string; includes?: string[]; excludes?: string[] };
  _routing?: { required?: boolean };
  [parameter: string]: Json | undefined;
}

/** The definition of an existing index, or the definition that templates would apply to a new one. */
export interface IndexBody {
  mappings: Mappings;
  /** The mapping type, which only Elasticsearch 6 has. */
  type?: string;
  settings: Settings;
  aliases: Record<string, JsonObject>;
}

export interface RawIndexBody {
  mappings?: JsonObject;
  settings?: JsonObject;
  aliases?: IndexBody['aliases'];
}

const ROOT_PARAMETER = /^(properties|runtime|enabled|subobjects|dynamic.*|.*_detection|_(?!doc$|default_$).*)$/;

export const isJsonObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Merges objects recursively. For any other value, `override` takes precedence. */
export function deepMerge<Value>(base: Value, override: Value): Value {
  if (!isJsonObject(base) || !isJsonObject(override)) return override ?? base;
  const names = new Set([...Object.keys(base), ...Object.keys(override)]);
  return Object.fromEntries([...names].map((name) => [name, deepMerge(base[name], override[name])])) as Value;
}

export function flattenSettings(settings: JsonObject = {}): Settings {
  const listLeaves = (value: Json | undefined, name: string): [string, Json | undefined][] =>
    isJsonObject(value)
      ? Object.entries(value).flatMap(([key, member]) => listLeaves(member, name ? `${name}.${key}` : key))
      : [[name.startsWith('index.') ? name : `index.${name}`, value]];
  return Object.fromEntries(listLeaves(settings, ''));
}

/** Returns the mapping and its type name. Elasticsearch 6 nests a mapping under its type name, next to `_default_`. */
export function unwrapMappingType(mappings: JsonObject = {}): Pick<IndexBody, 'mappings' | 'type'> {
  const names = Object.keys(mappings);
  if (names.some((name) => ROOT_PARAMETER.test(name))) return { mappings };
  const type = names.find((name) => name !== '_default_');
  return {
    type,
    mappings: names.reduce<Mappings>((merged, name) => deepMerge(merged, mappings[name] as Mappings), {}),
  };
}

export function parseIndexBody({ mappings, settings, aliases = {} }: RawIndexBody): IndexBody {
  return { ...unwrapMappingType(mappings), settings: flattenSettings(settings), aliases };
}

/** An HTTP request line is limited to 4,096 bytes, part of which is reserved for a gateway's path prefix. */
export const MAX_LIST_CHARACTERS = 3000;

/** Splits `names` into chunks of at most `maxNameCount` names that each fit in a URL. */
export function chunkIndexNames(names: string[], maxNameCount = Infinity, maxLength = MAX_LIST_CHARACTERS): string[][] {
  const chunks: string[][] = [];
  let length = Infinity;
  for (const name of names) {
    const encodedLength = encodeURIComponent(`${name},`).length;
    if (length + encodedLength > maxLength || chunks.at(-1)!.length >= maxNameCount) {
      chunks.push([]);
      length = 0;
    }
    chunks.at(-1)!.push(name);
    length += encodedLength;
  }
  return chunks;
}

/** Returns whether the server stores no `_source` and reconstructs it from indexed values on request. */
export function hasSyntheticSource({ _source }: Mappings, settings: Settings): boolean {
  const mode =
    settings['index.mapping.source.mode'] ?? settings['index.derived_source.enabled'] ?? settings['index.mode'];
  return /^(synthetic|logsdb|time_series|true)$/i.test((_source?.mode ?? mode ?? '') as string);
}

/** Returns whether a dot in a top-level field name is part of the name, so that `time` and `time.max` can coexist. */
export const hasLiteralDots = ({ subobjects }: Mappings): boolean => subobjects === false || subobjects === 'false';

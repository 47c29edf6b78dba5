import type { Json } from '#shared/model/json.ts';
import { getInnermostElementType, type LogicalType, type Member, type NativeType } from '#shared/model/logical-type.ts';
import { isDateOnlyFormat } from '#shared/values/time-format.ts';

/** One field of an index's mapping, in the server's JSON format. */
export interface FieldMapping {
  type?: string;
  properties?: Properties;
  format?: string;
  [parameter: string]: Json | undefined;
}

export type Properties = Record<string, FieldMapping>;

/** Lucene's size limit for one term, in bytes. */
export const MAX_KEYWORD_BYTES = 32_766;

const DEFAULT_DATE_FORMAT = 'strict_date_optional_time||epoch_millis';
const MAX_DATE_NANOS_SECONDS = 9_223_372_036;

// `_source` stores a number as it was sent, regardless of the precision at which it is indexed.
const NUMBER = { kind: 'float', bits: 64, finite: true, preservesDigits: true } as const;
const FLOAT = { ...NUMBER, max: 3.4028235e38 };

const createTypeEntries = (names: string, type: LogicalType) => names.split(' ').map((name) => [name, type] as const);

/** The logical type of every field type except objects, dates and vectors. A type from a plug-in is treated as JSON. */
const PLAIN_TYPES = new Map<string, LogicalType>([
  ...createTypeEntries('keyword text match_only_text wildcard constant_keyword search_as_you_type ip version', {
    kind: 'string',
  }),
  ...createTypeEntries('annotated_text semantic_text pattern_text icu_collation_keyword token_count murmur3', {
    kind: 'string',
  }),
  ['long', { kind: 'integer', bits: 64 }],
  ['integer', { kind: 'integer', bits: 32 }],
  ['short', { kind: 'integer', bits: 16 }],
  ['byte', { kind: 'integer', bits: 8 }],
  ['unsigned_long', { kind: 'integer', bits: 64, unsigned: true }],
  ...createTypeEntries('double scaled_float', NUMBER),
  ...createTypeEntries('float rank_feature', FLOAT),
  ['half_float', { ...NUMBER, max: 65_504 }],
  ['boolean', { kind: 'boolean' }],
  ['binary', { kind: 'binary' }],
  ['geo_point', { kind: 'point' }],
  ...createTypeEntries('flattened flat_object join percolator completion histogram aggregate_metric_double', {
    kind: 'json',
  }),
  ...createTypeEntries('geo_shape shape point xy_point xy_shape rank_features sparse_vector', { kind: 'json' }),
  ...createTypeEntries('integer_range long_range float_range double_range date_range ip_range', { kind: 'json' }),
]);

const VECTOR_TYPES = ['dense_vector', 'knn_vector'];
const OBJECT_TYPES = ['object', 'nested', 'passthrough'];
const DATE_TYPES = ['date', 'date_nanos'];

export const isKnownType = (name: string): boolean =>
  PLAIN_TYPES.has(name) || [VECTOR_TYPES, OBJECT_TYPES, DATE_TYPES].some((names) => names.includes(name));

export const isObjectMapping = ({ type = 'object' }: FieldMapping): boolean => OBJECT_TYPES.includes(type);

/**
 * Returns the field mapping of `type` without its members, or undefined if its native type belongs to another store.
 */
export function getFieldMapping(type: LogicalType): FieldMapping | undefined {
  const native = type.native ?? getInnermostElementType(type).native;
  return native?.store === 'elasticsearch' ? ((native.definition as FieldMapping) ?? { type: native.name }) : undefined;
}

export function toNativeType(definition: FieldMapping): NativeType {
  return { store: 'elasticsearch', name: definition.type ?? 'object', definition };
}

/** Returns the logical type of one value of a field. Any field may also contain an array of such values. */
export function toLogicalType({ properties, ...definition }: FieldMapping): LogicalType {
  const native = toNativeType(definition);
  if (OBJECT_TYPES.includes(native.name)) {
    const members = listMappingMembers(properties);
    return members.length > 0 ? { kind: 'struct', members, native } : { kind: 'json', native };
  }
  if (DATE_TYPES.includes(native.name)) {
    // Elasticsearch 6 marks a java.time pattern with a leading 8.
    const formats = (definition.format ?? DEFAULT_DATE_FORMAT).replace(/^8/, '').split('||');
    const range = native.name === 'date_nanos' && { range: [0, MAX_DATE_NANOS_SECONDS] as [number, number] };
    return { kind: formats.every(isDateOnlyFormat) ? 'date' : 'instant', formats, ...range, native };
  }
  if (VECTOR_TYPES.includes(native.name))
    return { kind: 'array', element: { ...FLOAT, native }, rejectsNullElements: true, native };
  const isTerm = native.name === 'keyword' && (definition.index !== false || definition.doc_values !== false);
  if (isTerm && definition.ignore_above === undefined) return { kind: 'string', maxBytes: MAX_KEYWORD_BYTES, native };
  return { ...(PLAIN_TYPES.get(native.name) ?? { kind: 'json' }), native };
}

/** Returns the members of `properties`, except field aliases, which no document contains. */
export function listMappingMembers(properties: Properties = {}): Member[] {
  return Object.entries(properties)
    .filter(([, mapping]) => mapping.type !== 'alias')
    .map(([name, mapping]) => ({ name, type: toLogicalType(mapping) }));
}

/** The source field that contains a document's metadata as a map of text, like ES-Hadoop's `_metadata`. */
export const HIT_FIELD = '_hit';

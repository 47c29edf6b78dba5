import { getInnermostElementType, isNumeric, isTime, type LogicalType } from '#shared/model/logical-type.ts';
import type { TargetSchema } from '#shared/model/schema.ts';
import { checkTimeFormat, isIsoFormat } from '#shared/values/time-format.ts';
import type { TypeContext } from '../dialect.ts';
import {
  getFieldMapping,
  type FieldMapping,
  isKnownType,
  MAX_KEYWORD_BYTES,
  toNativeType,
  toLogicalType,
} from './field-types.ts';

type Context = Pick<TypeContext, 'isFullText' | 'maxValueBytes'>;

const INTEGER_TYPES_BY_BITS = { 8: 'byte', 16: 'short', 32: 'integer', 64: 'long' } as const;

/** JSON types that also accept a plain string, such as a shape in well-known text. */
const TEXT_ACCEPTING_TYPES = ['geo_shape', 'shape', 'point', 'xy_point', 'xy_shape', 'completion', 'join', 'ip_range'];

const getNamedType = (type: string) => toLogicalType({ type });

export function proposeType(type: LogicalType, context: Context): LogicalType {
  if (type.kind === 'array') {
    const element = proposeType(type.element, context);
    return { ...type, element, native: element.native };
  }
  const nativeType = type.native?.store === 'elasticsearch' ? type.native : undefined;
  if (type.kind === 'struct') {
    const members = type.members.map((member) => ({ ...member, type: proposeType(member.type, context) }));
    return { ...type, members, native: nativeType ?? toNativeType({ type: 'object' }) };
  }
  // If the map were mapped as an object, every key would become a field, and an index allows 1,000 fields by default.
  if (type.kind === 'map') {
    return {
      ...type,
      value: proposeType(type.value, context),
      native: nativeType ?? toNativeType({ type: 'flattened' }),
    };
  }
  if (nativeType) return type;
  switch (type.kind) {
    case 'boolean':
    case 'binary':
      return getNamedType(type.kind);
    case 'integer':
      if (!type.unsigned) return getNamedType(INTEGER_TYPES_BY_BITS[type.bits]);
      return getNamedType(type.bits === 64 ? 'unsigned_long' : 'long');
    case 'float':
      return getNamedType(type.bits === 32 ? 'float' : 'double');
    case 'decimal':
      return { ...type, native: toNativeType({ type: 'double' }) };
    case 'string':
      return getNamedType(context.isFullText || context.maxValueBytes > MAX_KEYWORD_BYTES ? 'text' : 'keyword');
    case 'date':
      return { kind: 'date', native: toNativeType({ type: 'date', format: 'strict_date' }) };
    case 'timestamp':
    case 'instant':
      return { kind: 'instant', native: toNativeType({ type: 'date' }) };
    case 'point':
      return getNamedType('geo_point');
    case 'json':
      return { kind: 'json', native: toNativeType({ type: 'object', enabled: false }) };
  }
}

/**
 * Adapts the `declared` type to `source`. Any field may contain an array, and an object accepts members that its
 * mapping does not list yet.
 */
export function fitType(declared: LogicalType, source: LogicalType, context: Context): LogicalType {
  const { native } = declared;
  if (declared.kind === 'array') return declared;
  if (source.kind === 'array') {
    const isOnePoint = declared.kind === 'point' && ['float', 'decimal', 'integer'].includes(source.element.kind);
    return isOnePoint ? declared : { kind: 'array', element: fitType(declared, source.element, context), native };
  }
  if (declared.kind === 'struct' && source.kind === 'struct') {
    const declaredMembers = new Map(declared.members.map((member) => [member.name, member.type]));
    const members = source.members.map(({ name, type }) => {
      const declaredMember = declaredMembers.get(name);
      return { name, type: declaredMember ? fitType(declaredMember, type, context) : proposeType(type, context) };
    });
    return { kind: 'struct', members, native };
  }
  if (declared.kind === 'struct' || declared.kind === 'json') {
    const isObject = source.kind === 'struct' || source.kind === 'map';
    return isObject
      ? { ...proposeType(source, context), native }
      : { kind: 'json', allowsPlainText: TEXT_ACCEPTING_TYPES.includes(native?.name ?? ''), native };
  }
  if (source.kind === 'decimal' && native?.name === 'double') return { ...source, native };
  if (isTime(declared) && isTime(source)) {
    // A date is written as a calendar date, not as the instant at which it starts in the job's time zone.
    const kind = source.kind === 'date' ? 'date' : declared.kind;
    const { formats, ...unformattedType } = declared;
    const isoFormat = formats?.find(isIsoFormat);
    if (isoFormat === undefined) return { ...declared, kind };
    if (!source.formats) return { ...unformattedType, kind };
    // A source with formats is another index, whose values are preserved if one of `formats` accepts them. Only ISO 8601
    // has the same meaning in indices with different formats.
    return { ...declared, kind, formats: declared.hasVaryingFormats ? [isoFormat] : formats };
  }
  return declared;
}

/**
 * Parses a type such as `keyword`, `date(yyyy/MM/dd)`, `scaled_float(100)` or `dense_vector(384)`, or a whole field
 * mapping as JSON.
 */
export function parseType(text: string, proposed: LogicalType, context: Context): LogicalType | undefined {
  const mapping = parseMapping(text.trim(), getInnermostElementType(proposed));
  if (!mapping) return undefined;
  const declared = toLogicalType(mapping);
  if (isTime(declared) && declared.formats?.some((format) => checkTimeFormat(format))) return undefined;
  return fitType(declared, proposed, context);
}

function parseMapping(text: string, proposed: LogicalType): FieldMapping | undefined {
  if (text.startsWith('{')) {
    try {
      return JSON.parse(text) as FieldMapping;
    } catch {
      return undefined;
    }
  }
  const [, name = '', argument] = /^(\w+)\s*(?:\((.+)\))?$/.exec(text) ?? [];
  const type = name.toLowerCase();
  if (!isKnownType(type)) return undefined;
  const current = getFieldMapping(proposed);
  if (argument === undefined && current?.type === type && current.enabled !== false) return current;
  if (type === 'date' || type === 'date_nanos') return { type, ...(argument && { format: argument }) };
  const size = Number(argument);
  if (type === 'scaled_float') {
    const factor = argument ? size : 10 ** (proposed.kind === 'decimal' ? proposed.scale : 2);
    return factor > 0 ? { type, scaling_factor: factor } : undefined;
  }
  if (argument === undefined) return { type };
  if (!Number.isInteger(size) || size < 1) return undefined;
  if (type === 'dense_vector') return { type, dims: size };
  return type === 'knn_vector' ? { type, dimension: size } : undefined;
}

const allowsCoercion = (type: LogicalType, { disablesCoercion }: TargetSchema) =>
  (getFieldMapping(type)?.coerce ?? !disablesCoercion) !== false;

/**
 * The server keeps `3.7` in the `_source` of an integer field and indexes 3, unless `coerce` is false. It does not parse
 * a binary value that is only in `_source`.
 */
export function coercesEqually(source: LogicalType, target: LogicalType, schema: TargetSchema): boolean {
  const [from, to] = [getFieldMapping(source), getFieldMapping(target)];
  if (!from || from.type !== to?.type) return false;
  return target.kind === 'binary' || (target.kind === 'integer' && allowsCoercion(target, schema));
}

/** A numeric field accepts `"12"` and `""` unless `coerce` is false. */
export function storesSourceJson(source: LogicalType, target: LogicalType, schema: TargetSchema): boolean {
  if (!isNumeric(target)) return source.kind === target.kind || (isTime(source) && isTime(target));
  const isSameKindOrWider = source.kind === target.kind || (source.kind === 'integer' && target.kind === 'float');
  return isSameKindOrWider && allowsCoercion(target, schema);
}

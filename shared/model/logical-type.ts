import type { Json } from './json.ts';
import type { StoreKind } from './store-kind.ts';

/** A store-specific type. Only that store's dialect and connector interpret it. */
export interface NativeType {
  store: StoreKind;
  /** The name as written in a job's `type`, such as `DECIMAL(20,4)` or `keyword`. */
  name: string;
  /** Any other data that is needed to declare the field, such as the parameters of an Elasticsearch mapping. */
  definition?: Json;
}

/** The canonical text is `true` or `false`. */
interface BooleanType {
  kind: 'boolean';
}

/** The canonical text is decimal digits, without a plus sign or leading zeros. */
export interface IntegerType {
  kind: 'integer';
  bits: 8 | 16 | 32 | 64;
  unsigned?: boolean;
}

/** The canonical text is a JSON number, `NaN`, `Infinity` or `-Infinity`. */
export interface FloatType {
  kind: 'float';
  bits: 32 | 64;
  /** True if the store rejects NaN and infinite values. */
  finite?: boolean;
  /** The maximum magnitude, if it is less than `bits` allows. */
  max?: number;
  /** True if the store returns the digits unchanged, and rounds only the indexed value. */
  preservesDigits?: boolean;
}

/** The canonical text has exactly `scale` digits after the decimal point, and no exponent. */
export interface DecimalType {
  kind: 'decimal';
  precision: number;
  scale: number;
}

/** The canonical text is the string itself, without quotes or escapes. */
export interface StringType {
  kind: 'string';
  maxChars?: number;
  maxBytes?: number;
  /** True if the store pads values with spaces, and so cannot preserve trailing spaces. Cells exclude the padding. */
  padded?: boolean;
  /** Characters that this field cannot contain, such as the delimiters of a text table. */
  forbidden?: string;
  /** A string that the store would read back as NULL. */
  nullText?: string;
  /** A multi-character delimiter that follows the value, and so must not start inside the value. */
  delimiter?: string;
  /** True if the store reads NULL back as an empty string. */
  nullIsEmpty?: boolean;
  /** True if the store prefixes an apostrophe to text that a spreadsheet would evaluate as a formula. */
  escapesFormulas?: boolean;
  /** True if every value of a source field is a JSON array, so a cast to an array parses it and does not wrap it. */
  parsesAsArray?: boolean;
  /** True if the field contains JSON text, so an array is serialized whole and is not unwrapped to its only element. */
  isJsonText?: boolean;
}

/** The canonical text is padded base64. */
interface BinaryType {
  kind: 'binary';
}

/**
 * The canonical text depends on `kind`.
 * - `date`: `2024-03-01`, a calendar date that is independent of time zones.
 * - `timestamp`: `2024-03-01 00:30:00.123`, a local date-time in the job's time zone.
 * - `instant`: `2024-02-29T16:30:00.123Z`.
 *
 * The fraction of a second has no trailing zeros, and is omitted if it is zero.
 */
export interface TimeType {
  kind: 'date' | 'timestamp' | 'instant';
  /** The number of fractional-second digits that the store preserves. The default is 9. */
  digits?: number;
  /**
   * Java patterns or Elasticsearch format names that replace the canonical format. A source cell may use any of
   * `formats`, and a target cell uses the format that preserves the most precision. A format without a time zone
   * implies UTC.
   */
  formats?: string[];
  /** True if the field has other `formats` in some of the datasets that a target's name pattern can select. */
  hasVaryingFormats?: boolean;
  /** The minimum and maximum value that the store supports, in epoch seconds. */
  range?: [number, number];
}

/**
 * A geographic point, with the canonical text `{"lat":10.5,"lon":20.25}`. A JSON cell may use any format that
 * Elasticsearch accepts.
 */
interface PointType {
  kind: 'point';
}

/** The canonical text is any JSON value, on one line. */
interface JsonType {
  kind: 'json';
  /** If true, text that does not start with `{`, `[` or `"` is stored as a JSON string instead of being parsed. */
  allowsPlainText?: boolean;
}

export interface ArrayType {
  kind: 'array';
  element: LogicalType;
  /**
   * If true, each value preserves its shape: a single element is not wrapped in an array, and arrays may nest to any
   * depth.
   */
  allowsSingleValue?: boolean;
  /** True if the store cannot represent a NULL element. */
  rejectsNullElements?: boolean;
  /** True if the store returns the elements sorted and deduplicated. */
  unordered?: boolean;
  /** True if the store does not distinguish an empty array from NULL. */
  emptyIsNull?: boolean;
}

/** The canonical text is a JSON object whose keys are the canonical text of the `key` type. */
export interface MapType {
  kind: 'map';
  key: LogicalType;
  value: LogicalType;
  /** True if the store does not distinguish an empty map from NULL, and drops entries whose value is NULL. */
  emptyIsNull?: boolean;
}

/** The canonical text is a JSON object. An omitted member is NULL. */
export interface StructType {
  kind: 'struct';
  members: Member[];
}

/** The properties that every kind of type may have. */
export interface TypeAttributes {
  native?: NativeType;
  /** True if the store accepts the value but never returns it. */
  writeOnly?: boolean;
  /**
   * True if a value that is not canonical is written unchanged, because the store keeps it as it was sent: a fraction in
   * an integer field, or text that is not base64 in a binary field.
   */
  preservesCoercedValues?: boolean;
  /**
   * True if an array element keeps the JSON of its source, such as `"12"` or `"2024-03-01"`, wherever the store reads
   * that JSON as the same value.
   */
  preservesSourceJson?: boolean;
}

export interface Member {
  name: string;
  type: LogicalType;
}

/**
 * A store-independent value type. Every value is UTF-8 text in the canonical format documented on its type, so no
 * int64, decimal or timestamp is converted to a JS `number` or `Date`.
 *
 * Nested values are JSON on one line. Inside them, booleans, finite numbers and epoch times are unquoted, and every
 * other scalar is its canonical text in a JSON string.
 */
export type LogicalType = (
  | BooleanType
  | IntegerType
  | FloatType
  | DecimalType
  | StringType
  | BinaryType
  | TimeType
  | PointType
  | JsonType
  | ArrayType
  | MapType
  | StructType
) &
  TypeAttributes;

export type OfKind<Kind extends LogicalType['kind']> = LogicalType & { kind: Kind };

export const TEXT: LogicalType = { kind: 'string' };

/** Whether the type's canonical text is JSON. */
export const isNested = (type: LogicalType): type is OfKind<'array' | 'map' | 'struct' | 'point' | 'json'> =>
  type.kind === 'array' ||
  type.kind === 'map' ||
  type.kind === 'struct' ||
  type.kind === 'point' ||
  type.kind === 'json';

export const isNumeric = (type: LogicalType): type is OfKind<'integer' | 'float' | 'decimal'> =>
  type.kind === 'integer' || type.kind === 'float' || type.kind === 'decimal';

export const isTime = (type: LogicalType): type is OfKind<'date' | 'timestamp' | 'instant'> =>
  type.kind === 'date' || type.kind === 'timestamp' || type.kind === 'instant';

/** Returns the element type after unwrapping all array levels, or `type` if it is not an array. */
export const getInnermostElementType = (type: LogicalType): LogicalType =>
  type.kind === 'array' ? getInnermostElementType(type.element) : type;

/** Returns the element type if `type` is an array that allows a single value, and otherwise `type`. */
export const getSingleValueType = (type: LogicalType): LogicalType =>
  type.kind === 'array' && type.allowsSingleValue ? type.element : type;

/** Returns the type of the member `name` of a map or struct, or undefined if `type` does not define it. */
export function findMemberType(type: LogicalType, name: string): LogicalType | undefined {
  if (type.kind === 'map') return type.value;
  return type.kind === 'struct' ? type.members.find((member) => member.name === name)?.type : undefined;
}

/** Returns `type` with `mapLeaf` applied to each leaf type. Map key types are unchanged. */
export function mapLeaves(type: LogicalType, mapLeaf: (leaf: LogicalType) => LogicalType): LogicalType {
  switch (type.kind) {
    case 'array':
      return { ...type, element: mapLeaves(type.element, mapLeaf) };
    case 'map':
      return { ...type, value: mapLeaves(type.value, mapLeaf) };
    case 'struct':
      return { ...type, members: type.members.map((member) => ({ ...member, type: mapLeaves(member.type, mapLeaf) })) };
    default:
      return mapLeaf(type);
  }
}

/** Returns the display name of `type`, which is its native name if `type` has a native type. */
export function formatTypeName(type: LogicalType): string {
  if (type.native) return type.native.name;
  return type.kind === 'array' ? `${formatTypeName(type.element)}[]` : type.kind;
}

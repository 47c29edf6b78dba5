import { type LogicalType, mapLeaves, type OfKind } from '#shared/model/logical-type.ts';

// HBase cells are untyped. Forager uses Hive's types for the cells, serialized in the format of Hive's HBase handler.

/**
 * The byte that separates the top-level items in a cell. Each nesting level uses the next byte, and a map uses two
 * bytes.
 */
export const FIRST_SEPARATOR = 2;
/** The first separator inside the values of a family map, as if the whole family were one cell. */
export const MAP_VALUE_SEPARATOR = 4;
const LAST_SEPARATOR = 8;
/** The serialized form of NULL inside a nested value. */
export const NULL_TEXT = '\\N';

const INTEGER_NAMES = { 8: 'tinyint', 16: 'smallint', 32: 'int', 64: 'bigint' };

function formatTypeName(type: LogicalType): string {
  switch (type.kind) {
    case 'integer':
      return INTEGER_NAMES[type.bits];
    case 'float':
      return type.bits === 32 ? 'float' : 'double';
    case 'decimal':
      return `decimal(${type.precision},${type.scale})`;
    case 'string':
      return type.maxChars ? `${type.padded ? 'char' : 'varchar'}(${type.maxChars})` : 'string';
    case 'instant':
      return 'timestamp with local time zone';
    case 'array':
      return `array<${formatTypeName(type.element)}>`;
    case 'map':
      return `map<${formatTypeName(type.key)},${formatTypeName(type.value)}>`;
    case 'struct':
      return `struct<${type.members.map((member) => `${member.name}:${formatTypeName(member.type)}`).join()}>`;
    default:
      return type.kind;
  }
}

const withNativeName = (type: LogicalType): LogicalType => ({
  ...type,
  native: { store: 'hbase', name: formatTypeName(type) },
});

export const STRING = withNativeName({ kind: 'string' });
export const BINARY = withNativeName({ kind: 'binary' });
export const BIGINT = withNativeName({ kind: 'integer', bits: 64 });

export const EPOCH_MILLIS: LogicalType = {
  kind: 'instant',
  digits: 3,
  formats: ['epoch_millis'],
  native: { store: 'hbase', name: 'milliseconds' },
};

export const createMapType = (key: LogicalType, value: LogicalType) =>
  withNativeName({ kind: 'map', key, value, emptyIsNull: true }) as OfKind<'map'>;

function countSeparators(type: LogicalType): number {
  if (type.kind === 'array') return 1 + countSeparators(type.element);
  if (type.kind === 'map') return 2 + countSeparators(type.value);
  if (type.kind !== 'struct') return 0;
  return 1 + type.members.reduce((maxCount, member) => Math.max(maxCount, countSeparators(member.type)), 0);
}

/** Returns the HBase type for the values of `type`, without the limits and formats of another store. */
function normalizeType(type: LogicalType): LogicalType {
  switch (type.kind) {
    case 'integer': {
      if (!type.unsigned) return withNativeName({ kind: 'integer', bits: type.bits });
      if (type.bits === 64) return withNativeName({ kind: 'decimal', precision: 20, scale: 0 });
      return withNativeName({ kind: 'integer', bits: (type.bits * 2) as 16 | 32 | 64 });
    }
    case 'float':
      return withNativeName({ kind: 'float', bits: type.preservesDigits ? 64 : type.bits });
    case 'decimal':
      return withNativeName({ kind: 'decimal', precision: type.precision, scale: type.scale });
    case 'string':
      return type.maxChars ? withNativeName({ kind: 'string', maxChars: type.maxChars, padded: type.padded }) : STRING;
    case 'point':
    case 'json':
      return STRING;
    case 'array':
      return withNativeName({ kind: 'array', element: normalizeType(type.element) });
    case 'map':
      return withNativeName({ kind: 'map', key: normalizeType(type.key), value: normalizeType(type.value) });
    case 'struct':
      return withNativeName({
        kind: 'struct',
        members: type.members.map(({ name, type }) => ({ name, type: normalizeType(type) })),
      });
    default:
      return withNativeName({ kind: type.kind });
  }
}

/**
 * Returns `type` with `forbidden` and `nullText` set on its string leaves. Cells have no escaping, so rows with those
 * values are rejected.
 */
function withForbiddenValues(type: LogicalType, firstSeparator: number): LogicalType {
  const separatorCount = countSeparators(type);
  if (separatorCount === 0) return type;
  if (firstSeparator + separatorCount - 1 > LAST_SEPARATOR) return STRING;
  const forbidden = String.fromCharCode(
    ...Array.from({ length: separatorCount }, (_, level) => firstSeparator + level),
  );
  return mapLeaves(type, (leaf) => (leaf.kind === 'string' ? { ...leaf, forbidden, nullText: NULL_TEXT } : leaf));
}

/**
 * Returns the type that stores values of `type` in one cell. A type nested too deeply for the separators becomes JSON
 * text.
 */
export const toCellType = (type: LogicalType): LogicalType => withForbiddenValues(normalizeType(type), FIRST_SEPARATOR);

/** Returns the type that stores the map `type` in a family, with one cell per entry. */
export function toFamilyType(type: OfKind<'map'>): LogicalType {
  return createMapType(normalizeType(type.key), withForbiddenValues(normalizeType(type.value), MAP_VALUE_SEPARATOR));
}

export const isContainerType = (type: LogicalType): boolean => countSeparators(type) > 0;

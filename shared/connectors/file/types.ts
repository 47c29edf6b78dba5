import { formatTypeName, type LogicalType } from '#shared/model/logical-type.ts';

/** The types that a job's `type` can name, in addition to `decimal(precision,scale)` and `name[]`. */
const NAMED_TYPES = new Map<string, LogicalType>([
  ['string', { kind: 'string' }],
  ['boolean', { kind: 'boolean' }],
  ['int32', { kind: 'integer', bits: 32 }],
  ['int64', { kind: 'integer', bits: 64 }],
  ['float', { kind: 'float', bits: 32 }],
  ['double', { kind: 'float', bits: 64 }],
  ['date', { kind: 'date' }],
  ['timestamp', { kind: 'timestamp' }],
  ['instant', { kind: 'instant' }],
  ['binary', { kind: 'binary' }],
  ['json', { kind: 'json' }],
]);

export const TYPE_NAMES = [...NAMED_TYPES.keys(), 'decimal(38,10)', 'string[]'];

function getNativeName(type: LogicalType): string {
  switch (type.kind) {
    case 'integer':
      return `${type.unsigned ? 'u' : ''}int${type.bits}`;
    case 'float':
      return type.bits === 32 ? 'float' : 'double';
    case 'decimal':
      return `decimal(${type.precision},${type.scale})`;
    case 'array':
      return `${formatTypeName(type.element)}[]`;
    default:
      return type.kind;
  }
}

/** Returns `type` with the file store's name for it. */
export const withNativeName = (type: LogicalType): LogicalType => ({
  ...type,
  native: { store: 'file', name: getNativeName(type) },
});

/** Returns `type` without the limits and formats of its own store. Nested types are unchanged. */
export function removeStoreConstraints(type: LogicalType): LogicalType {
  switch (type.kind) {
    case 'integer':
      return { kind: 'integer', bits: type.bits, ...(type.unsigned && { unsigned: true }) };
    case 'float':
      // A store that preserves the original digits may return more precision than its type has.
      return type.preservesDigits
        ? { kind: 'float', bits: 64, preservesDigits: true }
        : { kind: 'float', bits: type.bits };
    case 'decimal':
      return { kind: 'decimal', precision: type.precision, scale: type.scale };
    case 'array':
      return { kind: 'array', element: type.element };
    case 'map':
      return { kind: 'map', key: type.key, value: type.value };
    case 'struct':
      return { kind: 'struct', members: type.members };
    default:
      return { kind: type.kind };
  }
}

/** Parses a job's `type`. Returns undefined if it is invalid. */
export function parseFileType(text: string): LogicalType | undefined {
  const name = text.trim().toLowerCase();
  if (name.endsWith('[]')) {
    const element = parseFileType(name.slice(0, -2));
    return element && { kind: 'array', element };
  }
  const match = /^decimal\(\s*(\d{1,2})\s*,\s*(\d{1,2})\s*\)$/.exec(name);
  if (!match) return NAMED_TYPES.get(name);
  const [precision, scale] = [Number(match[1]), Number(match[2])];
  return precision > 0 && scale <= precision ? { kind: 'decimal', precision, scale } : undefined;
}

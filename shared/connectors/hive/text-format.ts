import { isTime, type LogicalType } from '#shared/model/logical-type.ts';

/** LazySimpleSerDe's separator for each nesting level. Level 0 separates columns. */
export const SEPARATORS = [1, 2, 3, 4, 5, 6, 7, 8, 11, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 28, 29];

/** The serialization settings of a delimited text table. */
export interface TextFormat {
  /** The separator for each nesting level. Level 0 separates columns. */
  separators: string[];
  hasEscaping: boolean;
  escapesLineBreaks: boolean;
  nullText: string;
}

/** The SerDe properties with which delimited text can store any string. */
export const ESCAPED_TEXT_PROPERTIES = {
  'escape.delim': '\\',
  'serialization.escape.crlf': 'true',
  'hive.serialization.extend.nesting.levels': 'true',
};

export const LAZY_SIMPLE_SERDE = 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe';

/** Parses a delimiter property, which is either a decimal byte value or the delimiter character. */
function parseDelimiter(text: string | undefined): string | undefined {
  if (!text) return undefined;
  return /^-?\d+$/.test(text) && Math.abs(Number(text)) <= 128 ? String.fromCharCode(Number(text) & 0xff) : text[0];
}

export function parseTextFormat(properties: Record<string, string>): TextFormat {
  const configuredDelimiters = [
    properties['field.delim'] ?? properties['serialization.format'],
    // The property name was misspelled before Hive 3.
    properties['collection.delim'] ?? properties['colelction.delim'],
    properties['mapkey.delim'],
  ];
  const hasEscaping = 'escape.delim' in properties;
  return {
    separators: SEPARATORS.map(
      (byte, level) => parseDelimiter(configuredDelimiters[level]) ?? String.fromCharCode(byte),
    ),
    hasEscaping,
    escapesLineBreaks: hasEscaping && properties['serialization.escape.crlf']?.toLowerCase() === 'true',
    nullText: properties['serialization.null.format'] ?? '\\N',
  };
}

/**
 * Applies `mapScalar` to each scalar in `type`, including map keys. `enclosingSeparators` are the separators that would
 * terminate the scalar.
 */
function mapScalars(
  type: LogicalType,
  separators: string[],
  mapScalar: (scalar: LogicalType, enclosingSeparators: string[]) => LogicalType,
): LogicalType {
  const visitType = (nestedType: LogicalType, level: number, enclosingSeparators: string[]): LogicalType => {
    const childSeparators = [...enclosingSeparators, ...separators.slice(level, level + 1)];
    switch (nestedType.kind) {
      case 'array':
        return { ...nestedType, element: visitType(nestedType.element, level + 1, childSeparators) };
      case 'map': {
        const key = visitType(nestedType.key, level + 2, [
          ...enclosingSeparators,
          ...separators.slice(level, level + 2),
        ]);
        return { ...nestedType, key, value: visitType(nestedType.value, level + 2, childSeparators) };
      }
      case 'struct':
        return {
          ...nestedType,
          members: nestedType.members.map((member) => ({
            ...member,
            type: visitType(member.type, level + 1, childSeparators),
          })),
        };
      default:
        return mapScalar(nestedType, enclosingSeparators);
    }
  };
  return visitType(type, 1, separators.slice(0, 1));
}

/**
 * Returns `type` with the string limits of `format`, so that the converter rejects values that the format cannot store.
 */
export function applyTextLimits(type: LogicalType, format: TextFormat): LogicalType {
  const { hasEscaping, escapesLineBreaks, nullText } = format;
  return mapScalars(type, format.separators, (scalar, enclosingSeparators) => {
    if (scalar.kind !== 'string') return scalar;
    const forbidden = (hasEscaping ? '' : enclosingSeparators.join('')) + (escapesLineBreaks ? '' : '\r\n');
    const isNullTextEscaped = hasEscaping && nullText.includes('\\');
    return { ...scalar, ...(forbidden && { forbidden }), ...(!isNullTextEscaped && { nullText }) };
  });
}

/**
 * Returns a separator that may occur in the text of a numeric, time or binary value of `type`, or undefined. Hive never
 * escapes those values.
 */
export function findConflictingSeparator(type: LogicalType, format: TextFormat): string | undefined {
  let conflict: string | undefined;
  mapScalars(type, format.separators, (scalar, enclosingSeparators) => {
    const valueCharacters = isTime(scalar) ? /[\d-]/ : scalar.kind === 'binary' ? /[\w+/=]/ : /[\w.-]/;
    const hasTimeOfDay = isTime(scalar) && scalar.kind !== 'date';
    if (scalar.kind !== 'string')
      conflict ??= enclosingSeparators.find(
        (separator) => valueCharacters.test(separator) || (hasTimeOfDay && /[ :.]/.test(separator)),
      );
    return scalar;
  });
  return conflict;
}

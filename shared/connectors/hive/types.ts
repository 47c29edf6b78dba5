import { LIMITS } from '#shared/model/limits.ts';
import type { LogicalType, Member } from '#shared/model/logical-type.ts';
import { quoteIdentifier } from './sql.ts';

export const MAX_PRECISION = 38;
const MAX_VARCHAR_LENGTH = 65_535;
const MAX_CHAR_LENGTH = 255;
/** The range of the years 1 to 9999, in seconds since 1970. */
const EPOCH_SECONDS_RANGE: [number, number] = [-62_135_596_800, 253_402_300_799];

const withNativeName = (name: string, type: LogicalType): LogicalType => ({ ...type, native: { store: 'hive', name } });

export const SCALARS = {
  BOOLEAN: withNativeName('BOOLEAN', { kind: 'boolean' }),
  TINYINT: withNativeName('TINYINT', { kind: 'integer', bits: 8 }),
  SMALLINT: withNativeName('SMALLINT', { kind: 'integer', bits: 16 }),
  INT: withNativeName('INT', { kind: 'integer', bits: 32 }),
  BIGINT: withNativeName('BIGINT', { kind: 'integer', bits: 64 }),
  FLOAT: withNativeName('FLOAT', { kind: 'float', bits: 32 }),
  DOUBLE: withNativeName('DOUBLE', { kind: 'float', bits: 64 }),
  STRING: withNativeName('STRING', { kind: 'string' }),
  BINARY: withNativeName('BINARY', { kind: 'binary' }),
  DATE: withNativeName('DATE', { kind: 'date', range: EPOCH_SECONDS_RANGE }),
  TIMESTAMP: withNativeName('TIMESTAMP', { kind: 'timestamp', range: EPOCH_SECONDS_RANGE }),
};

const TYPES_BY_KEYWORD = new Map<string, LogicalType>([
  ...Object.entries(SCALARS),
  ['INTEGER', SCALARS.INT],
  ['DOUBLE PRECISION', SCALARS.DOUBLE],
  [
    'TIMESTAMP WITH LOCAL TIME ZONE',
    withNativeName('TIMESTAMP WITH LOCAL TIME ZONE', { kind: 'instant', range: EPOCH_SECONDS_RANGE }),
  ],
  ['TIMESTAMP_NTZ', withNativeName('TIMESTAMP_NTZ', { kind: 'timestamp', digits: 6, range: EPOCH_SECONDS_RANGE })],
]);

/**
 * Matches types that a query can return but Forager never creates. Their values are transferred as the text that Hive
 * prints.
 */
const READ_ONLY_TYPE_NAME = /^(VOID|INTERVAL[ _A-Z]*)$/;

export const createDecimalType = (precision: number, scale: number): LogicalType =>
  withNativeName(`DECIMAL(${precision},${scale})`, { kind: 'decimal', precision, scale });

/** Returns the nested `type` with its native Hive name. Its child types must already be Hive types. */
export const createNestedType = (type: LogicalType): LogicalType =>
  withNativeName(
    formatType(type, (name) => (/^[\p{L}\p{N}_]+$/u.test(name) ? name : quoteIdentifier(name))),
    type,
  );

/** Formats `type` for a DDL statement. Every member name is quoted, because it may be a reserved word. */
export const formatHiveType = (type: LogicalType): string => formatType(type, quoteIdentifier);

function formatType(type: LogicalType, quoteName: (name: string) => string): string {
  switch (type.kind) {
    case 'array':
      return `ARRAY<${formatType(type.element, quoteName)}>`;
    case 'map':
      return `MAP<${formatType(type.key, quoteName)},${formatType(type.value, quoteName)}>`;
    case 'struct':
      return `STRUCT<${type.members.map((member) => `${quoteName(member.name)}:${formatType(member.type, quoteName)}`).join()}>`;
    default:
      return type.native?.name ?? 'STRING';
  }
}

/** Returns whether a column of `type` can be created and written. */
export function isWritable(type: LogicalType): boolean {
  if (type.kind === 'array') return isWritable(type.element);
  if (type.kind === 'map') return isWritable(type.key) && isWritable(type.value);
  if (type.kind === 'struct') return type.members.every((member) => isWritable(member.type));
  return type.kind !== 'json' && !READ_ONLY_TYPE_NAME.test(type.native?.name ?? '');
}

/**
 * Parses a type from user input or DESCRIBE output, and returns undefined if `text` is invalid. A UNIONTYPE has the
 * `json` kind, with values of the form `{"tag":value}`.
 */
export function parseHiveType(text: string): LogicalType | undefined {
  const parser = new TypeParser(text);
  const type = parser.parseType(0);
  return parser.consumePattern(/\s*$/y) ? type : undefined;
}

class TypeParser {
  readonly #text: string;
  #offset = 0;

  constructor(text: string) {
    this.#text = text;
  }

  consumePattern(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.#offset;
    const match = pattern.exec(this.#text);
    if (match) this.#offset = pattern.lastIndex;
    return match;
  }

  parseType(depth: number): LogicalType | undefined {
    const keyword = this.consumePattern(/\s*([a-z_]+(?:\s+(?!comment\b)[a-z_]+)*)/iy)?.[1]!
      .toUpperCase()
      .replace(/\s+/g, ' ');
    if (keyword === undefined || depth > LIMITS.depth) return undefined;
    if (this.consumePattern(/\s*</y)) return this.#parseNestedType(keyword, depth + 1);
    // Hive 3 prints the session's zone after the type.
    if (keyword.endsWith(' TIME ZONE')) this.consumePattern(/\s*\('[^']*'\)/y);
    const [, firstArgument, secondArgument] = this.consumePattern(/\s*\(\s*(\d+)\s*(?:,\s*(\d+)\s*)?\)/y) ?? [];
    if (keyword === 'DECIMAL' || keyword === 'NUMERIC') {
      const [precision, scale] = [Number(firstArgument ?? 10), Number(secondArgument ?? 0)];
      return precision >= 1 && precision <= MAX_PRECISION && scale <= precision
        ? createDecimalType(precision, scale)
        : undefined;
    }
    if (firstArgument === undefined)
      return READ_ONLY_TYPE_NAME.test(keyword)
        ? withNativeName(keyword, { kind: 'string' })
        : TYPES_BY_KEYWORD.get(keyword);
    const maxChars = Number(firstArgument);
    const maxLength = keyword === 'VARCHAR' ? MAX_VARCHAR_LENGTH : keyword === 'CHAR' ? MAX_CHAR_LENGTH : 0;
    if (secondArgument !== undefined || maxChars < 1 || maxChars > maxLength) return undefined;
    return withNativeName(`${keyword}(${maxChars})`, {
      kind: 'string',
      maxChars,
      ...(keyword === 'CHAR' && { padded: true }),
    });
  }

  #parseNestedType(keyword: string, depth: number): LogicalType | undefined {
    const members: Member[] = [];
    do {
      const name = keyword === 'STRUCT' ? this.#parseMemberName() : '';
      const type = this.parseType(depth);
      if (name === undefined || !type) return undefined;
      this.consumePattern(/\s*COMMENT\s*'(?:[^'\\]|\\.)*'/isy);
      members.push({ name, type });
    } while (this.consumePattern(/\s*,/y));
    if (!this.consumePattern(/\s*>/y)) return undefined;

    const [first, second, ...extraTypes] = members.map((member) => member.type) as [LogicalType, ...LogicalType[]];
    if (keyword === 'STRUCT') return createNestedType({ kind: 'struct', members });
    if (keyword === 'ARRAY' && !second) return createNestedType({ kind: 'array', element: first });
    if (keyword === 'MAP' && second && extraTypes.length === 0)
      return createNestedType({ kind: 'map', key: first, value: second });
    if (keyword !== 'UNIONTYPE') return undefined;
    return withNativeName(`UNIONTYPE<${members.map((member) => formatHiveType(member.type)).join()}>`, {
      kind: 'json',
    });
  }

  #parseMemberName(): string | undefined {
    const [, quotedName, unquotedName] = this.consumePattern(/\s*(?:`((?:[^`]|``)+)`\s*|([^:<>,`]+)):/y) ?? [];
    return quotedName?.replaceAll('``', '`') ?? unquotedName?.trim();
  }
}

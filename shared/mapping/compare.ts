import {
  getCellText,
  type Column,
  createColumn,
  createEmptyColumn,
  replaceAbsentWithNull,
  selectRows,
  type StoredBatch,
  type TargetBatch,
} from '../model/batch.ts';
import {
  isNested,
  isTime,
  type LogicalType,
  mapLeaves,
  findMemberType,
  type OfKind,
  getSingleValueType,
} from '../model/logical-type.ts';
import type { WriteSchema, TargetField } from '../model/write-schema.ts';
import { decodeText } from '../values/bytes.ts';
import { type Cast, copyValue } from '../values/cast.ts';
import { escapeFormula } from '../values/formula-escape.ts';
import {
  forEachElement,
  forEachMember,
  NULL_START,
  OPEN_ARRAY,
  OPEN_OBJECT,
  QUOTE,
  readString,
} from '../values/json-scan.ts';
import {
  findShortestFloatEnd,
  formatFloat32,
  isRoundedByDouble,
  JSON_NUMBER,
  normaliseNumber,
} from '../values/numbers.ts';
import { applyCast, compileColumnCast, type RejectValue } from './convert/cast-column.ts';
import { compileShredder } from './convert/shredder.ts';

/** The sentinel for a stored value that does not have its field's type. It equals no written value. */
export const UNREADABLE = '\u0000unreadable';

function canonicalizeNumber(text: string, type: LogicalType | undefined): string {
  if (type?.kind !== 'float' || type.preservesDigits) return normaliseNumber(text);
  return type.bits === 32 ? formatFloat32(Number(text)) : String(Number(text));
}

/** A writer quotes a fraction that its server would round. In an untyped document that string equals the number. */
function canonicalizeString(text: string, type: LogicalType | undefined): string {
  const isQuotedFraction = (!type || type.kind === 'json') && JSON_NUMBER.test(text) && isRoundedByDouble(text);
  return isQuotedFraction ? normaliseNumber(text) : JSON.stringify(text);
}

function canonicalizeArray(bytes: Uint8Array, offset: number, type: OfKind<'array'> | undefined): string | undefined {
  const elements: string[] = [];
  const elementType = type?.allowsSingleValue ? type : type?.element;
  forEachElement(
    bytes,
    offset,
    (elementStart, elementEnd) =>
      void elements.push(canonicalizeJson(bytes, elementStart, elementEnd, elementType) ?? 'null'),
  );
  if (type?.allowsSingleValue && elements.length <= 1) return elements[0] === 'null' ? undefined : elements[0];
  if (elements.length === 0 && type?.emptyIsNull) return undefined;
  return `[${(type?.unordered ? [...new Set(elements)].sort() : elements).join()}]`;
}

function canonicalizeObject(bytes: Uint8Array, offset: number, type: LogicalType | undefined): string | undefined {
  const mapType = type?.kind === 'map' ? type : undefined;
  const members: string[] = [];
  forEachMember(bytes, offset, (keyStart, keyEnd, valueStart, valueEnd) => {
    const name = readString(bytes, keyStart, keyEnd);
    const value = canonicalizeJson(bytes, valueStart, valueEnd, type && findMemberType(type, name));
    const key = mapType?.key.kind === 'float' ? canonicalizeNumber(name, mapType.key) : name;
    if (value !== undefined) members.push(`${JSON.stringify(key)}:${value}`);
  });
  return members.length === 0 && mapType?.emptyIsNull ? undefined : `{${members.sort().join()}}`;
}

/**
 * Returns a canonical form that is equal for all JSON serializations that a store can return for one value. Returns
 * undefined if the value is equivalent to NULL.
 */
function canonicalizeJson(bytes: Uint8Array, start: number, end: number, type?: LogicalType): string | undefined {
  switch (bytes[start]) {
    case NULL_START:
      return undefined;
    case QUOTE:
      return canonicalizeString(readString(bytes, start, end), type);
    case OPEN_ARRAY:
      return canonicalizeArray(bytes, start, type?.kind === 'array' ? type : undefined);
    case OPEN_OBJECT:
      return canonicalizeObject(bytes, start, type && getSingleValueType(type));
    default:
      return canonicalizeNumber(decodeText(bytes, start, end), type && getSingleValueType(type));
  }
}

/** Returns `type` without time formats, string limits and `preservesSourceJson`, so that each value has one form. */
export const stripConstraints = (type: LogicalType): LogicalType =>
  mapLeaves(type, (leaf) =>
    isTime(leaf) || leaf.kind === 'string' ? { kind: leaf.kind } : { ...leaf, preservesSourceJson: undefined },
  );

const convertEmptyToNull: Cast = (bytes, start, end, out) => end > start && copyValue(bytes, start, end, out);

function compileFloatCanonicalizer(type: OfKind<'float'>): Cast {
  return (bytes, start, end, out) => {
    const shortestEnd = findShortestFloatEnd(bytes, start, end, type.bits);
    if (shortestEnd >= 0) return copyValue(bytes, start, shortestEnd, out);
    const text = decodeText(bytes, start, end);
    const [canonical, shortest] = [canonicalizeNumber(text, type), String(Number(text))];
    // An exact number that equals the shortest text of a double must have the same form as on the fast path.
    out.writeText(type.preservesDigits && normaliseNumber(shortest) === canonical ? shortest : canonical);
    return true;
  };
}

function selectCanonicalCast(type: LogicalType): Cast | undefined {
  if (type.kind === 'float') return compileFloatCanonicalizer(type);
  if (!isNested(type)) return type.kind === 'string' && type.escapesFormulas ? escapeFormula : undefined;
  return (bytes, start, end, out) => {
    const text = canonicalizeJson(bytes, start, end, type);
    out.writeText(text ?? '');
    return text !== undefined;
  };
}

function compileNormalizer(
  { type, metadata }: TargetField,
  timezone: string,
): (column: Column, invalidRows?: Set<number>) => Column {
  const isChecked = !type.writeOnly && (!metadata || type.kind === 'json');
  const castToBaseType = compileColumnCast(type, stripConstraints(type), { timezone, dropsUnknownMembers: true });
  const canonicalCast = selectCanonicalCast(type);
  return (column, invalidRows) => {
    const rowCount = column.states.length;
    if (!isChecked) return selectRows(createColumn([null]), new Uint32Array(rowCount));
    const unreadableRows = new Set(invalidRows);
    const markUnreadable: RejectValue = (row) => void unreadableRows.add(row);
    const castColumn = castToBaseType(column, markUnreadable);
    const nullNormalized =
      type.kind === 'string' && type.nullIsEmpty
        ? applyCast(castColumn, convertEmptyToNull, markUnreadable)
        : castColumn;
    const canonical = canonicalCast ? applyCast(nullNormalized, canonicalCast, markUnreadable) : nullNormalized;
    if (unreadableRows.size === 0) return replaceAbsentWithNull(canonical);
    const getText = (row: number) => getCellText(canonical, row) ?? null;
    return createColumn(
      Array.from({ length: rowCount }, (_, row) => (unreadableRows.has(row) ? UNREADABLE : getText(row))),
    );
  };
}

interface StoredColumn {
  column: Column;
  /** The rows whose document has a shape from which the field cannot be extracted, such as several objects. */
  invalidRows?: Set<number>;
}

function compileFieldShredder(fields: TargetField[]): (document: Column) => [TargetField, StoredColumn][] {
  const requested = fields.map(({ path, type }) => ({ path, nested: isNested(type) }));
  const shredDocuments = compileShredder({ requested, skippedPaths: [], strict: false });
  return (document) => {
    const invalidRows = new Set<number>();
    const columns = shredDocuments(document, (row) => void invalidRows.add(row));
    return columns.map((column, index) => [fields[index]!, { column, invalidRows }]);
  };
}

export interface Comparison {
  normalizeWritten(batch: TargetBatch): Column[];
  normalizeStored(batch: StoredBatch): Column[];
}

/**
 * Compiles functions that return one column per field of the write schema. In these columns equal values have equal
 * bytes, and an absent value is NULL.
 */
export function compileComparison({ fields, timezone }: WriteSchema): Comparison {
  const normalizers = fields.map((field) => compileNormalizer(field, timezone));
  const recordFields = fields.filter((field) => !field.metadata);
  const shredFields = compileFieldShredder(recordFields);
  // The shredder abandons a document at its first error, so such a page is shredded again for each top-level object.
  let groupShredders: ReturnType<typeof compileFieldShredder>[] | undefined;
  const compileGroupShredders = () =>
    [...Map.groupBy(recordFields, ({ path }) => path.length > 1 && path[0]).values()].map(compileFieldShredder);

  function splitDocuments(document: Column, rowCount: number): StoredColumn[] {
    let members = new Map(shredFields(document));
    if (members.values().some(({ invalidRows }) => invalidRows!.size > 0))
      members = new Map((groupShredders ??= compileGroupShredders()).flatMap((shredGroup) => shredGroup(document)));
    return fields.map(
      (field) =>
        members.get(field) ?? { column: field.type.kind === 'json' ? document : createEmptyColumn(rowCount, 'json') },
    );
  }
  /**
   * Clears the whole-document columns if other fields are merged into the document, because the stored document then
   * differs from the written document. Only the other fields are compared.
   */
  const normalizeColumns = (columns: StoredColumn[], rowCount: number) =>
    columns.map(({ column, invalidRows }, index) => {
      const isCleared = recordFields.length > 0 && fields[index]!.metadata;
      return normalizers[index]!(isCleared ? createEmptyColumn(rowCount, 'json') : column, invalidRows);
    });
  const wrapColumns = (columns: Column[]) => columns.map((column) => ({ column }));

  return {
    normalizeWritten: ({ columns, rowCount }) => normalizeColumns(wrapColumns(columns), rowCount),
    normalizeStored: ({ values, rowCount }) =>
      normalizeColumns(
        'document' in values ? splitDocuments(values.document, rowCount) : wrapColumns(values.columns),
        rowCount,
      ),
  };
}

import type { MessageCode } from '#shared/i18n/message.ts';
import { type Column, type RowProblem, VALUE } from '#shared/model/batch.ts';
import { isNested, isTime, type LogicalType } from '#shared/model/logical-type.ts';
import type { WriteSchema, TargetField } from '#shared/model/write-schema.ts';
import { ByteWriter, encodeText } from '#shared/values/bytes.ts';
import { formatExcerpt } from '#shared/values/cast.ts';
import {
  forEachElement,
  forEachMember,
  NULL_START,
  QUOTE,
  readString,
  unescapeString,
} from '#shared/values/json-scan.ts';
import type { HiveServer } from '../client/server-kind.ts';
import { compileGapPredicate } from './time-zone-guard.ts';
import type { WriteContext } from './write-context.ts';

// A logical type expresses most limits of a column. These guards reject the remaining values that a file format or
// server version would silently alter.

/** Returns a message code if the value would not be stored unchanged, and undefined otherwise. */
type ValueGuard = (bytes: Uint8Array, start: number, end: number) => MessageCode | undefined;
export type RowGuard = (columns: Column[], row: number) => RowProblem | undefined;

const LAST_SECOND_OF_1969 = encodeText('1969-12-31?23:59:59.');
const OCTOBER_1582 = encodeText('1582-10-');
const WILDCARD = 0x3f;
const ZERO = 0x30;
const MICROSECOND_LENGTH = '2000-01-01 00:00:00.000000'.length;

function startsWithPattern(bytes: Uint8Array, start: number, end: number, pattern: Uint8Array): boolean {
  if (end - start < pattern.length) return false;
  for (let index = 0; index < pattern.length; index++)
    if (bytes[start + index] !== pattern[index] && pattern[index] !== WILDCARD) return false;
  return true;
}

/** Rejects 1969-12-31 23:59:59.001 to the end of that second, which ORC stores one second later. */
const checkOrcEpochSecond: ValueGuard = (bytes, start, end) => {
  if (!startsWithPattern(bytes, start, end, LAST_SECOND_OF_1969)) return undefined;
  const fractionStart = start + LAST_SECOND_OF_1969.length;
  return bytes.subarray(fractionStart, Math.min(end, fractionStart + 3)).some((digit) => digit > ZERO)
    ? 'hive.value.orc-1969'
    : undefined;
};

/** Rejects 5 to 14 October 1582, which do not exist in the hybrid Julian calendar that the files use. */
const checkCalendarGap: ValueGuard = (bytes, start, end) => {
  if (!startsWithPattern(bytes, start, end, OCTOBER_1582)) return undefined;
  const day = (bytes[start + 8]! - ZERO) * 10 + bytes[start + 9]! - ZERO;
  return day >= 5 && day <= 14 ? 'hive.value.calendar-gap' : undefined;
};

const checkMicrosecondPrecision: ValueGuard = (_bytes, start, end) =>
  end - start > MICROSECOND_LENGTH ? 'hive.value.nanoseconds' : undefined;

const checkLineBreak: ValueGuard = (bytes, start, end) =>
  bytes.subarray(start, end).some((byte) => byte === 0x0a || byte === 0x0d) ? 'hive.value.line-break' : undefined;

const checkNonEmptyBinary: ValueGuard = (_bytes, start, end) =>
  start === end ? 'hive.value.empty-is-null' : undefined;

const checkNonEmptyCollection: ValueGuard = (_bytes, start, end) =>
  end - start === 2 ? 'hive.value.empty-is-null' : undefined;

/** Compiles a guard that rejects rows with values that the target table would alter. */
export function compileTableGuard({ writeSchema, destination, server, conversionZone }: WriteContext): RowGuard {
  const { storage, textFormat } = destination;
  const isHive = server.sqlEngine === 'hive';
  const usesJulianCalendar = !isHive || server.major < 3 || (server.major > 3 && storage !== 'text');
  const isEmptyNull = textFormat?.nullText === '';
  const isInGap = conversionZone === undefined ? undefined : compileGapPredicate(conversionZone);
  const checkZoneGap: ValueGuard = (bytes, start) => (isInGap!(bytes, start) ? 'hive.value.zone-gap' : undefined);
  const valueGuard = compileRowGuard(writeSchema.fields, (type, isNestedValue) => [
    type.kind === 'timestamp' && isInGap !== undefined && checkZoneGap,
    isTime(type) && usesJulianCalendar && checkCalendarGap,
    isTime(type) && type.kind !== 'date' && storage === 'orc' && checkOrcEpochSecond,
    type.kind === 'timestamp' && !isHive && checkMicrosecondPrecision,
    type.kind === 'string' && isNestedValue && isHive && server.major < 2 && checkLineBreak,
    type.kind === 'binary' && isEmptyNull && checkNonEmptyBinary,
    (type.kind === 'array' || type.kind === 'map') && isEmptyNull && checkNonEmptyCollection,
  ]);
  const nonNullIndices = findNonNullFieldIndices(writeSchema);
  if (nonNullIndices.length === 0) return valueGuard;
  return (columns, row) => {
    const index = nonNullIndices.find((candidate) => columns[candidate]!.states[row] !== VALUE);
    if (index === undefined) return valueGuard(columns, row);
    return { row, field: writeSchema.fields[index]!.from, reason: { code: 'hive.value.csv-null' } };
  };
}

/** The code under which a job accepts that a CSV table stores NULL as empty text. */
export const CSV_NULL_LOSS = 'hive.target.csv';

export const isNullStoredAsEmpty = ({ type }: TargetField): boolean =>
  type.kind === 'string' && type.nullIsEmpty === true;

/** Returns the indices of the fields in which a NULL rejects the row. */
export function findNonNullFieldIndices({ fields, acceptedLosses }: WriteSchema): number[] {
  if (acceptedLosses?.includes(CSV_NULL_LOSS)) return [];
  return fields.flatMap((field, index) => (isNullStoredAsEmpty(field) ? [index] : []));
}

/** Compiles a guard that rejects rows with values that the JSON SerDe cannot read. */
export function compileJsonGuard(fields: TargetField[], server: HiveServer): RowGuard {
  const rejectValue: ValueGuard = () => 'hive.value.json-serde';
  const checkFinite: ValueGuard = (bytes, start, end) =>
    bytes[end - 1]! > 0x39 ? rejectValue(bytes, start, end) : undefined;
  return compileRowGuard(fields, ({ kind }, isNestedValue) =>
    server.major < 4 && isNestedValue
      ? [(kind === 'binary' || kind === 'instant') && rejectValue, kind === 'float' && checkFinite]
      : [],
  );
}

type GuardSelector = (type: LogicalType, isNestedValue: boolean) => (ValueGuard | false)[];

function compileRowGuard(fields: TargetField[], selectGuards: GuardSelector): RowGuard {
  const guardedFields = fields.flatMap((field, index) => {
    const guard = compileValueGuard(field.type, false, selectGuards);
    return guard ? [{ field, index, guard }] : [];
  });
  return (columns, row) => {
    for (const { field, index, guard } of guardedFields) {
      const { data, starts, ends, states } = columns[index]!;
      const code = states[row] === VALUE && guard(data, starts[row]!, ends[row]!);
      if (code) return createCellProblem(code, field, columns[index]!, row);
    }
    return undefined;
  };
}

export function createCellProblem(code: MessageCode, field: TargetField, column: Column, row: number): RowProblem {
  const value = formatExcerpt(column.data, column.starts[row]!, column.ends[row]!);
  return { row, field: field.from, reason: { code, params: { value } } };
}

/**
 * Compiles the guard for `type` and its nested types. Returns undefined if no guard applies, so most columns have no
 * overhead.
 */
function compileValueGuard(
  type: LogicalType,
  isNestedValue: boolean,
  selectGuards: GuardSelector,
): ValueGuard | undefined {
  const guards = [...selectGuards(type, isNestedValue), compileChildGuard(type, selectGuards)].filter(
    (guard) => typeof guard === 'function',
  );
  if (guards.length === 0) return undefined;
  const combinedGuard = guards.reduce(
    (first, second) => (bytes, start, end) => first(bytes, start, end) ?? second(bytes, start, end),
  );
  if (!isNestedValue) return combinedGuard;
  const text = new ByteWriter();
  return (bytes, start, end) => {
    if (bytes[start] === NULL_START) return undefined;
    if (bytes[start] !== QUOTE) return combinedGuard(bytes, start, end);
    text.length = 0;
    unescapeString(bytes, start, end, text);
    return combinedGuard(text.buffer, 0, text.length);
  };
}

function compileChildGuard(type: LogicalType, selectGuards: GuardSelector): ValueGuard | undefined {
  if (!isNested(type)) return undefined;
  const compileNestedGuard = (childType: LogicalType) => compileValueGuard(childType, true, selectGuards);
  const keyGuard = type.kind === 'map' ? compileNestedGuard(type.key) : undefined;
  const elementGuard =
    type.kind === 'map'
      ? compileNestedGuard(type.value)
      : type.kind === 'array'
        ? compileNestedGuard(type.element)
        : undefined;
  const memberGuards = new Map(
    type.kind === 'struct' ? type.members.map((member) => [member.name, compileNestedGuard(member.type)]) : [],
  );
  if (!keyGuard && !elementGuard && ![...memberGuards.values()].some(Boolean)) return undefined;
  return (bytes, offset) => {
    let code: MessageCode | undefined;
    if (type.kind === 'array')
      forEachElement(bytes, offset, (start, end) => (code ??= elementGuard?.(bytes, start, end)));
    else {
      forEachMember(bytes, offset, (keyStart, keyEnd, start, end) => {
        const guard = type.kind === 'map' ? elementGuard : memberGuards.get(readString(bytes, keyStart, keyEnd));
        code ??= keyGuard?.(bytes, keyStart, keyEnd) ?? guard?.(bytes, start, end);
      });
    }
    return code;
  };
}

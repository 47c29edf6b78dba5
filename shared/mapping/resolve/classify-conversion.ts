import type { Message } from '#shared/i18n/message.ts';
import {
  isNested,
  isNumeric,
  isTime,
  type LogicalType,
  type OfKind,
  formatTypeName,
} from '#shared/model/logical-type.ts';
import { type Path, toPathKey } from '#shared/model/path.ts';
import type { Verdict } from '#shared/model/plan.ts';
import { getTruncationLoss } from '#shared/values/row-losses.ts';
import { toEpochType, isIdentityCast } from '#shared/values/scalar-cast.ts';
import { checkTimeFormat, listTimeFormats, getStoredPrecision, startsWithFormats } from '#shared/values/time-format.ts';
import { findTimeZone, hasRepeatedHours } from '#shared/values/time-zone.ts';
import { dependsOnTimeZone } from '#shared/values/time-zone-dependency.ts';
import type { ColumnPlan } from '../mapping.ts';

export interface ConversionNote extends Message {
  verdict: Exclude<Verdict, 'exact'>;
  /** For a loss that affects only some values, the note that applies if their rows are rejected. */
  rejection?: Message;
  /** True if text is parsed as a number, boolean or time. */
  parsesText?: boolean;
}

type TimeType = OfKind<'date' | 'timestamp' | 'instant'>;

const createConvertedNote = (code: Message['code'], params?: Message['params']): ConversionNote => ({
  verdict: 'converted',
  code,
  params,
});
const getTypeNames = (from: LogicalType, to: LogicalType) => ({ from: formatTypeName(from), to: formatTypeName(to) });
/** Returns the note for a conversion that either preserves each value exactly or rejects its row. */
const createCheckedNote = (from: LogicalType, to: LogicalType) =>
  createConvertedNote('judge.checked', getTypeNames(from, to));
const createImpossibleNote = (from: LogicalType, to: LogicalType): ConversionNote => ({
  verdict: 'blocked',
  code: 'judge.impossible',
  params: getTypeNames(from, to),
});

/**
 * Converting an instant to a local date-time drops the UTC offset, which is all that distinguishes the two occurrences
 * of a repeated hour.
 */
function classifyRepeatedHour(to: TimeType, zone: string): ConversionNote[] {
  const timeZone = to.kind === 'timestamp' ? findTimeZone(zone) : undefined;
  if (!timeZone || !hasRepeatedHours(timeZone)) return [];
  const rejection = createConvertedNote('judge.repeated-hour-rejected', { zone });
  return [{ verdict: 'lossy', code: 'judge.repeated-hour', params: { zone }, rejection }];
}

function classifyTruncation(from: TimeType, to: TimeType): ConversionNote[] {
  const digits = getStoredPrecision(to);
  if (digits >= getStoredPrecision(from)) return [];
  const params = digits >= 0 ? { digits } : undefined;
  return [{ verdict: 'lossy', code: getTruncationLoss(digits), params, rejection: createCheckedNote(from, to) }];
}

/** Between two fields of one store, a value is reformatted unless the first format of the target that accepts it returns the same instant. */
function classifyReformatting({ formats = [], native }: TimeType, to: TimeType): ConversionNote[] {
  if (!to.formats || !native || native.store !== to.native?.store) return [];
  return startsWithFormats(to.formats, formats)
    ? []
    : [createConvertedNote('judge.reformatted', { format: to.formats.join('||') })];
}

function classifyTimeConversion(from: TimeType, to: TimeType, zone: string): ConversionNote[] {
  const notes = dependsOnTimeZone(from, to)
    ? [createConvertedNote('judge.zone', { zone }), ...classifyRepeatedHour(to, zone)]
    : [];
  return [...notes, ...classifyReformatting(from, to), ...classifyTruncation(from, to)];
}

function classifyTextConversion(from: LogicalType, to: OfKind<'string'>): ConversionNote[] {
  if (from.kind !== 'string') return [createConvertedNote(from.kind === 'binary' ? 'judge.base64' : 'judge.as-text')];
  return (to.maxChars ?? Infinity) < (from.maxChars ?? Infinity) ? [createCheckedNote(from, to)] : [];
}

function classifyFloatConversion(from: OfKind<'float'>, to: OfKind<'float'>): ConversionNote[] {
  if (to.bits >= from.bits) return [];
  const rejection = createCheckedNote(from, to);
  return [
    from.preservesDigits
      ? rejection
      : { verdict: 'lossy', code: 'judge.float32', params: getTypeNames(from, to), rejection },
  ];
}

const findFormatError = (type: LogicalType) =>
  isTime(type) && listTimeFormats(type).length === 0 ? checkTimeFormat(type.formats![0] ?? '') : undefined;
const createEpochNote = (time: TimeType) =>
  createConvertedNote('judge.epoch', { format: toEpochType(time).formats![0]! });
const isNumericOrBoolean = (type: LogicalType) => isNumeric(type) || type.kind === 'boolean';

function classifyScalarConversion(from: LogicalType, to: LogicalType, zone: string): ConversionNote[] {
  if (to.kind === 'string') return classifyTextConversion(from, to);
  const formatError = findFormatError(from) ?? findFormatError(to);
  if (formatError) return [{ verdict: 'blocked', ...formatError }];
  if (isIdentityCast(from, to)) return [];
  if (isTime(from) && isTime(to)) return classifyTimeConversion(from, to, zone);
  if (from.kind === 'float' && to.kind === 'float') return classifyFloatConversion(from, to);
  if (isNumeric(from) && to.kind === 'float' && to.preservesDigits) return [];
  if (from.kind === 'string' && isTime(to))
    return [{ ...createConvertedNote('judge.parsed-time', { zone }), parsesText: true }];
  if (from.kind === 'string' && to.kind === 'binary') return [createConvertedNote('judge.utf8')];
  if (isNumeric(from) && isTime(to)) return [createEpochNote(to), ...classifyRepeatedHour(to, zone)];
  if (isTime(from) && to.kind === 'integer') return [createEpochNote(from)];
  if (from.kind === 'string') return [{ ...createCheckedNote(from, to), parsesText: true }];
  return [
    isNumericOrBoolean(from) && isNumericOrBoolean(to) ? createCheckedNote(from, to) : createImpossibleNote(from, to),
  ];
}

/**
 * Returns notes that describe the conversion of values from type `from` to type `to`. The list is empty for an exact
 * conversion.
 */
export function classifyConversion(
  from: LogicalType,
  to: LogicalType,
  zone: string,
  memberNames: ColumnPlan['memberNames'],
  memberPath: Path = [],
): ConversionNote[] {
  if (!isNested(from) && !isNested(to)) return classifyScalarConversion(from, to, zone);
  const classifyNested = (innerFrom: LogicalType, innerTo: LogicalType, path = memberPath) =>
    classifyConversion(innerFrom, innerTo, zone, memberNames, path);
  if (to.kind === 'string' && (from.kind !== 'array' || to.isJsonText)) return [createConvertedNote('judge.json-text')];
  if (to.kind === 'json') return from.kind === 'string' ? [createConvertedNote('judge.parsed-json')] : [];
  if (from.kind === 'json') return isNested(to) ? [] : [createCheckedNote(from, to)];
  if (from.kind === 'point' && isNested(to)) return [];
  if (to.kind === 'point') return isNested(from) || from.kind === 'string' ? [] : [createImpossibleNote(from, to)];
  if (to.kind === 'array' && from.kind !== 'array') return classifyNested(from, to.element);
  if (to.kind === 'array' && from.kind === 'array') {
    const elementNotes = classifyNested(from.element, to.element);
    return to.unordered && !from.unordered
      ? [...elementNotes, { verdict: 'lossy', code: 'judge.unordered' }]
      : elementNotes;
  }
  if (from.kind === 'array')
    return [createConvertedNote('judge.one-value', getTypeNames(from, to)), ...classifyNested(from.element, to)];
  if (from.kind === 'string') return [createConvertedNote('judge.parsed-json')];
  if (from.kind === 'map' && to.kind === 'map')
    return [...classifyNested(from.key, to.key), ...classifyNested(from.value, to.value)];
  if (from.kind === 'map' && to.kind === 'struct') return [createCheckedNote(from, to)];
  if (from.kind !== 'struct' || (to.kind !== 'struct' && to.kind !== 'map')) return [createImpossibleNote(from, to)];

  const targetTypes = new Map(to.kind === 'struct' ? to.members.map((member) => [member.name, member.type]) : []);
  return from.members.flatMap(({ name, type }): ConversionNote[] => {
    const targetName = memberNames?.[toPathKey([...memberPath, name])];
    if (targetName === null) return [];
    const targetType = to.kind === 'map' ? to.value : targetTypes.get(targetName ?? name);
    // A search index maps the key `a.b` as the object `a`. A document that has such an object is rejected.
    if (to.kind === 'map' && type.kind === 'struct' && !isNested(to.value) && to.value.kind !== 'string')
      return [createCheckedNote(from, to), ...classifyNested(type, to, [...memberPath, name])];
    if (targetType) return classifyNested(type, targetType, [...memberPath, name]);
    return [{ verdict: 'blocked', code: 'judge.no-member', params: { name, to: formatTypeName(to) } }];
  });
}

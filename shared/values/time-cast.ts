import { isNumeric, isTime, type LogicalType, type OfKind, formatTypeName } from '../model/logical-type.ts';
import { type ByteWriter, decodeText } from './bytes.ts';
import { toEpochDays, SECONDS_PER_DAY } from './calendar.ts';
import { InvalidValueError, type Cast, formatExcerpt } from './cast.ts';
import { OPTIONAL_TIME_FORMAT } from './iso-time.ts';
import { createEmptyDateTime, type ParsedDateTime, getRequiredPrecision, type TimeFormat } from './parsed-date-time.ts';
import { createPrecisionError, getTruncationLoss, isLossAllowed } from './row-losses.ts';
import type { ScalarOptions } from './scalar-cast.ts';
import { findTimeFormat, listTimeFormats, isIsoFormat, getStoredPrecision } from './time-format.ts';
import { isRepeatedLocalTime, findLocalTimeOffset } from './time-zone.ts';

type TemporalType = OfKind<'date' | 'timestamp' | 'instant'>;

/** The range of epoch seconds that a four-digit year can represent. */
const MIN_EPOCH_SECONDS = toEpochDays(0, 1, 1) * SECONDS_PER_DAY;
const MAX_EPOCH_SECONDS = toEpochDays(10_000, 1, 1) * SECONDS_PER_DAY - 1;

/**
 * Returns the formats for parsing `from`. Numbers and strings have no formats, so they use the formats of `to`, and
 * then `epoch_millis` or ISO 8601.
 */
function listInputFormats(from: LogicalType, to: TemporalType): TimeFormat[] {
  if (isTime(from)) return listTimeFormats(from);
  if (!isNumeric(from)) return [...listTimeFormats(to), OPTIONAL_TIME_FORMAT];
  const formatNames = [...(to.formats ?? []).filter((format) => !isIsoFormat(format)), 'epoch_millis'];
  return formatNames.flatMap((format) => findTimeFormat(format) ?? []);
}

const DAY_DIGITS = '(19|20)\\d\\d(0[1-9]|1[0-2])(0[1-9]|[12]\\d|3[01])';
/** Common time formats that also parse as epoch milliseconds, which would result in early 1970 or the 27th century. */
const AMBIGUOUS_FORMATS_BY_LENGTH = new Map<number, [format: string, pattern: RegExp]>([
  [8, ['yyyyMMdd', new RegExp(`^${DAY_DIGITS}$`)]],
  [10, ['epoch_second', /^[12]\d+$/]],
  [14, ['yyyyMMddHHmmss', new RegExp(`^${DAY_DIGITS}\\d+$`)]],
]);

function rejectAmbiguousMillis(
  bytes: Uint8Array,
  start: number,
  end: number,
  { localEpochSeconds }: ParsedDateTime,
): void {
  const ambiguousFormat = AMBIGUOUS_FORMATS_BY_LENGTH.get(end - start);
  if (!ambiguousFormat) return;
  const [format, pattern] = ambiguousFormat;
  const value = decodeText(bytes, start, end);
  if (pattern.test(value) && localEpochSeconds === Math.floor(Number(value) / 1000))
    throw new InvalidValueError('value.doubtful-millis', { value, format });
}

function readWithAnyFormat(
  formats: TimeFormat[],
  bytes: Uint8Array,
  start: number,
  end: number,
  dateTime: ParsedDateTime,
): boolean {
  for (const format of formats) if (format.read(bytes, start, end, dateTime)) return true;
  return false;
}

/**
 * Writes `dateTime` in the first format that round-trips, and returns false if no format round-trips. The output is
 * parsed with `formats` in order, as the store does: an earlier format may interpret the digits differently, and a
 * two-digit year may change the century.
 */
function writeLosslessly(
  formats: TimeFormat[],
  dateTime: ParsedDateTime,
  reparsed: ParsedDateTime,
  out: ByteWriter,
): boolean {
  const start = out.length;
  const requiredPrecision = getRequiredPrecision(dateTime);
  for (const format of formats) {
    if (format.precision < requiredPrecision) continue;
    format.write(dateTime, out);
    const hasSameSeconds =
      readWithAnyFormat(formats, out.buffer, start, out.length, reparsed) &&
      reparsed.localEpochSeconds === dateTime.localEpochSeconds;
    if (hasSameSeconds && reparsed.nanos === dateTime.nanos) return true;
    out.length = start;
  }
  return false;
}

function truncateToPrecision(precision: number, dateTime: ParsedDateTime): void {
  dateTime.nanos -= dateTime.nanos % 10 ** (9 - Math.max(precision, 0));
  if (precision >= 0) return;
  const unitSeconds = [60, 3600][-precision - 1] ?? SECONDS_PER_DAY;
  dateTime.localEpochSeconds = Math.floor(dateTime.localEpochSeconds / unitSeconds) * unitSeconds;
}

/**
 * Compiles a cast to a time type. A value with more precision than `to` stores is rejected, unless `from` is a time
 * type and `allowedLosses` permits the truncation. With `isPeriodLabel`, the result only names a period, as in an index
 * pattern, and is never read back.
 */
export function compileTimeCast(
  from: LogicalType,
  to: TemporalType,
  { zone, isPeriodLabel = false, allowedLosses }: ScalarOptions,
): Cast {
  const inputFormats = listInputFormats(from, to);
  const formats = listTimeFormats(to);
  const storedPrecision = getStoredPrecision(to);
  const skipsRoundTripCheck = isPeriodLabel || !to.formats || formats[0] === OPTIONAL_TIME_FORMAT;
  const [minSeconds, maxSeconds] = [
    Math.max(to.range?.[0] ?? -Infinity, MIN_EPOCH_SECONDS),
    Math.min(to.range?.[1] ?? Infinity, MAX_EPOCH_SECONDS),
  ];
  const defaultOffset = from.kind === 'instant' ? 0 : undefined;
  // A target whose only format is `epoch_millis` stores the digits unchanged, so they are not ambiguous.
  const infersMillis = !isTime(from) && to.formats?.join() !== 'epoch_millis';
  const truncationLoss = getTruncationLoss(storedPrecision);
  const allowsTruncation = isLossAllowed(truncationLoss, allowedLosses);
  const rejectsRepeatedHour =
    to.kind === 'timestamp' && !isPeriodLabel && !isLossAllowed('judge.repeated-hour', allowedLosses);
  const dateTime = createEmptyDateTime();
  const reparsed = createEmptyDateTime();
  const createError = (code: InvalidValueError['reason']['code'], bytes: Uint8Array, start: number, end: number) =>
    new InvalidValueError(code, { value: formatExcerpt(bytes, start, end), type: formatTypeName(to), zone: zone.name });

  return (bytes, start, end, out) => {
    while (start < end && bytes[start] === 0x20) start++;
    while (start < end && bytes[end - 1] === 0x20) end--;
    if (start === end) return false;
    if (!readWithAnyFormat(inputFormats, bytes, start, end, dateTime))
      throw createError('value.not-time', bytes, start, end);
    if (infersMillis) rejectAmbiguousMillis(bytes, start, end, dateTime);
    if (Math.abs(dateTime.localEpochSeconds) > 2 * MAX_EPOCH_SECONDS)
      throw createError('value.out-of-range', bytes, start, end);

    const isCalendarDate =
      from.kind === 'date' || (dateTime.isDateOnly && (from.kind !== 'instant' || to.kind !== 'timestamp'));
    const offset = dateTime.offset ?? defaultOffset;
    if (!isCalendarDate && to.kind === 'instant') {
      const resolvedOffset = offset ?? findLocalTimeOffset(zone, dateTime.localEpochSeconds);
      if (resolvedOffset === undefined) throw createError('value.skipped-time', bytes, start, end);
      dateTime.localEpochSeconds -= resolvedOffset;
    } else if (!isCalendarDate && offset !== undefined) {
      const epochSeconds = dateTime.localEpochSeconds - offset;
      const zoneOffset = zone.getOffset(epochSeconds);
      if (rejectsRepeatedHour && isRepeatedLocalTime(zone, epochSeconds, zoneOffset)) {
        const value = formatExcerpt(bytes, start, end);
        throw new InvalidValueError('value.repeated-hour', { value, zone: zone.name, loss: 'judge.repeated-hour' });
      }
      dateTime.localEpochSeconds = epochSeconds + zoneOffset;
    }

    if (dateTime.localEpochSeconds < minSeconds || dateTime.localEpochSeconds > maxSeconds)
      throw createError('value.out-of-range', bytes, start, end);
    if (storedPrecision < 9 && !isPeriodLabel && getRequiredPrecision(dateTime) > storedPrecision) {
      if (!isTime(from) || from.kind === 'date') throw createError('value.too-precise', bytes, start, end);
      if (!allowsTruncation)
        throw createPrecisionError(formatExcerpt(bytes, start, end), formatTypeName(to), truncationLoss);
      truncateToPrecision(storedPrecision, dateTime);
    }
    if (skipsRoundTripCheck) formats[0]!.write(dateTime, out);
    else if (!writeLosslessly(formats, dateTime, reparsed, out))
      throw createError('value.no-spelling', bytes, start, end);
    return true;
  };
}

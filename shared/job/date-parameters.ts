import { resolveRelativeTime } from '../filter/relative-time.ts';
import { ByteWriter, decodeText, encodeText } from '../values/bytes.ts';
import { SECONDS_PER_DAY, toEpochDays } from '../values/calendar.ts';
import { createEmptyDateTime, DAYS, type TimeFormat } from '../values/parsed-date-time.ts';
import { compileTimePattern } from '../values/time-pattern.ts';
import type { TimeZone } from '../values/time-zone.ts';

/** The instant and the time zone to which `today` refers. */
export interface DateReference {
  nowMs: number;
  zone: TimeZone;
}

export const ISO_DATE_PATTERN = 'yyyy-MM-dd';
export const ISO_DATE_FORMAT = compileTimePattern(ISO_DATE_PATTERN)!;

const MAX_PATTERN_LENGTH = 100;
/** A date whose day and month are both valid in each other's position. */
const AMBIGUOUS_DATE = { text: '2024-03-04', epochDays: toEpochDays(2024, 3, 4) };

/** Returns whether `text` starts like a relative date, and has no offset in hours, minutes or seconds. */
export const isRelativeDate = (text: string): boolean => /^(today|yesterday)[^smh]*$/.test(text);

/** Returns the local date of an instant, in days since 1970. */
export function getLocalDate({ nowMs, zone }: DateReference): number {
  const epochSeconds = Math.floor(nowMs / 1000);
  return Math.floor((epochSeconds + zone.getOffset(epochSeconds)) / SECONDS_PER_DAY);
}

/** Parses `text` in exactly `format` to days since 1970, or returns undefined. */
export function parseDate(text: string, format: TimeFormat): number | undefined {
  const [bytes, dateTime] = [encodeText(text), createEmptyDateTime()];
  return format.read(bytes, 0, bytes.length, dateTime) ? dateTime.localEpochSeconds / SECONDS_PER_DAY : undefined;
}

export function formatDate(epochDays: number, format: TimeFormat): string {
  const out = new ByteWriter(32);
  format.write({ ...createEmptyDateTime(), localEpochSeconds: epochDays * SECONDS_PER_DAY, isDateOnly: true }, out);
  return decodeText(out.getBytes());
}

/**
 * Compiles the `format` of a date parameter. Returns undefined for a pattern that would produce a wrong date: one with
 * a time of day (`mm`), a week-based year without a week (`YYYY`), a day of the year with a month (`DD`), or one that
 * parses an ISO date as another date.
 */
export function compileDateFormat(pattern = ISO_DATE_PATTERN): TimeFormat | undefined {
  const format = pattern.length > MAX_PATTERN_LENGTH ? undefined : compileTimePattern(pattern);
  if (!format || format.precision > DAYS) return undefined;
  const letters = new Set(pattern.replace(/'[^']*'/g, ''));
  if ((letters.has('Y') && !letters.has('w')) || (letters.has('D') && letters.has('M'))) return undefined;
  const { text, epochDays } = AMBIGUOUS_DATE;
  return (parseDate(text, format) ?? epochDays) === epochDays ? format : undefined;
}

/** Parses an ISO date, a date in `format` or a relative date to days since 1970, or returns undefined. */
export function parseDateValue(text: string, format: TimeFormat, { nowMs, zone }: DateReference): number | undefined {
  if (!isRelativeDate(text)) return parseDate(text, ISO_DATE_FORMAT) ?? parseDate(text, format);
  const epochMs = resolveRelativeTime(text, nowMs, zone);
  return epochMs === undefined ? undefined : getLocalDate({ nowMs: epochMs, zone });
}

import type { Message } from '../i18n/message.ts';
import type { TimeType } from '../model/logical-type.ts';
import { ByteWriter, decodeText } from './bytes.ts';
import { CANONICAL_FORMATS, OPTIONAL_TIME_FORMAT } from './iso-time.ts';
import { createEmptyDateTime, DAYS, type TimeFormat } from './parsed-date-time.ts';
import { compileTimePattern } from './time-pattern.ts';

const DAY_PATTERNS = { date: 'yyyy-MM-dd', ordinal_date: 'yyyy-DDD', week_date: "YYYY-'W'ww-e" };
const TIME_PATTERNS = {
  hour: 'HH',
  hour_minute: 'HH:mm',
  hour_minute_second: 'HH:mm:ss',
  hour_minute_second_millis: 'HH:mm:ss.SSS',
  hour_minute_second_fraction: 'HH:mm:ss.SSSSSSSSS',
};

/** Elasticsearch's named formats. Each has a `strict_` variant with the same pattern. */
const NAMED_PATTERNS = new Map([
  ['year', 'yyyy'],
  ['year_month', 'yyyy-MM'],
  ['year_month_day', 'yyyy-MM-dd'],
  ['weekyear', 'YYYY'],
  ['weekyear_week', "YYYY-'W'ww"],
  ['weekyear_week_day', "YYYY-'W'ww-e"],
]);
for (const [name, dayPattern] of Object.entries(DAY_PATTERNS)) {
  const basicPattern = dayPattern.replaceAll('-', '');
  NAMED_PATTERNS.set(name, dayPattern)
    .set(`${name}_time`, `${dayPattern}'T'HH:mm:ss[.SSS]XXX`)
    .set(`${name}_time_no_millis`, `${dayPattern}'T'HH:mm:ssXXX`)
    .set(`basic_${name}`, basicPattern)
    .set(`basic_${name}_time`, `${basicPattern}'T'HHmmss[.SSS]XX`)
    .set(`basic_${name}_time_no_millis`, `${basicPattern}'T'HHmmssXX`);
}
for (const [name, timePattern] of Object.entries(TIME_PATTERNS))
  NAMED_PATTERNS.set(name, timePattern).set(`date_${name}`, `yyyy-MM-dd'T'${timePattern}`);

const EPOCH = /^(-?)(\d{1,18})(?:\.(\d{1,9}))?$/;

/** Creates the format of an epoch time in units of `10^-digits` seconds, with an optional decimal fraction. */
function createEpochFormat(digits: number): TimeFormat {
  return {
    precision: 9,
    read(bytes, start, end, dateTime) {
      const match = EPOCH.exec(decodeText(bytes, start, end));
      if (!match) return false;
      const [, sign, integerPart = '', fraction = ''] = match;
      const padded = integerPart.padStart(digits + 1, '0');
      const subsecondDigits = padded.slice(padded.length - digits) + fraction;
      if (subsecondDigits.length > 9) return false;
      const seconds = Number(padded.slice(0, padded.length - digits));
      const nanos = Number(subsecondDigits.padEnd(9, '0'));
      dateTime.localEpochSeconds = sign ? 0 - seconds - Math.sign(nanos) : seconds;
      dateTime.nanos = sign && nanos ? 1e9 - nanos : nanos;
      dateTime.offset = 0;
      dateTime.isDateOnly = false;
      return true;
    },
    write({ localEpochSeconds, nanos }, out) {
      const needsBorrow = localEpochSeconds < 0 && nanos > 0;
      const subsecondDigits = String(needsBorrow ? 1e9 - nanos : nanos).padStart(9, '0');
      const integerPart =
        `${Math.abs(needsBorrow ? localEpochSeconds + 1 : localEpochSeconds)}${subsecondDigits.slice(0, digits)}`.replace(
          /^0+(?=\d)/,
          '',
        );
      const fraction = subsecondDigits.slice(digits).replace(/0+$/, '');
      out.writeText(`${localEpochSeconds < 0 ? '-' : ''}${integerPart}${fraction && '.'}${fraction}`);
    },
  };
}

const EPOCH_DIGITS = new Map([
  ['epoch_second', 0],
  ['epoch_millis', 3],
  ['epoch_micros', 6],
]);

export const isIsoFormat = (format: string): boolean =>
  /^(strict_)?(date_optional_time(_nanos)?|dateOptionalTime|iso8601|rfc3339_lenient)$/.test(format);

/** Returns whether `formats` starts with `prefix`, so that it parses every value of `prefix` as the same time. */
export const startsWithFormats = (formats: string[], prefix: string[]): boolean =>
  prefix.every((format, index) => formats[index] === format || [format, formats[index] ?? ''].every(isIsoFormat));

export function findTimeFormat(format: string): TimeFormat | undefined {
  if (isIsoFormat(format)) return OPTIONAL_TIME_FORMAT;
  const digits = EPOCH_DIGITS.get(format);
  if (digits !== undefined) return createEpochFormat(digits);
  // Elasticsearch 6 marks a Java time pattern with a leading 8.
  return compileTimePattern(NAMED_PATTERNS.get(format.replace(/^strict_/, '')) ?? format.replace(/^8/, ''));
}

/** Returns the supported formats in `type.formats`, or the canonical format if `type.formats` is undefined. */
export function listTimeFormats(type: TimeType): TimeFormat[] {
  return type.formats?.flatMap((format) => findTimeFormat(format) ?? []) ?? [CANONICAL_FORMATS[type.kind]];
}

/** Returns the finest precision that `type` preserves. */
export function getStoredPrecision(type: TimeType): number {
  const formatPrecision = Math.max(...listTimeFormats(type).map((format) => format.precision));
  return Math.min(formatPrecision, type.kind === 'date' ? DAYS : (type.digits ?? 9));
}

export const isDateOnlyFormat = (format: string): boolean => (findTimeFormat(format)?.precision ?? 0) <= DAYS;

/** Whether text in `format` denotes an instant, as an epoch value or a time with a UTC offset does. */
export function includesOffset(format: string): boolean {
  const [timeFormat, dateTime, out] = [findTimeFormat(format), createEmptyDateTime(), new ByteWriter()];
  timeFormat?.write(dateTime, out);
  timeFormat?.read(out.buffer, 0, out.length, dateTime);
  return dateTime.offset !== undefined;
}

export function checkTimeFormat(format: string): Message | undefined {
  return findTimeFormat(format) ? undefined : { code: 'value.unknown-format', params: { format } };
}

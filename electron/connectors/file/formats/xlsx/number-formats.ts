import { ByteWriter, decodeText } from '#shared/values/bytes.ts';
import { SECONDS_PER_DAY, toEpochDays } from '#shared/values/calendar.ts';
import { CANONICAL_FORMATS } from '#shared/values/iso-time.ts';
import { createEmptyDateTime } from '#shared/values/parsed-date-time.ts';

/** What a cell's value denotes. `text` declares that a string is not a number or a date.
 * `width` is the digit count of a code with leading zeros, such as a postal code. */
export type NumberFormat =
  { kind: 'number' | 'text' | 'date' | 'dateTime' | 'time' | 'duration' } | { kind: 'code'; width: number };

export const MILLIS_PER_DAY = SECONDS_PER_DAY * 1000;
/** The day with the serial number 0. For the 1900 system it applies from serial 61, which is 1900-03-01. */
export const EPOCH_1900 = toEpochDays(1899, 12, 30);
const EPOCH_1904 = toEpochDays(1904, 1, 1);
/** The 1900 system counts 1900-02-29, which did not exist. */
export const LEAP_DAY_SERIAL = 60;
const END_DAYS = toEpochDays(10_000, 1, 1);

/** The ranges of built-in format ids in ECMA-376 18.8.30, including East Asian and Thai ones. The first match applies. */
const BUILT_IN_FORMATS = [
  [18, 21, 'time'],
  [22, 22, 'dateTime'],
  [14, 17, 'date'],
  [32, 33, 'time'],
  [27, 36, 'date'],
  [46, 46, 'duration'],
  [45, 47, 'time'],
  [49, 49, 'text'],
  [50, 58, 'date'],
  [79, 79, 'duration'],
  [71, 81, 'date'],
] as const;

/** `code` is undefined for a built-in format. */
export function classifyNumberFormat(id: number, code: string | undefined): NumberFormat {
  if (code === undefined)
    return { kind: BUILT_IN_FORMATS.find(([first, last]) => id >= first && id <= last)?.[2] ?? 'number' };
  if (code === '@') return { kind: 'text' };
  if (/^0{2,30}$/.test(code)) return { kind: 'code', width: code.length };
  const withoutLiterals = code.slice(0, 255).replace(/"[^"]*"|[\\_*]./g, '');
  if (/\[(h+|m+|s+)\]/i.test(withoutLiterals)) return { kind: 'duration' };
  const tokens = withoutLiterals.replace(/\[[^\]]*\]|general|standard|am\/pm/gi, '');
  if (/[hs]/i.test(tokens)) return { kind: /[yd]/i.test(tokens) ? 'dateTime' : 'time' };
  return { kind: /[ymd]/i.test(tokens) ? 'date' : 'number' };
}

function formatDuration(millis: number): string {
  const seconds = Math.floor(Math.abs(millis) / 1000);
  const parts = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map((part) =>
    String(Math.floor(part)).padStart(2, '0'),
  );
  const fraction = `.${String(Math.abs(millis) % 1000).padStart(3, '0')}`.replace(/\.?0*$/, '');
  return (millis < 0 ? '-' : '') + parts.join(':') + fraction;
}

const dateTime = createEmptyDateTime();
const scratch = new ByteWriter();

/**
 * Returns the date, date-time or duration that `serial` denotes, at Excel's resolution of a millisecond. Returns
 * undefined if it is outside the date system.
 */
export function formatSerial(serial: number, kind: NumberFormat['kind'], uses1904Dates: boolean): string | undefined {
  const millis = Math.round(serial * MILLIS_PER_DAY);
  if (!Number.isSafeInteger(millis)) return undefined;
  const days = Math.floor(millis / MILLIS_PER_DAY);
  if (kind === 'duration' || (kind === 'time' && days <= 0)) return formatDuration(millis);
  const millisOfDay = millis - days * MILLIS_PER_DAY;
  if (!uses1904Dates && days === 0) return formatDuration(millis);
  if (!uses1904Dates && days === LEAP_DAY_SERIAL)
    return `1900-02-29${millisOfDay > 0 ? ` ${formatDuration(millisOfDay)}` : ''}`;
  const epochDays = days + (uses1904Dates ? EPOCH_1904 : EPOCH_1900 + Number(days < LEAP_DAY_SERIAL));
  if (days < 0 || epochDays >= END_DAYS) return undefined;
  dateTime.localEpochSeconds = epochDays * SECONDS_PER_DAY + Math.floor(millisOfDay / 1000);
  dateTime.nanos = (millisOfDay % 1000) * 1e6;
  scratch.length = 0;
  CANONICAL_FORMATS[kind === 'date' && millisOfDay === 0 ? 'date' : 'timestamp'].write(dateTime, scratch);
  return decodeText(scratch.buffer, 0, scratch.length);
}

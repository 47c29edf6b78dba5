import { type ByteWriter, decodeText } from './bytes.ts';
import { toCivilDate, toEpochDays, isValidDate, divideIntegers, SECONDS_PER_DAY } from './calendar.ts';
import { DAYS, type ParsedDateTime, getRequiredPrecision, type TimeFormat } from './parsed-date-time.ts';
import { findTimeZone, findLocalTimeOffset } from './time-zone.ts';

const DASH = 0x2d;
const COLON = 0x3a;
const POINT = 0x2e;
const SPACE = 0x20;
const LETTER_T = 0x54;
const LETTER_Z = 0x5a;
const POWERS_OF_TEN = [1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9];

// The read offset is module state, so that `readDigits` returns one value and allocates nothing.
let cursor = 0;

/**
 * Reads `minDigits` to `maxDigits` digits. Returns NaN if there are fewer than `minDigits`. NaN fails every later
 * comparison.
 */
function readDigits(bytes: Uint8Array, end: number, minDigits: number, maxDigits: number): number {
  const start = cursor;
  let value = 0;
  for (
    let digit;
    cursor < end && cursor - start < maxDigits && (digit = bytes[cursor]! - 0x30) >= 0 && digit <= 9;
    cursor++
  )
    value = value * 10 + digit;
  return cursor - start >= minDigits ? value : NaN;
}

function readComponent(separator: number, bytes: Uint8Array, end: number, defaultValue: number): number {
  if (cursor >= end || bytes[cursor] !== separator) return defaultValue;
  cursor++;
  return readDigits(bytes, end, 1, 2);
}

/**
 * Sets `dateTime.offset` from `text`, a time zone name or a numeric offset. Returns false if `text` cannot be resolved.
 */
export function readTimeZoneOffset(text: string, dateTime: ParsedDateTime): boolean {
  const zone = findTimeZone(text.trim().replace(/(?<=.)\[.*\]$/, ''));
  dateTime.offset = zone && findLocalTimeOffset(zone, dateTime.localEpochSeconds);
  return dateTime.offset !== undefined;
}

/** Parses ISO 8601 with optional trailing components, and Hive's format with a space instead of `T`. */
function readIsoDateTime(bytes: Uint8Array, start: number, end: number, dateTime: ParsedDateTime): boolean {
  cursor = start;
  const year = readDigits(bytes, end, 4, 4);
  const month = readComponent(DASH, bytes, end, 1);
  const day = readComponent(DASH, bytes, end, 1);
  if (Number.isNaN(year + month + day) || !isValidDate(year, month, day)) return false;
  dateTime.localEpochSeconds = toEpochDays(year, month, day) * SECONDS_PER_DAY;
  dateTime.nanos = 0;
  dateTime.offset = undefined;
  dateTime.isDateOnly = cursor === end;
  if (dateTime.isDateOnly) return true;
  if (bytes[cursor] !== LETTER_T && bytes[cursor] !== SPACE) return false;
  cursor++;
  const hour = readDigits(bytes, end, 1, 2);
  const minute = readComponent(COLON, bytes, end, 0);
  const second = readComponent(COLON, bytes, end, 0);
  if (cursor < end && (bytes[cursor] === POINT || bytes[cursor] === 0x2c)) {
    const fractionStart = ++cursor;
    dateTime.nanos = readDigits(bytes, end, 1, 9) * POWERS_OF_TEN[9 - (cursor - fractionStart)]!;
  }
  if (!(hour < 24 && minute < 60 && second < 60 && dateTime.nanos >= 0)) return false;
  dateTime.localEpochSeconds += hour * 3600 + minute * 60 + second;
  if (cursor === end) return true;
  dateTime.offset = 0;
  return (
    (cursor === end - 1 && bytes[cursor] === LETTER_Z) || readTimeZoneOffset(decodeText(bytes, cursor, end), dateTime)
  );
}

/** Writes `separator`, and then `value`, which must be below 100, as two digits. */
function writeComponent(separator: number, value: number, out: ByteWriter): void {
  out.reserve(3);
  const { buffer, length } = out;
  const tens = divideIntegers(value, 10);
  buffer[length] = separator;
  buffer[length + 1] = 0x30 + tens;
  buffer[length + 2] = 0x30 + value - tens * 10;
  out.length = length + 3;
}

function writeDate({ localEpochSeconds }: ParsedDateTime, out: ByteWriter): void {
  const { year, month, day } = toCivilDate(Math.floor(localEpochSeconds / SECONDS_PER_DAY));
  out.writeDigits(year, 4);
  writeComponent(DASH, month, out);
  writeComponent(DASH, day, out);
}

function writeDateTime(dateTime: ParsedDateTime, separator: number, out: ByteWriter): void {
  const second =
    (dateTime.localEpochSeconds - Math.floor(dateTime.localEpochSeconds / SECONDS_PER_DAY) * SECONDS_PER_DAY) | 0;
  writeDate(dateTime, out);
  writeComponent(separator, divideIntegers(second, 3600), out);
  writeComponent(COLON, divideIntegers(second, 60) % 60, out);
  writeComponent(COLON, second % 60, out);
  if (dateTime.nanos === 0) return;
  const digitCount = getRequiredPrecision(dateTime);
  out.writeByte(POINT);
  out.writeDigits(dateTime.nanos / POWERS_OF_TEN[9 - digitCount]!, digitCount);
}

function writeInstant(dateTime: ParsedDateTime, out: ByteWriter): void {
  writeDateTime(dateTime, LETTER_T, out);
  out.writeByte(LETTER_Z);
}

export const CANONICAL_FORMATS: Record<'date' | 'timestamp' | 'instant', TimeFormat> = {
  date: { precision: DAYS, read: readIsoDateTime, write: writeDate },
  timestamp: { precision: 9, read: readIsoDateTime, write: (dateTime, out) => writeDateTime(dateTime, SPACE, out) },
  instant: { precision: 9, read: readIsoDateTime, write: writeInstant },
};

/** The ISO 8601 format that writes a date-only value as a date, and any other value as an instant. */
export const OPTIONAL_TIME_FORMAT: TimeFormat = {
  precision: 9,
  read: readIsoDateTime,
  write: (dateTime, out) => (dateTime.isDateOnly ? writeDate : writeInstant)(dateTime, out),
};

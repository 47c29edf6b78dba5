import { isTime, type LogicalType, type TimeType } from '../model/logical-type.ts';
import { ByteWriter, decodeText, encodeText, isSpanEqual } from './bytes.ts';
import { QUOTE, readScalarText } from './json-scan.ts';
import { parseDecimal } from './numbers.ts';
import { createEmptyDateTime, type ParsedDateTime } from './parsed-date-time.ts';
import { findTimeFormat, isIsoFormat, listTimeFormats } from './time-format.ts';

/** Returns whether a JSON value, which a cast has accepted, is written unchanged instead of the cast's result. */
export type VerbatimCheck = (bytes: Uint8Array, start: number, end: number) => boolean;

/** The subset of ISO 8601 that every ISO format of a search server accepts. */
const STRICT_ISO_PATTERN = /^\d{4}(-\d\d(-\d\d(T\d\d(:\d\d(:\d\d(\.\d{1,9})?)?(Z|[+-]\d\d(:?\d\d)?)?)?)?)?)?$/;
/** These formats parse a number that matches `LENIENT_YEAR_PATTERN` as a year, even before an epoch format. */
const LENIENT_ISO_FORMATS = ['date_optional_time', 'dateOptionalTime'];
const LENIENT_YEAR_PATTERN = /^-?\d{1,9}$/;
/** The unquoted scalars that a server's JSON parser can write again unchanged, as it does for an update. */
const STABLE_SCALAR_PATTERN = /^(true|false|0|-?[1-9]\d*|-?(0(?!\.00)|[1-9]\d{0,6})\.(0|\d{0,7}[1-9]))$/;

const isSameInstant = (left: ParsedDateTime, right: ParsedDateTime) =>
  left.nanos === right.nanos &&
  left.localEpochSeconds - (left.offset ?? 0) === right.localEpochSeconds - (right.offset ?? 0);

/** A store parses a value with the first of its formats that matches, so every format that may match must return the source's instant. */
function compileTimeCheck(from: TimeType, { formats: targetNames = [] }: TimeType): VerbatimCheck {
  if (from.formats?.join() === targetNames.join()) return () => true;
  const sourceFormats = listTimeFormats(from);
  const targetFormats = targetNames.map((name) => ({ name, format: findTimeFormat(name), isIso: isIsoFormat(name) }));
  const [sourceTime, targetTime, formatted] = [createEmptyDateTime(), createEmptyDateTime(), new ByteWriter()];
  return (bytes, start, end) => {
    const text = readScalarText(bytes, start, end);
    const value = encodeText(text);
    if (!sourceFormats.some((format) => format.read(value, 0, value.length, sourceTime))) return false;
    for (const { name, format, isIso } of targetFormats) {
      if (!format?.read(value, 0, value.length, targetTime)) {
        if (LENIENT_ISO_FORMATS.includes(name) && LENIENT_YEAR_PATTERN.test(text)) return false;
        continue;
      }
      if (!isSameInstant(sourceTime, targetTime)) return false;
      // The parsers accept more than the server's do, so the server may skip `format` unless one of these holds.
      formatted.length = 0;
      format.write(targetTime, formatted);
      const isAccepted = isIso
        ? STRICT_ISO_PATTERN.test(text)
        : from.formats?.includes(name) || isSpanEqual(formatted.buffer, 0, formatted.length, value);
      if (isAccepted) return true;
    }
    return false;
  };
}

/** Compiles the check for `TypeAttributes.preservesSourceJson`. Returns undefined if every value is converted. */
export function compileVerbatimCheck(from: LogicalType, to: LogicalType): VerbatimCheck | undefined {
  if (!to.preservesSourceJson) return undefined;
  if (isTime(to)) return isTime(from) ? compileTimeCheck(from, to) : undefined;
  switch (to.kind) {
    case 'integer':
    case 'float':
      return (bytes, start, end) => {
        const text = readScalarText(bytes, start, end);
        return text === '' || parseDecimal(text) !== undefined;
      };
    case 'boolean':
      return (bytes, start, end) => ['true', 'false', ''].includes(readScalarText(bytes, start, end));
    case 'string':
      return (bytes, start, end) => bytes[start] !== QUOTE && STABLE_SCALAR_PATTERN.test(decodeText(bytes, start, end));
    case 'point':
      return () => true;
    default:
      return undefined;
  }
}

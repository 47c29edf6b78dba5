import { decodeText } from './bytes.ts';
import {
  toCivilDate,
  toEpochDays,
  convertIsoWeekToEpochDays,
  getIsoWeek,
  isValidDate,
  SECONDS_PER_DAY,
  getWeekday,
} from './calendar.ts';
import { readTimeZoneOffset } from './iso-time.ts';
import { COARSER_THAN_DAYS, DAYS, HOURS, MINUTES, type ParsedDateTime, type TimeFormat } from './parsed-date-time.ts';

const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const WEEKDAYS = 'Monday Tuesday Wednesday Thursday Friday Saturday Sunday'.split(' ');
const TOKEN = /'((?:[^']|'')*)'|([A-Za-z])\2*|[^A-Za-z']/gy;

type DateTimeField =
  | 'year'
  | 'weekYear'
  | 'month'
  | 'week'
  | 'day'
  | 'dayOfYear'
  | 'weekday'
  | 'hour'
  | 'hour12'
  | 'meridiem'
  | 'minute'
  | 'second'
  | 'nanos';

/** A sequence of one repeated pattern letter, such as `yyyy`. */
interface Token {
  field: DateTimeField | 'zone';
  expression: string;
  precision: number;
  parse(text: string): number;
  format(value: number): string;
}

function createNumericToken(field: DateTimeField, width: number, maxWidth: number, precision: number): Token {
  const expression = width >= maxWidth ? `\\d{${width}}` : `\\d{${width},${maxWidth}}`;
  return { field, expression, precision, parse: Number, format: (value) => String(value).padStart(width, '0') };
}

function createNamedToken(field: DateTimeField, names: string[], width: number): Token {
  const displayNames = names.map((name) => (width >= 4 ? name : name.slice(0, 3)));
  const parseValue = (text: string) => displayNames.findIndex((name) => name.toLowerCase() === text.toLowerCase()) + 1;
  return {
    field,
    expression: displayNames.join('|'),
    precision: COARSER_THAN_DAYS,
    parse: parseValue,
    format: (value) => displayNames[value - 1]!,
  };
}

function createYearToken(field: DateTimeField, width: number): Token {
  if (width !== 2) return createNumericToken(field, 4, 4, COARSER_THAN_DAYS);
  const twoDigitToken = createNumericToken(field, 2, 2, COARSER_THAN_DAYS);
  return {
    ...twoDigitToken,
    parse: (text) => 2000 + Number(text),
    format: (value) => twoDigitToken.format(value % 100),
  };
}

function createFractionToken(width: number): Token {
  const parseValue = (text: string) => Number(text.padEnd(9, '0'));
  const formatValue = (value: number) => String(value).padStart(9, '0').slice(0, width);
  return {
    field: 'nanos',
    expression: '\\d{1,9}',
    precision: Math.min(width, 9),
    parse: parseValue,
    format: formatValue,
  };
}

/** Times are always written in UTC, so a zone token always formats as `utcText`. */
function createZoneToken(utcText: string): Token {
  const expression = '[+-]\\d\\d(?::?\\d\\d)?|[A-Za-z][\\w/]*(?:[+-][\\d:]+)?';
  return { field: 'zone', expression, precision: COARSER_THAN_DAYS, parse: () => 0, format: () => utcText };
}

const TOKEN_FACTORIES: Record<string, (width: number) => Token> = {
  y: (width) => createYearToken('year', width),
  u: (width) => createYearToken('year', width),
  Y: (width) => createYearToken('weekYear', width),
  M: (width) =>
    width > 2 ? createNamedToken('month', MONTHS, width) : createNumericToken('month', width, 2, COARSER_THAN_DAYS),
  w: (width) => createNumericToken('week', width, 2, COARSER_THAN_DAYS),
  d: (width) => createNumericToken('day', width, 2, DAYS),
  D: (width) => createNumericToken('dayOfYear', width, 3, DAYS),
  e: (width) => createNumericToken('weekday', width, 1, DAYS),
  E: (width) => createNamedToken('weekday', WEEKDAYS, width),
  a: () => createNamedToken('meridiem', ['AM', 'PM'], 4),
  H: (width) => createNumericToken('hour', width, 2, HOURS),
  h: (width) => createNumericToken('hour12', width, 2, HOURS),
  m: (width) => createNumericToken('minute', width, 2, MINUTES),
  s: (width) => createNumericToken('second', width, 2, 0),
  S: createFractionToken,
  X: () => createZoneToken('Z'),
  x: (width) => createZoneToken(['+00', '+0000', '+00:00'][Math.min(width, 3) - 1]!),
  Z: (width) => createZoneToken(width === 5 ? 'Z' : '+0000'),
  z: () => createZoneToken('UTC'),
  V: () => createZoneToken('UTC'),
};

function getDateTimeFields({ localEpochSeconds, nanos }: ParsedDateTime): Record<DateTimeField | 'zone', number> {
  const epochDays = Math.floor(localEpochSeconds / SECONDS_PER_DAY);
  const second = localEpochSeconds - epochDays * SECONDS_PER_DAY;
  const hour = Math.floor(second / 3600);
  const { year, month, day } = toCivilDate(epochDays);
  const { year: weekYear, week } = getIsoWeek(epochDays);
  const dayOfYear = epochDays - toEpochDays(year, 1, 1) + 1;
  const [hour12, meridiem, minute] = [hour % 12 || 12, hour < 12 ? 1 : 2, Math.floor(second / 60) % 60];
  return {
    year,
    month,
    day,
    weekYear,
    week,
    dayOfYear,
    weekday: getWeekday(epochDays),
    hour,
    hour12,
    meridiem,
    minute,
    second: second % 60,
    nanos,
    zone: 0,
  };
}

function toLocalEpochSeconds(fields: Partial<Record<DateTimeField | 'zone', number>>): number | undefined {
  const {
    weekYear,
    year = weekYear ?? 1970,
    month = 1,
    day = 1,
    week,
    weekday = 1,
    dayOfYear = 1,
    minute = 0,
    second = 0,
  } = fields;
  const hour = fields.hour ?? ((fields.hour12 ?? 0) % 12) + (fields.meridiem === 2 ? 12 : 0);
  if (!isValidDate(year, month, day) || hour > 23 || (fields.hour12 ?? 0) > 12 || minute > 59 || second > 59)
    return undefined;
  const epochDays =
    week === undefined ? toEpochDays(year, month, day) + dayOfYear - 1 : convertIsoWeekToEpochDays(year, week, weekday);
  if (week === undefined ? toCivilDate(epochDays).year !== year : getIsoWeek(epochDays).year !== year) return undefined;
  return epochDays * SECONDS_PER_DAY + hour * 3600 + minute * 60 + second;
}

/**
 * Compiles a Java date pattern such as `yyyy/MM/dd HH:mm:ss[.SSS]`. Returns undefined if `pattern` is invalid or has an
 * unsupported letter.
 */
export function compileTimePattern(pattern: string): TimeFormat | undefined {
  const segments: (Token | string)[] = [];
  let expression = '';
  let matchedLength = 0;
  let openBracketCount = 0;
  for (const [text, quoted, letter] of pattern.matchAll(TOKEN)) {
    matchedLength += text.length;
    if (letter) {
      const token = TOKEN_FACTORIES[letter]?.(text.length);
      if (!token) return undefined;
      segments.push(token);
      expression += `(${token.expression})`;
    } else if (text === '[' || text === ']') {
      if ((openBracketCount += text === '[' ? 1 : -1) < 0) return undefined;
      expression += text === '[' ? '(?:' : ')?';
    } else {
      const literal = quoted === undefined ? text : quoted.replaceAll("''", "'") || "'";
      segments.push(literal);
      expression += RegExp.escape(literal);
    }
  }
  const tokens = segments.filter((segment) => typeof segment !== 'string');
  if (matchedLength < pattern.length || openBracketCount > 0 || tokens.length === 0) return undefined;
  const matcher = new RegExp(`^${expression}$`, 'i');
  const precision = Math.max(...tokens.map((token) => token.precision));

  return {
    precision,
    read(bytes, start, end, dateTime) {
      const match = matcher.exec(decodeText(bytes, start, end));
      if (!match) return false;
      const fields: Partial<Record<DateTimeField | 'zone', number>> = {};
      let zoneText: string | undefined;
      tokens.forEach((token, index) => {
        const text = match[index + 1];
        if (token.field === 'zone') zoneText ??= text;
        else if (text !== undefined) fields[token.field] = token.parse(text);
      });
      const localEpochSeconds = toLocalEpochSeconds(fields);
      if (localEpochSeconds === undefined) return false;
      dateTime.localEpochSeconds = localEpochSeconds;
      dateTime.nanos = fields.nanos ?? 0;
      dateTime.offset = undefined;
      dateTime.isDateOnly = (fields.hour ?? fields.hour12) === undefined;
      return zoneText === undefined || readTimeZoneOffset(zoneText, dateTime);
    },
    write(dateTime, out) {
      const fields = getDateTimeFields(dateTime);
      for (const segment of segments)
        out.writeText(typeof segment === 'string' ? segment : segment.format(fields[segment.field]));
    },
  };
}

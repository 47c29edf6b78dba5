import { isValidDate, SECONDS_PER_DAY, toCivilDate, toEpochDays } from '../values/calendar.ts';
import { findLocalTimeOffset, type TimeZone } from '../values/time-zone.ts';

const RELATIVE_TIME = /^(now|today|yesterday)((?:\s*[+-]\s*\d{1,6}[smhdwMy]){0,4})$/;
const OFFSET = /([+-])\s*(\d+)(\w)/g;

const SECONDS_BY_UNIT: Record<string, number> = { s: 1, m: 60, h: 3600 };
const DAYS_BY_UNIT: Record<string, number> = { d: 1, w: 7 };

/** Returns whether `text` is `now`, `today` or `yesterday`, with optional offsets such as `-7d` or `+1h`. */
export const isRelativeTime = (text: string): boolean => RELATIVE_TIME.test(text.trim());

/**
 * Converts a local date-time in `zone` to epoch seconds. A time in a daylight-saving overlap is its first occurrence,
 * and a time in a gap is moved forward by the length of the gap.
 */
export function toEpochSeconds(localEpochSeconds: number, zone: TimeZone): number {
  const offset = findLocalTimeOffset(zone, localEpochSeconds) ?? zone.getOffset(localEpochSeconds - SECONDS_PER_DAY);
  return localEpochSeconds - offset;
}

/** Adds `monthCount` months to `epochDays`. A day that the resulting month lacks becomes its last day. */
function addMonths(epochDays: number, monthCount: number): number {
  const date = toCivilDate(epochDays);
  const monthIndex = date.year * 12 + date.month - 1 + monthCount;
  const year = Math.floor(monthIndex / 12);
  const month = monthIndex - year * 12 + 1;
  let { day } = date;
  while (!isValidDate(year, month, day)) day--;
  return toEpochDays(year, month, day);
}

/**
 * Returns the epoch milliseconds that the relative time `text` denotes at `nowMs`, or undefined if `text` is not a
 * relative time within the years 1 to 9999. `today` and `yesterday` start at midnight in `zone`. The units `d`, `w`, `M` and `y` are calendar units,
 * which preserve the local time across a daylight-saving change. `s`, `m` and `h` are elapsed time.
 */
export function resolveRelativeTime(text: string, nowMs: number, zone: TimeZone): number | undefined {
  const [, anchor, offsets = ''] = RELATIVE_TIME.exec(text.trim()) ?? [];
  if (!anchor) return undefined;
  const nowSeconds = Math.floor(nowMs / 1000);
  const localSeconds = nowSeconds + zone.getOffset(nowSeconds);
  const currentDay = Math.floor(localSeconds / SECONDS_PER_DAY);

  let day = anchor === 'yesterday' ? currentDay - 1 : currentDay;
  let elapsedSeconds = 0;
  for (const [, sign, digits, unit = ''] of offsets.matchAll(OFFSET)) {
    const amount = Number(sign! + digits!);
    if (unit in SECONDS_BY_UNIT) elapsedSeconds += amount * SECONDS_BY_UNIT[unit]!;
    else if (unit in DAYS_BY_UNIT) day += amount * DAYS_BY_UNIT[unit]!;
    else day = addMonths(day, unit === 'y' ? amount * 12 : amount);
  }
  const resultDay = day + elapsedSeconds / SECONDS_PER_DAY;
  if (!(resultDay > toEpochDays(1, 1, 2) && resultDay < toEpochDays(9999, 12, 30))) return undefined;
  if (anchor !== 'now') return (toEpochSeconds(day * SECONDS_PER_DAY, zone) + elapsedSeconds) * 1000;
  const shiftedSeconds =
    day === currentDay ? nowSeconds : toEpochSeconds(localSeconds + (day - currentDay) * SECONDS_PER_DAY, zone);
  return nowMs + (shiftedSeconds - nowSeconds + elapsedSeconds) * 1000;
}

import { SECONDS_PER_DAY } from './calendar.ts';

export interface TimeZone {
  name: string;
  /** Returns the UTC offset in seconds (positive is east) at `seconds` since 1970. */
  getOffset(seconds: number): number;
}

/**
 * The offsets of one day: `before` applies until the epoch second `transitionSeconds`, and `after` from that second.
 */
interface DayOffsets {
  before: number;
  transitionSeconds: number;
  after: number;
}

const FIXED_OFFSET = /^(?:Z|(?:Etc\/)?(?:UTC|GMT)|(?:UTC|GMT)?([+-])(\d{1,2})(?::?(\d\d))?(?::(\d\d))?)$/i;
/** Abbreviations are rejected because they are ambiguous: `CST` is used in both China and Chicago. */
const ABBREVIATION = /^(?![CEMW]ET)[A-Z]{2,3}T$/i;
const MAX_CACHED_DAYS = 100_000;

const zones = new Map<string, TimeZone>();

function parseFixedOffset(name: string): number | undefined {
  const match = FIXED_OFFSET.exec(name);
  if (!match) return undefined;
  const [, sign, hours = 0, minutes = 0, seconds = 0] = match;
  if (Number(hours) > 18 || Number(minutes) > 59) return undefined;
  return (sign === '-' ? -1 : 1) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
}

/** Creates an IANA time zone. An `Intl` call takes microseconds, so the offsets are cached for each day. */
function createNamedZone(name: string): TimeZone {
  const format = new Intl.DateTimeFormat('en-US', { timeZone: name, timeZoneName: 'longOffset', year: 'numeric' });
  const queryOffset = (seconds: number) =>
    parseFixedOffset(
      format
        .format(seconds * 1000)
        .split(' ')
        .at(-1)!,
    )!;
  const offsetsByDay = new Map<number, DayOffsets>();

  function computeDayOffsets(day: number): DayOffsets {
    let low = day * SECONDS_PER_DAY;
    let transitionSeconds = low + SECONDS_PER_DAY;
    const before = queryOffset(low);
    const after = queryOffset(transitionSeconds);
    while (before !== after && transitionSeconds - low > 1) {
      const middle = Math.floor((low + transitionSeconds) / 2);
      if (queryOffset(middle) === before) low = middle;
      else transitionSeconds = middle;
    }
    if (offsetsByDay.size >= MAX_CACHED_DAYS) offsetsByDay.clear();
    offsetsByDay.set(day, { before, transitionSeconds, after });
    return { before, transitionSeconds, after };
  }

  return {
    name,
    getOffset(seconds) {
      const day = Math.floor(seconds / SECONDS_PER_DAY);
      const { before, transitionSeconds, after } = offsetsByDay.get(day) ?? computeDayOffsets(day);
      return seconds < transitionSeconds ? before : after;
    },
  };
}

/**
 * Returns the time zone for an IANA name or a fixed offset such as `+08:00` or `GMT+8`, or undefined if `name` is
 * invalid.
 */
export function findTimeZone(name: string): TimeZone | undefined {
  const offset = parseFixedOffset(name);
  if (offset !== undefined) return { name, getOffset: () => offset };
  if (ABBREVIATION.test(name)) return undefined;
  try {
    return zones.getOrInsertComputed(name, createNamedZone);
  } catch {
    return undefined;
  }
}

/** Returns the form of the zone `name` that Java accepts, or undefined if `name` is invalid. */
export function toJavaZoneId(name: string): string | undefined {
  const offset = parseFixedOffset(name);
  if (offset !== undefined)
    return (offset < 0 ? '-' : '+') + new Date(Math.abs(offset) * 1000).toISOString().slice(11, 16);
  return findTimeZone(name) && new Intl.DateTimeFormat('en-US', { timeZone: name }).resolvedOptions().timeZone;
}

/**
 * Returns the offset of `zone` at a local date-time: the earlier offset in a daylight-saving overlap, and undefined in
 * a gap.
 */
export function findLocalTimeOffset(zone: TimeZone, localEpochSeconds: number): number | undefined {
  const before = zone.getOffset(localEpochSeconds - SECONDS_PER_DAY);
  const after = zone.getOffset(localEpochSeconds + SECONDS_PER_DAY);
  if (before === after || zone.getOffset(localEpochSeconds - before) === before) return before;
  return zone.getOffset(localEpochSeconds - after) === after ? after : undefined;
}

/** Whether an earlier instant has the same local time as `epochSeconds`, at which the zone's offset is `offset`. */
export function isRepeatedLocalTime(zone: TimeZone, epochSeconds: number, offset: number): boolean {
  const earlierOffset = zone.getOffset(epochSeconds - SECONDS_PER_DAY);
  return earlierOffset > offset && zone.getOffset(epochSeconds + offset - earlierOffset) === earlierOffset;
}

/**
 * Returns whether the offset of `zone` decreases between 2000 and 2040, so that two instants have the same local
 * date-time.
 */
export function hasRepeatedHours(zone: TimeZone): boolean {
  const [startSeconds, endSeconds, stepSeconds] = [
    Date.UTC(2000, 0) / 1000,
    Date.UTC(2040, 0) / 1000,
    30 * SECONDS_PER_DAY,
  ];
  for (let epochSeconds = startSeconds; epochSeconds < endSeconds; epochSeconds += stepSeconds)
    if (zone.getOffset(epochSeconds + stepSeconds) < zone.getOffset(epochSeconds)) return true;
  return false;
}

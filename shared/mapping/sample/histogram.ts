import type { HistogramBucket } from '#shared/model/field-summary.ts';
import { isTime, type LogicalType } from '#shared/model/logical-type.ts';
import { findLocalTimeOffset, findTimeZone } from '#shared/values/time-zone.ts';

/** A bound between two buckets. `position` is as `getAxisPosition` returns it, and `text` is a filter's value. */
export interface BucketBound {
  position: number;
  text: string;
}

/** The maximum number of whole intervals between the minimum and the maximum. Alignment can add a bucket. */
const MAX_INTERVALS = 32;
const DAY_MS = 86_400_000;
const INTERVALS_MS = [
  ...[1, 5, 15, 30, 60, 300, 900, 1800].map((seconds) => seconds * 1000),
  ...[1, 3, 6, 12].map((hours) => hours * 3_600_000),
  ...[1, 7].map((days) => days * DAY_MS),
];
/** 1970-01-05 was a Monday, so intervals of a week start on Mondays. */
const ALIGNMENT_MS = 4 * DAY_MS;
const MAX_DOUBLE_DIGITS = 15;

/** Returns the smallest number of the form 1, 2 or 5 times a power of ten that is at least `minStep`. */
function roundStepUp(minStep: number): number {
  const power = 10 ** Math.floor(Math.log10(minStep));
  return [1, 2, 5, 10].map((factor) => factor * power).find((step) => step >= minStep)!;
}

/** Returns `getPosition` of consecutive indices, from the last one at or below `min` to the first one above `max`. */
function listPositions(min: number, max: number, firstIndex: number, getPosition: (index: number) => number): number[] {
  let index = firstIndex;
  while (getPosition(index) > min) index--;
  while (getPosition(index + 1) <= min) index++;
  const positions = [getPosition(index)];
  while (positions.at(-1)! <= max) positions.push(getPosition(++index));
  return positions;
}

function listNumberBounds(type: LogicalType, min: number, max: number): BucketBound[] {
  const resolution = type.kind === 'float' ? 0 : 10 ** -(type.kind === 'decimal' ? type.scale : 0);
  const step = roundStepUp(Math.max((max - min) / MAX_INTERVALS, resolution));
  // Bounds that a double cannot distinguish would give wrong counts.
  if (!Number.isFinite(max + step) || !(Math.max(-min, max) / step < 10 ** (MAX_DOUBLE_DIGITS - 1))) return [];
  const getPosition = (index: number) => Number((index * step).toPrecision(MAX_DOUBLE_DIGITS));
  const plainFormat = new Intl.NumberFormat('en', { useGrouping: false, maximumSignificantDigits: MAX_DOUBLE_DIGITS });
  return listPositions(min, max, Math.floor(min / step), getPosition).map((position) => ({
    position,
    text: type.kind === 'float' ? String(position) : plainFormat.format(position || 0),
  }));
}

/** Returns the bounds for a range of local times, aligned to the clock or the calendar. */
function listLocalTimePositions(min: number, max: number, minIntervalMs: number): number[] {
  const intervalMs = INTERVALS_MS.find((candidate) => candidate >= minIntervalMs);
  if (intervalMs) {
    const firstIndex = Math.floor((min - ALIGNMENT_MS) / intervalMs);
    return listPositions(min, max, firstIndex, (index) => ALIGNMENT_MS + index * intervalMs);
  }
  const minMonths = minIntervalMs / (31 * DAY_MS);
  const months = [1, 3, 6].find((count) => count >= minMonths) ?? 12 * roundStepUp(Math.max(minMonths / 12, 1));
  const firstIndex = Math.floor((new Date(min).getUTCFullYear() * 12) / months);
  // `Date.UTC` would map the years 0 to 99 to the twentieth century.
  return listPositions(min, max, firstIndex, (index) => new Date(0).setUTCFullYear(0, index * months, 1));
}

function listTimeBounds(type: LogicalType, min: number, max: number, timezone: string): BucketBound[] {
  const zone = findTimeZone(type.kind === 'instant' ? timezone : 'UTC');
  if (!zone) return [];
  const toLocalTime = (position: number) => position + zone.getOffset(Math.floor(position / 1000)) * 1000;
  const minIntervalMs = Math.max((max - min) / MAX_INTERVALS, type.kind === 'date' ? DAY_MS : 0);
  const localTimes = listLocalTimePositions(toLocalTime(min), toLocalTime(max), minIntervalMs);
  const hasOnlyDates = localTimes.every((localTime) => localTime % DAY_MS === 0);
  const bounds = localTimes.flatMap((localTime) => {
    const offset = findLocalTimeOffset(zone, localTime / 1000);
    // A local time that a change of offset skips cannot be a filter's value.
    if (offset === undefined) return [];
    const text = new Date(localTime).toISOString().replace('T', ' ');
    return { position: localTime - offset * 1000, text: text.slice(0, hasOnlyDates ? -14 : -5) };
  });
  return bounds.length > 1 && bounds[0]!.position <= min && bounds.at(-1)!.position > max ? bounds : [];
}

/** Returns round bounds whose buckets cover the positions `min` to `max`, or `[]` if there is no useful histogram. */
export function listBucketBounds(type: LogicalType, min: number, max: number, timezone: string): BucketBound[] {
  if (!(min < max) || !Number.isFinite(max - min)) return [];
  return isTime(type) ? listTimeBounds(type, min, max, timezone) : listNumberBounds(type, min, max);
}

/** Returns the buckets between `bounds`, or undefined if there is none. `rowCounts` has one count for each bucket. */
export function buildHistogram(bounds: BucketBound[], rowCounts: number[]): HistogramBucket[] | undefined {
  if (bounds.length < 2) return undefined;
  return bounds.slice(1).map(({ text }, index) => ({
    start: bounds[index]!.text,
    end: text,
    rowCount: rowCounts[index] ?? 0,
  }));
}

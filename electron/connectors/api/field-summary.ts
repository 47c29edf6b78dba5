import { type BucketBound, listBucketBounds } from '#shared/mapping/sample/histogram.ts';
import { isTime, type LogicalType } from '#shared/model/logical-type.ts';
import { formatFloat32 } from '#shared/values/numbers.ts';

// The limits and the conversions that every implementation of `Source.summarizeField` uses.

/** An aggregation visits every matching record, so a larger source is summarized from its sample. */
export const MAX_SUMMARY_ROWS = 20_000_000;
export const SUMMARY_TIMEOUT_MS = 5000;

/**
 * Returns the canonical text of a value from an aggregation. A time is epoch milliseconds or ISO text. With `isFloat32`,
 * a number is a 32-bit float that the server widened.
 */
export function formatAggregatedValue(value: string | number | boolean, type: LogicalType, isFloat32: boolean): string {
  if (type.kind === 'boolean') return String(value === true || value === 1 || value === 'true');
  if (isTime(type)) {
    const text = new Date(value as string | number).toISOString();
    return type.kind === 'date' ? text.slice(0, text.indexOf('T')) : text.replace(/\.?0{0,3}Z$/, 'Z');
  }
  return isFloat32 ? formatFloat32(Number(value)) : String(value);
}

/** Returns the histogram's bounds for the `min` and `max` of an aggregation. */
export function listRangeBounds(
  type: LogicalType,
  min: number,
  max: number,
  isFloat32: boolean,
  timezone: string,
): BucketBound[] {
  const restoreDigits = (value: number) => (isFloat32 ? Number(formatFloat32(value)) : value);
  return listBucketBounds(type, restoreDigits(min), restoreDigits(max), timezone);
}

import type { FileMetaData } from 'hyparquet';
import { toCivilDate, toEpochDays } from '#shared/values/calendar.ts';
import { findTimeZone, type TimeZone } from '#shared/values/time-zone.ts';

/** The Julian day number of 1970-01-01. An INT96 is the nanosecond of the day, followed by the Julian day number. */
export const EPOCH_JULIAN_DAY = 2_440_588;

export const PROLEPTIC_KEY = 'writer.date.proleptic';
/** Forager's footer key for the comma-separated indices of the INT96 columns that contain instants. */
export const INT96_INSTANTS_KEY = 'forager.int96.instants';

/** Spark's footer key for INT96 values in the hybrid Julian calendar. */
export const JULIAN_INT96_KEY = 'org.apache.spark.legacyINT96';

const GREGORIAN_START_DAYS = toEpochDays(1582, 10, 15);
/** 1 March of the Julian year 0. Counting years from March makes a leap day the last day of its year. */
const JULIAN_ORIGIN_DAYS = toEpochDays(0, 3, 1) - 2;

/** The meaning of a file's dates and times, where the column types do not define it. */
export interface TimeConventions {
  /** The zone from which Hive converted its local date-times to UTC. */
  writerZone?: TimeZone;
  isInt96Instant(leafIndex: number): boolean;
  /** Whether DATE values before 1582-10-15 are in the Julian calendar. */
  hasJulianDates: boolean;
  hasJulianInt96: boolean;
  hasJulianInt64: boolean;
}

export function readTimeConventions({
  key_value_metadata: entries,
  created_by: writer,
}: FileMetaData): TimeConventions {
  const properties = new Map(entries?.map(({ key, value }) => [key, value]));
  const zoneName = properties.get('writer.time.zone');
  const writerZone = zoneName ? findTimeZone(zoneName) : undefined;
  const instantIndices = properties.get(INT96_INSTANTS_KEY)?.split(',') ?? [];
  const isParquetMr = writer?.startsWith('parquet-mr') ?? false;
  const sparkVersion = properties.get('org.apache.spark.version');
  const isSpark2 = /^[12]\./.test(sparkVersion ?? '');
  const hasJulianInt64 = isSpark2 || properties.has('org.apache.spark.legacyDateTime');
  return {
    writerZone,
    // Spark and older Hive versions store UTC through parquet-mr. Impala and Arrow store the local date-time.
    isInt96Instant: (leafIndex) => instantIndices.includes(String(leafIndex)) || (!writerZone && isParquetMr),
    hasJulianDates: hasJulianInt64 || properties.get(PROLEPTIC_KEY) === 'false',
    // Hive's INT96 is in the hybrid calendar regardless of `PROLEPTIC_KEY`.
    hasJulianInt96: isSpark2 || properties.has(JULIAN_INT96_KEY) || (isParquetMr && !sparkVersion),
    hasJulianInt64,
  };
}

/** Returns the proleptic Gregorian day that has the year, month and day of `epochDays` in the hybrid Julian calendar. */
export function rebaseJulianDays(epochDays: number): number {
  if (epochDays >= GREGORIAN_START_DAYS) return epochDays;
  const dayCount = epochDays - JULIAN_ORIGIN_DAYS;
  const year = Math.floor((4 * dayCount + 3) / 1461);
  return toEpochDays(year, 3, 1) + dayCount - Math.floor((1461 * year) / 4);
}

/** Whether the day is from 1582-10-05 to 1582-10-14, which the hybrid calendar omits. */
export const isInCalendarGap = (epochDays: number): boolean =>
  epochDays < GREGORIAN_START_DAYS && epochDays >= GREGORIAN_START_DAYS - 10;

/** The inverse of `rebaseJulianDays`, for a day that is not in the calendar gap. */
export function toJulianDays(epochDays: number): number {
  if (epochDays >= GREGORIAN_START_DAYS) return epochDays;
  const date = toCivilDate(epochDays);
  const year = date.month <= 2 ? date.year - 1 : date.year;
  return JULIAN_ORIGIN_DAYS + Math.floor((1461 * year) / 4) + epochDays - toEpochDays(year, 3, 1);
}

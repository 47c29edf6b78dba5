import type { ByteWriter } from './bytes.ts';
import { divideIntegers } from './calendar.ts';

/** A parsed date-time. One instance is reused for a whole column, to avoid an allocation for each row. */
export interface ParsedDateTime {
  /** The local date-time in seconds since 1970, computed as if it were UTC. */
  localEpochSeconds: number;
  nanos: number;
  /** The UTC offset in seconds (positive is east), or undefined if the text has none. */
  offset: number | undefined;
  isDateOnly: boolean;
}

/** A precision is either a number of fractional-second digits from 0 to 9, or a negative constant such as `MINUTES`. */
export const MINUTES = -1;
export const HOURS = -2;
export const DAYS = -3;
export const COARSER_THAN_DAYS = -4;

export interface TimeFormat {
  precision: number;
  read(bytes: Uint8Array, start: number, end: number, dateTime: ParsedDateTime): boolean;
  write(dateTime: ParsedDateTime, out: ByteWriter): void;
}

export const createEmptyDateTime = (): ParsedDateTime => ({
  localEpochSeconds: 0,
  nanos: 0,
  offset: undefined,
  isDateOnly: false,
});

/** Returns the coarsest precision that represents the date-time without loss. */
export function getRequiredPrecision({ localEpochSeconds, nanos }: ParsedDateTime): number {
  if (nanos === 0) {
    if (localEpochSeconds % 60 !== 0) return 0;
    if (localEpochSeconds % 3600 !== 0) return MINUTES;
    return localEpochSeconds % 86_400 === 0 ? DAYS : HOURS;
  }
  let digitCount = 9;
  for (let remainingNanos = nanos | 0; remainingNanos % 10 === 0; remainingNanos = divideIntegers(remainingNanos, 10))
    digitCount--;
  return digitCount;
}

import type { SourceBatch } from '../model/batch.ts';
import { ForagerError } from '../model/errors.ts';
import type { IncrementalSettings } from '../model/incremental.ts';
import { formatTypeName, isNumeric, isTime, type LogicalType, type TimeType } from '../model/logical-type.ts';
import { formatPath } from '../model/path.ts';
import { toEpochDays } from '../values/calendar.ts';
import { compareNumbers } from '../values/numbers.ts';
import { findTimeZone, type TimeZone } from '../values/time-zone.ts';
import { compareText } from './compile-predicate.ts';
import { compileFilter, compileValueScan } from './evaluate-filter.ts';
import { toEpochSeconds } from './relative-time.ts';
import { type FilterContext, resolveFilter } from './resolve-filter.ts';
import type { Comparison, ResolvedCondition, ResolvedFilter } from './resolved-filter.ts';
import {
  formatNanos,
  NANOS_PER_DAY,
  NANOS_PER_SECOND,
  parseIsoTime,
  parseTimeOperand,
  toComparableNanos,
} from './time-values.ts';
import { createNumberScaler } from './value-ranges.ts';

const SECONDS_BY_UNIT: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };
/** The earliest time that has a canonical text. */
const MIN_NANOS = BigInt(toEpochDays(1, 1, 1)) * NANOS_PER_DAY;
/** A change of a zone's offset repeats or skips local times within this distance. */
const MAX_TRANSITION_SECONDS = 3 * 3600;
/** The units per millisecond of an epoch time in seconds, milliseconds, microseconds and nanoseconds, and of Solr's `_version_`. */
const EPOCH_UNITS_PER_MS = [1e-3, 1, 1e3, 1e6, 2 ** 20];
/** A number counts as a time only within this distance of the reference time, so that a counter rarely does. */
const MAX_NUMERIC_TIME_DISTANCE_MS = 366 * 86_400_000;

/** Nanoseconds for a time, and otherwise text. */
type Value = string | bigint;

/** Returns whether the values of `type` have a total order. A binary float does not, because of NaN. */
export const isIncrementalType = (type: LogicalType): boolean =>
  isTime(type) ||
  type.kind === 'string' ||
  (isNumeric(type) && (type.kind !== 'float' || type.preservesDigits === true));

/** Returns `lookback` in seconds for a time, and in units for a number. Throws a `usage` error if it is invalid. */
function parseLookback(lookback: string, { kind, path }: ResolvedCondition): number {
  const [, digits, unit = ''] = /^(\d{1,15})([smhdw]?)$/.exec(lookback.trim()) ?? [];
  const amount = Number(digits) * (SECONDS_BY_UNIT[unit] ?? 1);
  const isValid = kind === 'time' ? unit !== '' && amount < 1e10 : kind === 'number' && unit === '' && amount > 0;
  if (amount === 0 || isValid) return amount;
  const code = `incremental.lookback.${kind as 'time' | 'number' | 'text'}` as const;
  throw new ForagerError('usage', code, { field: formatPath(path), value: lookback.slice(0, 80) });
}

/** Returns whether `value` is an epoch time, or digits that start with `yyyyMMdd`, close to `referenceMs`. */
function isNumericTime(value: string, referenceMs: number): boolean {
  const [, year, month, day] = /^(\d{4})(\d\d)(\d\d)\d*$/.exec(value) ?? [];
  const candidatesMs = EPOCH_UNITS_PER_MS.map((unitsPerMs) => Number(value) / unitsPerMs);
  if (year) candidatesMs.push(Date.parse(`${year}-${month}-${day}`));
  return candidatesMs.some((timeMs) => Math.abs(timeMs - referenceMs) <= MAX_NUMERIC_TIME_DISTANCE_MS);
}

/** The field of `from.incremental`, bound to a source. The values in its interface are canonical text. */
export class IncrementalField {
  readonly name: string;
  /** Watermarks are comparable only if this text is equal. */
  readonly ordering: string;
  readonly #filter: ResolvedFilter;
  readonly #condition: ResolvedCondition;
  readonly #timeKind: TimeType['kind'] | undefined;
  readonly #zone: TimeZone;
  readonly #lookback: number;
  readonly #nowMs: number;

  /** Throws a `usage` error if the field is unknown or has no order, or if the lookback does not fit its type. */
  constructor({ field, lookback = '0' }: IncrementalSettings, context: FilterContext) {
    this.#filter = resolveFilter([{ field, exists: true }], context);
    const { path, type, kind } = (this.#condition = this.#filter.conditions[0]!);
    this.name = formatPath(path);
    if (!isIncrementalType(type))
      throw new ForagerError('usage', 'incremental.unsupportedType', { field: this.name, type: formatTypeName(type) });
    this.#timeKind = isTime(type) ? type.kind : undefined;
    this.#zone = findTimeZone(context.timezone)!;
    this.#lookback = parseLookback(lookback, this.#condition);
    this.#nowMs = context.nowMs;
    this.ordering = this.#timeKind === 'timestamp' ? `timestamp ${context.timezone}` : (this.#timeKind ?? kind);
  }

  /** True if `compileMaxFinder` excludes every value that was assigned after the start of the run. */
  get isBoundedByStartTime(): boolean {
    return this.#timeKind !== undefined;
  }

  /** Returns `watermark` less the lookback, or undefined if that precedes every value. */
  getLowerBound(watermark: string): string | undefined {
    const value = this.#parseValue(watermark);
    if (typeof value === 'string')
      return this.#lookback === 0 ? value : String(createNumberScaler()(value)[0] - BigInt(this.#lookback));
    // The bound of a date is rounded down, because a late row of the previous day can be within a lookback of minutes.
    const bound = value - BigInt(this.#lookback + this.#getOffsetChange(value)) * NANOS_PER_SECOND;
    return bound < MIN_NANOS ? undefined : this.#formatValue(bound);
  }

  /** Returns the condition that selects the rows from `lowerBound` onwards, and rejects the rows with no value. */
  buildCondition(lowerBound: string | undefined): ResolvedCondition {
    const comparisons: Comparison[] =
      lowerBound === undefined ? [] : [{ operator: 'gte', operands: [String(this.#parseValue(lowerBound))] }];
    return { ...this.#condition, comparisons, rejectsNull: true };
  }

  /** Returns whether `value` is a time, ISO text that starts with a date, or a numeric time close to `referenceMs`. */
  isTimeValue(value: string, referenceMs: number): boolean {
    return this.#timeKind !== undefined || /^\d{4}-\d\d-\d\d/.test(value) || isNumericTime(value, referenceMs);
  }

  /**
   * Compiles a function that returns the rows of a batch whose field compares with `value` as `operator` requires. Like
   * `compileMaxFinder`, it excludes a value that cannot be compared, and ignores the problems of the batch.
   */
  compileRowFinder(operator: 'in' | 'gte', value: string): (batch: SourceBatch) => Uint32Array {
    const comparisons = [{ operator, operands: [String(this.#parseValue(value))] }];
    const evaluateFilter = compileFilter({ ...this.#filter, conditions: [{ ...this.#condition, comparisons }] });
    return (batch) => {
      const { rows, problems } = evaluateFilter({ ...batch, problems: [] });
      const invalidRows = new Set(problems.map(({ row }) => row));
      return rows.filter((row) => !invalidRows.has(row));
    };
  }

  findMax(first: string | undefined, second: string | undefined): string | undefined {
    if (first === undefined || second === undefined) return first ?? second;
    return this.#isGreater(this.#parseValue(second), this.#parseValue(first)) ? second : first;
  }

  /**
   * Compiles a function that returns the highest value in a batch. A time after the start of the run is excluded, in
   * ISO text too, because a watermark in the future would hide every row until then.
   */
  compileMaxFinder(): (batch: SourceBatch) => string | undefined {
    const now = parseTimeOperand('now', this.#nowMs, this.#zone)!;
    const nowNanos = toComparableNanos(now, this.#timeKind ?? 'instant', this.#zone);
    const isText = this.#condition.kind === 'text';
    const isInRange = (value: Value) => {
      if (typeof value === 'bigint') return value <= nowNanos;
      if (!isText) return Number.isFinite(Number(value));
      const dateTime = parseIsoTime(value);
      return !dateTime || toComparableNanos(dateTime, 'instant', this.#zone) <= nowNanos;
    };
    let max: Value | undefined;
    const matchesAll: Comparison = {
      operator: 'gte',
      operands: [this.#timeKind ? String(MIN_NANOS) : isText ? '' : '-Infinity'],
    };
    const scanBatch = compileValueScan({ ...this.#condition, comparisons: [matchesAll] }, this.#filter, (value) => {
      if ((max === undefined || this.#isGreater(value, max)) && isInRange(value)) max = value;
    });
    return (batch) => {
      max = undefined;
      scanBatch(batch);
      return max === undefined ? undefined : this.#formatValue(max);
    };
  }

  /** Returns the seconds by which a daylight-saving change near the local time `localNanos` can reorder local times. */
  #getOffsetChange(localNanos: bigint): number {
    if (this.#timeKind !== 'timestamp') return 0;
    const seconds = toEpochSeconds(Number(localNanos / NANOS_PER_SECOND), this.#zone);
    const earlierOffset = this.#zone.getOffset(seconds - this.#lookback - MAX_TRANSITION_SECONDS);
    return Math.abs(this.#zone.getOffset(seconds + MAX_TRANSITION_SECONDS) - earlierOffset);
  }

  #isGreater(left: Value, right: Value): boolean {
    if (typeof left === 'bigint' || typeof right === 'bigint') return left > right;
    return (this.#condition.kind === 'text' ? compareText : compareNumbers)(left, right) > 0;
  }

  #parseValue(text: string): Value {
    return this.#timeKind ? toComparableNanos(parseIsoTime(text)!, this.#timeKind, this.#zone) : text;
  }

  #formatValue(value: Value): string {
    return typeof value === 'bigint' ? formatNanos(value, this.#timeKind!) : value;
  }
}

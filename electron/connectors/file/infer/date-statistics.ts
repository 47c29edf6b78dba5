import { createFinding, type Finding } from '#shared/model/finding.ts';
import type { LogicalType } from '#shared/model/logical-type.ts';
import { CANONICAL_FORMATS } from '#shared/values/iso-time.ts';
import { createEmptyDateTime } from '#shared/values/parsed-date-time.ts';
import { compileTimePattern } from '#shared/values/time-pattern.ts';

const DASH = 0x2d;
const COLON = 0x3a;

const DATE_PATTERNS = [
  ...['d/M/yyyy', 'M/d/yyyy', 'd-M-yyyy', 'M-d-yyyy', 'd.M.yyyy', 'yyyy/M/d', 'yyyy.M.d', 'yyyy-M-d', 'yyyy年M月d日'],
  ...['d MMM yyyy', 'd-MMM-yyyy', 'MMM d, yyyy', 'd MMMM yyyy', 'MMMM d, yyyy'],
];
const TIME_PATTERNS = ['[ H:mm[:ss]]', '[ h:mm[:ss] a]'];

const CANDIDATES = DATE_PATTERNS.flatMap((datePattern) =>
  TIME_PATTERNS.map((timePattern) => ({
    datePattern,
    pattern: datePattern + timePattern,
    format: compileTimePattern(datePattern + timePattern)!,
  })),
);

const dateTime = createEmptyDateTime();

/** Requires a whole date, and minutes with any time, because the ISO parser also accepts a year alone. */
const readIsoDate = (bytes: Uint8Array, start: number, end: number) =>
  (end - start === 10 || (end - start >= 16 && bytes[start + 13] === COLON)) &&
  bytes[start + 4] === DASH &&
  bytes[start + 7] === DASH &&
  CANONICAL_FORMATS.timestamp.read(bytes, start, end, dateTime);

/** The date patterns that every value of a column matches. */
export class DateStatistics {
  isValid = true;
  #isIso = true;
  #candidates = CANDIDATES;
  #count = 0;
  #timeCount = 0;
  #offsetCount = 0;

  addValue(bytes: Uint8Array, start: number, end: number): void {
    this.#count++;
    if (this.#isIso && !readIsoDate(bytes, start, end)) {
      this.#isIso = false;
      // The earlier values are ISO dates, so no single pattern matches the column.
      if (this.#count > 1) this.#candidates = [];
    }
    if (!this.#isIso) {
      this.#candidates = this.#candidates.filter(({ format }) => format.read(bytes, start, end, dateTime));
      this.isValid = this.#candidates.length > 0;
    }
    if (!dateTime.isDateOnly) this.#timeCount++;
    if (dateTime.offset !== undefined) this.#offsetCount++;
  }

  /** Returns the patterns that all values match, if they disagree on the order of the day and the month. */
  #findConflict(): [string, string] | undefined {
    if (this.#isIso) return undefined;
    const patterns = this.#candidates.map(({ datePattern }) => datePattern).filter((name) => !name.includes('MMM'));
    const [first, second] = new Set(patterns);
    return first && second ? [first, second] : undefined;
  }

  /** Returns the note for a column that stays text because it is ambiguous. */
  listFindings(column: string): Finding[] {
    const [first, second] = this.#findConflict() ?? [];
    return first && second ? [createFinding('note', 'file.ambiguousDate', { column, first, second })] : [];
  }

  /** Returns undefined if the values are not dates, are ambiguous, or mix local times with instants. */
  inferType(): LogicalType | undefined {
    if (!this.isValid || this.#count === 0 || this.#findConflict()) return undefined;
    if (this.#offsetCount > 0) return this.#offsetCount === this.#count ? { kind: 'instant' } : undefined;
    const kind = this.#timeCount > 0 ? 'timestamp' : 'date';
    if (this.#isIso) return { kind };
    const { pattern, datePattern } = this.#candidates[0]!;
    return { kind, formats: [kind === 'date' ? datePattern : pattern] };
  }
}

import { ForagerError } from '#shared/model/errors.ts';
import { createFinding, type Finding } from '#shared/model/finding.ts';
import type { SourceSpec } from '#shared/model/job.ts';
import { isNumeric, type LogicalType, TEXT } from '#shared/model/logical-type.ts';
import { decodeText, encodeText } from '#shared/values/bytes.ts';
import { formatExcerpt } from '#shared/values/cast.ts';
import { CLOSE_ARRAY, OPEN_ARRAY } from '#shared/values/json-scan.ts';
import { DateStatistics } from '../infer/date-statistics.ts';
import { mayHaveNotation, parseNotation } from '../infer/number-notation.ts';
import { type DecimalSeparator, DOUBLE_DIGITS, NumberStatistics } from '../infer/number-statistics.ts';
import { type CellPage, NUMBER_CELL, STRING_CELL } from './cell-page.ts';
import { isNullMarker, skipLeadingSpaces, skipTrailingSpaces } from './cells.ts';

type CellLocation = { file: string; line: number };

const DATE_NAME = /(^|[^a-z])date|[a-z]Date|Date\b|DATE|[_ ](on|at)$|^[dD]ay$|日期/;
/** In such a column, `1.1` differs from `1.10`, and `2024.1.3` is not a date. */
const VERSION_NAME = /(?<![a-z])version$|Version$|(?<![A-Z])VERSION$|版本号?$/;

function isBoolean(data: Uint8Array, start: number, end: number): boolean {
  const word = end - start === 4 ? 'true' : 'false';
  if (end - start !== word.length) return false;
  for (let index = 0; index < word.length; index++)
    if ((data[start + index]! | 0x20) !== word.charCodeAt(index)) return false;
  return true;
}

/** The types that every cell of a column fits. */
export class ColumnStatistics {
  isNamed = false;
  valueCount = 0;
  hasNullMarker = false;
  /** The first value whose meaning depends on the decimal separator. */
  separatorExample?: CellLocation & { value: string };
  readonly #name: string;
  readonly #isDeclaredText: boolean;
  readonly #isDeclaredNumber: boolean;
  readonly #numbers = { '.': new NumberStatistics('.'), ',': new NumberStatistics(',') };
  readonly #dates = new DateStatistics();
  /** The first cell that is text, if the column has another type without it. */
  #textCell?: CellLocation;
  /** The first value, if it has no digit, as a placeholder such as `n/a` has none. */
  #firstWordCell?: CellLocation;
  /** The first value that is a number only by convention, such as `$5`. */
  #notationExample?: string;
  #unit = '';
  #isBoolean = true;
  #isBracketed = true;
  #isText = false;
  /** Whether every value is a spreadsheet's serial number for a day from 1982 to 2064. */
  #mayBeDateSerial: boolean;

  constructor(name: string, spec: Pick<SourceSpec<'file'>, 'textColumns' | 'numberColumns'>) {
    this.#name = name;
    this.#isDeclaredText = spec.textColumns?.includes(name) ?? false;
    this.#isDeclaredNumber = !this.#isDeclaredText && (spec.numberColumns?.includes(name) ?? false);
    this.#mayBeDateSerial = DATE_NAME.test(name);
  }

  addCell(page: CellPage, cell: number, file: string, line: number): void {
    if (this.#isText && !this.#isBracketed && this.valueCount > 1) return;
    const { data } = page;
    const start = skipLeadingSpaces(data, page.starts[cell]!, page.ends[cell]!);
    const end = skipTrailingSpaces(data, start, page.ends[cell]!);
    if (start === end) return;
    if (isNullMarker(page, cell)) return void (this.hasNullMarker = true);
    if (++this.valueCount === 1 && !/\d/.test(formatExcerpt(data, start, end))) this.#firstWordCell = { file, line };
    this.#isBracketed &&= data[start] === OPEN_ARRAY && data[end - 1] === CLOSE_ARRAY;
    const kind = page.kinds[cell];
    if (this.#isText) {
      if (this.valueCount === 2 && !this.#isDeclaredText && isTypedCell(page, cell))
        this.#textCell = this.#firstWordCell;
      return;
    }
    const { '.': point, ',': comma } = this.#numbers;
    if (point.isValid || comma.isValid) this.#addNumber(data, start, end, kind === NUMBER_CELL);
    if (this.#dates.isValid) this.#dates.addValue(data, start, end);
    this.#isBoolean &&= isBoolean(data, start, end);
    this.#mayBeDateSerial &&= data[start]! >= 0x33 && data[start]! <= 0x35 && end - start >= 5;
    if (!this.separatorExample && this.isAmbiguous)
      this.separatorExample = { file, line, value: decodeText(data, start, end) };
    const isNumber = point.isValid || comma.isValid;
    if (this.#isDeclaredNumber) this.#isText = !isNumber;
    else
      this.#isText =
        this.#isDeclaredText || kind === STRING_CELL || !(isNumber || this.#dates.isValid || this.#isBoolean);
    if (this.#isText && (this.valueCount > 1 || this.#isDeclaredNumber)) this.#textCell = { file, line };
  }

  #addNumber(data: Uint8Array, start: number, end: number, isNumberCell: boolean): void {
    const { '.': point, ',': comma } = this.#numbers;
    const notation = mayHaveNotation(data, start, end) && parseNotation(decodeText(data, start, end));
    // A value with a second unit is passed on unchanged, so it is not a number.
    if (notation && (notation.unit === '' || notation.unit === (this.#unit ||= notation.unit))) {
      if (notation.isAmbiguous) this.#notationExample ??= formatExcerpt(data, start, end);
      data = encodeText(notation.number);
      [start, end] = [0, data.length];
    }
    if (point.isValid) point.addValue(data, start, end);
    if (comma.isValid) comma.addValue(data, start, end, isNumberCell ? '.' : ',');
  }

  get isText(): boolean {
    return this.#isText || (this.#notationExample !== undefined && !this.#isDeclaredNumber);
  }

  /** Whether the column is numeric with either separator, and has different values, as `1.234` does. */
  get isAmbiguous(): boolean {
    const { '.': point, ',': comma } = this.#numbers;
    const hasGroups = point.maxGroupCount + comma.maxGroupCount > 0;
    return hasGroups && point.isValid && comma.isValid && point.scale + comma.scale > 0 && !this.isText;
  }

  /** Whether the column has fractions that are numbers only with `separator`. */
  requiresSeparator(separator: DecimalSeparator): boolean {
    const { isValid, scale } = this.#numbers[separator];
    return !this.isText && isValid && scale > 0 && !this.#numbers[separator === '.' ? ',' : '.'].isValid;
  }

  /**
   * `maxGroupCount` limits the thousands separators in a column of integers, which could also be lists, addresses or
   * telephone numbers. Throws if the column is in `numberColumns` and is not numeric.
   */
  inferType(separator: DecimalSeparator, maxGroupCount: number): LogicalType {
    if (this.valueCount === 0) return TEXT;
    const numbers = this.#numbers[separator];
    if (this.#isDeclaredNumber) {
      const type = numbers.inferType(18);
      if (type) return type;
      if (!this.#textCell)
        throw new ForagerError('usage', 'file.numberColumnSyntax', { column: this.#name, separator });
      throw new ForagerError('usage', 'file.numberColumnText', { column: this.#name, ...this.#textCell });
    }
    if (this.isText) return this.#isBracketed ? { kind: 'string', parsesAsArray: true } : TEXT;
    if (this.#isBoolean) return { kind: 'boolean' };
    if (VERSION_NAME.test(this.#name) && (numbers.scale > 0 || !numbers.isValid)) return TEXT;
    const isIdentifier =
      (numbers.scale === 0 && numbers.integerDigits > DOUBLE_DIGITS) ||
      (numbers.scale === 0 && numbers.hasBareExponent && !numbers.hasSignedExponent) ||
      (numbers.maxGroupCount > maxGroupCount && !numbers.hasGroupedFraction);
    return (isIdentifier ? undefined : numbers.inferType(DOUBLE_DIGITS)) ?? this.#dates.inferType() ?? TEXT;
  }

  /** Returns the reasons why the column has `type`, and not the type that its values suggest. */
  listFindings(type: LogicalType, separator: DecimalSeparator): Finding[] {
    const column = this.#name;
    const numbers = this.#numbers[separator];
    if (this.#isDeclaredText || this.#isDeclaredNumber) return [];
    if (this.#textCell) return [createFinding('note', 'file.textCell', { column, ...this.#textCell })];
    if (isNumeric(type))
      return this.#mayBeDateSerial && numbers.integerDigits === 5
        ? [createFinding('warning', 'file.dateSerial', { column })]
        : [];
    if (type.kind !== 'string' || this.#isText) return [];
    if (this.#notationExample !== undefined)
      return [createFinding('warning', 'file.numberNotation', { column, value: this.#notationExample })];
    if (numbers.isValid && numbers.maxGroupCount > 0)
      return [createFinding('warning', 'file.groupedDigits', { column })];
    const otherSeparator = separator === '.' ? ',' : '.';
    return this.requiresSeparator(otherSeparator)
      ? [createFinding('warning', 'file.otherDecimalSeparator', { column, separator: otherSeparator })]
      : this.#dates.listFindings(column);
  }
}

function isTypedCell(page: CellPage, cell: number): boolean {
  const statistics = new ColumnStatistics('', {});
  statistics.addCell(page, cell, '', 0);
  return !statistics.isText;
}

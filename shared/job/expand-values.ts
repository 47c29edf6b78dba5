import { ForagerError } from '../model/errors.ts';
import { LIMITS } from '../model/limits.ts';
import {
  compileDateFormat,
  type DateReference,
  formatDate,
  getLocalDate,
  ISO_DATE_FORMAT,
  isRelativeDate,
  parseDate,
  parseDateValue,
} from './date-parameters.ts';
import { type DeclaredParameter, isIntegerText, parseParameterValue } from './typed-parameters.ts';
import { truncateText } from './value-reader.ts';

/** A format without a day has fewer values than its range has days, so the range's days have their own limit. */
const MAX_RANGE_DAYS = 36_600;

export function assertBatchSize(runCount: number, maxCount: number = LIMITS.batchRuns): void {
  if (runCount > maxCount) throw new ForagerError('usage', 'batch.tooLarge', { limit: LIMITS.batchRuns });
}

/**
 * Expands `list`, which has comma-separated values and inclusive `first..last` ranges, to the values of `parameter`.
 * `type` is undefined for an undeclared parameter, whose ranges must have ISO dates. Throws a `usage` error.
 */
export function expandValues(list: string, parameter: DeclaredParameter, reference: DateReference): string[] {
  const values: string[] = [];
  for (const item of list.split(',').map((text) => text.trim())) {
    if (item === '') throw new ForagerError('usage', 'batch.emptyValue', { name: parameter.name });
    if (parameter.type !== 'text' && item.includes('..')) values.push(...expandRange(item, parameter, reference));
    else {
      const result = parseParameterValue(parameter, item, reference);
      if ('code' in result) throw new ForagerError('usage', result.code, result.params);
      values.push(item);
    }
    assertBatchSize(values.length);
  }
  return values;
}

function expandRange(range: string, parameter: DeclaredParameter, reference: DateReference): string[] {
  const params = { name: parameter.name, range: truncateText(range) };
  const bounds = range.split('..').map((text) => text.trim());
  const format = compileDateFormat(parameter.format)!;
  const parseBound = (text: string) => {
    if (parameter.type === 'integer') return isIntegerText(text) ? Number(text) : undefined;
    return parameter.type === 'date' ? parseDateValue(text, format, reference) : parseDate(text, ISO_DATE_FORMAT);
  };
  const [first = NaN, last = NaN] = bounds.map(parseBound);
  if (bounds.length !== 2 || !Number.isSafeInteger(first) || !Number.isSafeInteger(last))
    throw new ForagerError('usage', 'batch.badRange', params);
  if (last < first) throw new ForagerError('usage', 'batch.reversedRange', params);
  assertBatchSize(last - first + 1, parameter.type === 'date' ? MAX_RANGE_DAYS : undefined);
  const numbers = Array.from({ length: last - first + 1 }, (_, index) => first + index);

  if (parameter.type === 'integer') {
    const width = bounds[0]!.startsWith('0') ? bounds[0]!.length : 0;
    return numbers.map((number) => String(number).padStart(width, '0'));
  }
  const distinctDates = Map.groupBy(numbers, (epochDays) => formatDate(epochDays, format)).values();
  const today = getLocalDate(reference);
  // The dates of a relative range stay relative, so that each run checks the time zone in which they were resolved.
  const formatValue = bounds.some(isRelativeDate)
    ? (epochDays: number) => `today${epochDays < today ? '' : '+'}${epochDays - today}d`
    : (epochDays: number) => formatDate(epochDays, ISO_DATE_FORMAT);
  return Array.from(distinctDates, ([epochDays]) => formatValue(epochDays!));
}

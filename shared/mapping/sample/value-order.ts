import { isNumeric, isTime, type LogicalType } from '#shared/model/logical-type.ts';

const CANONICAL_TIME = /^\d{4}-\d\d-\d\d([ T]\d\d:\d\d:\d\d(\.\d+)?Z?)?$/;
const INTEGER = /^-?\d+$/;
const collator = new Intl.Collator(undefined, { numeric: true });

/**
 * Returns the position of `text` on a histogram's axis: a number's value, or a time's epoch milliseconds, with a date
 * or a local date-time read as UTC. Returns NaN if `text` is not the canonical text of a number or a time.
 */
export function getAxisPosition(text: string, type: LogicalType): number {
  if (isNumeric(type)) return text.trim() === '' ? NaN : Number(text);
  if (!isTime(type) || !CANONICAL_TIME.test(text)) return NaN;
  return Date.parse(text.includes(' ') ? `${text.replace(' ', 'T')}Z` : text);
}

/** Returns a comparator for values of `type`. A value that is invalid for a number or time type sorts last. */
export function createValueComparator(type: LogicalType): (left: string, right: string) => number {
  if (!isNumeric(type) && !isTime(type)) return (left, right) => collator.compare(left, right);
  const getPosition = (text: string) => {
    const position = getAxisPosition(text, type);
    return Number.isNaN(position) ? Infinity : position;
  };
  return (left, right) => {
    const [leftPosition, rightPosition] = [getPosition(left), getPosition(right)];
    if (leftPosition !== rightPosition) return leftPosition < rightPosition ? -1 : 1;
    // Equal doubles can still differ in their last digits, and equal milliseconds in their nanoseconds.
    if (INTEGER.test(left) && INTEGER.test(right)) return Number(BigInt(left) - BigInt(right));
    const [leftText, rightText] = [left.replace(/Z$/, ''), right.replace(/Z$/, '')];
    return leftText === rightText ? 0 : (leftText < rightText ? -1 : 1) * (leftText.startsWith('-') ? -1 : 1);
  };
}

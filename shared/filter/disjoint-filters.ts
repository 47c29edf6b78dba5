import { toPathKey } from '../model/path.ts';
import { compareNumbers } from '../values/numbers.ts';
import { compareText } from './compile-predicate.ts';
import type { ResolvedFilter } from './resolved-filter.ts';

const listBounds = ({ conditions }: ResolvedFilter, operators: string[]) =>
  conditions.flatMap(({ path, kind, comparisons }) =>
    comparisons
      .filter(({ operator }) => operators.includes(operator))
      .map((comparison) => ({ ...comparison, kind, pathKey: toPathKey(path) })),
  );

type Bound = ReturnType<typeof listBounds>[number];

const UPPER_OPERATORS = ['in', 'lt', 'lte'];
const LOWER_OPERATORS = ['in', 'gt', 'gte'];

function isBoundBefore(upper: Bound, lower: Bound): boolean {
  const compare = upper.kind === 'text' ? compareText : compareNumbers;
  const isExclusive = upper.operator === 'lt' || lower.operator === 'gt';
  const isBefore = (max: string, min: string) => compare(max, min) < 0 || (isExclusive && compare(max, min) === 0);
  return (
    upper.pathKey === lower.pathKey && upper.operands.every((max) => lower.operands.every((min) => isBefore(max, min)))
  );
}

/**
 * Returns whether, for some field, every value that `earlier` allows is less than every value that `later` allows. Both
 * must be resolved from the same conditions.
 */
export function isRangeBefore(earlier: ResolvedFilter, later: ResolvedFilter): boolean {
  const [laterUpperBounds, lowerBounds] = [listBounds(later, UPPER_OPERATORS), listBounds(later, LOWER_OPERATORS)];
  // Two bounds that are disjoint within one filter apply to different elements of an array, so they prove nothing.
  return listBounds(earlier, UPPER_OPERATORS).some((upper, index) =>
    lowerBounds.some((lower) => isBoundBefore(upper, lower) && !isBoundBefore(laterUpperBounds[index]!, lower)),
  );
}

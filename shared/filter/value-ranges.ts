import { parseDecimal } from '../values/numbers.ts';
import type { Comparison } from './resolved-filter.ts';
import { floorDivide } from './time-values.ts';

// These functions convert comparisons to the inclusive ranges that a connector sends to its server.

/** An inclusive range. An undefined bound is unlimited. */
export interface ValueRange<Value> {
  min?: Value;
  max?: Value;
}

/** The integers that are adjacent to an operand in some unit. They are equal if the operand is a whole number of units. */
type IntegerBounds = [floor: bigint, ceiling: bigint];

const divideOutwards = (dividend: bigint, divisor: bigint): IntegerBounds => [
  floorDivide(dividend, divisor),
  -floorDivide(-dividend, divisor),
];

/** Returns a function that converts a `number` operand to units of 10 to the power of minus `scale`. */
export const createNumberScaler =
  (scale = 0) =>
  (operand: string): IntegerBounds => {
    const { negative, digits, exponent } = parseDecimal(operand)!;
    const [integer, shift] = [BigInt(digits) * (negative ? -1n : 1n), exponent + scale];
    return divideOutwards(integer * 10n ** BigInt(Math.max(shift, 0)), 10n ** BigInt(Math.max(-shift, 0)));
  };

/** Returns a function that converts a `time` operand to units of `unitNanos`. */
export const createTimeScaler =
  (unitNanos: bigint) =>
  (operand: string): IntegerBounds =>
    divideOutwards(BigInt(operand), unitNanos);

/**
 * Returns the ranges, one of which contains the server's integer for each value that satisfies `comparison`, or
 * undefined if the comparison restricts no range. `rounding` is how the server derives its integer from a value: `none`
 * if every value is a whole number of units, `floor`, or `any` for either adjacent integer.
 */
export function listIntegerRanges(
  { operator, operands }: Comparison,
  scaleOperand: (operand: string) => IntegerBounds,
  rounding: 'none' | 'floor' | 'any',
): ValueRange<bigint>[] | undefined {
  const bounds = operands.map(scaleOperand);
  const [floor, ceiling] = bounds[0]!;
  switch (operator) {
    case 'in':
      return bounds.flatMap(([min, max]) =>
        rounding === 'none' && min !== max ? [] : { min, max: rounding === 'any' ? max : min },
      );
    case 'gt':
      return [{ min: rounding === 'none' ? floor + 1n : floor }];
    case 'gte':
      return [{ min: rounding === 'none' ? ceiling : floor }];
    case 'lt':
      return [{ max: rounding === 'any' ? ceiling : ceiling - 1n }];
    case 'lte':
      return [{ max: rounding === 'any' ? ceiling : floor }];
    default:
      return undefined;
  }
}

/**
 * Intersects `ranges` with the values that a type can store, so that no bound overflows it. A range without such a
 * value is removed.
 */
export const clampRanges = (ranges: ValueRange<bigint>[], min: bigint, max: bigint): Required<ValueRange<bigint>>[] =>
  ranges
    .map((range) => ({
      min: range.min !== undefined && range.min > min ? range.min : min,
      max: range.max !== undefined && range.max < max ? range.max : max,
    }))
    .filter((range) => range.min <= range.max);

/** Returns the minimum and the maximum of an integer type. */
export function getIntegerLimits({ bits, unsigned }: { bits: number; unsigned?: boolean }): [bigint, bigint] {
  const valueCount = 2n ** BigInt(bits);
  return unsigned ? [0n, valueCount - 1n] : [-valueCount / 2n, valueCount / 2n - 1n];
}

/** Removes each bound outside `min` to `max`, where a server may parse it differently. The ranges only widen. */
export function dropOuterBounds<Value extends bigint | number>(
  ranges: ValueRange<Value>[],
  min: Value,
  max: Value,
): ValueRange<Value>[] {
  const retainBound = (bound?: Value) => (bound !== undefined && bound >= min && bound <= max ? bound : undefined);
  return ranges.map((range) => ({ min: retainBound(range.min), max: retainBound(range.max) }));
}

/** The maximum error of a stored floating-point number, and the magnitude up to which a bound is sent. */
export interface FloatPrecision {
  relativeError: number;
  absoluteError: number;
  maxMagnitude: number;
}

/** It covers a 32-bit float, and therefore a double. */
const FLOAT_PRECISION: FloatPrecision = { relativeError: 2 ** -21, absoluteError: 1e-36, maxMagnitude: 1e38 };

/** Like `listIntegerRanges`, for a server that rounds both the values and the bounds to `precision`. */
export function listFloatRanges(
  { operator, operands }: Comparison,
  { relativeError, absoluteError, maxMagnitude } = FLOAT_PRECISION,
): ValueRange<number>[] | undefined {
  if (operator === 'notIn') return undefined;
  const ranges = operands.map(Number).map((value) => {
    const margin = Math.abs(value) * relativeError + absoluteError;
    return {
      min: operator === 'lt' || operator === 'lte' ? undefined : value - margin,
      max: operator === 'gt' || operator === 'gte' ? undefined : value + margin,
    };
  });
  return dropOuterBounds(ranges, -maxMagnitude, maxMagnitude);
}

export const isUnbounded = ({ min, max }: ValueRange<unknown>): boolean => min === undefined && max === undefined;

/** Returns `ranges` if there are at most `maxCount`, and otherwise the one range that covers them. */
export function limitRangeCount<Value extends bigint | number>(
  ranges: ValueRange<Value>[],
  maxCount: number,
): ValueRange<Value>[] {
  if (ranges.length <= maxCount) return ranges;
  return [
    ranges.reduce((union, { min, max }) => ({
      min: union.min === undefined || min === undefined ? undefined : min < union.min ? min : union.min,
      max: union.max === undefined || max === undefined ? undefined : max > union.max ? max : union.max,
    })),
  ];
}

import { ForagerError } from '../model/errors.ts';
import { FILTER_OPERATORS, type FilterCondition, type FilterOperator } from '../model/filter.ts';
import { LIMITS } from '../model/limits.ts';
import { formatTypeName, isNumeric, isTime, type LogicalType, TEXT } from '../model/logical-type.ts';
import { formatPath } from '../model/path.ts';
import { parseDecimal } from '../values/numbers.ts';
import { findTimeZone, type TimeZone } from '../values/time-zone.ts';
import { isRelativeTime } from './relative-time.ts';
import { type FieldContext, resolveField } from './resolve-field.ts';
import type { Comparison, FilterField, ResolvedCondition, ResolvedFilter, ValueKind } from './resolved-filter.ts';
import { formatNanos, parseTimeOperand, toComparableNanos } from './time-values.ts';

export interface FilterContext extends FieldContext {
  /** The time zone of operands without an offset, and of the source's local date-times. */
  timezone: string;
  /** The epoch milliseconds to which `now`, `today` and `yesterday` refer. */
  nowMs: number;
}

type ValueOperator = Exclude<FilterOperator, 'exists'>;

interface Operand {
  /** The operand in the format that `ValueKind` documents. */
  value: string;
  displayText: string;
}

const OPERATOR_SYMBOLS: Record<ValueOperator, string> = {
  eq: '=',
  ne: '!=',
  in: 'in',
  notIn: 'notIn',
  gt: '>',
  gte: '>=',
  lt: '<',
  lte: '<=',
  contains: 'contains',
  startsWith: 'startsWith',
};
const EQUALITY_OPERATORS: ValueOperator[] = ['eq', 'ne', 'in', 'notIn'];
const RANGE_OPERATORS: ValueOperator[] = ['gt', 'gte', 'lt', 'lte'];
const TEXT_OPERATORS: ValueOperator[] = ['contains', 'startsWith'];
const OPERATORS_BY_KIND: Record<ValueKind, ValueOperator[]> = {
  text: [...EQUALITY_OPERATORS, ...RANGE_OPERATORS, ...TEXT_OPERATORS],
  json: [...EQUALITY_OPERATORS, ...RANGE_OPERATORS, ...TEXT_OPERATORS],
  number: [...EQUALITY_OPERATORS, ...RANGE_OPERATORS],
  time: [...EQUALITY_OPERATORS, ...RANGE_OPERATORS],
  boolean: EQUALITY_OPERATORS,
  binary: EQUALITY_OPERATORS,
  object: [],
};
/** The range of a double. It bounds the size of the integers to which an operand is scaled. */
const MAX_DECIMAL_EXPONENT = 400;

function getValueKind(type: LogicalType): ValueKind {
  if (isNumeric(type)) return 'number';
  if (isTime(type)) return 'time';
  if (type.kind === 'string') return 'text';
  return type.kind === 'boolean' || type.kind === 'binary' || type.kind === 'json' ? type.kind : 'object';
}

/** Returns the date separator of a partition column whose values are `2024-03-01` or `20240301`, or else undefined. */
function findPartitionDateSeparator({ path }: FilterField, { schema }: FilterContext): string | undefined {
  const index = schema.partitions?.columns.indexOf(formatPath(path)) ?? -1;
  const newestValue = schema.partitions?.values.findLast((values) => /^\d/.test(values[index] ?? ''))?.[index];
  return /^(?:19|20)\d\d(-?)[01]\d\1[0-3]\d$/.exec(newestValue ?? '')?.[1];
}

function resolveOperand(
  text: string,
  operator: ValueOperator,
  field: FilterField,
  context: FilterContext & { zone: TimeZone },
): Operand {
  const { zone, nowMs } = context;
  const { type } = field;
  const params = { field: formatPath(field.path), value: text.slice(0, 80) };
  const dateSeparator = isRelativeTime(text) ? findPartitionDateSeparator(field, context) : undefined;
  if (isTime(type) || dateSeparator !== undefined) {
    const dateTime = parseTimeOperand(text, nowMs, zone);
    if (!dateTime) throw new ForagerError('usage', 'filter.notTime', params);
    const localNanos = toComparableNanos(dateTime, 'timestamp', zone);
    if (!isTime(type)) {
      const value = formatNanos(localNanos, 'date').replaceAll('-', dateSeparator!);
      return { value, displayText: `${value} (${text})` };
    }
    const localTime = formatNanos(localNanos, 'timestamp').replace(/ 00:00:00$/, '');
    const zoneSuffix = dateTime.offset === undefined && type.kind === 'instant' ? ` ${zone.name}` : '';
    return {
      value: String(toComparableNanos(dateTime, type.kind, zone)),
      displayText: isRelativeTime(text) ? `${localTime} ${zone.name} (${text})` : text + zoneSuffix,
    };
  }
  if (isNumeric(type)) {
    const value = text.trim();
    const decimal = parseDecimal(value);
    if (!decimal || Math.abs(decimal.exponent) + decimal.digits.length > MAX_DECIMAL_EXPONENT)
      throw new ForagerError('usage', 'filter.notNumber', params);
    return { value, displayText: value };
  }
  if (type.kind === 'boolean') {
    const value = text.trim().toLowerCase();
    if (value !== 'true' && value !== 'false') throw new ForagerError('usage', 'filter.notBoolean', params);
    return { value, displayText: value };
  }
  if (RANGE_OPERATORS.includes(operator) && isRelativeTime(text))
    throw new ForagerError('usage', 'filter.relativeTimeOnText', params);
  return { value: text, displayText: JSON.stringify(text) };
}

function resolveCondition(
  condition: FilterCondition,
  context: FilterContext & { zone: TimeZone },
): { resolved: ResolvedCondition; descriptions: string[] } {
  const field = resolveField(condition.field, context);
  // Untyped text that resembles numbers or times is still text for a substring search.
  if (field.cellFormat?.type === TEXT && TEXT_OPERATORS.some((operator) => condition[operator] !== undefined))
    field.type = TEXT;
  const [name, kind] = [formatPath(field.path), getValueKind(field.type)];
  const descriptions = condition.exists === undefined ? [] : [`${name} exists ${condition.exists}`];
  const comparisons = FILTER_OPERATORS.flatMap((operator): Comparison[] => {
    if (operator === 'exists' || condition[operator] === undefined) return [];
    if (!OPERATORS_BY_KIND[kind].includes(operator)) {
      const operators = [...OPERATORS_BY_KIND[kind], 'exists'].join(', ');
      const params = { field: name, type: formatTypeName(field.type), operator, operators };
      throw new ForagerError('usage', 'filter.unsupportedOperator', params);
    }
    if (condition.exists === false) throw new ForagerError('usage', 'filter.contradiction', { field: name, operator });
    const operands = [condition[operator]].flat().map((text) => resolveOperand(text, operator, field, context));
    const displayText = operands.map((operand) => operand.displayText).join(', ');
    const isList = operator === 'in' || operator === 'notIn';
    descriptions.push(`${name} ${OPERATOR_SYMBOLS[operator]} ${isList ? `[${displayText}]` : displayText}`);
    const listOperator = operator === 'eq' ? 'in' : operator === 'ne' ? 'notIn' : operator;
    return [{ operator: listOperator, operands: operands.map(({ value }) => value) }];
  });
  if (descriptions.length === 0)
    throw new ForagerError('usage', 'filter.noOperator', { operators: FILTER_OPERATORS.join(', ') });
  return { resolved: { ...field, kind, comparisons, exists: condition.exists ?? true }, descriptions };
}

/** Binds `conditions` to the source's fields and parses their operands. Throws a `usage` error if one is invalid. */
export function resolveFilter(conditions: FilterCondition[], context: FilterContext): ResolvedFilter {
  const { timezone, schema } = context;
  const zone = findTimeZone(timezone);
  if (!zone) throw new ForagerError('usage', 'mapping.unknown-timezone', { zone: timezone });
  if (conditions.length > LIMITS.filterConditions)
    throw new ForagerError('usage', 'filter.tooManyConditions', { limit: LIMITS.filterConditions });
  const results = conditions.map((condition) => resolveCondition(condition, { ...context, zone }));
  return {
    store: schema.store,
    conditions: results.map(({ resolved }) => resolved),
    timezone,
    document: schema.document,
    description: results.flatMap(({ descriptions }) => descriptions).join(' AND '),
  };
}

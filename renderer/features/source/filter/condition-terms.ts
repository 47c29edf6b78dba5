import type { FilterCondition } from '#shared/model/filter.ts';
import { isNumeric, isTime, type LogicalType } from '#shared/model/logical-type.ts';
import { listOperators } from '#renderer/state/data/filter-conditions.ts';

const LIST_OPERATORS = ['is', 'isNot'] as const;
const RANGE_OPERATORS = ['gte', 'gt', 'lte', 'lt'] as const;
const TEXT_OPERATORS = ['contains', 'startsWith'] as const;
const NULL_OPERATORS = ['isNotNull', 'isNull'] as const;
const ALL_OPERATORS = [...LIST_OPERATORS, ...TEXT_OPERATORS, ...RANGE_OPERATORS, ...NULL_OPERATORS];

export type TermOperator = (typeof ALL_OPERATORS)[number];

/** One operator of a condition, as the editor presents it. `is` and `isNot` take any number of values. */
export interface Term {
  operator: TermOperator;
  values: string[];
}

export const isListOperator = (operator: TermOperator): boolean => operator === 'is' || operator === 'isNot';
export const isNullOperator = (operator: TermOperator): boolean => operator === 'isNull' || operator === 'isNotNull';

/** Returns the operators that apply to `type`, with the default first. */
export function listTermOperators(type: LogicalType | undefined): readonly TermOperator[] {
  if (!type || type.kind === 'string') return ALL_OPERATORS;
  if (isTime(type)) return [...RANGE_OPERATORS, ...LIST_OPERATORS, ...NULL_OPERATORS];
  if (isNumeric(type)) return [...LIST_OPERATORS, ...RANGE_OPERATORS, ...NULL_OPERATORS];
  return type.kind === 'boolean' || type.kind === 'binary' ? [...LIST_OPERATORS, ...NULL_OPERATORS] : NULL_OPERATORS;
}

/** Returns whether one condition can contain both operators. Each key of a condition can occur only once. */
export const canCombineOperators = (left: TermOperator, right: TermOperator): boolean =>
  left !== right && !(isNullOperator(left) && isNullOperator(right));

export function toTerms(condition: FilterCondition): Term[] {
  return listOperators(condition).map((operator): Term => {
    if (operator === 'exists') return { operator: condition.exists ? 'isNotNull' : 'isNull', values: [] };
    const values = [condition[operator]!].flat();
    if (operator === 'eq' || operator === 'in') return { operator: 'is', values };
    return { operator: operator === 'ne' || operator === 'notIn' ? 'isNot' : operator, values };
  });
}

/** Returns the condition for `terms`, or undefined if a term lacks its value. */
export function toCondition(field: FilterCondition['field'], terms: Term[]): FilterCondition | undefined {
  const condition: FilterCondition = { field };
  for (const { operator, values } of terms) {
    const [value] = values;
    if (operator === 'isNull' || operator === 'isNotNull') condition.exists = operator === 'isNotNull';
    else if (value === undefined) return undefined;
    else if (operator !== 'is' && operator !== 'isNot') condition[operator] = value;
    else {
      const [singleKey, listKey] = operator === 'is' ? (['eq', 'in'] as const) : (['ne', 'notIn'] as const);
      // A job file can have both keys, which then become two terms.
      if (listKey in condition || (values.length === 1 && !(singleKey in condition))) condition[singleKey] = value;
      else condition[listKey] = values;
    }
  }
  return terms.length > 0 ? condition : undefined;
}

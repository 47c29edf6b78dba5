import { escapeParameters } from '#shared/job/parameters.ts';
import type { JobEdit } from '#shared/job/edit-job.ts';
import type { RawJob } from '#shared/job/job-document.ts';
import { formatFieldName } from '#shared/mapping/source-tree.ts';
import { FILTER_OPERATORS, type FilterCondition, type FilterOperator } from '#shared/model/filter.ts';
import { formatPath, type Path } from '#shared/model/path.ts';
import { formatRawValue } from '../job/raw-job.ts';

const RANGE_OPERATORS: readonly FilterOperator[] = ['gt', 'gte', 'lt', 'lte'];

export const listOperators = (condition: FilterCondition): FilterOperator[] =>
  FILTER_OPERATORS.filter((operator) => condition[operator] !== undefined);

const isRangeCondition = (condition: FilterCondition): boolean =>
  listOperators(condition).every((operator) => RANGE_OPERATORS.includes(operator));

/** Returns the name by which a condition refers to `path`. */
export function toConditionField(path: Path): FilterCondition['field'] {
  const isAmbiguous = path.length > 1 && path.some((segment) => segment.includes('.'));
  return isAmbiguous ? path.map(escapeParameters) : escapeParameters(formatPath(path));
}

function parseRawCondition(rawCondition: unknown): FilterCondition {
  const { field, ...operands } = Object(rawCondition) as Record<string, unknown>;
  const entries = FILTER_OPERATORS.filter((operator) => operator in operands).map((operator) => {
    const operand = operands[operator];
    if (operator === 'exists') return [operator, String(operand).toLowerCase() !== 'false'];
    const isList = operator === 'in' || operator === 'notIn';
    return [operator, isList ? [operand].flat().map(formatRawValue) : formatRawValue(operand)];
  });
  const name = Array.isArray(field) ? field.map(formatRawValue) : formatRawValue(field);
  return { field: name, ...(Object.fromEntries(entries) as object) };
}

/** Returns the conditions of `from.filter` before parameter substitution, even if they are invalid. */
export function listRawConditions(rawJob: RawJob | undefined): FilterCondition[] {
  const filter = rawJob?.from?.filter;
  return Array.isArray(filter) ? filter.map(parseRawCondition) : [];
}

/** Returns the edits that set the condition at `index`, or remove it if `condition` is undefined. */
export function buildConditionEdits(
  conditions: FilterCondition[],
  index: number,
  condition: FilterCondition | undefined,
): JobEdit[] {
  if (conditions.length === (condition ? 0 : 1)) return [{ path: ['from', 'filter'], value: condition && [condition] }];
  return [{ path: ['from', 'filter', index], value: condition }];
}

/** A selection in a field's profile or in the table. A `value` of null is NULL. */
export type FilterSelection =
  | { value: string | null; isExcluded?: boolean }
  | {
      start: string;
      end: string;
      /** True if the field has values on both sides of the range, which therefore implies any range in the filter. */
      isInterior: boolean;
    };

/** Returns the edits that narrow `conditions` to `selection`. A condition on the same field is reused if possible. */
export function buildSelectionEdits(conditions: FilterCondition[], path: Path, selection: FilterSelection): JobEdit[] {
  const field = toConditionField(path);
  const findIndex = (isReusable: (condition: FilterCondition) => boolean) =>
    conditions.findIndex((other) => formatFieldName(other.field) === formatFieldName(field) && isReusable(other));
  function setCondition(operands: Omit<FilterCondition, 'field'>, index = -1): JobEdit[] {
    const isDuplicate = findIndex((other) => JSON.stringify(other) === JSON.stringify({ field, ...operands })) >= 0;
    return isDuplicate
      ? []
      : buildConditionEdits(conditions, index < 0 ? conditions.length : index, { field, ...operands });
  }

  if ('start' in selection)
    return setCondition(
      { gte: selection.start, lt: selection.end },
      selection.isInterior ? findIndex(isRangeCondition) : -1,
    );
  if (selection.value === null) return setCondition({ exists: selection.isExcluded === true });
  const value = escapeParameters(selection.value);
  if (!selection.isExcluded) return setCondition({ eq: value });
  const index = findIndex((other) => ['ne', 'notIn'].includes(listOperators(other).join()));
  const { ne, notIn = ne === undefined ? [] : [ne] } = conditions[index] ?? {};
  return setCondition(index < 0 ? { ne: value } : { notIn: [...new Set([...notIn, value])] }, index);
}

import { compileFilter } from '#shared/filter/evaluate-filter.ts';
import type { ResolvedCondition, ResolvedFilter } from '#shared/filter/resolved-filter.ts';
import { stripConstraints, UNREADABLE } from '#shared/mapping/compare.ts';
import { compileColumnCast } from '#shared/mapping/convert/cast-column.ts';
import type { Mapping } from '#shared/mapping/mapping.ts';
import { type Column, getCellText } from '#shared/model/batch.ts';
import { getInnermostElementType, isNumeric, isTime, type LogicalType } from '#shared/model/logical-type.ts';
import { toPathKey } from '#shared/model/path.ts';

/** Returns whether a value of `sourceType` satisfies the same conditions after its conversion to `targetType`. */
function preservesConditions(sourceType: LogicalType, targetType: LogicalType): boolean {
  const elementType = getInnermostElementType(targetType);
  if (isTime(sourceType)) return elementType.kind === sourceType.kind || isTime(targetType);
  if (isNumeric(sourceType)) return isNumeric(elementType) || elementType.kind === 'string';
  return elementType.kind === sourceType.kind;
}

/** Returns the index of the target field that stores the field of `condition` unchanged, or -1. */
export function findFilteredColumn({ columnPlans, fields }: Mapping, condition: ResolvedCondition): number {
  return columnPlans.fields.findIndex(
    ({ source, transforms, shape, type }, columnIndex) =>
      source !== undefined &&
      toPathKey(source.path) === toPathKey(condition.path) &&
      transforms.length === 0 &&
      shape === undefined &&
      preservesConditions(condition.type, type) &&
      fields.find((field) => field.columnIndex === columnIndex)?.verdict !== 'lossy',
  );
}

/**
 * Compiles a function that returns 1 for each record that matches `filter`, given the records' normalized columns. A
 * record with a value that cannot be compared does not match. `findFilteredColumn` must find every condition's field.
 */
export function compileRecordFilter(
  mapping: Mapping,
  filter: ResolvedFilter,
): (columns: Column[], rowCount: number) => Uint8Array {
  const { timezone } = filter;
  const bindings = filter.conditions.map((condition, conditionIndex) => {
    const columnIndex = findFilteredColumn(mapping, condition);
    const storedType = stripConstraints(mapping.writeSchema.fields[columnIndex]!.type);
    // The operands of a time are resolved for the kind of the source field.
    const type = isTime(storedType) ? stripConstraints(condition.type) : storedType;
    const name = String(conditionIndex);
    return {
      condition: { ...condition, path: [name], root: { name, type }, cellFormat: undefined },
      columnIndex,
      castColumn: type.kind === storedType.kind ? undefined : compileColumnCast(storedType, type, { timezone }),
    };
  });
  const conditions = bindings.map(({ condition }) => condition);
  const evaluateFilter = compileFilter({ ...filter, document: undefined, conditions });
  return (columns, rowCount) => {
    const invalidRows = new Set<number>();
    const boundColumns = bindings.map(({ condition, columnIndex, castColumn }) => {
      const column = columns[columnIndex]!;
      for (let row = 0; row < rowCount; row++)
        if (column.data[column.starts[row]!] === 0 && getCellText(column, row) === UNREADABLE) invalidRows.add(row);
      return [condition.root.name, castColumn?.(column, (row) => void invalidRows.add(row)) ?? column] as const;
    });
    const { rows, problems } = evaluateFilter({ rowCount, columns: new Map(boundColumns) });
    const matches = new Uint8Array(rowCount);
    for (const row of rows) matches[row] = 1;
    for (const row of [...invalidRows, ...problems.map((problem) => problem.row)]) matches[row] = 0;
    return matches;
  };
}

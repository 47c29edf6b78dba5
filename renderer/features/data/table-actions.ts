import {
  getTableCellState,
  getTableCellText,
  NESTED,
  type SampleTable,
  type TableColumn,
} from '#shared/mapping/sample/sample-table.ts';
import { runInBackground } from '#renderer/state/app-store.ts';
import {
  buildSelectionEdits,
  type FilterSelection,
  listRawConditions,
} from '#renderer/state/data/filter-conditions.ts';
import { applyJobEdits, useJob } from '#renderer/state/job/job-store.ts';
import { callRpc } from '#renderer/state/rpc.ts';

export const copyText = (text: string): void => runInBackground(callRpc('copyText', { text }));

/** Narrows the job's filter to `selection`. `column` must be a source column. */
export function filterColumn({ path }: TableColumn, selection: FilterSelection): void {
  applyJobEdits(buildSelectionEdits(listRawConditions(useJob.getState().rawJob), path!, selection));
}

/** Returns whether a filter can compare the values of `column`. A filter applies to source values, and not to objects. */
export const isComparableColumn = ({ path, valueType }: TableColumn): boolean =>
  path !== undefined && valueType.kind !== 'json';

/** Returns a function that filters for or out the value of a cell, or undefined if a filter cannot express the value. */
export function createCellFilter(table: SampleTable, columnIndex: number, row: number) {
  const column = table.columns[columnIndex]!;
  if (!isComparableColumn(column) || getTableCellState(table, columnIndex, row) === NESTED) return undefined;
  return (isExcluded: boolean) =>
    filterColumn(column, { value: getTableCellText(table, columnIndex, row) ?? null, isExcluded });
}

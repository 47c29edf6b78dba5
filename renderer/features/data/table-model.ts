import {
  columnResizingFeature,
  columnSizingFeature,
  createColumnHelper,
  createSortedRowModel,
  rowSortingFeature,
  tableFeatures,
  useTable,
} from '@tanstack/react-table';
import { useMemo } from 'react';
import { getTableCellText, type SampleTable, type TableColumn } from '#shared/mapping/sample/sample-table.ts';
import { createValueComparator } from '#shared/mapping/sample/value-order.ts';

// All sizes are in pixels, and must match data.css.

const MIN_COLUMN_WIDTH = 56;
const MAX_COLUMN_WIDTH = 1200;
const MAX_INITIAL_WIDTH = 280;
/** An object is read in the row's details, so its column shows only its start. */
const MAX_INITIAL_OBJECT_WIDTH = 150;
const CHARACTER_WIDTH = 7.2;
const CELL_PADDING = 18;
/** The width of a header's padding, type icon and sort button. */
const HEADER_FIXED_WIDTH = 54;
/** Longer values are sorted by this prefix. */
const MAX_SORT_BYTES = 1000;

const features = tableFeatures({
  rowSortingFeature,
  sortedRowModel: createSortedRowModel(),
  columnSizingFeature,
  columnResizingFeature,
});
const columnHelper = createColumnHelper<typeof features, { row: number }>();

function estimateColumnWidth({ name, maxByteLength, typeName, valueType }: TableColumn): number {
  const headerWidth = name.length * CHARACTER_WIDTH + HEADER_FIXED_WIDTH;
  const cellWidth = maxByteLength * CHARACTER_WIDTH + CELL_PADDING + (typeName.endsWith('[]') ? 24 : 0);
  const maxCellWidth = valueType.kind === 'json' ? MAX_INITIAL_OBJECT_WIDTH : MAX_INITIAL_WIDTH;
  return Math.ceil(Math.max(Math.min(headerWidth, MAX_INITIAL_WIDTH), Math.min(cellWidth, maxCellWidth)));
}

/** Holds the sort order and the column widths of `table`. Both persist when a new sample replaces `table`. */
export function useTableModel(table: SampleTable) {
  const data = useMemo(() => Array.from({ length: table.rowCount }, (_, row) => ({ row })), [table]);
  const initialWidths = useMemo(() => table.columns.map(estimateColumnWidth), [table]);
  const columns = useMemo(
    () =>
      columnHelper.columns(
        table.columns.map(({ id, valueType }, columnIndex) => {
          const compareValues = createValueComparator(valueType);
          return columnHelper.accessor(
            ({ row }) => getTableCellText(table, columnIndex, row, MAX_SORT_BYTES) ?? undefined,
            {
              id,
              size: initialWidths[columnIndex],
              sortFn: (left, right) => compareValues(left.getValue<string>(id), right.getValue<string>(id)),
            },
          );
        }),
      ),
    [table, initialWidths],
  );
  const model = useTable({
    features,
    columns,
    data,
    defaultColumn: { sortUndefined: 'last', minSize: MIN_COLUMN_WIDTH, maxSize: MAX_COLUMN_WIDTH },
    sortDescFirst: false,
    columnResizeMode: 'onChange',
  });
  const { columnSizing, sorting } = model.state;
  const { rows } = model.getRowModel();
  return {
    model,
    sort: sorting[0],
    /** The table's row index for each displayed row. */
    rowOrder: useMemo(() => rows.map(({ original }) => original.row), [rows]),
    /** The width of each column of the table. */
    widths: useMemo(
      () =>
        table.columns.map(({ id }, columnIndex) =>
          Object.hasOwn(columnSizing, id)
            ? Math.min(Math.max(columnSizing[id]!, MIN_COLUMN_WIDTH), MAX_COLUMN_WIDTH)
            : initialWidths[columnIndex]!,
        ),
      [table, columnSizing, initialWidths],
    ),
  };
}

export type TableModel = ReturnType<typeof useTableModel>;

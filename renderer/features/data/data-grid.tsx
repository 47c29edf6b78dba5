import { useVirtualizer } from '@tanstack/react-virtual';
import { ArrowDown, ArrowUp, CircleMinus, CirclePlus, Copy, PanelRight } from 'lucide-react';
import { type KeyboardEvent, type MouseEvent, useLayoutEffect, useMemo, useRef } from 'react';
import { Separator } from 'react-aria-components';
import type { SampleTable } from '#shared/mapping/sample/sample-table.ts';
import { ContextMenu } from '#renderer/ui/context-menu.tsx';
import { useT } from '#renderer/ui/localization.ts';
import { MenuItem } from '#renderer/ui/menu.tsx';
import {
  type CellPosition,
  formatClipboardText,
  getSelectionBounds,
  HEADER_ROW,
  moveCursor,
  type Selection,
} from './selection.ts';
import { copyText, createCellFilter } from './table-actions.ts';
import { type HeaderActions, HeaderCell } from './table-header.tsx';
import type { TableModel } from './table-model.ts';
import { CURSOR_CELL_ID, type RenderedColumn, ROW_HEIGHT, TableRow } from './table-row.tsx';

// All sizes are in pixels, and must match data.css.
const HEADER_HEIGHT = 28;
const ROW_NUMBER_WIDTH = 52;
const KEYBOARD_RESIZE_STEP = 24;

interface DataGridProps {
  table: SampleTable;
  tableModel: TableModel;
  /** The table's column index for each displayed column. It is not empty. */
  columnOrder: number[];
  selection: Selection;
  onSelect: (selection: Selection) => void;
  onShowPane: (pane: 'field' | 'row') => void;
}

/** Returns the position of the cell that contains `target`. `column` is undefined in a row's number. */
function findCellPosition(target: EventTarget): Partial<CellPosition> {
  const [row, column] = ['row', 'column'].map((name) => {
    const text = (target as Element).closest(`[data-${name}]`)?.getAttribute(`data-${name}`);
    return text ? Number(text) : undefined;
  });
  return { row, column };
}

/** Renders the rows and columns of `table` that are in the viewport, with a spreadsheet's selection and keys. */
export function DataGrid({ table, tableModel, columnOrder, selection, onSelect, onShowPane }: DataGridProps) {
  const t = useT();
  const { model, rowOrder, widths, sort } = tableModel;
  const { cursor, anchor } = selection;
  const scrollerRef = useRef<HTMLDivElement>(null);
  const rowVirtualizer = useVirtualizer({
    count: rowOrder.length,
    getScrollElement: () => scrollerRef.current,
    estimateSize: () => ROW_HEIGHT,
    paddingStart: HEADER_HEIGHT,
    scrollPaddingStart: HEADER_HEIGHT,
    overscan: 3,
  });
  const columnVirtualizer = useVirtualizer({
    horizontal: true,
    count: columnOrder.length,
    getScrollElement: () => scrollerRef.current,
    estimateSize: (column) => widths[columnOrder[column]!]!,
    paddingStart: ROW_NUMBER_WIDTH,
    scrollPaddingStart: ROW_NUMBER_WIDTH,
    overscan: 1,
  });
  useLayoutEffect(() => columnVirtualizer.measure(), [columnVirtualizer, widths, columnOrder]);
  const columnItems = columnVirtualizer.getVirtualItems();
  const columns = useMemo(
    () =>
      columnItems.map(({ index, start, size }): RenderedColumn => ({
        column: index,
        columnIndex: columnOrder[index]!,
        left: start,
        width: size,
      })),
    [columnItems, columnOrder],
  );
  const rowItems = rowVirtualizer.getVirtualItems();
  const problemsByRow = useMemo(() => Map.groupBy(table.problems, ({ row }) => row), [table]);

  const modelRef = useRef(model);
  useLayoutEffect(() => void (modelRef.current = model));
  const headerActions = useMemo(
    (): HeaderActions => ({
      toggleSort: (columnIndex) => modelRef.current.getAllLeafColumns()[columnIndex]!.toggleSorting(),
      startResize: (columnIndex, event) => modelRef.current.getLeafHeaders()[columnIndex]!.getResizeHandler()(event),
    }),
    [],
  );

  const lastCell = { row: rowOrder.length - 1, column: columnOrder.length - 1 };
  const bounds = getSelectionBounds(selection, rowOrder.length);
  const selectCell = (position: CellPosition, isExtending = false) =>
    onSelect({ cursor: position, anchor: isExtending ? anchor : position });

  function copyCells({ firstRow, lastRow, firstColumn, lastColumn }: typeof bounds, includesHeader: boolean): void {
    const columnIndices = columnOrder.slice(firstColumn, lastColumn + 1);
    copyText(formatClipboardText(table, columnIndices, rowOrder.slice(firstRow, lastRow + 1), includesHeader));
  }

  const findCellFilter = ({ row, column }: CellPosition) =>
    row === HEADER_ROW ? undefined : createCellFilter(table, columnOrder[column]!, rowOrder[row]!);

  /** Returns whether the key was handled. */
  function handleKey({ key, code, shiftKey, altKey, ctrlKey, metaKey }: KeyboardEvent): boolean {
    const isCommand = ctrlKey || metaKey;
    const columnIndex = columnOrder[cursor.column]!;
    const { startIndex = 0, endIndex = 0 } = rowVirtualizer.range ?? {};
    const nextCursor = moveCursor(cursor, key, isCommand, Math.max(endIndex - startIndex - 1, 1));
    if (altKey && (key === 'ArrowLeft' || key === 'ArrowRight')) {
      const width = widths[columnIndex]! + (key === 'ArrowLeft' ? -1 : 1) * KEYBOARD_RESIZE_STEP;
      model.setColumnSizing((sizes) => ({ ...sizes, [table.columns[columnIndex]!.id]: width }));
    } else if (nextCursor) {
      const row = Math.min(Math.max(nextCursor.row, HEADER_ROW), lastCell.row);
      const column = Math.min(Math.max(nextCursor.column, 0), lastCell.column);
      selectCell({ row, column }, shiftKey);
      if (row !== HEADER_ROW) rowVirtualizer.scrollToIndex(row);
      columnVirtualizer.scrollToIndex(column);
    } else if (isCommand && code === 'KeyC') copyCells(bounds, shiftKey);
    else if (isCommand && code === 'KeyA') onSelect({ anchor: lastCell, cursor: { row: HEADER_ROW, column: 0 } });
    else if (isCommand || altKey) return false;
    else if (code === 'KeyS') headerActions.toggleSort(columnIndex);
    else if (key === 'Enter') onShowPane(cursor.row === HEADER_ROW ? 'field' : 'row');
    else if (['=', '+', '-'].includes(key)) findCellFilter(cursor)?.(key === '-');
    else return false;
    return true;
  }

  function handleMouseDown({ target, button, shiftKey }: MouseEvent): void {
    const { row, column } = findCellPosition(target);
    if (row === undefined || button !== 0) return;
    if (column !== undefined) selectCell({ row, column }, shiftKey);
    else
      onSelect({ cursor: { row, column: 0 }, anchor: { row: shiftKey ? anchor.row : row, column: lastCell.column } });
    if (row === HEADER_ROW) onShowPane('field');
    else if (column === undefined || (target as Element).closest('[role=gridcell]:has(.element-count)'))
      onShowPane('row');
  }

  function handleMouseOver({ target, buttons }: MouseEvent): void {
    const { row, column } = findCellPosition(target);
    const isDragging = buttons === 1 && document.activeElement === scrollerRef.current;
    if (isDragging && row !== undefined && column !== undefined && !model.state.columnResizing.isResizingColumn)
      selectCell({ row, column }, true);
  }

  function getMenuItems(target: Element) {
    const { row, column } = findCellPosition(target);
    if (row === undefined || column === undefined) return undefined;
    const position = { row, column };
    const isSelected =
      row >= bounds.firstRow && row <= bounds.lastRow && column >= bounds.firstColumn && column <= bounds.lastColumn;
    if (!isSelected) selectCell(position);
    const copiedBounds = isSelected
      ? bounds
      : getSelectionBounds({ cursor: position, anchor: position }, rowOrder.length);
    const filterCell = findCellFilter(position);
    const sortColumn = (desc: boolean) => model.setSorting([{ id: table.columns[columnOrder[column]!]!.id, desc }]);
    return (
      <>
        <MenuItem icon={CirclePlus} hint="+" isDisabled={!filterCell} onAction={() => filterCell?.(false)}>
          {t('data.filterFor')}
        </MenuItem>
        <MenuItem icon={CircleMinus} hint="−" isDisabled={!filterCell} onAction={() => filterCell?.(true)}>
          {t('data.filterOut')}
        </MenuItem>
        <Separator />
        <MenuItem icon={Copy} onAction={() => copyCells(copiedBounds, false)}>
          {t('data.copy')}
        </MenuItem>
        <MenuItem icon={Copy} onAction={() => copyCells(copiedBounds, true)}>
          {t('data.copyWithHeader')}
        </MenuItem>
        <Separator />
        <MenuItem icon={ArrowUp} hint="S" onAction={() => sortColumn(false)}>
          {t('data.sortAscending')}
        </MenuItem>
        <MenuItem icon={ArrowDown} onAction={() => sortColumn(true)}>
          {t('data.sortDescending')}
        </MenuItem>
        <MenuItem
          icon={PanelRight}
          hint="Enter"
          isDisabled={row === HEADER_ROW}
          onAction={() => {
            selectCell(position);
            onShowPane('row');
          }}
        >
          {t('data.showRow')}
        </MenuItem>
      </>
    );
  }

  const isCursorRendered =
    columns.some(({ column }) => column === cursor.column) &&
    (cursor.row === HEADER_ROW || rowItems.some(({ index }) => index === cursor.row));
  const width = columnVirtualizer.getTotalSize();
  return (
    <ContextMenu label={t('data.cellMenu')} getItems={getMenuItems}>
      <div
        ref={scrollerRef}
        className="data-grid"
        role="grid"
        tabIndex={0}
        aria-label={t('data.grid')}
        aria-readonly
        aria-multiselectable
        aria-rowcount={rowOrder.length + 1}
        aria-colcount={columnOrder.length + 1}
        aria-activedescendant={isCursorRendered ? CURSOR_CELL_ID : undefined}
        onKeyDown={(event) => handleKey(event) && event.preventDefault()}
        onMouseDown={handleMouseDown}
        onMouseOver={handleMouseOver}
        onDoubleClick={({ target }) => (target as Element).closest('[role=gridcell]') && onShowPane('row')}
      >
        <div className="data-head" role="row" aria-rowindex={1} data-row={HEADER_ROW} style={{ width }}>
          <div className="data-corner" role="columnheader" aria-colindex={1} aria-label={t('data.rowNumber')}>
            #
          </div>
          {columns.map((renderedColumn) => {
            const tableColumn = table.columns[renderedColumn.columnIndex]!;
            const isCurrent = renderedColumn.column === cursor.column;
            return (
              <HeaderCell
                key={renderedColumn.column}
                {...renderedColumn}
                tableColumn={tableColumn}
                sortDirection={sort?.id !== tableColumn.id ? undefined : sort.desc ? 'descending' : 'ascending'}
                isCurrent={isCurrent}
                isCursor={isCurrent && cursor.row === HEADER_ROW}
                actions={headerActions}
              />
            );
          })}
        </div>
        <div className="data-body" role="rowgroup" style={{ width, height: rowOrder.length * ROW_HEIGHT }}>
          {rowItems.map(({ index }) => {
            const isSelected = index >= bounds.firstRow && index <= bounds.lastRow;
            return (
              <TableRow
                key={index}
                table={table}
                row={rowOrder[index]!}
                position={index}
                columns={columns}
                problems={problemsByRow.get(rowOrder[index]!)}
                firstSelectedColumn={isSelected ? bounds.firstColumn : -1}
                lastSelectedColumn={isSelected ? bounds.lastColumn : -1}
                cursorColumn={index === cursor.row ? cursor.column : -1}
              />
            );
          })}
        </div>
      </div>
    </ContextMenu>
  );
}

import { ArrowDown, ArrowUp, ArrowUpDown } from 'lucide-react';
import { memo, type MouseEvent } from 'react';
import type { TableColumn } from '#shared/mapping/sample/sample-table.ts';
import { useT } from '#renderer/ui/localization.ts';
import { CURSOR_CELL_ID, type RenderedColumn } from './table-row.tsx';
import { TypeIcon } from './type-icon.tsx';

export interface HeaderActions {
  toggleSort: (columnIndex: number) => void;
  startResize: (columnIndex: number, event: MouseEvent) => void;
}

interface HeaderCellProps extends RenderedColumn {
  tableColumn: TableColumn;
  sortDirection?: 'ascending' | 'descending';
  isCurrent: boolean;
  isCursor: boolean;
  actions: HeaderActions;
}

const SORT_ICONS = { ascending: ArrowUp, descending: ArrowDown, none: ArrowUpDown };

export const HeaderCell = memo(function HeaderCell(props: HeaderCellProps) {
  const { tableColumn, column, columnIndex, left, width, sortDirection, isCurrent, isCursor, actions } = props;
  const t = useT();
  const { name, typeName, valueType } = tableColumn;
  const SortIcon = SORT_ICONS[sortDirection ?? 'none'];
  return (
    <div
      id={isCursor ? CURSOR_CELL_ID : undefined}
      role="columnheader"
      aria-label={name}
      aria-colindex={column + 2}
      aria-sort={sortDirection}
      data-column={column}
      data-current={isCurrent || undefined}
      title={`${name}\n${typeName}`}
      style={{ left, width }}
    >
      <TypeIcon type={valueType} />
      <span className="truncate truncate-start grow">
        <bdi>{name}</bdi>
      </span>
      <button
        type="button"
        tabIndex={-1}
        aria-label={t('data.sortBy', { name })}
        title={t('data.sortBy', { name })}
        // The grid keeps the keyboard focus.
        onMouseDown={(event) => event.preventDefault()}
        onClick={() => actions.toggleSort(columnIndex)}
      >
        <SortIcon aria-hidden />
      </button>
      <span
        className="resize-handle"
        onMouseDown={(event) => {
          event.stopPropagation();
          actions.startResize(columnIndex, event);
        }}
      />
    </div>
  );
});

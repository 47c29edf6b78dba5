import { SearchX } from 'lucide-react';
import { memo, useMemo, useState } from 'react';
import type { SampleTable } from '#shared/mapping/sample/sample-table.ts';
import { EmptyState } from '#renderer/ui/empty-state.tsx';
import { useT } from '#renderer/ui/localization.ts';
import { SplitPane } from '#renderer/ui/split-pane.tsx';
import { Tabs } from '#renderer/ui/tabs.tsx';
import { DataGrid } from './data-grid.tsx';
import { FieldProfile } from './field-profile.tsx';
import { RowDetails } from './row-details.tsx';
import { type CellPosition, HEADER_ROW, type Selection } from './selection.ts';
import { useTableModel } from './table-model.ts';

/** A selected cell. Its column is identified by id, so that it stays selected across searches and samples. */
interface SelectedCell {
  row: number;
  columnId?: string;
}

/** Renders the grid, and beside it the profile of the selected field or the selected row. `table` is not empty. */
export const DataPanes = memo(function DataPanes({ table, search }: { table: SampleTable; search: string }) {
  const t = useT();
  const tableModel = useTableModel(table);
  const { rowOrder } = tableModel;
  const [pane, setPane] = useState<'field' | 'row'>('field');
  const [selectedCells, setSelectedCells] = useState<SelectedCell[]>([{ row: 0 }]);
  const columnOrder = useMemo(() => {
    const terms = search
      .toLowerCase()
      .split(/[\s,，]+/)
      .filter(Boolean);
    const isMatch = (name: string) => terms.length === 0 || terms.some((term) => name.toLowerCase().includes(term));
    return table.columns.flatMap(({ name }, columnIndex) => (isMatch(name) ? columnIndex : []));
  }, [table, search]);

  const selection = useMemo((): Selection => {
    const [cursor, anchor = cursor] = selectedCells.map(({ row, columnId }): CellPosition => ({
      row: Math.max(Math.min(row, rowOrder.length - 1), HEADER_ROW),
      column: Math.max(
        columnOrder.findIndex((index) => table.columns[index]!.id === columnId),
        0,
      ),
    }));
    return { cursor: cursor!, anchor: anchor! };
  }, [selectedCells, rowOrder, columnOrder, table]);
  const setSelection = ({ cursor, anchor }: Selection) =>
    setSelectedCells(
      [cursor, anchor].map(({ row, column }) => ({ row, columnId: table.columns[columnOrder[column]!]!.id })),
    );

  if (columnOrder.length === 0) return <EmptyState icon={SearchX} title={t('editor.noMatches')} />;
  const { cursor } = selection;
  const rowPosition = Math.max(cursor.row, 0);
  const inspector = (
    <aside className="data-inspector" aria-label={t('data.details')}>
      <Tabs
        label={t('data.details')}
        value={pane}
        onChange={setPane}
        tabs={[
          {
            id: 'field',
            label: t('data.tab.field'),
            content: <FieldProfile table={table} columnIndex={columnOrder[cursor.column]!} />,
          },
          {
            id: 'row',
            label: t('data.tab.row', { number: rowPosition + 1 }),
            content: (
              <RowDetails
                table={table}
                row={rowOrder[rowPosition]!}
                columnOrder={columnOrder}
                cursorColumn={cursor.column}
              />
            ),
          },
        ]}
      />
    </aside>
  );
  return (
    <SplitPane id="data-inspector" side="right" size={290} minSize={240} pane={inspector}>
      <DataGrid
        table={table}
        tableModel={tableModel}
        columnOrder={columnOrder}
        selection={selection}
        onSelect={setSelection}
        onShowPane={setPane}
      />
    </SplitPane>
  );
});

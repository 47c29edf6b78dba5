import { useVirtualizer } from '@tanstack/react-virtual';
import { CircleMinus, CirclePlus, Copy } from 'lucide-react';
import { memo, useEffect, useRef } from 'react';
import { getTableCellState, NESTED, type SampleTable } from '#shared/mapping/sample/sample-table.ts';
import { IconButton } from '#renderer/ui/button.tsx';
import { EmptyValue } from '#renderer/ui/empty-value.tsx';
import { useT } from '#renderer/ui/localization.ts';
import { indentJson } from './format-json.ts';
import { getDisplayText } from './selection.ts';
import { copyText, createCellFilter } from './table-actions.ts';

const ESTIMATED_ENTRY_HEIGHT = 46;
const MAX_VALUE_BYTES = 20_000;

interface FieldEntryProps {
  table: SampleTable;
  row: number;
  columnIndex: number;
}

function FieldEntry({ table, row, columnIndex }: FieldEntryProps) {
  const t = useT();
  const { name } = table.columns[columnIndex]!;
  const text = getDisplayText(table, columnIndex, row, MAX_VALUE_BYTES);
  const isNested = getTableCellState(table, columnIndex, row) === NESTED;
  const filterCell = createCellFilter(table, columnIndex, row);
  const problem = table.problems.find((candidate) => candidate.row === row && candidate.columnIndex === columnIndex);
  const copyValue = () => copyText(getDisplayText(table, columnIndex, row) ?? '');
  return (
    <>
      <div className="row-entry-name row">
        <span className="truncate grow" title={name}>
          {name}
        </span>
        {filterCell && (
          <>
            <IconButton size="small" icon={CirclePlus} label={t('data.filterFor')} onPress={() => filterCell(false)} />
            <IconButton size="small" icon={CircleMinus} label={t('data.filterOut')} onPress={() => filterCell(true)} />
          </>
        )}
        {text && <IconButton size="small" icon={Copy} label={t('data.copy')} onPress={copyValue} />}
      </div>
      {text ? <pre>{isNested ? indentJson(text) : text}</pre> : !problem && <EmptyValue text={text} />}
      {problem && (
        <p className="small toned" data-tone="danger">
          {t(problem.reason)}
        </p>
      )}
    </>
  );
}

interface RowDetailsProps {
  table: SampleTable;
  row: number;
  /** The table's column index for each displayed column. `cursorColumn` is a position in it. */
  columnOrder: number[];
  cursorColumn: number;
}

/** Lists every displayed field of one row, with nested values indented. It follows the grid's cursor. */
export const RowDetails = memo(function RowDetails({ table, row, columnOrder, cursorColumn }: RowDetailsProps) {
  const t = useT();
  const scrollerRef = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: columnOrder.length,
    getScrollElement: () => scrollerRef.current,
    estimateSize: () => ESTIMATED_ENTRY_HEIGHT,
    overscan: 4,
    // Entries are measured during a commit, in which React cannot flush.
    useFlushSync: false,
  });
  useEffect(() => virtualizer.scrollToIndex(cursorColumn), [virtualizer, cursorColumn]);
  const rowProblem = table.problems.find((problem) => problem.row === row && problem.columnIndex === undefined);
  return (
    <div className="row-details">
      {rowProblem && (
        <p className="small toned" data-tone="danger">
          {t(rowProblem.reason)}
        </p>
      )}
      <div ref={scrollerRef} role="group" tabIndex={0} aria-label={t('data.rowValues')}>
        <ul style={{ height: virtualizer.getTotalSize() }}>
          {virtualizer.getVirtualItems().map(({ index, start }) => (
            <li
              key={index}
              ref={virtualizer.measureElement}
              data-index={index}
              data-current={index === cursorColumn || undefined}
              style={{ top: start }}
            >
              <FieldEntry table={table} row={row} columnIndex={columnOrder[index]!} />
            </li>
          ))}
        </ul>
      </div>
    </div>
  );
});

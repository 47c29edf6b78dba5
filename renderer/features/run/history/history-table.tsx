import {
  createColumnHelper,
  createSortedRowModel,
  rowSortingFeature,
  sortFn_alphanumeric,
  sortFn_text,
  tableFeatures,
  useTable,
} from '@tanstack/react-table';
import { ArrowDown, ArrowUp } from 'lucide-react';
import { useLayoutEffect, useRef, useState } from 'react';
import { Cell, Column, Row, Table, TableBody, TableHeader } from 'react-aria-components';
import type { Attempt } from '#shared/model/attempt.ts';
import { getElapsedMs, getWrittenKind } from '#shared/model/run-metrics.ts';
import { showAttempt } from '#renderer/state/attempts-store.ts';
import { Button } from '#renderer/ui/button.tsx';
import { useFormat, useT } from '#renderer/ui/localization.ts';
import { DatasetName, isModeVisible } from '../run-labels.tsx';
import { AttemptBadge, formatParameters, getAttemptReason, getAttemptViewModel } from './attempt-status.tsx';

const PAGE_SIZE = 100;
/** A narrower table shows the source above the target, and the time taken below the start time. */
const MIN_WIDE_TABLE_WIDTH = 940;

/** The sort value of each column. The initial order is ascending for text and descending for numbers. */
const SORT_VALUES = {
  status: (attempt) => getAttemptViewModel(attempt).state,
  job: (attempt) => `${attempt.jobName ?? ''} ${formatParameters(attempt)}`,
  from: ({ receipt, blocked }) => (receipt ?? blocked).from?.name ?? '',
  to: ({ receipt, blocked }) => (receipt ?? blocked).to?.name ?? '',
  written: ({ receipt }) => receipt?.written ?? -1,
  rejected: ({ receipt }) => receipt?.rejected ?? -1,
  time: ({ receipt }) => (receipt ? getElapsedMs(receipt) : -1),
  started: ({ startedAt }) => Date.parse(startedAt),
} satisfies Record<string, (attempt: Attempt) => string | number>;
const COLUMN_IDS = Object.keys(SORT_VALUES) as (keyof typeof SORT_VALUES)[];
const COMPACT_COLUMN_IDS = COLUMN_IDS.filter((id) => id !== 'from' && id !== 'time');

const features = tableFeatures({
  rowSortingFeature,
  sortedRowModel: createSortedRowModel(),
  sortFns: { alphanumeric: sortFn_alphanumeric, text: sortFn_text },
});
const columnHelper = createColumnHelper<typeof features, Attempt>();
const columns = columnHelper.columns(
  COLUMN_IDS.map((id) => columnHelper.accessor((attempt): unknown => SORT_VALUES[id](attempt), { id })),
);

/** Lists `attempts`, newest first by default. Pressing a column header changes the sort order. */
export function HistoryTable({ attempts }: { attempts: Attempt[] }) {
  const t = useT();
  const [visibleCount, setVisibleCount] = useState(PAGE_SIZE);
  const containerRef = useRef<HTMLDivElement>(null);
  const [isCompact, setIsCompact] = useState(false);
  // Columns are omitted, not hidden with CSS, because the arrow keys would stop at a hidden cell.
  useLayoutEffect(() => {
    const container = containerRef.current!;
    const observer = new ResizeObserver(() => setIsCompact(container.clientWidth < MIN_WIDE_TABLE_WIDTH));
    observer.observe(container);
    return () => observer.disconnect();
  }, []);
  const table = useTable({
    features,
    columns,
    data: attempts,
    getRowId: ({ id }) => id,
    enableSortingRemoval: false,
    initialState: { sorting: [{ id: 'started', desc: true }] },
  });
  const [sortColumn] = table.state.sorting;
  const SortIcon = sortColumn?.desc ? ArrowDown : ArrowUp;
  const { rows } = table.getRowModel();
  return (
    <div ref={containerRef} className="stack">
      <Table
        key={String(isCompact)}
        data-compact={isCompact || undefined}
        className="data-table history"
        aria-label={t('menu.history')}
        sortDescriptor={
          sortColumn && { column: sortColumn.id, direction: sortColumn.desc ? 'descending' : 'ascending' }
        }
        onSortChange={({ column }) => table.getColumn(String(column))?.toggleSorting()}
        onRowAction={(id) => showAttempt(table.getRow(String(id)).original)}
      >
        <TableHeader>
          {(isCompact ? COMPACT_COLUMN_IDS : COLUMN_IDS).map((columnId) => (
            <Column
              key={columnId}
              id={columnId}
              allowsSorting
              data-column={columnId}
              isRowHeader={['job', 'from', 'to'].includes(columnId)}
            >
              {t(`history.column.${isCompact && columnId === 'to' ? 'transfer' : columnId}`)}
              {sortColumn?.id === columnId && <SortIcon aria-hidden />}
            </Column>
          ))}
        </TableHeader>
        <TableBody renderEmptyState={() => <span className="faint">{t('catalog.noMatch')}</span>}>
          {rows.slice(0, visibleCount).map(({ id, original }) => (
            <HistoryRow key={id} attempt={original} isCompact={isCompact} />
          ))}
        </TableBody>
      </Table>
      {rows.length > visibleCount && (
        <Button onPress={() => setVisibleCount(visibleCount + PAGE_SIZE)}>
          {t('catalog.more', { count: rows.length - visibleCount })}
        </Button>
      )}
    </div>
  );
}

function HistoryRow({ attempt, isCompact }: { attempt: Attempt; isCompact: boolean }) {
  const t = useT();
  const format = useFormat();
  const { id, jobName, jobFile, startedAt, receipt, blocked } = attempt;
  const { from, to } = receipt ?? blocked;
  const parameters = formatParameters(attempt);
  const reason = blocked && getAttemptReason(attempt, t);
  const duration = receipt && format.duration(getElapsedMs(receipt));
  return (
    <Row id={id} textValue={jobName ?? to?.name}>
      <Cell>
        <AttemptBadge attempt={attempt} />
        <div className="faint small">
          {blocked?.dryRun && t('run.status.dryRun')}
          {receipt &&
            (receipt.replayOf ? t('runs.isReplay') : isModeVisible(receipt) && t(`editor.mode.${receipt.mode}`))}
        </div>
      </Cell>
      <Cell data-column="job">
        <div className={jobName ? 'history-job' : 'history-job faint'} title={jobFile ?? jobName}>
          {jobName ?? t('history.noJobFile')}
        </div>
        {parameters && (
          <div className="truncate mono small muted" title={parameters}>
            {parameters}
          </div>
        )}
      </Cell>
      {!isCompact && <Cell>{from && <DatasetName dataset={from} />}</Cell>}
      <Cell data-column="to">
        {isCompact && from && <DatasetName dataset={from} />}
        {to && <DatasetName dataset={to} />}
      </Cell>
      {receipt ? (
        <>
          <Cell data-column="written">
            {format.number(receipt.written)}
            {getWrittenKind(receipt) !== 'written' && (
              <div className="faint small">{t(`runs.count.${getWrittenKind(receipt)}`)}</div>
            )}
          </Cell>
          <Cell data-column="rejected" className={receipt.rejected > 0 ? 'toned' : 'faint'} data-tone="warning">
            {format.number(receipt.rejected)}
          </Cell>
        </>
      ) : (
        <Cell colSpan={2}>
          <div className="history-reason small muted" title={reason}>
            {reason}
          </div>
        </Cell>
      )}
      {!isCompact && <Cell data-column="time">{duration}</Cell>}
      <Cell data-column="started" className="muted">
        <time dateTime={startedAt} title={format.dateTime(startedAt)}>
          {format.shortDateTime(startedAt)}
        </time>
        {isCompact && <div className="faint small">{duration}</div>}
      </Cell>
    </Row>
  );
}

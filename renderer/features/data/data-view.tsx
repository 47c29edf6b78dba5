import { Table2 } from 'lucide-react';
import { memo, useEffect, useRef, useState } from 'react';
import type { SampleTable } from '#shared/mapping/sample/sample-table.ts';
import { useConvertedTable, useSourceTable } from '#renderer/state/data/sample-tables.ts';
import { refreshSource, useSourceState } from '#renderer/state/data/source-context.ts';
import { useSourceCount } from '#renderer/state/data/source-count.ts';
import { useSampleResults } from '#renderer/state/job/sample-store.ts';
import { useEditorView } from '#renderer/state/mapping/view-store.ts';
import { Badge } from '#renderer/ui/badge.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { isImeComposing } from '#renderer/ui/draft-field.tsx';
import { EmptyState } from '#renderer/ui/empty-state.tsx';
import { SearchField } from '#renderer/ui/field.tsx';
import { useFormat, useT } from '#renderer/ui/localization.ts';
import { ErrorPanel } from '#renderer/ui/notice.tsx';
import { SampleAge } from '#renderer/ui/sample-age.tsx';
import { SegmentedControl } from '#renderer/ui/select.tsx';
import { Spinner } from '#renderer/ui/spinner.tsx';
import { DataPanes } from './data-panes.tsx';
import './data.css';

/**
 * Returns `table`, or while it is undefined, the previous table with the same `key`. That keeps the grid's sort order,
 * selection and focus while a changed filter is sampled, and never shows the rows of another source.
 */
function usePreviousTable(table: SampleTable | undefined, key: string): SampleTable | undefined {
  const [previous, setPrevious] = useState({ table, key });
  if (table && table !== previous.table) setPrevious({ table, key });
  return table ?? (previous.key === key ? previous.table : undefined);
}

/** States the size of the sample, how its rows were selected, and its age. */
function SampleStatus() {
  const t = useT();
  const format = useFormat();
  const { sample, request, readInput } = useSourceState();
  const count = useSourceCount();
  if (!sample) {
    return (
      request.isPending && (
        <>
          <Spinner />
          <span className="muted truncate">{t(request.activity ?? 'editor.sampling')}</span>
          <Button variant="link" size="small" onPress={request.cancel}>
            {t('ui.cancel')}
          </Button>
        </>
      )
    );
  }
  const { batches, method = 'first' } = sample.sample;
  const rowCount = batches.reduce((total, batch) => total + batch.rowCount, 0);
  // Unless the server counts the matches, the filter was applied to a limited number of rows.
  const isFilteredSample = readInput?.from.filter && !count.isExact && !count.request.isPending;
  const kind = count.isExact && count.rowCount === rowCount ? 'all' : isFilteredSample ? 'matches' : method;
  return (
    <>
      <strong className="numeric truncate">
        {t(`data.sample.${kind}`, { count: rowCount, rows: format.number(rowCount) })}
      </strong>
      <SampleAge sampledAtMs={sample.sampledAtMs} isRefreshing={request.isPending} onRefresh={refreshSource} />
    </>
  );
}

function NoRows() {
  const t = useT();
  const { readInput } = useSourceState();
  const isEmpty = useSourceCount().rowCount === 0 || !readInput?.from.filter;
  return (
    <EmptyState
      icon={Table2}
      title={t('data.noRows')}
      text={t(isEmpty ? 'editor.preview.empty' : 'data.noSampledRows')}
    />
  );
}

/** Shows the sample as rows, with the source's values or, if `hasMapping`, the converted values. */
export const DataView = memo(function DataView({ hasMapping }: { hasMapping: boolean }) {
  const t = useT();
  const { request, datasetKey, sample } = useSourceState();
  const valueKind = useEditorView((view) => (hasMapping ? view.dataValues : 'source'));
  const [sourceTable, convertedTable] = [useSourceTable(), useConvertedTable()];
  const currentTable = valueKind === 'source' ? sourceTable : convertedTable;
  const tableKey = `${valueKind}:${datasetKey}`;
  const table = usePreviousTable(currentTable, tableKey);
  const workerError = useSampleResults((results) => (results.sourceSample === sample ? results.error : undefined));
  const [search, setSearch] = useState('');
  const searchInputRef = useRef<HTMLInputElement>(null);
  useEffect(() => {
    function focusSearch({ code, ctrlKey, metaKey, target }: KeyboardEvent) {
      if (code === 'KeyF' && (ctrlKey || metaKey) && !(target as Element).closest('[role=dialog]'))
        searchInputRef.current?.focus();
    }
    addEventListener('keydown', focusSearch);
    return () => removeEventListener('keydown', focusSearch);
  }, []);
  const rejectCount = new Set(convertedTable?.problems.map(({ row }) => row)).size;

  function renderContent() {
    if (request.error) return <EmptyState icon={Table2} title={t('editor.noSample')} />;
    if (workerError && !currentTable) return <ErrorPanel error={workerError} />;
    if (!table) return <EmptyState icon="busy" title={t('editor.sampling')} log={request.log} />;
    if (table.rowCount === 0) return <NoRows />;
    return <DataPanes key={tableKey} table={table} search={search} />;
  }

  return (
    <div className="data-view">
      <div className="data-toolbar row">
        <div className="sample-status row grow" role="status" aria-label={t('data.scope.sample')}>
          <SampleStatus />
        </div>
        {valueKind === 'converted' && rejectCount > 0 && (
          <Badge tone="danger">{t('data.rejectCount', { count: rejectCount })}</Badge>
        )}
        <SegmentedControl
          aria-label={t('data.values')}
          options={[
            { id: 'source', label: t('data.values.source') },
            { id: 'converted', label: t('data.values.converted'), isDisabled: !hasMapping },
          ]}
          value={valueKind}
          onChange={(dataValues) => useEditorView.setState({ dataValues })}
        />
        <div className="data-search" onKeyDownCapture={(event) => isImeComposing(event) && event.stopPropagation()}>
          <SearchField label={t('data.search')} inputRef={searchInputRef} value={search} onChange={setSearch} />
        </div>
      </div>
      <div className="data-content" aria-busy={!currentTable && !request.error}>
        {renderContent()}
      </div>
    </div>
  );
});

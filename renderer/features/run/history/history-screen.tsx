import { History, Trash2 } from 'lucide-react';
import { useCallback, useEffect, useMemo, useState } from 'react';
import type { Attempt } from '#shared/model/attempt.ts';
import { type ErrorRecord, toErrorRecord } from '#shared/model/errors.ts';
import type { Output } from '#shared/rpc/contract.ts';
import { loadLastAttempts } from '#renderer/state/attempts-store.ts';
import { callRpc } from '#renderer/state/rpc.ts';
import { startPolling } from '#renderer/state/run-store.ts';
import { Button } from '#renderer/ui/button.tsx';
import { EmptyState } from '#renderer/ui/empty-state.tsx';
import { SearchField } from '#renderer/ui/field.tsx';
import { type TranslateMessage, useT } from '#renderer/ui/localization.ts';
import { ErrorPanel, Notice } from '#renderer/ui/notice.tsx';
import { formatParameters, getAttemptViewModel } from './attempt-status.tsx';
import { HistoryTable } from './history-table.tsx';
import { PruneDialog } from './prune-dialog.tsx';
import { RetentionSelect } from './retention-select.tsx';
import './history.css';

const POLL_INTERVAL_MS = 3000;

function getSearchText(attempt: Attempt, t: TranslateMessage): string {
  const { from, to } = attempt.receipt ?? attempt.blocked;
  const status = t(getAttemptViewModel(attempt).labelCode);
  const datasets = [from?.connection, from?.name, to?.connection, to?.name];
  return [attempt.id, status, attempt.jobName, formatParameters(attempt), ...datasets].join(' ').toLowerCase();
}

export function HistoryScreen() {
  const t = useT();
  const [history, setHistory] = useState<Output<'listAttempts'>>();
  const [error, setError] = useState<ErrorRecord>();
  const [filter, setFilter] = useState('');
  const [isPruning, setIsPruning] = useState(false);
  const attempts = useMemo(
    () => history?.attempts.filter((attempt) => getSearchText(attempt, t).includes(filter.trim().toLowerCase())) ?? [],
    [history, filter, t],
  );
  const loadHistory = useCallback(
    () =>
      callRpc('listAttempts', {}).then(
        (loadedHistory) => (setHistory(loadedHistory), setError(undefined)),
        (loadError: unknown) => setError(toErrorRecord(loadError)),
      ),
    [],
  );
  // Polls, because the CLI adds runs to the same history without notifying this window.
  useEffect(() => startPolling(POLL_INTERVAL_MS, loadHistory), [loadHistory]);

  if (!history && !error) return <EmptyState icon="busy" title={t('catalog.loading')} />;
  if (history?.attempts.length === 0 && history.unreadable.length === 0) {
    return <EmptyState icon={History} title={t('history.none')} text={t('history.noneText')} />;
  }
  return (
    <div className="page history-page">
      <header className="row">
        <h1 className="page-title grow">{t('menu.history')}</h1>
        <RetentionSelect />
        <SearchField className="history-filter" label={t('history.filter')} value={filter} onChange={setFilter} />
        <Button icon={Trash2} onPress={() => setIsPruning(true)}>
          {t('history.prune')}
        </Button>
      </header>
      {isPruning && (
        <PruneDialog
          onPruned={() => Promise.all([loadHistory(), loadLastAttempts()])}
          onClose={() => setIsPruning(false)}
        />
      )}
      {error && <ErrorPanel error={error} />}
      {history?.unreadable.map((message, index) => (
        <Notice key={index} tone="warning">
          {t(message)}
        </Notice>
      ))}
      <HistoryTable attempts={attempts} />
    </div>
  );
}

import { useEffect, useState } from 'react';
import { type ErrorRecord, toErrorRecord } from '#shared/model/errors.ts';
import { runInBackground } from '#renderer/state/app-store.ts';
import { selectField } from '#renderer/state/job/job-store.ts';
import { type RunView, loadRun, startPolling, useRuns } from '#renderer/state/run-store.ts';
import { openRunJob } from '#renderer/state/saved-jobs/saved-jobs-store.ts';
import { Badge } from '#renderer/ui/badge.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { CodeBlock, Collapsible } from '#renderer/ui/collapsible.tsx';
import { DriftList } from '#renderer/ui/drift-list.tsx';
import { EmptyState } from '#renderer/ui/empty-state.tsx';
import { useFormat, useT } from '#renderer/ui/localization.ts';
import { ErrorPanel, Notice } from '#renderer/ui/notice.tsx';
import { AcceptRunLoss } from './accept-run-loss.tsx';
import { FindingList } from './finding-list.tsx';
import { ReceiptCard } from './receipt-card.tsx';
import { RejectGroups } from './reject-groups.tsx';
import { RunControls } from './run-controls.tsx';
import { ModeBadge, TransferTitle, StatusBadge } from './run-labels.tsx';
import { RunOutcome } from './run-outcome.tsx';
import { ProgressCard } from './run-progress.tsx';
import { ThroughputCard } from './throughput-card.tsx';

const MAX_VISIBLE_SPLITS = 500;

export function RunScreen({ runId }: { runId: string }) {
  const t = useT();
  const runView = useRuns((state) => state.runs[runId]);
  const isLocal = useRuns((state) => state.localRunIds.includes(runId));
  const [error, setError] = useState<ErrorRecord>();
  const status = runView?.receipt.status;
  const hasStarted = runView?.phase !== 'prepare';
  useEffect(() => {
    const reloadRun = () => loadRun(runId).catch((loadError: unknown) => setError(toErrorRecord(loadError)));
    // Polls a CLI run, because it sends no events to this window.
    return status === 'running' && !isLocal ? startPolling(1000, reloadRun) : void reloadRun();
  }, [runId, status, isLocal, hasStarted]);

  if (runView) return <RunPage runView={runView} isLocal={isLocal} />;
  if (!error || isLocal) return <EmptyState icon="busy" title={t('runs.starting')} />;
  return (
    <div className="page">
      <ErrorPanel error={error} />
    </div>
  );
}

function RunPage({ runView, isLocal }: { runView: RunView; isLocal: boolean }) {
  const t = useT();
  const format = useFormat();
  const { receipt, job, splits, log } = runView;
  const isRunning = receipt.status === 'running';
  const showField = (field: string) => job && runInBackground(openRunJob(job).then(() => selectField(field)));
  return (
    <div className="page run-screen">
      <header className="run-header">
        <div className="grow">
          <h1 className="page-title">
            <TransferTitle from={receipt.from} to={receipt.to} />
          </h1>
          <div className="row muted run-summary">
            <span role="status" aria-label={t('history.column.status')} className="row">
              <StatusBadge receipt={receipt} paused={runView.paused} />
            </span>
            <ModeBadge to={receipt.to} mode={receipt.mode} />
            {receipt.replayOf && <Badge title={receipt.replayOf}>{t('runs.isReplay')}</Badge>}
            {receipt.dryRun && receipt.status !== 'done' && <Badge>{t('run.status.dryRun')}</Badge>}
            <span className="truncate">{format.dateTime(receipt.startedAt)}</span>
            <code className="faint truncate">{receipt.run}</code>
          </div>
        </div>
        <RunControls runView={runView} isLocal={isLocal} />
      </header>

      <RunOutcome runView={runView} isLocal={isLocal} />
      <FindingList
        findings={[...(receipt.blockers ?? []), ...receipt.warnings]}
        onShowField={showField}
        renderAcceptAction={(code) => job && <AcceptRunLoss job={job} code={code} />}
      />
      {receipt.drift && (
        <Notice tone="info">
          <div className="finding">
            <p className="grow">{t('editor.drift', { count: receipt.drift.changes.length })}</p>
            {job && (
              <Button variant="link" size="small" onPress={() => runInBackground(openRunJob(job))}>
                {t('drift.review')}
              </Button>
            )}
          </div>
          <DriftList drift={receipt.drift} />
        </Notice>
      )}
      <ProgressCard runView={runView} />
      {receipt.rejected > 0 && <RejectGroups runView={runView} onShowField={showField} />}
      <div className="run-columns">
        {(isRunning || runView.throughput.length > 2) && <ThroughputCard runView={runView} />}
        {!isRunning && <ReceiptCard runView={runView} />}
      </div>

      <div className="stack">
        {splits.length > 1 && (
          <Collapsible
            title={t('runs.splits', {
              done: splits.filter(({ state }) => state === 'done').length,
              all: splits.length,
            })}
          >
            <table className="data-table">
              <thead>
                <tr>
                  <th>{t('runs.split')}</th>
                  <th>{t('history.column.status')}</th>
                  <th>{t('runs.count.read')}</th>
                  <th>{t('runs.restarts')}</th>
                </tr>
              </thead>
              <tbody>
                {splits.slice(0, MAX_VISIBLE_SPLITS).map(({ id, state, read, restartCount }) => (
                  <tr key={id}>
                    <td className="mono">{id}</td>
                    <td>{t(`runs.split.${state === 'reading' && !isRunning ? 'stopped' : state}`)}</td>
                    <td>{format.number(read)}</td>
                    <td>{restartCount}</td>
                  </tr>
                ))}
              </tbody>
            </table>
          </Collapsible>
        )}
        {log.length > 0 && (
          <Collapsible title={t('runs.log')}>
            <CodeBlock>{log.join('\n')}</CodeBlock>
          </Collapsible>
        )}
        {job && (
          <Collapsible title={t('runs.snapshot')}>
            <CodeBlock>
              {[...Object.entries(job.params).map(([name, value]) => `# ${name} = ${value}`), job.text].join('\n')}
            </CodeBlock>
          </Collapsible>
        )}
      </div>
    </div>
  );
}

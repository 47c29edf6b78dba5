import { Download, FolderOpen, RotateCw } from 'lucide-react';
import { runInBackground } from '#renderer/state/app-store.ts';
import { callRpc } from '#renderer/state/rpc.ts';
import { type RunView, openRunPreflight } from '#renderer/state/run-store.ts';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { CodeBlock, Collapsible } from '#renderer/ui/collapsible.tsx';
import { useFormat, useT } from '#renderer/ui/localization.ts';

export function RejectGroups({ runView, onShowField }: { runView: RunView; onShowField: (field: string) => void }) {
  const t = useT();
  const format = useFormat();
  const { run, status, mode, dryRun, prunedAt, rejectsDeliveredBy } = runView.receipt;
  const canReplay =
    mode !== 'sync' && !dryRun && !prunedAt && (status === 'done' || (status === 'failed' && mode !== 'replace'));
  const leadCode = canReplay || status === 'running' ? 'rejects.lead' : 'rejects.leadRunAgain';
  const problemCount = runView.rejectGroups.reduce((sum, { count }) => sum + count, 0);
  const summaryMessage = rejectsDeliveredBy
    ? { code: 'summary.rejectsDelivered' as const, params: { run: rejectsDeliveredBy } }
    : leadCode;
  return (
    <section className="card stack" aria-label={t('rejects.title')}>
      <div className="row">
        <h2>{t('rejects.title')}</h2>
        <span className="muted grow truncate">{t(prunedAt ? 'summary.rejectsPruned' : summaryMessage)}</span>
        {status !== 'running' && !prunedAt && (
          <>
            <IconButton
              size="small"
              icon={FolderOpen}
              label={t('rejects.showFile')}
              onPress={() => runInBackground(callRpc('showRejectsFile', { run }))}
            />
            <Button
              size="small"
              icon={Download}
              onPress={() => runInBackground(callRpc('exportRun', { run, kind: 'rejects' }))}
            >
              {t('rejects.save')}
            </Button>
          </>
        )}
        {canReplay && (
          <Button
            size="small"
            variant={rejectsDeliveredBy ? undefined : 'primary'}
            icon={RotateCw}
            onPress={() => openRunPreflight('replay', run)}
          >
            {t('rejects.replay')}
          </Button>
        )}
      </div>
      <ul>
        {runView.rejectGroups.map(({ field, reason, count, examples }) => (
          <li key={`${field} ${reason.code}`} className="reject-group">
            <strong className="numeric toned" data-tone="warning">
              {format.number(count)}
            </strong>
            <code className="truncate" title={field}>
              {field ?? t('rejects.wholeRow')}
            </code>
            <div>
              <p>{t(reason)}</p>
              {examples.length > 0 && (
                <Collapsible title={t('rejects.examples')}>
                  {examples.map((example, index) => (
                    <div key={index}>
                      <p className="muted">
                        {example.key !== null && <code>{example.key}: </code>}
                        {t(example.reason)}
                      </p>
                      {example.detail && <CodeBlock>{example.detail}</CodeBlock>}
                    </div>
                  ))}
                </Collapsible>
              )}
            </div>
            {field !== undefined && (
              <Button variant="link" size="small" onPress={() => onShowField(field)}>
                {t('runs.showField')}
              </Button>
            )}
          </li>
        ))}
      </ul>
      {problemCount > runView.receipt.rejected && <p className="faint small">{t('rejects.severalProblems')}</p>}
    </section>
  );
}

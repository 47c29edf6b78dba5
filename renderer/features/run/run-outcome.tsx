import { getShortName } from '#shared/connectors/local-paths.ts';
import type { MessageCode } from '#shared/i18n/message.ts';
import { isRunTimeLoss } from '#shared/model/accepted-losses.ts';
import { formatSyncCounts } from '#shared/model/run-metrics.ts';
import { hasReadNoRows } from '#shared/model/run.ts';
import type { RunView } from '#renderer/state/run-store.ts';
import { CodeBlock, Collapsible } from '#renderer/ui/collapsible.tsx';
import { useFormat, useRowCountFormatter, useT } from '#renderer/ui/localization.ts';
import { Notice } from '#renderer/ui/notice.tsx';
import { AcceptRunLoss } from './accept-run-loss.tsx';
import { getRunViewModel } from './run-labels.tsx';

/** Summarizes how the run ended and the resulting state of the target. */
export function RunOutcome({ runView: { receipt, paused, job }, isLocal }: { runView: RunView; isLocal: boolean }) {
  const t = useT();
  const formatRowCount = useRowCountFormatter();
  const format = useFormat();
  const { state, tone } = getRunViewModel(receipt, paused);
  const { error, targetStateMessage, written, rejected, skipped, verified, resumable, to } = receipt;
  if (state === 'running') return !isLocal && <Notice tone="info">{t('runs.elsewhere')}</Notice>;

  const messageParams = {
    written: formatRowCount(written),
    rejected: formatRowCount(rejected),
    converted: formatRowCount(skipped),
    name: getShortName(to),
  };
  const isDone = state === 'done' || state === 'rejects';
  const headline: MessageCode =
    isDone && receipt.mode === 'delete'
      ? `runs.outcome.delete.${state}`
      : `runs.outcome.${error?.class === 'usage' && !resumable ? 'refused' : state}`;
  const syncCounts = isDone && formatSyncCounts(receipt, format.number);
  const headlineText = syncCounts
    ? t('runs.outcome.sync', { ...syncCounts, name: messageParams.name, rejected: format.number(rejected) })
    : t(headline, messageParams);
  return (
    <Notice tone={isDone && !verified ? 'warning' : tone}>
      <p>
        <strong>{headlineText}</strong> {isDone && t(verified ? 'runs.outcome.verified' : 'runs.outcome.unverified')}
        {state === 'interrupted' && `${t('runs.outcome.lastSaved')} `}
        {error && error.class !== 'cancelled' && t(error)}
      </p>
      {hasReadNoRows(receipt) && <p>{t('run.noRowsRead')}</p>}
      {(targetStateMessage || resumable) && (
        <p>
          {targetStateMessage && t(targetStateMessage)} {resumable && t('runs.outcome.resumable')}
        </p>
      )}
      {error && job && isRunTimeLoss(error) && <AcceptRunLoss job={job} code={error.code} />}
      {error?.detail && (
        <Collapsible title={t('ui.serverWords')}>
          <CodeBlock>{error.detail}</CodeBlock>
        </Collapsible>
      )}
    </Notice>
  );
}

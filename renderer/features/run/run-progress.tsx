import { Circle, CircleCheck, CirclePause, CircleX } from 'lucide-react';
import { Fragment } from 'react';
import { ProgressBar } from 'react-aria-components';
import { getElapsedMs, getCompletedFraction, getPendingCount, getWrittenKind } from '#shared/model/run-metrics.ts';
import { type Phase, PHASES, type Receipt } from '#shared/model/run.ts';
import type { RunView } from '#renderer/state/run-store.ts';
import { CodeBlock } from '#renderer/ui/collapsible.tsx';
import { useFormat, useRowCountFormatter, useT } from '#renderer/ui/localization.ts';
import { Spinner } from '#renderer/ui/spinner.tsx';
import { getRunViewModel } from './run-labels.tsx';

const LOG_TAIL_LINE_COUNT = 4;

export function ProgressCard({ runView }: { runView: RunView }) {
  const t = useT();
  const { receipt, activity, log, phase, retryCause } = runView;
  const isWaitingForServer = receipt.status === 'running' && activity && phase !== 'transfer';
  return (
    <section className="card run-progress" aria-label={t('runs.progress')}>
      <Counters receipt={receipt} />
      {receipt.status !== 'done' && <RunProgressBar runView={runView} showsDetails />}
      <ol className="phases">
        {PHASES.map((phaseName) => (
          <PhaseTimer key={phaseName} runView={runView} phase={phaseName} />
        ))}
      </ol>
      {receipt.status === 'running' && retryCause && <p role="status">{t('run.retrying', { cause: t(retryCause) })}</p>}
      {isWaitingForServer && <p className="muted">{t(activity)}</p>}
      {isWaitingForServer && log.length > 0 && <CodeBlock>{log.slice(-LOG_TAIL_LINE_COUNT).join('\n')}</CodeBlock>}
    </section>
  );
}

/**
 * Renders read = written + rejected + skipped. In-flight rows are an additional term during the run, and afterwards if
 * any remain.
 */
function Counters({ receipt }: { receipt: Receipt }) {
  const t = useT();
  const format = useFormat();
  const { read, written, rejected, skipped, status, dryRun } = receipt;
  const pendingCount = getPendingCount(receipt);
  const isRunning = status === 'running';
  const counters = [
    ['read', read],
    [getWrittenKind(receipt), written],
    ['rejected', rejected],
    [dryRun ? 'converted' : 'skipped', skipped],
    ...(isRunning || pendingCount > 0 ? [[isRunning ? 'moving' : 'unsettled', pendingCount] as const] : []),
  ] as const;
  return (
    <div className="counters" data-stopped={(!isRunning && status !== 'done') || undefined}>
      {counters.map(([name, count], index) => (
        <Fragment key={name}>
          {index > 0 && <span className="counter-sign">{index === 1 ? '=' : '+'}</span>}
          <div
            className="counter"
            role="group"
            aria-label={t(`runs.count.${name}`)}
            data-count={count > 0 ? name : 'none'}
          >
            <span className="section-label">{t(`runs.count.${name}`)}</span>
            <strong>{format.number(count)}</strong>
          </div>
        </Fragment>
      ))}
    </div>
  );
}

/** Shows a percentage only if the total row count is known. A stopped run retains its last percentage. */
export function RunProgressBar({ runView, showsDetails }: { runView: RunView; showsDetails?: boolean }) {
  const t = useT();
  const format = useFormat();
  const formatRowCount = useRowCountFormatter();
  const { receipt, paused, rowsPerSecond, phase } = runView;
  const { state, tone } = getRunViewModel(receipt, paused);
  const progressRatio = getCompletedFraction(receipt);
  if (progressRatio === undefined && receipt.status !== 'running') return null;
  const { total } = receipt;
  const isTransferring = state === 'running' && phase === 'transfer' && rowsPerSecond > 0;
  const remainingMs =
    isTransferring && progressRatio !== undefined && total
      ? ((1 - progressRatio) * total * 1000) / rowsPerSecond
      : undefined;
  return (
    <ProgressBar
      className="run-bar"
      aria-label={t('runs.progress')}
      data-tone={state === 'running' ? 'accent' : tone}
      isIndeterminate={progressRatio === undefined}
      value={Math.floor((progressRatio ?? 0) * 100)}
    >
      <div className="run-bar-track">
        <div
          data-busy={(progressRatio === undefined && !paused) || undefined}
          style={{ width: `${(progressRatio ?? 0.25) * 100}%` }}
        />
      </div>
      {showsDetails && (
        <div className="row muted numeric small">
          <span className="grow">
            {progressRatio === undefined
              ? t('runs.noTotal')
              : t('runs.shareOf', { share: format.percent(progressRatio), total: formatRowCount(total ?? 0) })}
          </span>
          <span>
            {t('runs.elapsed', { time: format.duration(getElapsedMs(receipt)) })}
            {remainingMs !== undefined &&
              ` · ${t('runs.left', { time: format.duration(Math.round(remainingMs / 1000) * 1000) })}`}
          </span>
        </div>
      )}
    </ProgressBar>
  );
}

function PhaseTimer({ runView: { receipt, phase: currentPhase, paused }, phase }: { runView: RunView; phase: Phase }) {
  const t = useT();
  const format = useFormat();
  const durationMs = receipt.phases[phase];
  const isCurrent = phase === currentPhase && receipt.status !== 'done';
  const currentStyle = {
    tone: getRunViewModel(receipt, paused).tone,
    Icon: receipt.status === 'failed' ? CircleX : CirclePause,
  };
  const inactiveStyle =
    durationMs === undefined ? { tone: 'neutral', Icon: Circle } : { tone: 'success', Icon: CircleCheck };
  const { tone, Icon } = isCurrent ? currentStyle : inactiveStyle;
  return (
    <li
      data-tone={tone}
      data-started={durationMs !== undefined || isCurrent || undefined}
      aria-current={isCurrent ? 'step' : undefined}
    >
      {isCurrent && receipt.status === 'running' && !paused ? <Spinner /> : <Icon aria-hidden />}
      <span>{t(`run.phase.${phase}`)}</span>
      <span className="faint numeric">{durationMs !== undefined && format.duration(durationMs)}</span>
    </li>
  );
}

import { Button } from 'react-aria-components';
import { getShortName } from '#shared/connectors/local-paths.ts';
import { findConnectionByName } from '#shared/job/connection-names.ts';
import { getCompletedFraction } from '#shared/model/run-metrics.ts';
import { showRun } from '#renderer/state/app-store.ts';
import { useConnections } from '#renderer/state/connections-store.ts';
import { useRuns } from '#renderer/state/run-store.ts';
import { useFormat, useT } from '#renderer/ui/localization.ts';
import { ProductionBadge } from '#renderer/ui/production-badge.tsx';
import { RunProgressBar } from './run-progress.tsx';

/** Lists the runs that this window is executing in the sidebar, so that they are visible in every view. */
export function ActiveRuns() {
  const t = useT();
  const format = useFormat();
  const connections = useConnections((state) => state.connections);
  const { localRunIds, runs } = useRuns();
  return localRunIds.map((runId) => {
    const runView = runs[runId];
    if (!runView) return null;
    const progressRatio = getCompletedFraction(runView.receipt);
    return (
      <Button key={runId} className="active-run" onPress={() => showRun(runId)}>
        <span className="row">
          <span className="truncate grow">{t('app.runTab', { name: getShortName(runView.receipt.to) })}</span>
          <ProductionBadge connection={findConnectionByName(connections, runView.receipt.to.connection)} />
          <span className="row-metrics">
            {progressRatio === undefined ? format.compact(runView.receipt.written) : format.percent(progressRatio)}
          </span>
        </span>
        <div aria-hidden>
          <RunProgressBar runView={runView} />
        </div>
      </Button>
    );
  });
}

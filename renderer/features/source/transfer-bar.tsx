import { ArrowLeftRight, Play } from 'lucide-react';
import { memo } from 'react';
import { dialects } from '#shared/connectors/dialects.ts';
import { isLocalStore } from '#shared/connectors/local-paths.ts';
import { findConnectionByName } from '#shared/job/connection-names.ts';
import { editJob } from '#shared/job/edit-job.ts';
import { getRawJob, parseJobDocument } from '#shared/job/job-document.ts';
import { runInBackground } from '#renderer/state/app-store.ts';
import { useConnections } from '#renderer/state/connections-store.ts';
import { applyJobEdits, getPortableJobText, openNewJob, useJob, useRawSides } from '#renderer/state/job/job-store.ts';
import { formatRawValue, getRawDataset, lacksConnection } from '#renderer/state/job/raw-job.ts';
import { leaveJob } from '#renderer/state/saved-jobs/saved-jobs-store.ts';
import { Badge } from '#renderer/ui/badge.tsx';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { useT } from '#renderer/ui/localization.ts';
import { ProductionBadge } from '#renderer/ui/production-badge.tsx';
import { Select } from '#renderer/ui/select.tsx';
import { Spinner } from '#renderer/ui/spinner.tsx';
import { DatasetPicker } from './dataset-picker.tsx';
import { requestRun } from './request-run.ts';
import { buildReverseEdits } from './reverse-job.ts';
import { SettingsButton } from './settings-form.tsx';
import { SourceCount } from './source-count.tsx';
import './source.css';

/**
 * Reverses the open job. A saved job may be used by a scheduler, so its file is not modified, and the reversed job
 * opens as a new job.
 */
function swapDirection() {
  const { path, params } = useJob.getState();
  const text = getPortableJobText();
  const edits = buildReverseEdits(getRawJob(parseJobDocument(text)));
  if (path !== undefined) return runInBackground(leaveJob(() => openNewJob(editJob(text, edits), params)));
  applyJobEdits(edits);
  useJob.setState({ isNewSource: true });
}

interface TransferBarProps {
  /** The state of the target. Undefined if the target has no name, or its schema could not be loaded. */
  targetState?: 'loading' | 'exists' | 'new';
  timezone?: string;
}

export const TransferBar = memo(function TransferBar({ targetState, timezone }: TransferBarProps) {
  const t = useT();
  const rawJob = useRawSides();
  const [from, to] = [getRawDataset(rawJob, 'from'), getRawDataset(rawJob, 'to')];
  const connections = useConnections((state) => state.connections);
  const isFileTarget = to !== undefined && isLocalStore(to.store);
  // A file target without a `mode` does not append: it is blocked if the file exists.
  // For other targets, an omitted `mode` selects no option, so that choosing Append writes `mode: append` to the job.
  const selectedMode = formatRawValue(rawJob?.to?.mode).toLowerCase() || (isFileTarget ? 'newFile' : undefined);
  const modes = to ? [...(isFileTarget ? (['newFile'] as const) : []), ...dialects[to.store].capabilities.modes] : [];
  return (
    <div className="route-bar">
      <section className="route-side" aria-label={t('editor.from')}>
        <div className="route-caption row">
          <span className="section-label">{t('editor.from')}</span>
          <ProductionBadge connection={from && findConnectionByName(connections, from.connection)} />
          <SourceCount />
        </div>
        <div className="row">
          <DatasetPicker side="from" />
          {from && !isLocalStore(from.store) && <SettingsButton side="from" store={from.store} />}
        </div>
      </section>
      <IconButton icon={ArrowLeftRight} label={t('editor.swap')} isDisabled={!from || !to} onPress={swapDirection} />
      <section className="route-side" data-side="to" aria-label={t('editor.to')}>
        <div className="route-caption row">
          <span className="section-label">{t('editor.to')}</span>
          <ProductionBadge connection={to && findConnectionByName(connections, to.connection)} />
          {targetState === 'loading' && <Spinner />}
          {targetState === 'exists' && <Badge tone="info">{t('editor.targetExists')}</Badge>}
          {targetState === 'new' && <Badge tone="success">{t('editor.targetNew')}</Badge>}
          {(to?.name === '' || lacksConnection(to)) && (
            <span className="small toned" data-tone="accent">
              {t(
                isFileTarget
                  ? 'editor.chooseTargetFile'
                  : lacksConnection(to)
                    ? 'editor.chooseTargetConnection'
                    : 'editor.nameTheTarget',
              )}
            </span>
          )}
        </div>
        <div className="row">
          <DatasetPicker side="to" />
          <Select
            className="route-mode"
            aria-label={t('editor.mode')}
            options={modes.map((mode) => ({
              id: mode,
              label: t(`editor.mode.${mode}`),
              hint: t(`editor.mode.${mode}.hint`),
            }))}
            value={to && selectedMode}
            placeholder={to && t('editor.mode.append')}
            onChange={(mode) => applyJobEdits([{ path: ['to', 'mode'], value: mode === 'newFile' ? undefined : mode }])}
            isDisabled={!to}
          />
          {to && <SettingsButton side="to" store={to.store} timezone={timezone} />}
        </div>
      </section>
      {/* The Run button is always enabled, so that one click both commits a pending name and requests the run. */}
      <Button variant="primary" icon={Play} onPress={requestRun}>
        {t('editor.run')}
      </Button>
    </div>
  );
});

import { FolderOpen } from 'lucide-react';
import type { ErrorRecord } from '#shared/model/errors.ts';
import { runInBackground } from '#renderer/state/app-store.ts';
import { callRpc } from '#renderer/state/rpc.ts';
import { loadRun, openRunPreflight } from '#renderer/state/run-store.ts';
import { useSavedJobs } from '#renderer/state/saved-jobs/saved-jobs-store.ts';
import { Button } from '#renderer/ui/button.tsx';
import { useT } from '#renderer/ui/localization.ts';
import { Notice } from '#renderer/ui/notice.tsx';
import { Select } from '#renderer/ui/select.tsx';

/** Offers another job file, or the recorded job, for a replay whose plan failed with `replay.jobMissing`. */
export function MissingReplayJob({ runId, error }: { runId: string; error: ErrorRecord }) {
  const t = useT();
  const jobs = useSavedJobs((state) => state.jobs);
  async function relocateJob(file: string | undefined): Promise<void> {
    if (file === undefined) return;
    await callRpc('relocateRunJob', { run: runId, file });
    await loadRun(runId);
    openRunPreflight('replay', runId);
  }
  return (
    <Notice tone="warning">
      <p>{t(error)}</p>
      <div className="row">
        <Button icon={FolderOpen} onPress={() => runInBackground(callRpc('chooseJob', {}).then(relocateJob))}>
          {t('replay.locateJob')}
        </Button>
        {jobs.length > 0 && (
          <Select
            aria-label={t('replay.savedJob')}
            placeholder={t('replay.savedJob')}
            options={jobs.map(({ file, name }) => ({ id: file, label: name }))}
            value={undefined}
            onChange={(file) => runInBackground(relocateJob(file))}
          />
        )}
        <Button onPress={() => openRunPreflight('replay', runId, true)}>{t('replay.recordedJob')}</Button>
      </div>
    </Notice>
  );
}

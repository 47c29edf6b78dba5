import { CircleDot } from 'lucide-react';
import { runInBackground } from '#renderer/state/app-store.ts';
import { revertJob, useJob } from '#renderer/state/job/job-store.ts';
import {
  findOverwriteConflict,
  saveAsNewJob,
  flushSave,
  useSavedJobs,
} from '#renderer/state/saved-jobs/saved-jobs-store.ts';
import { Button } from '#renderer/ui/button.tsx';
import { useT } from '#renderer/ui/localization.ts';

/** Offers to save, save as a new job or revert the edits that autosave does not write. */
export function ManualSaveBar() {
  const t = useT();
  const jobs = useSavedJobs((state) => state.jobs);
  const reason = useJob((job) => findOverwriteConflict(job, jobs));
  if (!reason) return null;
  return (
    <section className="workspace-bar row" data-tone="warning" aria-label={t('jobs.unsavedEdits')}>
      <CircleDot aria-hidden />
      <p className="grow">{t(`jobs.manualSave.${reason}`)}</p>
      <Button size="small" onPress={() => runInBackground(flushSave({ isExplicit: true }))}>
        {t('jobs.save')}
      </Button>
      <Button size="small" onPress={() => runInBackground(saveAsNewJob())}>
        {t('jobs.saveAsNew')}
      </Button>
      <Button size="small" onPress={revertJob}>
        {t('jobs.revert')}
      </Button>
    </section>
  );
}

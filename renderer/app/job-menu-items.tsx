import { Copy, FileInput, FileText, PencilLine, Trash2, X } from 'lucide-react';
import { Separator } from 'react-aria-components';
import { runInBackground } from '../state/app-store.ts';
import { activateJob, duplicateJob, type JobReference, openJobDialog } from '../state/saved-jobs/job-actions.ts';
import { closeJobTab, useSavedJobs } from '../state/saved-jobs/saved-jobs-store.ts';
import { useT } from '../ui/localization.ts';
import { MenuItem } from '../ui/menu.tsx';

interface JobMenuItemsProps {
  /** A `sessionId` for a tab, and a path for a row of the job list. */
  reference: JobReference;
  name: string;
  file?: string;
}

/** The actions of a job. Only a file in the data directory can be renamed or deleted. */
export function JobMenuItems({ reference, name, file }: JobMenuItemsProps) {
  const t = useT();
  const isSavedJob = useSavedJobs(({ jobs }) => jobs.some((job) => job.file === file));
  const openReuseDialog = () => activateJob(reference).then(() => openJobDialog({ kind: 'reuse' }));
  return (
    <>
      {typeof reference === 'string' && (
        <MenuItem icon={FileText} onAction={() => runInBackground(activateJob(reference))}>
          {t('jobs.open')}
        </MenuItem>
      )}
      <MenuItem
        icon={PencilLine}
        isDisabled={!isSavedJob}
        onAction={() => openJobDialog({ kind: 'rename', file: file! })}
      >
        {t('jobs.rename')}
      </MenuItem>
      <MenuItem icon={Copy} onAction={() => runInBackground(duplicateJob(reference, t('jobs.copyName', { name })))}>
        {t('jobs.duplicate')}
      </MenuItem>
      <MenuItem icon={FileInput} onAction={() => runInBackground(openReuseDialog())}>
        {t('jobs.reuse')}
      </MenuItem>
      <Separator />
      {typeof reference === 'number' ? (
        <MenuItem icon={X} onAction={() => runInBackground(closeJobTab(reference))}>
          {t('menu.closeJob')}
        </MenuItem>
      ) : (
        <MenuItem danger icon={Trash2} onAction={() => openJobDialog({ kind: 'remove', file: reference })}>
          {t('jobs.remove')}
        </MenuItem>
      )}
    </>
  );
}

import { Ellipsis, FileText } from 'lucide-react';
import { GridList, GridListItem } from 'react-aria-components';
import type { SavedJob } from '#shared/model/plan.ts';
import { getAttemptViewModel } from '../features/run/history/attempt-status.tsx';
import { runInBackground } from '../state/app-store.ts';
import { useAttempts } from '../state/attempts-store.ts';
import { useJob } from '../state/job/job-store.ts';
import { openJobFile, useSavedJobs } from '../state/saved-jobs/saved-jobs-store.ts';
import { IconButton } from '../ui/button.tsx';
import { ContextMenu } from '../ui/context-menu.tsx';
import { useFormat, useT } from '../ui/localization.ts';
import { Menu } from '../ui/menu.tsx';
import { Spinner } from '../ui/spinner.tsx';
import { JobMenuItems } from './job-menu-items.tsx';

const renderMenuItems = ({ name, file }: SavedJob) => <JobMenuItems reference={file} name={name} file={file} />;

export function SavedJobList({ filter }: { filter: string }) {
  const t = useT();
  const jobs = useSavedJobs((state) => state.jobs);
  const openJobPath = useJob((state) => state.path);
  const visibleJobs = jobs.filter(({ name }) => name.toLowerCase().includes(filter));
  if (visibleJobs.length === 0)
    return <p className="sidebar-note">{t(jobs.length > 0 ? 'catalog.noMatch' : 'jobs.none')}</p>;
  function getMenuItems(target: Element) {
    const job = jobs.find(({ file }) => file === target.closest<HTMLElement>('[data-file]')?.dataset.file);
    return job && renderMenuItems(job);
  }
  return (
    <ContextMenu label={t('jobs.actions')} getItems={getMenuItems}>
      <GridList className="saved-jobs" aria-label={t('jobs.title')}>
        {visibleJobs.map((job) => (
          <GridListItem
            key={job.file}
            className="sidebar-row"
            textValue={job.name}
            data-file={job.file}
            data-current={job.file === openJobPath || undefined}
            onAction={() => runInBackground(openJobFile(job.file))}
          >
            <LastStatusIcon file={job.file} />
            <span className="truncate grow" title={job.file}>
              {job.name}
            </span>
            <span className="row-actions">
              <Menu trigger={<IconButton size="small" icon={Ellipsis} label={t('jobs.actions')} />}>
                {renderMenuItems(job)}
              </Menu>
            </span>
          </GridListItem>
        ))}
      </GridList>
    </ContextMenu>
  );
}

function LastStatusIcon({ file }: { file: string }) {
  const t = useT();
  const format = useFormat();
  const attempt = useAttempts((state) => state.lastAttempts.get(file));
  if (!attempt) return <FileText aria-hidden />;
  const { labelCode, tone, icon: Icon } = getAttemptViewModel(attempt);
  const label = t('jobs.lastStatus', { status: t(labelCode), time: format.dateTime(attempt.startedAt) });
  return (
    <span className="job-status" data-tone={tone} role="img" aria-label={label} title={label}>
      {Icon ? <Icon aria-hidden /> : <Spinner />}
    </span>
  );
}

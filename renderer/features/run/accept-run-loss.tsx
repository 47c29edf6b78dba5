import type { JobInput } from '#shared/model/run.ts';
import { runInBackground } from '#renderer/state/app-store.ts';
import { setLossAccepted } from '#renderer/state/job/accepted-losses.ts';
import { useJob } from '#renderer/state/job/job-store.ts';
import { openRunJob } from '#renderer/state/saved-jobs/saved-jobs-store.ts';
import { Button } from '#renderer/ui/button.tsx';
import { useT } from '#renderer/ui/localization.ts';

async function acceptLossInRunJob(job: JobInput, code: string): Promise<void> {
  await openRunJob(job);
  const { path, text } = useJob.getState();
  // Checks that `job` was opened, because opening it can wait for a confirmation.
  if (path === undefined ? text === job.text : path === job.file) setLossAccepted(code, true);
}

/** A button that opens a run's `job` in the editor, and adds `code` to its `accept` list. */
export function AcceptRunLoss({ job, code }: { job: JobInput; code: string }) {
  const t = useT();
  return (
    <div className="accept-loss">
      <Button size="small" onPress={() => runInBackground(acceptLossInRunJob(job, code))}>
        {t('runs.acceptLoss')}
      </Button>
      <code className="small muted">{code}</code>
    </div>
  );
}

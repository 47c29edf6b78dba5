import { X } from 'lucide-react';
import { getAttemptReason, getAttemptViewModel } from '#renderer/features/run/history/attempt-status.tsx';
import { useApp } from '#renderer/state/app-store.ts';
import { dismissAttempt, showAttempt, useFailedAttempt } from '#renderer/state/attempts-store.ts';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { useFormat, useT } from '#renderer/ui/localization.ts';

/** Reports that the last attempt to run the active job did not complete. */
export function LastRunBar() {
  const t = useT();
  const format = useFormat();
  const attempt = useFailedAttempt();
  const isJobVisible = useApp((state) => state.view === 'job');
  if (!attempt || !isJobVisible) return null;
  const { state, tone, icon: Icon } = getAttemptViewModel(attempt);
  const outcome = state === 'blocked' || state === 'interrupted' ? state : 'failed';
  const reason = getAttemptReason(attempt, t);
  return (
    <section className="workspace-bar row" data-tone={tone} aria-label={t('jobs.lastRun')}>
      {Icon && <Icon aria-hidden />}
      <p className="grow truncate" title={reason}>
        {t(`jobs.lastRun.${outcome}`, { time: format.dateTime(attempt.startedAt) })} {reason}
      </p>
      <Button size="small" onPress={() => showAttempt(attempt)}>
        {t('jobs.lastRun.show')}
      </Button>
      <IconButton size="small" icon={X} label={t('jobs.lastRun.dismiss')} onPress={() => dismissAttempt(attempt.id)} />
    </section>
  );
}

import { Pencil } from 'lucide-react';
import { formatFinding } from '#shared/i18n/format-finding.ts';
import { runInBackground } from '#renderer/state/app-store.ts';
import { closeAttemptDialog, useAttempts } from '#renderer/state/attempts-store.ts';
import { openJobFile } from '#renderer/state/saved-jobs/saved-jobs-store.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { useFormat, useT } from '#renderer/ui/localization.ts';
import { ErrorPanel, Notice } from '#renderer/ui/notice.tsx';
import { TransferTitle } from '../run-labels.tsx';
import { AttemptBadge, formatParameters } from './attempt-status.tsx';

const MAX_VISIBLE_BLOCKERS = 200;

/** Shows why the attempt that `showAttempt` opened did not start. */
export function BlockedAttemptDialog() {
  const t = useT();
  const format = useFormat();
  const attempt = useAttempts((state) => state.openedAttempt);
  if (!attempt?.blocked) return null;
  const { jobFile, jobName, params, startedAt } = attempt;
  const { from, to, error, blockers } = attempt.blocked;
  const footer = (
    <>
      <span className="grow faint small">{t('history.blocked.text')}</span>
      {jobFile && (
        <Button icon={Pencil} onPress={() => (closeAttemptDialog(), runInBackground(openJobFile(jobFile, params)))}>
          {t('runs.openJob')}
        </Button>
      )}
    </>
  );
  return (
    <Dialog title={t('history.blocked.title')} width={620} onClose={closeAttemptDialog} footer={footer}>
      <div className="row">
        <AttemptBadge attempt={attempt} />
        <strong className="truncate">{jobName ?? t('history.noJobFile')}</strong>
        <code className="grow truncate muted">{formatParameters(attempt)}</code>
        <span className="muted">{format.dateTime(startedAt)}</span>
      </div>
      {from && to && <TransferTitle from={from} to={to} />}
      {blockers.length === 0 ? (
        <ErrorPanel error={error} />
      ) : (
        <Notice tone="danger">
          {blockers.slice(0, MAX_VISIBLE_BLOCKERS).map((blocker, index) => (
            <p key={index}>{formatFinding(blocker, t)}</p>
          ))}
        </Notice>
      )}
    </Dialog>
  );
}

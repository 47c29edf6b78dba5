import { Gauge, ListChecks, Pause, Pencil, Play, Square, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { DialogTrigger, Form } from 'react-aria-components';
import { runInBackground } from '#renderer/state/app-store.ts';
import { callRpc } from '#renderer/state/rpc.ts';
import { type RunView, loadRun, openRunPreflight, sendRunControl } from '#renderer/state/run-store.ts';
import { openRunJob } from '#renderer/state/saved-jobs/saved-jobs-store.ts';
import { Button } from '#renderer/ui/button.tsx';
import { ConfirmDialog } from '#renderer/ui/confirm-dialog.tsx';
import { Popover } from '#renderer/ui/dialog.tsx';
import { TextField } from '#renderer/ui/field.tsx';
import { useFormat, useT } from '#renderer/ui/localization.ts';
import { VerifyDialog } from './verify-dialog.tsx';

export function RunControls({ runView, isLocal }: { runView: RunView; isLocal: boolean }) {
  if (runView.receipt.status !== 'running') return <FinishedRunControls runView={runView} />;
  return isLocal && <LiveControls runView={runView} />;
}

function LiveControls({ runView: { receipt, paused, isPauseDisabled, maxRowsPerSecond } }: { runView: RunView }) {
  const t = useT();
  const [cancelState, setCancelState] = useState<'confirming' | 'sent'>();
  const { run } = receipt;
  return (
    <div className="row">
      <RateLimitButton runId={run} limit={maxRowsPerSecond} />
      <Button
        icon={paused ? Play : Pause}
        isDisabled={isPauseDisabled}
        onPress={() => sendRunControl(run, { type: 'pause', paused: !paused })}
      >
        {t(paused ? 'runs.continue' : 'runs.pause')}
      </Button>
      <Button icon={Square} isPending={cancelState === 'sent'} onPress={() => setCancelState('confirming')}>
        {t(cancelState === 'sent' ? 'runs.cancelling' : 'runs.cancel')}
      </Button>
      {cancelState === 'confirming' && (
        <ConfirmDialog
          title={t('runs.cancelTitle')}
          confirmLabel={t('runs.cancel')}
          onConfirm={() => {
            sendRunControl(run, { type: 'cancel' });
            setCancelState('sent');
          }}
          onClose={() => setCancelState((current) => (current === 'sent' ? current : undefined))}
        >
          {t('runs.cancelText')}
        </ConfirmDialog>
      )}
    </div>
  );
}

function RateLimitButton({ runId, limit }: { runId: string; limit: number | null }) {
  const t = useT();
  const format = useFormat();
  /** The text in the rate limit input. Undefined while the popover is closed. */
  const [limitText, setLimitText] = useState<string>();
  const isValid = /^\s*([1-9]\d{0,14})?\s*$/.test(limitText ?? '');
  return (
    <DialogTrigger
      isOpen={limitText !== undefined}
      onOpenChange={(isOpen) => setLimitText(isOpen ? String(limit ?? '') : undefined)}
    >
      <Button icon={Gauge}>
        {limit === null ? t('runs.rateLimit') : t('runs.rateLimited', { rate: format.number(limit) })}
      </Button>
      <Popover label={t('runs.rateLimit')} width={260}>
        <Form
          className="stack"
          onSubmit={(event) => {
            event.preventDefault();
            if (!isValid) return;
            sendRunControl(runId, { type: 'rate', maxRowsPerSecond: Number(limitText) || null });
            setLimitText(undefined);
          }}
        >
          <TextField
            autoFocus
            inputMode="numeric"
            label={t('runs.rateField')}
            hint={t('runs.rateHint')}
            error={isValid ? undefined : t('runs.badRate')}
            value={limitText ?? ''}
            onChange={setLimitText}
          />
          <Button type="submit" variant="primary">
            {t('runs.apply')}
          </Button>
        </Form>
      </Popover>
    </DialogTrigger>
  );
}

function FinishedRunControls({ runView: { receipt, job } }: { runView: RunView }) {
  const t = useT();
  const [dialog, setDialog] = useState<'discard' | 'verify'>();
  const [isDiscarding, setIsDiscarding] = useState(false);
  const { run, resumable, discardable, dryRun } = receipt;
  const hasPassedPlan = receipt.timezone !== undefined;
  const closeDialog = () => setDialog(undefined);
  function discardRun() {
    setIsDiscarding(true);
    runInBackground(
      callRpc('discardRun', { run })
        .then(() => loadRun(run))
        .finally(() => setIsDiscarding(false)),
    );
  }
  return (
    <div className="row">
      {job && (
        <Button icon={Pencil} onPress={() => runInBackground(openRunJob(job))}>
          {t('runs.openJob')}
        </Button>
      )}
      {job && hasPassedPlan && !dryRun && (
        <Button icon={ListChecks} onPress={() => setDialog('verify')}>
          {t('verify.title')}
        </Button>
      )}
      {discardable && (
        <Button icon={Trash2} isPending={isDiscarding} onPress={() => setDialog('discard')}>
          {t('runs.discard')}
        </Button>
      )}
      {resumable && (
        <Button variant="primary" icon={Play} onPress={() => openRunPreflight('resume', run)}>
          {t('runs.resume')}
        </Button>
      )}
      {dialog === 'verify' && job && <VerifyDialog job={job} startedAt={receipt.startedAt} onClose={closeDialog} />}
      {dialog === 'discard' && (
        <ConfirmDialog
          title={t('runs.discardTitle')}
          confirmLabel={t('runs.discard')}
          onConfirm={discardRun}
          onClose={closeDialog}
        >
          {t('runs.discardText')}
        </ConfirmDialog>
      )}
    </div>
  );
}

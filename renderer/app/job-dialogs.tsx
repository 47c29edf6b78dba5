import { useEffect, useState } from 'react';
import { runInBackground } from '../state/app-store.ts';
import { callRpc } from '../state/rpc.ts';
import { closeJobDialog, renameJob, useJobDialog } from '../state/saved-jobs/job-actions.ts';
import {
  getJobName,
  removeSavedJob,
  saveAndLeaveJob,
  useSavedJobs,
  useUnsavedReason,
} from '../state/saved-jobs/saved-jobs-store.ts';
import { useTask } from '../state/use-task.ts';
import { Button } from '../ui/button.tsx';
import { ConfirmDialog } from '../ui/confirm-dialog.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { TextField } from '../ui/field.tsx';
import { useT } from '../ui/localization.ts';
import { ReuseJobDialog } from './reuse-job-dialog.tsx';

/** Renders the dialog that an action of a job's menu has opened. */
export function JobActionDialog() {
  const t = useT();
  const dialog = useJobDialog((state) => state.jobDialog);
  const jobs = useSavedJobs((state) => state.jobs);
  if (!dialog) return null;
  if (dialog.kind === 'reuse') return <ReuseJobDialog initialSource={dialog.source} />;
  const { file } = dialog;
  const name = getJobName(file, jobs);
  if (dialog.kind === 'rename') return <RenameJobDialog file={file} oldName={name} />;
  return (
    <ConfirmDialog
      title={t('jobs.removeTitle', { name })}
      confirmLabel={t('jobs.remove')}
      onConfirm={() => runInBackground(removeSavedJob({ name, file }))}
      onClose={closeJobDialog}
    >
      {t('jobs.removeText')}
    </ConfirmDialog>
  );
}

function RenameJobDialog({ file, oldName }: { file: string; oldName: string }) {
  const t = useT();
  const [name, setName] = useState(oldName);
  const renameTask = useTask<void>();
  return (
    <Dialog
      title={t('jobs.rename.title')}
      width={440}
      isEdited={false}
      onClose={closeJobDialog}
      onSubmit={() => renameTask.isRunning || renameTask.start(() => renameJob(file, name).then(closeJobDialog))}
      footer={
        <>
          <Button onPress={closeJobDialog}>{t('ui.cancel')}</Button>
          <Button type="submit" variant="primary">
            {t('jobs.rename.confirm')}
          </Button>
        </>
      }
    >
      <TextField
        autoFocus
        label={t('jobs.rename.name')}
        hint={t('jobs.rename.hint')}
        error={renameTask.error && t(renameTask.error)}
        value={name}
        onChange={setName}
        onFocus={({ target }) => target.select()}
      />
    </Dialog>
  );
}

/** Confirms closing a job with unsaved edits. The main process shows the same prompt when the window closes. */
export function UnsavedJobDialog() {
  const t = useT();
  const { pendingLeaveAction, saveError } = useSavedJobs();
  const unsavedReason = useUnsavedReason();
  const reason = unsavedReason && t(unsavedReason);
  useEffect(() => runInBackground(callRpc('setUnsaved', { reason })), [reason]);
  if (!pendingLeaveAction) return null;
  return (
    <ConfirmDialog
      title={t('jobs.leaveTitle')}
      confirmLabel={t('jobs.leave')}
      onConfirm={pendingLeaveAction}
      onClose={() => useSavedJobs.setState({ pendingLeaveAction: undefined })}
      alternativeButton={
        !saveError && (
          <Button variant="primary" onPress={() => runInBackground(saveAndLeaveJob(pendingLeaveAction))}>
            {t('jobs.save')}
          </Button>
        )
      }
    >
      {reason}
    </ConfirmDialog>
  );
}

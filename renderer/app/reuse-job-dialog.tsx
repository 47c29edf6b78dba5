import { useState } from 'react';
import { isLocalStore } from '#shared/connectors/local-paths.ts';
import { findConnectionByName } from '#shared/job/connection-names.ts';
import { getRawJob, parseJobDocument } from '#shared/job/job-document.ts';
import { escapeParameters } from '#shared/job/parameters.ts';
import { useCatalogNames } from '../features/source/use-catalog-names.ts';
import { runInBackground } from '../state/app-store.ts';
import { useConnections } from '../state/connections-store.ts';
import { getPortableJobText, useJob } from '../state/job/job-store.ts';
import { getRawDataset, type JobDataset } from '../state/job/raw-job.ts';
import { callRpc } from '../state/rpc.ts';
import { closeJobDialog, reuseActiveJob } from '../state/saved-jobs/job-actions.ts';
import { suggestTargetName } from '../state/saved-jobs/reuse-job.ts';
import { getJobLabel, useSavedJobs } from '../state/saved-jobs/saved-jobs-store.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { TextField } from '../ui/field.tsx';
import { useT } from '../ui/localization.ts';
import { ComboBox } from '../ui/select.tsx';
import { ConnectionSelect } from './connection-select.tsx';

type Dataset = Required<JobDataset>;

/** Creates a job that applies the active job to another source of the same store. */
export function ReuseJobDialog({ initialSource }: { initialSource?: JobDataset }) {
  const t = useT();
  const job = useJob();
  const jobs = useSavedJobs((state) => state.jobs);
  const [rawJob] = useState(() => job.rawJob && getRawJob(parseJobDocument(getPortableJobText())));
  const [oldSource, target] = [getRawDataset(rawJob, 'from'), getRawDataset(rawJob, 'to')];
  const [source, setSource] = useState(oldSource && { ...oldSource, name: '', ...initialSource });
  const [typedTargetName, setTargetName] = useState<string>();
  const targetName = typedTargetName ?? (source && target ? suggestTargetName(target, oldSource!, source) : '');
  const canCreate = Boolean(source?.name.trim());

  function createJob(): void {
    if (!source || !canCreate) return;
    closeJobDialog();
    runInBackground(reuseActiveJob({ ...source, name: source.name.trim() }, targetName.trim()));
  }
  return (
    <Dialog
      title={t('jobs.reuse.title', { name: getJobLabel(job, jobs) })}
      width={520}
      onClose={closeJobDialog}
      onSubmit={createJob}
      footer={
        <>
          <Button onPress={closeJobDialog}>{t('ui.cancel')}</Button>
          <Button type="submit" variant="primary" isDisabled={!canCreate}>
            {t('jobs.reuse.confirm')}
          </Button>
        </>
      }
    >
      <p className="muted">{t(source ? 'jobs.reuse.text' : 'editor.broken.text')}</p>
      {source &&
        (isLocalStore(source.store) ? (
          <SourceFileField source={source} onChange={setSource} />
        ) : (
          <SourceFields source={source} onChange={setSource} />
        ))}
      {source && target && <TextField mono label={t('editor.to.name')} value={targetName} onChange={setTargetName} />}
    </Dialog>
  );
}

interface SourceFieldProps {
  source: Dataset;
  onChange: (source: Dataset) => void;
}

function SourceFields({ source, onChange }: SourceFieldProps) {
  const t = useT();
  const savedName = useConnections(({ connections }) => findConnectionByName(connections, source.connection)?.name);
  const entries = useCatalogNames(savedName, source.name);
  return (
    <>
      <ConnectionSelect
        label={t('editor.from.connection')}
        store={source.store}
        value={savedName ?? source.connection}
        onChange={(connection) => onChange({ ...source, connection })}
      />
      <ComboBox
        mono
        autoFocus
        label={t('editor.from.name')}
        options={entries.map(({ name }) => ({ id: name!, label: name! }))}
        value={source.name}
        onChange={(name) => onChange({ ...source, name })}
      />
    </>
  );
}

function SourceFileField({ source, onChange }: SourceFieldProps) {
  const t = useT();
  async function chooseFile(): Promise<void> {
    const chosenFile = await callRpc('chooseSourceFile', {});
    if (chosenFile) onChange({ ...source, name: escapeParameters(chosenFile.path) });
  }
  return (
    <TextField
      mono
      isReadOnly
      label={t('jobs.reuse.sourceFile')}
      value={source.name}
      suffix={
        <Button autoFocus variant="quiet" size="small" onPress={() => runInBackground(chooseFile())}>
          {t('jobs.reuse.chooseFile')}
        </Button>
      }
    />
  );
}

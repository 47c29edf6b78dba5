import { PlugZap, Trash2 } from 'lucide-react';
import { useEffect, useState } from 'react';
import { dialects } from '#shared/connectors/dialects.ts';
import { SERVER_STORE_KINDS, getConnectionDefinition } from '#shared/connectors/registry.ts';
import type { Connection, ConnectionReport } from '#shared/model/connection.ts';
import { closeConnectionDialog, loadConnections, useConnections } from '#renderer/state/connections-store.ts';
import { callRpc } from '#renderer/state/rpc.ts';
import { saveConnectionAndUpdateJob } from '#renderer/state/saved-jobs/saved-jobs-store.ts';
import { useTask } from '#renderer/state/use-task.ts';
import { Button } from '#renderer/ui/button.tsx';
import { ConfirmDialog } from '#renderer/ui/confirm-dialog.tsx';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { TextField } from '#renderer/ui/field.tsx';
import { useT } from '#renderer/ui/localization.ts';
import { ErrorPanel, Notice } from '#renderer/ui/notice.tsx';
import { SegmentedControl } from '#renderer/ui/select.tsx';
import { Spinner } from '#renderer/ui/spinner.tsx';
import { StoreIcon } from '#renderer/ui/store-icon.tsx';
import * as forms from './connection-form.ts';
import { FormContext } from './form-fields.tsx';
import { AdvancedSections, AuthSection, SafetySection } from './form-sections.tsx';
import { TestReport } from './test-report.tsx';
import './connections.css';

const scrollIntoView = (element: HTMLElement | null) => element?.scrollIntoView({ block: 'nearest' });

export function ConnectionDialog({ saved, url = '' }: { saved?: Connection; url?: string }) {
  const t = useT();
  const connections = useConnections((state) => state.connections);
  const [form, updateForm] = useState(() =>
    saved
      ? forms.createConnectionForm(saved)
      : forms.withExtractedCredentials(forms.withUrl(forms.createConnectionForm(), url)),
  );
  const [hasSubmitted, setHasSubmitted] = useState(false);
  const [isConfirmingRemoval, setIsConfirmingRemoval] = useState(false);
  const testTask = useTask<ConnectionReport>();
  const saveTask = useTask<void>();
  const { value: hasKeychain, start: startKeychainCheck } = useTask<boolean>();
  const hasSecret = Object.values(form.enteredSecrets).some(Boolean);
  useEffect(() => {
    if (hasSecret) startKeychainCheck(() => callRpc('hasKeychain', {}));
  }, [hasSecret, startKeychainCheck]);

  const testKey = forms.getTestKey(form);
  const { reset: resetTest } = testTask;
  useEffect(() => resetTest(), [testKey, resetTest]);

  const problems = forms.validateForm(form);
  const otherNames = connections.map(({ name }) => name).filter((name) => name !== saved?.name);
  const defaultName = forms.suggestConnectionName(form, otherNames);
  const withValidation = (action: (input: ReturnType<typeof forms.buildConnection>) => void) => () => {
    setHasSubmitted(true);
    testTask.reset();
    saveTask.reset();
    if (Object.keys(problems).length === 0)
      action(forms.buildConnection(forms.withExtractedCredentials(form), defaultName));
  };
  const closeAfterRequest = (request: Promise<unknown>) =>
    saveTask.start(() => request.then(loadConnections).then(closeConnectionDialog));
  const testConnection = withValidation(({ connection, secrets }) => {
    // Saved secrets are stored under the connection's old name.
    const name = saved?.name ?? connection.name;
    testTask.start((options) => callRpc('testConnection', { connection: { ...connection, name }, secrets }, options));
  });
  const saveConnection = withValidation((input) =>
    closeAfterRequest(
      saveConnectionAndUpdateJob(saved, () => callRpc('saveConnection', { ...input, replaces: saved?.name })),
    ),
  );
  const error = saveTask.error ?? testTask.error;

  const footer = (
    <>
      <Button icon={PlugZap} onPress={testTask.isRunning ? testTask.reset : testConnection}>
        {t(testTask.isRunning ? 'connection.stopTest' : 'connection.test')}
      </Button>
      {saved && (
        <Button variant="quiet" icon={Trash2} onPress={() => setIsConfirmingRemoval(true)}>
          {t('connection.remove')}
        </Button>
      )}
      <span className="grow" />
      <Button onPress={closeConnectionDialog}>{t('ui.cancel')}</Button>
      <Button type="submit" variant="primary" isPending={saveTask.isRunning}>
        {t('connection.save')}
      </Button>
    </>
  );
  return (
    <Dialog
      title={t(saved ? 'connection.edit' : 'connection.add')}
      width={600}
      onClose={closeConnectionDialog}
      onSubmit={saveConnection}
      footer={footer}
    >
      <FormContext value={{ form, updateForm, problems: hasSubmitted ? problems : {} }}>
        <SegmentedControl
          aria-label={t('connection.store')}
          options={SERVER_STORE_KINDS.map((id) => ({ id, label: dialects[id].label, icon: <StoreIcon store={id} /> }))}
          value={forms.needsStoreSelection(form) ? undefined : form.store}
          onChange={(store) => updateForm((current) => ({ ...forms.withStore(current, store), isStoreSelected: true }))}
        />
        <TextField
          mono
          autoFocus
          label={t('connection.field.url')}
          placeholder={getConnectionDefinition(form.store).exampleUrl}
          hint={t(form.hasExtractedSecret ? 'connection.secretMoved' : 'connection.urlHint')}
          error={hasSubmitted && problems.url ? t(problems.url) : undefined}
          value={form.texts.url ?? ''}
          onChange={(text) => updateForm((current) => forms.withUrl(current, text))}
          // Extracts secrets only on paste and on blur, because a partially typed URL would be parsed incorrectly.
          onPaste={() => setTimeout(() => updateForm(forms.withExtractedCredentials))}
          onBlur={() => updateForm(forms.withExtractedCredentials)}
        />
        <AuthSection defaultName={defaultName} />
        {saved && forms.buildConnection(form, defaultName).connection.name !== saved.name && (
          <Notice tone="info">{t('connection.renamed', { name: saved.name })}</Notice>
        )}
        {hasSecret && hasKeychain === false && <Notice tone="info">{t('secret.noKeychain')}</Notice>}
        <SafetySection />
        <AdvancedSections />
        {testTask.isRunning && (
          <p className="row muted" role="status" ref={scrollIntoView}>
            <Spinner />
            {t('connection.testing')}
          </p>
        )}
        {(testTask.value || error) && (
          <div className="stack test-report" ref={scrollIntoView}>
            {testTask.value && <TestReport report={testTask.value} />}
            {error && <ErrorPanel error={error} />}
          </div>
        )}
      </FormContext>
      {isConfirmingRemoval && saved && (
        <ConfirmDialog
          title={t('connection.removeTitle', { name: saved.name })}
          confirmLabel={t('connection.remove')}
          onConfirm={() => closeAfterRequest(callRpc('removeConnection', { name: saved.name }))}
          onClose={() => setIsConfirmingRemoval(false)}
        >
          {t('connection.removeText')}
        </ConfirmDialog>
      )}
    </Dialog>
  );
}

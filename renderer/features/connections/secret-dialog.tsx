import { useState } from 'react';
import { create } from 'zustand';
import { findConnectionByName } from '#shared/job/connection-names.ts';
import type { Events } from '#shared/rpc/contract.ts';
import { runInBackground } from '#renderer/state/app-store.ts';
import { useConnections } from '#renderer/state/connections-store.ts';
import { bridge, callRpc } from '#renderer/state/rpc.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { TextField } from '#renderer/ui/field.tsx';
import { useT } from '#renderer/ui/localization.ts';
import { ProductionBadge } from '#renderer/ui/production-badge.tsx';
import './connections.css';

type SecretPrompt = Events['secretNeeded'];

const useSecretPrompts = create<{ pendingPrompts: SecretPrompt[] }>(() => ({ pendingPrompts: [] }));

export function listenForSecretPrompts(): void {
  bridge.on('secretNeeded', (prompt) =>
    useSecretPrompts.setState(({ pendingPrompts }) => ({ pendingPrompts: [...pendingPrompts, prompt] })),
  );
}

/** Prompts for the secrets that the main process requests, one at a time. */
export function SecretDialog() {
  const currentPrompt = useSecretPrompts((state) => state.pendingPrompts[0]);
  return currentPrompt && <SecretPromptDialog key={currentPrompt.promptId} {...currentPrompt} />;
}

function SecretPromptDialog({ promptId, connection, url, name }: SecretPrompt) {
  const t = useT();
  const savedConnection = useConnections((state) => findConnectionByName(state.connections, connection));
  const [secretText, setSecretText] = useState('');
  function sendResponse(secret?: string) {
    runInBackground(callRpc('submitSecret', { promptId, secret }));
    useSecretPrompts.setState(({ pendingPrompts }) => ({ pendingPrompts: pendingPrompts.slice(1) }));
  }
  const footer = (
    <>
      <Button onPress={() => sendResponse()}>{t('ui.cancel')}</Button>
      <Button type="submit" variant="primary">
        {t('start.connect')}
      </Button>
    </>
  );
  return (
    <Dialog
      title={t('secret.askTitle', { connection })}
      width={420}
      isEdited={false}
      onClose={() => sendResponse()}
      onSubmit={() => sendResponse(secretText)}
      footer={footer}
    >
      <div className="row">
        <p className="mono muted secret-address">{url}</p>
        <ProductionBadge connection={savedConnection} />
      </div>
      <TextField
        type="password"
        autoFocus
        label={t(`secret.name.${name}`)}
        hint={t('secret.askHint')}
        value={secretText}
        onChange={setSecretText}
      />
    </Dialog>
  );
}

import { FileCode2, FileSpreadsheet, FolderOpen, Laptop, Play, ReceiptText, ShieldCheck } from 'lucide-react';
import { useState } from 'react';
import { Form } from 'react-aria-components';
import { dialects } from '#shared/connectors/dialects.ts';
import { FILE_TYPES, LOCAL_STORE } from '#shared/connectors/local-paths.ts';
import { SERVER_STORE_KINDS, getConnectionDefinition } from '#shared/connectors/registry.ts';
import { runInBackground } from '../state/app-store.ts';
import { openNewConnectionDialog, useConnections } from '../state/connections-store.ts';
import { chooseDataFile, openSampleJob } from '../state/data-files.ts';
import { openImportDialog } from '../state/import-store.ts';
import { chooseJobFile } from '../state/saved-jobs/saved-jobs-store.ts';
import { Button } from '../ui/button.tsx';
import { TextField } from '../ui/field.tsx';
import { useT } from '../ui/localization.ts';
import { Notice } from '../ui/notice.tsx';
import { StoreIcon } from '../ui/store-icon.tsx';
import { Logo } from './logo.tsx';
import './start-screen.css';

const FEATURE_HIGHLIGHTS = [
  ['install', Laptop],
  ['exact', ShieldCheck],
  ['receipt', ReceiptText],
] as const;

export function StartScreen() {
  const t = useT();
  const connectionCount = useConnections((state) => state.connections.length);
  const [url, setUrl] = useState('');
  return (
    <div className="start-screen">
      <header className="stack">
        <Logo size={36} />
        <h1>{t(connectionCount < 2 ? 'start.title' : 'start.pickTitle')}</h1>
        <p className="muted">{t(connectionCount < 2 ? 'start.lead' : 'start.pickLead')}</p>
      </header>
      {connectionCount === 1 && <Notice tone="accent">{t('start.oneMore')}</Notice>}

      <section className="card start-connect stack">
        <Form
          className="row"
          onSubmit={(event) => {
            event.preventDefault();
            openNewConnectionDialog(url);
            setUrl('');
          }}
        >
          <TextField className="grow" mono autoFocus label={t('start.paste')} value={url} onChange={setUrl} />
          <Button type="submit" variant="primary">
            {t('start.connect')}
          </Button>
        </Form>
        <dl className="start-examples">
          {SERVER_STORE_KINDS.map((store) => (
            <div key={store}>
              <dt className="row">
                <StoreIcon store={store} />
                {dialects[store].label}
              </dt>
              <dd className="mono faint truncate">{getConnectionDefinition(store).exampleUrl}</dd>
            </div>
          ))}
        </dl>
      </section>

      <section className="card start-files row" aria-label={t('start.files')}>
        <div className="grow">
          <h2 className="row">
            <StoreIcon store={LOCAL_STORE} />
            {t('start.files')}
          </h2>
          <p className="muted">{FILE_TYPES.map(({ label }) => label).join(', ')}</p>
        </div>
        <Button icon={FileSpreadsheet} onPress={() => runInBackground(chooseDataFile())}>
          {t('menu.openData')}
        </Button>
        <Button icon={Play} onPress={() => runInBackground(openSampleJob())}>
          {t('start.sample')}
        </Button>
      </section>

      <ul className="start-guarantees">
        {FEATURE_HIGHLIGHTS.map(([feature, Icon]) => (
          <li key={feature}>
            <h2 className="row">
              <Icon aria-hidden />
              {t(`start.${feature}`)}
            </h2>
            <p className="muted">{t(`start.${feature}Text`)}</p>
          </li>
        ))}
      </ul>

      <div className="row">
        <Button icon={FolderOpen} onPress={() => runInBackground(chooseJobFile())}>
          {t('menu.open')}
        </Button>
        <Button icon={FileCode2} onPress={() => openImportDialog()}>
          {t('menu.import')}
        </Button>
        <span className="faint">{t('start.drop')}</span>
      </div>
    </div>
  );
}

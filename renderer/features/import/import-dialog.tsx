import { FileCode2, FolderOpen } from 'lucide-react';
import { useEffect, useState } from 'react';
import { FileTrigger } from 'react-aria-components';
import { dialects } from '#shared/connectors/dialects.ts';
import { STORE_KINDS, getConnectionDefinition } from '#shared/connectors/registry.ts';
import type { ScriptImport } from '#shared/model/script-import.ts';
import type { StoreKind } from '#shared/model/store-kind.ts';
import { runInBackground } from '#renderer/state/app-store.ts';
import { useConnections } from '#renderer/state/connections-store.ts';
import { type CatalogTable, closeImportDialog, saveImportedJobs } from '#renderer/state/import-store.ts';
import { callRpc } from '#renderer/state/rpc.ts';
import { useTask } from '#renderer/state/use-task.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { EmptyState } from '#renderer/ui/empty-state.tsx';
import { TextField } from '#renderer/ui/field.tsx';
import { LazyCodeEditor } from '#renderer/ui/lazy-code-editor.tsx';
import { useT } from '#renderer/ui/localization.ts';
import { ErrorPanel } from '#renderer/ui/notice.tsx';
import { ProductionBadge } from '#renderer/ui/production-badge.tsx';
import { Select } from '#renderer/ui/select.tsx';
import { ImportedJobs, ScriptReport } from './import-report.tsx';
import './import.css';

const IMPORT_DEBOUNCE_MS = 200;
/**
 * The option ID for using the address in the script. It is not a valid connection name, so it cannot collide with a
 * connection's option ID.
 */
const SCRIPT_ADDRESS_OPTION = '://';

type Addresses = Partial<Record<StoreKind, string>>;

function ConnectionSelectors({
  stores,
  addresses,
  onChange,
}: {
  stores: StoreKind[];
  addresses: Addresses;
  onChange: (nextAddresses: Addresses) => void;
}) {
  const t = useT();
  const connections = useConnections((state) => state.connections);
  return (
    <div className="import-connections">
      {stores.map((store) => {
        const savedOptions = connections
          .filter((connection) => connection.store === store)
          .map((connection) => ({
            id: connection.name,
            label: connection.name,
            tag: <ProductionBadge connection={connection} />,
          }));
        const { label } = dialects[store];
        const setAddress = (address: string) =>
          onChange({
            ...addresses,
            [store]: address === SCRIPT_ADDRESS_OPTION || address === '' ? undefined : address,
          });
        if (savedOptions.length === 0) {
          const placeholder = store === 'hive' ? getConnectionDefinition('hive').exampleUrl : t('import.own-address');
          return (
            <TextField
              key={store}
              mono
              label={label}
              placeholder={placeholder}
              value={addresses[store] ?? ''}
              onChange={setAddress}
            />
          );
        }
        const options =
          store === 'hive'
            ? savedOptions
            : [{ id: SCRIPT_ADDRESS_OPTION, label: t('import.own-address') }, ...savedOptions];
        return (
          <Select
            key={store}
            label={label}
            options={options}
            showsTag
            placeholder={t('editor.connection')}
            value={addresses[store] ?? (store === 'hive' ? undefined : SCRIPT_ADDRESS_OPTION)}
            onChange={setAddress}
          />
        );
      })}
    </div>
  );
}

/**
 * Previews the jobs that a script converts to while the script is edited. It executes no statement, and saves the jobs
 * only on request.
 */
export function ImportDialog({ from }: { from?: CatalogTable }) {
  const t = useT();
  const defaultHiveConnection = useConnections(
    (state) => state.connections.find(({ store, production }) => store === 'hive' && !production)?.name,
  );
  const [text, setText] = useState('');
  const [addresses, setAddresses] = useState<Addresses>({ hive: from?.connection ?? defaultHiveConnection });
  const [lastImport, setLastImport] = useState<{ text: string; addresses: Addresses; result: ScriptImport }>();
  const { start: startReading, ...readTask } = useTask<void>();
  const { start: startImport, ...importTask } = useTask<void>();
  const { start: startSaving, ...saveTask } = useTask<void>();

  useEffect(() => {
    if (from) startReading(async (options) => setText(await callRpc('showCreateTable', from, options)));
  }, [from, startReading]);

  useEffect(() => {
    const input = {
      text,
      addresses: { ...addresses, hive: addresses.hive ?? getConnectionDefinition('hive').exampleUrl },
    };
    const timer = window.setTimeout(
      () =>
        startImport(async (options) =>
          setLastImport({ text, addresses, result: await callRpc('importScript', input, options) }),
        ),
      IMPORT_DEBOUNCE_MS,
    );
    return () => clearTimeout(timer);
  }, [text, addresses, startImport]);

  const error = readTask.error ?? importTask.error ?? saveTask.error;
  const result = text.trim() === '' || importTask.error ? undefined : lastImport?.result;
  const jobs = result?.jobs ?? [];
  const isReady =
    jobs.length > 0 && lastImport?.text === text && lastImport.addresses === addresses && addresses.hive !== undefined;
  const stores = STORE_KINDS.filter(
    (store) => store === 'hive' || jobs.some(({ job }) => job.from.store === store || job.to.store === store),
  );
  return (
    <Dialog
      title={t('import.title')}
      width={1120}
      // A script that was loaded from the catalog can be loaded again, so there the default rule applies.
      isEdited={from ? undefined : text.trim() !== ''}
      onClose={closeImportDialog}
      footer={
        <>
          <span className="faint grow">
            {t(jobs.length > 0 && !addresses.hive ? 'import.needs-hive' : 'import.runs-nothing')}
          </span>
          <Button onPress={closeImportDialog}>{t('ui.cancel')}</Button>
          <Button
            variant="primary"
            isDisabled={!isReady}
            isPending={saveTask.isRunning}
            onPress={() => startSaving(() => saveImportedJobs(jobs))}
          >
            {t('import.save')}
          </Button>
        </>
      }
    >
      <div className="import-panes">
        <div className="stack import-input">
          <span className="field-label">{t('import.script')}</span>
          <div className="code-box import-script">
            <LazyCodeEditor
              autoFocus
              // An apostrophe in prose around the script would break SQL syntax highlighting.
              language="text"
              label={t('import.script')}
              placeholder={t(readTask.isRunning ? 'import.reading' : 'import.paste')}
              value={text}
              onChange={setText}
            />
          </div>
          <div className="row">
            <FileTrigger onSelect={(files) => files?.[0] && runInBackground(files[0].text().then(setText))}>
              <Button size="small" icon={FolderOpen}>
                {t('import.from-file')}
              </Button>
            </FileTrigger>
          </div>
          <ConnectionSelectors stores={stores} addresses={addresses} onChange={setAddresses} />
        </div>
        <section className="stack import-result" aria-label={t('import.result')} tabIndex={0}>
          {error && <ErrorPanel error={error} />}
          {result && <ImportedJobs result={result} />}
          {result && <ScriptReport result={result} />}
          {!result && !error && <EmptyState icon={FileCode2} title={t('import.empty')} text={t('import.dialects')} />}
        </section>
      </div>
    </Dialog>
  );
}

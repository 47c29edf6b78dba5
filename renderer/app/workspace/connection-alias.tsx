import { Link2, Plus } from 'lucide-react';
import { findConnectionByName, isSameName } from '#shared/job/connection-names.ts';
import { runInBackground } from '#renderer/state/app-store.ts';
import { openNewConnectionDialog, setConnectionAlias, useConnections } from '#renderer/state/connections-store.ts';
import { useJob } from '#renderer/state/job/job-store.ts';
import { Button } from '#renderer/ui/button.tsx';
import { useT } from '#renderer/ui/localization.ts';
import { Notice } from '#renderer/ui/notice.tsx';
import { ProductionBadge } from '#renderer/ui/production-badge.tsx';
import { ConnectionSelect } from '../connection-select.tsx';

/** Offers the user's connections of the same store for the connection `name`, which the active job names. */
export function MissingConnection({ name }: { name: string }) {
  const t = useT();
  const store = useJob(({ draft }) => [draft.from, draft.to].find((side) => side?.connection === name)?.store);
  return (
    <Notice tone="warning">
      <p>
        <strong>{t('jobs.connection.missing', { name })}</strong> {t('jobs.connection.missingHint')}
      </p>
      <div className="row">
        {store && (
          <ConnectionSelect
            aria-label={t('jobs.connection.choose')}
            placeholder={t('jobs.connection.choose')}
            store={store}
            onChange={(connection) => runInBackground(setConnectionAlias(name, connection))}
          />
        )}
        <Button icon={Plus} onPress={() => openNewConnectionDialog()}>
          {t('menu.newConnection')}
        </Button>
      </div>
    </Notice>
  );
}

/** Shows each connection that the active job names by an alias or a former name. */
export function ConnectionAliasBars() {
  const t = useT();
  const connections = useConnections((state) => state.connections);
  const sourceName = useJob(({ draft }) => draft.from?.connection);
  const targetName = useJob(({ draft }) => draft.to?.connection);
  return [...new Set([sourceName, targetName])].map((alias) => {
    const connection = alias && findConnectionByName(connections, alias);
    if (!connection || isSameName(connection.name, alias)) return null;
    const text = t('jobs.connection.alias', { alias, name: connection.name });
    return (
      <section key={alias} className="workspace-bar row" data-tone="neutral" aria-label={text}>
        <Link2 aria-hidden />
        <p className="truncate">{text}</p>
        <ProductionBadge connection={connection} />
        <span className="grow" />
        <Button size="small" onPress={() => runInBackground(setConnectionAlias(alias))}>
          {t('jobs.connection.change')}
        </Button>
      </section>
    );
  });
}

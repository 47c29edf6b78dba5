import { useEffect, useState } from 'react';
import type { CatalogEntry } from '#shared/model/catalog.ts';
import { callRpc } from '#renderer/state/rpc.ts';

/**
 * With at most `MAX_PRELOADED_DATABASES` databases, the tables of all databases are listed. Otherwise only the typed
 * database is listed: `web.` lists `web`.
 */
const MAX_PRELOADED_DATABASES = 8;
const NO_ENTRIES: CatalogEntry[] = [];

/**
 * Returns the tables or indices of `connection` for autocompletion. Errors are ignored, because the name can still be
 * typed.
 */
export function useCatalogNames(connection: string | undefined, inputText: string): CatalogEntry[] {
  const [loaded, setLoaded] = useState<{ connection?: string; entries: CatalogEntry[] }>({ entries: [] });
  const prefix = inputText.includes('.') ? inputText.split('.')[0] : undefined;
  useEffect(() => {
    if (!connection) return;
    const controller = new AbortController();
    const listEntries = (parentPath: readonly string[]) =>
      callRpc('listCatalog', { connection, parentPath }, { signal: controller.signal });
    async function loadEntries() {
      const entries = await listEntries([]);
      const databases = entries.filter(({ kind }) => kind === 'namespace');
      for (const { label, path } of databases) {
        if (databases.length <= MAX_PRELOADED_DATABASES || label === prefix) entries.push(...(await listEntries(path)));
      }
      setLoaded({ connection, entries: entries.filter(({ name }) => name !== undefined) });
    }
    loadEntries().catch(() => undefined);
    return () => controller.abort();
  }, [connection, prefix]);
  return loaded.connection === connection ? loaded.entries : NO_ENTRIES;
}

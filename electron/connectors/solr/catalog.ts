import type { CatalogEntry } from '#shared/model/catalog.ts';
import type { Cluster } from './cluster.ts';

const createEntry = (name: string, kind: CatalogEntry['kind']): CatalogEntry => ({
  path: [name],
  label: name,
  kind,
  name,
});

export function listCatalog(cluster: Cluster): CatalogEntry[] {
  const entries = new Map<string, CatalogEntry>();
  if (cluster.mode === 'standalone') {
    for (const [name, { index }] of cluster.cores) {
      entries.set(name, {
        ...createEntry(name, 'collection'),
        rowCount: index?.numDocs,
        sizeBytes: index?.sizeInBytes,
      });
    }
  } else if (cluster.mode === 'cloud') {
    for (const name of cluster.collections.keys())
      if (!name.startsWith('.')) entries.set(name, createEntry(name, 'collection'));
    for (const name of cluster.aliases.keys()) entries.set(name, createEntry(name, 'alias'));
  }
  return [...entries.values()].sort((first, second) => first.label.localeCompare(second.label));
}

import type { CatalogEntry } from '#shared/model/catalog.ts';
import type { Path } from '#shared/model/path.ts';
import type { Gateway } from './client/gateway.ts';

/**
 * Lists the entries under `parentPath`. The root has one entry for each non-default namespace, followed by the tables
 * of the default namespace.
 */
export async function listCatalog(gateway: Gateway, [parentPath]: Path): Promise<CatalogEntry[]> {
  const tables = (await gateway.listTables()).sort().map((name) => {
    const [label = '', namespace] = name.split(':').reverse();
    return { name, label, namespace };
  });
  const namespaces = new Set(parentPath === undefined ? tables.flatMap(({ namespace }) => namespace ?? []) : []);
  return [
    // The trailing colon distinguishes a namespace's path from that of a table with the same name.
    ...[...namespaces].map((label): CatalogEntry => ({
      path: [`${label}:`],
      label,
      kind: 'namespace',
      expandable: true,
    })),
    ...tables
      .filter(({ namespace }) => (namespace && `${namespace}:`) === parentPath)
      .map(({ name, label }): CatalogEntry => ({
        path: parentPath ? [parentPath, label] : [label],
        label,
        kind: 'table',
        name,
      })),
  ];
}

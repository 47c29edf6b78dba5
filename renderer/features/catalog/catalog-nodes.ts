import { dialects } from '#shared/connectors/dialects.ts';
import type { CatalogEntry } from '#shared/model/catalog.ts';
import type { Connection } from '#shared/model/connection.ts';
import type { ErrorRecord } from '#shared/model/errors.ts';
import type { Path } from '#shared/model/path.ts';
import { getListingKey, type Listing } from '#renderer/state/catalog-store.ts';

type NodeContent =
  | { kind: 'connection' }
  | { kind: 'entry'; entry: CatalogEntry; shortLabel: string }
  | { kind: 'loading' | 'empty' | 'noMatch' }
  | { kind: 'error'; error: ErrorRecord }
  | { kind: 'more'; count: number };

/** A row of the catalog tree. For a status row (loading, empty, error), `path` is the path of the parent node. */
export type CatalogNode = NodeContent & { id: string; connection: Connection; path: Path; children?: CatalogNode[] };

const MAX_SEARCH_RESULTS = 200;

export const isWritableEntry = ({ readOnly }: Connection, { kind }: CatalogEntry): boolean =>
  !readOnly && kind !== 'pattern' && kind !== 'view';

/** Only a table's DDL shows whether it has a storage handler, and the catalog does not load DDL. */
export const mayHaveHandler = ({ store }: Connection, { kind }: CatalogEntry): boolean =>
  kind === 'table' && dialects[store].capabilities.queryLanguage === 'sql';

/** Builds the visible tree. With a `filter`, a collapsed database is displayed with its matching tables, or not at all. */
export function buildCatalogNodes(
  connections: Connection[],
  listings: ReadonlyMap<string, Listing>,
  filter: string,
): CatalogNode[] {
  const isMatch = ({ name, label }: CatalogEntry) => (name ?? label).toLowerCase().includes(filter);
  // Row IDs are used in attributes and selectors, so spaces and control characters in names must be encoded.
  const getNodeId = (connection: Connection, path: Path) =>
    [connection.name, ...path].map(encodeURIComponent).join('/');

  function buildChildNodes(
    connection: Connection,
    path: Path,
    pattern = '',
    searchedEntries?: CatalogEntry[],
  ): CatalogNode[] | undefined {
    const listing: Omit<Listing, 'abortController'> | undefined =
      listings.get(getListingKey(connection.name, path)) ??
      (searchedEntries && { entries: searchedEntries, visibleCount: MAX_SEARCH_RESULTS });
    if (!listing) return undefined;
    const createStatusNode = (content: NodeContent) => ({
      ...content,
      id: `${getNodeId(connection, path)}#note`,
      connection,
      path,
    });
    if (listing.error) return [createStatusNode({ kind: 'error', error: listing.error })];
    if (!listing.entries) return [createStatusNode({ kind: 'loading' })];

    // Strips the common prefix from the indices of a pattern, because a narrow pane would truncate their distinct
    // suffixes.
    const patternPrefix = pattern.replace(/\*$/, '');
    const search = filter ? listing.namespaceSearch : undefined;
    const matchesByNamespace = Map.groupBy(search?.entries?.filter(isMatch) ?? [], (entry) => entry.path[0]);
    const nodes = listing.entries.flatMap((entry): CatalogNode[] => {
      const children = entry.expandable
        ? buildChildNodes(
            connection,
            entry.path,
            entry.kind === 'pattern' ? entry.label : '',
            matchesByNamespace.get(entry.path[0]),
          )
        : undefined;
      const mayContainMatch = children !== undefined && children[0]?.kind !== 'noMatch';
      if (!isMatch(entry) && !mayContainMatch) return [];
      const shortLabel = entry.label.startsWith(patternPrefix) ? entry.label.slice(patternPrefix.length) : entry.label;
      return [
        {
          kind: 'entry',
          entry,
          shortLabel,
          id: getNodeId(connection, entry.path),
          connection,
          path: entry.path,
          children,
        },
      ];
    });
    if (search?.error) return [...nodes, createStatusNode({ kind: 'error', error: search.error })];
    if (search && !search.entries) return [...nodes, createStatusNode({ kind: 'loading' })];
    if (nodes.length === 0) return [createStatusNode({ kind: filter ? 'noMatch' : 'empty' })];
    const hiddenCount = nodes.length - listing.visibleCount;
    return hiddenCount > 0
      ? [...nodes.slice(0, listing.visibleCount), createStatusNode({ kind: 'more', count: hiddenCount })]
      : nodes;
  }

  return connections.map((connection) => ({
    kind: 'connection',
    id: getNodeId(connection, []),
    connection,
    path: [],
    children: buildChildNodes(connection, []),
  }));
}

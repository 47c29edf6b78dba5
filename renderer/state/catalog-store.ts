import { create } from 'zustand';
import type { CatalogEntry } from '#shared/model/catalog.ts';
import { type ErrorRecord, toErrorRecord } from '#shared/model/errors.ts';
import { type Path, toPathKey } from '#shared/model/path.ts';
import { useConnections } from './connections-store.ts';
import { callRpc } from './rpc.ts';

/** The children of one catalog node. `entries` and `error` are both undefined during the first load. */
export interface Listing {
  entries?: CatalogEntry[];
  error?: ErrorRecord;
  /** The maximum number of `entries` to render. */
  visibleCount: number;
  abortController: AbortController;
  /** In a connection's listing, once it has been filtered: the children of all its namespaces, or why they are missing. */
  namespaceSearch?: { entries?: CatalogEntry[]; error?: ErrorRecord };
}

const PAGE_SIZE = 200;

/** A node is expanded if and only if `listings` has an entry for it. */
export const useCatalog = create<{ listings: ReadonlyMap<string, Listing> }>(() => ({ listings: new Map() }));

export const getListingKey = (connection: string, parentPath: Path): string => toPathKey([connection, ...parentPath]);

const setListing = (key: string, listing: Listing) =>
  useCatalog.setState(({ listings }) => ({ listings: new Map(listings).set(key, listing) }));

/**
 * Loads the children of `parentPath`. If the node is already expanded, its old entries stay visible during the reload.
 */
export function expandCatalogNode(connection: string, parentPath: Path): void {
  const key = getListingKey(connection, parentPath);
  const {
    entries,
    visibleCount = PAGE_SIZE,
    abortController: previousController,
  } = useCatalog.getState().listings.get(key) ?? {};
  previousController?.abort();
  const abortController = new AbortController();
  setListing(key, { entries, visibleCount, abortController });
  callRpc('listCatalog', { connection, parentPath }, { signal: abortController.signal }).then(
    (loadedEntries) => setListing(key, { entries: loadedEntries, visibleCount, abortController }),
    (error: unknown) =>
      abortController.signal.aborted || setListing(key, { error: toErrorRecord(error), visibleCount, abortController }),
  );
}

/** Loads the children of all namespaces of each expanded connection, once per listing, so that a filter can find them. */
export function loadNamespaceEntries(): void {
  for (const { name } of useConnections.getState().connections) {
    const key = getListingKey(name, []);
    const listing = useCatalog.getState().listings.get(key);
    if (!listing?.entries?.some(({ kind }) => kind === 'namespace') || listing.namespaceSearch) continue;
    const { signal } = listing.abortController;
    const setSearch = (namespaceSearch: Listing['namespaceSearch']) =>
      signal.aborted || setListing(key, { ...useCatalog.getState().listings.get(key)!, namespaceSearch });
    setSearch({});
    callRpc('listNamespaceEntries', { connection: name }, { signal }).then(
      (entries) => setSearch({ entries }),
      (error: unknown) => setSearch({ error: toErrorRecord(error) }),
    );
  }
}

const listExpandedKeys = (key: string) =>
  [...useCatalog.getState().listings.keys()].filter(
    (otherKey) => otherKey === key || otherKey.startsWith(toPathKey([key, ''])),
  );

/** Removes the listings of `parentPath` and its descendants, and cancels their pending requests. */
export function collapseCatalogNode(connection: string, parentPath: Path): void {
  const listings = new Map(useCatalog.getState().listings);
  for (const key of listExpandedKeys(getListingKey(connection, parentPath))) {
    listings.get(key)?.abortController.abort();
    listings.delete(key);
  }
  useCatalog.setState({ listings });
}

export function refreshCatalog(connection: string): void {
  for (const key of listExpandedKeys(connection))
    expandCatalogNode(connection, key.split(toPathKey(['', ''])).slice(1));
}

/** A namespace that only a filter has opened has no listing yet, and is expanded first. */
export function showNextPage(connection: string, parentPath: Path): void {
  const key = getListingKey(connection, parentPath);
  const listing = useCatalog.getState().listings.get(key);
  if (listing) setListing(key, { ...listing, visibleCount: listing.visibleCount + PAGE_SIZE });
  else expandCatalogNode(connection, parentPath);
}

// Invalidates the listings of a connection when it is edited or removed.
useConnections.subscribe(({ connections }, previousState) => {
  for (const oldConnection of previousState.connections)
    if (!connections.includes(oldConnection)) collapseCatalogNode(oldConnection.name, []);
});

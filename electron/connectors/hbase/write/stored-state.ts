import type { Message } from '#shared/i18n/message.ts';
import { toBytesId, CellTable } from '../client/cell-table.ts';
import type { Family } from '../client/gateway.ts';
import { DeleteMarkers } from './delete-markers.ts';
import { findPutsHiddenByMarkers, findHiddenTimestampedPuts } from './hidden-puts.ts';
import type { TableAccess } from './table-access.ts';

export interface StoredState {
  /** The newest cell of each column under the batch's keys. */
  stored: CellTable;
  markers: DeleteMarkers;
  /** The reject reason for each key with a put that HBase would hide, keyed by `toBytesId`. */
  hiddenKeys: Map<string, Message>;
}

interface StoredStateOptions {
  /** The existing families that receive the puts. */
  families: Family[];
  hasTimestamps: boolean;
  maxVersions: number;
}

/** Returns the keys with a put into a column that `stored` lacks. A stored cell is newer than every marker of its column. */
function findKeysWithNewColumns(puts: CellTable, stored: CellTable): Set<string> {
  const storedRows = stored.indexRowsByKey();
  const keys = new Set<string>();
  for (let row = 0; row < puts.rowCount; row++) {
    const key = toBytesId(puts.getKey(row));
    const columns = stored.groupByColumn(storedRows.get(key));
    if (puts.listCells(row).some((cell) => !columns.has(puts.getColumnId(cell)))) keys.add(key);
  }
  return keys;
}

/** Returns a state for `stored` without delete markers, for cases in which markers cannot affect the mutations. */
export const createUnmarkedState = (stored: CellTable): StoredState => ({
  stored,
  markers: new DeleteMarkers({ stored, markers: new CellTable(stored.data) }, new Set()),
  hiddenKeys: new Map(),
});

/** Reads the cells and delete markers under `keys` of a table that has other writers, just before `puts` are sent. */
export async function readStoredState(
  table: TableAccess,
  keys: Uint8Array[],
  puts: CellTable,
  { families, hasTimestamps, maxVersions }: StoredStateOptions,
): Promise<StoredState> {
  // Under NEW_VERSION_BEHAVIOR a marker hides no later put, and versions are counted differently in a raw get.
  const ignoredFamilies = new Set(
    families
      .filter(({ attributes }) => attributes?.NEW_VERSION_BEHAVIOR?.toLowerCase() === 'true')
      .map(({ name }) => name),
  );
  const [cells, visibleCells, history] = await Promise.all([
    table.getWithMarkers(keys, (stored) => findKeysWithNewColumns(puts, stored)),
    ignoredFamilies.size > 0 ? table.get(keys, { detail: 'columns' }) : undefined,
    hasTimestamps && maxVersions > 1 ? table.get(keys, { detail: 'columns', versions: maxVersions }) : undefined,
  ]);
  const stored = visibleCells ?? cells.stored;
  const markers = new DeleteMarkers({ ...cells, stored }, ignoredFamilies);
  const now = BigInt(Date.now());
  const hiddenKeys = hasTimestamps
    ? findHiddenTimestampedPuts(puts, { history: history ?? stored, markers, families, now })
    : findPutsHiddenByMarkers(puts, markers, now);
  return { stored, markers, hiddenKeys };
}

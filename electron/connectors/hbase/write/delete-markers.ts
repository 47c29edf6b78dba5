import { toBytesId, type CellTable, FAMILY } from '../client/cell-table.ts';
import type { CellsWithMarkers } from '../client/gateway.ts';

export const getMaxBigInt = (left: bigint, right: bigint): bigint => (left > right ? left : right);

/** The timestamps of the delete markers for a batch's keys. Each `key` parameter is `toBytesId` of a row key. */
export class DeleteMarkers {
  /** Marker timestamps by key, then by column id. A family marker has the empty qualifier. */
  readonly #timestamps = new Map<string, Map<string, bigint>>();

  /** Ignores the markers of `ignoredFamilies`, and each entry of `markers` that is a visible cell of `stored`. */
  constructor({ stored, markers }: CellsWithMarkers, ignoredFamilies: Set<string>) {
    if (markers.rowCount === 0) return;
    const storedRows = stored.indexRowsByKey();
    for (const [key, row] of markers.indexRowsByKey()) {
      const columns = stored.groupByColumn(storedRows.get(key));
      for (const cell of markers.listCells(row)) {
        const [columnId, timestamp] = [markers.getColumnId(cell), markers.getTimestamp(cell)!];
        const isVisible = columns.get(columnId)?.some((storedCell) => stored.getTimestamp(storedCell)! >= timestamp);
        if (!isVisible && !ignoredFamilies.has(markers.getFamily(cell)))
          this.#timestamps.getOrInsertComputed(key, () => new Map<string, bigint>()).set(columnId, timestamp);
      }
    }
  }

  /** Returns the keys that have a marker at or after `minTimestamp`. */
  findKeysSince(minTimestamp: bigint): Set<string> {
    const entries = [...this.#timestamps].filter(([, columns]) =>
      columns.values().some((timestamp) => timestamp >= minTimestamp),
    );
    return new Set(entries.map(([key]) => key));
  }

  /** Returns the highest timestamp at which a put to the column of `cell` under `key` is hidden, or -1. */
  getTimestamp(key: string, cells: CellTable, cell: number): bigint {
    const columns = this.#timestamps.get(key);
    if (!columns) return -1n;
    const familyId = `${toBytesId(cells.getSpan(cell + FAMILY))}:`;
    return getMaxBigInt(columns.get(familyId) ?? -1n, columns.get(cells.getColumnId(cell)) ?? -1n);
  }
}

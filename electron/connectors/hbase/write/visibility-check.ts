import { formatEscapedBytes } from '#shared/connectors/hbase/byte-text.ts';
import type { Message } from '#shared/i18n/message.ts';
import { ForagerError } from '#shared/model/errors.ts';
import { toBytesId, type CellTable } from '../client/cell-table.ts';
import { findRowsWithCellsSince, formatColumn } from './cell-conflicts.ts';
import { type DeleteMarkers, getMaxBigInt } from './delete-markers.ts';
import { createHiddenPutReason, groupByKeyAndColumn } from './hidden-puts.ts';
import type { TableAccess } from './table-access.ts';

/** The maximum time by which the client's clock may be ahead of the server's. */
const MAX_CLOCK_SKEW_MS = 86_400_000;

interface SentRequests {
  puts: CellTable[];
  deletes: CellTable;
}

const toRowKey = (key: string) => Buffer.from(key, 'latin1');

const createReadBackError = (table: TableAccess, key: string, request: CellTable, cell: number) =>
  new ForagerError('fatal', 'hbase.mutationNotVisible', {
    table: table.name,
    key: formatEscapedBytes(toRowKey(key)),
    column: formatColumn(request, cell),
  });

/** Reads back the mutations that passed the checks before the write, but that clock skew or another writer may have hidden. */
export class VisibilityCheck {
  /** A lower bound of the server's clock. It rises with each put that is read back, so few batches need a read. */
  #minServerTime = BigInt(Date.now() - MAX_CLOCK_SKEW_MS);

  /** Records that the server's clock has passed `timestamp`. */
  advanceServerTime(timestamp: bigint): void {
    this.#minServerTime = getMaxBigInt(this.#minServerTime, timestamp);
  }

  /**
   * For mutations with server-assigned timestamps, throws if a cell in `cellsBefore` is still the newest version, or if
   * a marker hides a put.
   */
  async assertVisible(
    table: TableAccess,
    { puts, deletes }: SentRequests,
    cellsBefore: CellTable,
    markers: DeleteMarkers,
  ): Promise<void> {
    const markedKeys = markers.findKeysSince(this.#minServerTime);
    const keys = markedKeys.union(findRowsWithCellsSince(cellsBefore, this.#minServerTime));
    if (keys.size === 0) return;
    const cellsAfter = await table.get([...keys].map(toRowKey), { detail: 'columns' });
    const [beforeRows, afterRows] = [cellsBefore.indexRowsByKey(), cellsAfter.indexRowsByKey()];
    const now = BigInt(Date.now());
    for (const request of [...puts, deletes]) {
      for (let row = 0; row < request.rowCount; row++) {
        const key = toBytesId(request.getKey(row));
        if (!keys.has(key)) continue;
        const [oldColumns, newColumns] = [
          cellsBefore.groupByColumn(beforeRows.get(key)),
          cellsAfter.groupByColumn(afterRows.get(key)),
        ];
        for (const cell of request.listCells(row)) {
          const [oldCell, newCell] = [oldColumns, newColumns].map(
            (columns) => columns.get(request.getColumnId(cell))?.[0],
          );
          if (newCell === undefined) {
            if (request !== deletes && markedKeys.has(key)) throw createReadBackError(table, key, request, cell);
            continue;
          }
          const timestamp = cellsAfter.getTimestamp(newCell)!;
          if (oldCell !== undefined && cellsBefore.getTimestamp(oldCell) === timestamp)
            throw createReadBackError(table, key, request, cell);
          if (request.getTimestamp(cell) === undefined && timestamp > this.#minServerTime && timestamp <= now)
            this.#minServerTime = timestamp;
        }
      }
    }
  }

  /**
   * For puts with a mapped `:timestamp`, returns a reject reason for each key whose row is unchanged: it has no delete,
   * and none of its puts is among the `versions` stored versions. The map is keyed by `toBytesId`. Throws if only some
   * columns of a key are hidden.
   */
  async findHiddenKeys(
    table: TableAccess,
    { puts: [request], deletes }: SentRequests,
    versions: number,
  ): Promise<Map<string, Message>> {
    const reasons = new Map<string, Message>();
    if (!request) return reasons;
    const putsByKey = groupByKeyAndColumn(request);
    const cellsAfter = await table.get([...putsByKey.keys()].map(toRowKey), { detail: 'columns', versions });
    const [afterRows, deletedRows] = [cellsAfter.indexRowsByKey(), deletes.indexRowsByKey()];
    for (const [key, columns] of putsByKey) {
      const storedColumns = cellsAfter.groupByColumn(afterRows.get(key));
      const hiddenCells = [...columns].flatMap(([columnId, cells]) => {
        const timestamps = new Set(storedColumns.get(columnId)?.map((cell) => cellsAfter.getTimestamp(cell)));
        return cells.some((cell) => timestamps.has(request.getTimestamp(cell))) ? [] : cells[0]!;
      });
      if (hiddenCells.length === 0) continue;
      if (hiddenCells.length < columns.size || deletedRows.has(key))
        throw createReadBackError(table, key, request, hiddenCells[0]!);
      reasons.set(key, createHiddenPutReason(request, hiddenCells[0]!));
    }
    return reasons;
  }
}

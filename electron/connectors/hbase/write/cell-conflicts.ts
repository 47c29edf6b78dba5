import { formatEscapedBytes } from '#shared/connectors/hbase/byte-text.ts';
import type { RowProblem } from '#shared/model/batch.ts';
import { toBytesId, CELL_STRIDE, CellTable, QUALIFIER } from '../client/cell-table.ts';
import { type DeleteMarkers, getMaxBigInt } from './delete-markers.ts';
import type { EncodedRows } from './encode-rows.ts';

// HBase returns the version with the highest timestamp, and a delete marker covers every version up to its own.

/**
 * A cell or marker within `FUTURE_MARGIN_MS` of the client's clock may be in the past on the server, so it does not
 * cause a reject.
 */
export const FUTURE_MARGIN_MS = 60_000n;

type Conflict = Omit<RowProblem, 'row'>;

export const formatColumn = (cells: CellTable, cell: number): string =>
  `${cells.getFamily(cell)}:${formatEscapedBytes(cells.getSpan(cell + QUALIFIER))}`;

function createFutureConflict(stored: CellTable, cell: number): Conflict {
  const params = { column: formatColumn(stored, cell), timestamp: String(stored.getTimestamp(cell)) };
  return { reason: { code: 'hbase.deletesFutureCell', params } };
}

interface ConflictOptions {
  isDelete: boolean;
  versionedFamilies: Set<string>;
  now: bigint;
}

/**
 * Returns a function that finds a delete which would erase the history of a cell without `nulls: write`, or which
 * would need a marker in the future. Such a marker would hide the puts of every writer until its timestamp.
 */
export function createConflictFinder(
  { clears, clearedFields }: EncodedRows,
  stored: CellTable,
  { isDelete, versionedFamilies, now }: ConflictOptions,
): (index: number, storedRow: number) => Conflict | undefined {
  const isFutureCell = (cell: number) => stored.getTimestamp(cell)! > now + FUTURE_MARGIN_MS;
  return (index, storedRow) => {
    const hasFutureCell = stored.getMaxTimestamp(storedRow) > now + FUTURE_MARGIN_MS;
    if (isDelete)
      return hasFutureCell ? createFutureConflict(stored, stored.listCells(storedRow).find(isFutureCell)!) : undefined;
    if (!hasFutureCell && versionedFamilies.size === 0) return undefined;
    const columns = stored.groupByColumn(storedRow);
    for (const clearedCell of clears.listCells(index)) {
      const cell = columns.get(clears.getColumnId(clearedCell))?.[0];
      if (cell === undefined) continue;
      const { from: field, nulls } = clearedFields[clearedCell / CELL_STRIDE]!;
      if (nulls === 'auto' && versionedFamilies.has(clears.getFamily(clearedCell)))
        return { field, reason: { code: 'hbase.nullErasesVersions', params: { column: formatColumn(stored, cell) } } };
      if (clears.getTimestamp(clearedCell) === undefined && isFutureCell(cell))
        return { field, ...createFutureConflict(stored, cell) };
    }
    return undefined;
  };
}

/** Returns the rows of `stored` that have a cell at or after `timestamp`, keyed by `toBytesId` of the row key. */
export function findRowsWithCellsSince(stored: CellTable, timestamp: bigint): Map<string, number> {
  const rows = new Map<string, number>();
  for (let row = 0; row < stored.rowCount; row++)
    if (stored.getMaxTimestamp(row) >= timestamp) rows.set(toBytesId(stored.getKey(row)), row);
  return rows;
}

/**
 * Returns `requests` with explicit timestamps for the mutations that a stored cell or marker at or after `now` would
 * hide. Each such timestamp is just above the timestamp of the cell or marker.
 */
export function supersedeFutureCells(
  requests: CellTable[],
  stored: CellTable,
  markers: DeleteMarkers,
  now: bigint,
): CellTable[] {
  const futureRows = findRowsWithCellsSince(stored, now);
  if (futureRows.size === 0 && markers.findKeysSince(now).size === 0) return requests;
  return requests.map((request, requestIndex) => {
    const result = new CellTable(request.data, request.cells.length / CELL_STRIDE);
    for (let row = 0; row < request.rowCount; row++) {
      const key = toBytesId(request.getKey(row));
      const columns = stored.groupByColumn(futureRows.get(key));
      // Thrift1 accepts one timestamp per row, so each timestamp gets a separate row.
      const cellsByTimestamp = Map.groupBy(request.listCells(row), (cell) => {
        const storedCell = columns.get(request.getColumnId(cell))?.[0];
        const storedTimestamp = storedCell === undefined ? -1n : stored.getTimestamp(storedCell)!;
        const timestamp = getMaxBigInt(storedTimestamp, markers.getTimestamp(key, request, cell));
        return timestamp >= now ? timestamp + BigInt(requestIndex + 1) : request.getTimestamp(cell);
      });
      for (const [timestamp, cells] of cellsByTimestamp) {
        for (const cell of cells) result.setTimestamp(result.copyCell(request, cell), timestamp);
        result.endRowWithKey(request, row);
      }
    }
    return result;
  });
}

/** Sets the timestamp of each cell to `firstTimestamp` plus the index of its request. */
export function setTimestamps(requests: CellTable[], firstTimestamp: bigint): void {
  requests.forEach((request, requestIndex) => {
    const [timestamp, endCell] = [firstTimestamp + BigInt(requestIndex), request.getFirstCell(request.rowCount)];
    for (let cell = 0; cell < endCell; cell += CELL_STRIDE) request.setTimestamp(cell, timestamp);
  });
}

import type { Message } from '#shared/i18n/message.ts';
import { toBytesId, type CellTable } from '../client/cell-table.ts';
import type { Family } from '../client/gateway.ts';
import { formatColumn, FUTURE_MARGIN_MS } from './cell-conflicts.ts';
import { type DeleteMarkers, getMaxBigInt } from './delete-markers.ts';

// Finds the puts that HBase would acknowledge and hide, so that their rows are rejected before any cell is sent.

export const createHiddenPutReason = (puts: CellTable, cell: number): Message => ({
  code: 'hbase.hiddenMutation',
  params: { column: formatColumn(puts, cell) },
});

/** Returns the cells of `puts`, grouped by `toBytesId` of the row key, then by column id. */
export function groupByKeyAndColumn(puts: CellTable): Map<string, Map<string, number[]>> {
  const rowsByKey = Map.groupBy(Array(puts.rowCount).keys(), (row) => toBytesId(puts.getKey(row)));
  const groupByColumn = (rows: number[]) =>
    Map.groupBy(
      rows.flatMap((row) => puts.listCells(row)),
      (cell) => puts.getColumnId(cell),
    );
  return new Map([...rowsByKey].map(([key, rows]) => [key, groupByColumn(rows)]));
}

/**
 * For puts with server-assigned timestamps, returns a reject reason for each key with a put that a future delete marker
 * would hide.
 */
export function findPutsHiddenByMarkers(puts: CellTable, markers: DeleteMarkers, now: bigint): Map<string, Message> {
  const reasons = new Map<string, Message>();
  const minTimestamp = now + FUTURE_MARGIN_MS;
  if (markers.findKeysSince(minTimestamp).size === 0) return reasons;
  for (let row = 0; row < puts.rowCount; row++) {
    const key = toBytesId(puts.getKey(row));
    const cell = puts.listCells(row).find((candidate) => markers.getTimestamp(key, puts, candidate) >= minTimestamp);
    if (cell !== undefined) reasons.set(key, createHiddenPutReason(puts, cell));
  }
  return reasons;
}

interface TableState {
  /** Every stored version under the keys of the puts. */
  history: CellTable;
  markers: DeleteMarkers;
  families: Family[];
  now: bigint;
}

/**
 * For puts with a mapped `:timestamp`, returns a reject reason for each key whose newest put in a column is hidden by a
 * delete marker, older than the family's TTL, or older than as many stored versions as the family retains.
 */
export function findHiddenTimestampedPuts(
  puts: CellTable,
  { history, markers, families, now }: TableState,
): Map<string, Message> {
  const reasons = new Map<string, Message>();
  const historyRows = history.indexRowsByKey();
  const familiesByName = new Map(families.map((family) => [family.name, family]));
  for (const [key, columns] of groupByKeyAndColumn(puts)) {
    const storedColumns = history.groupByColumn(historyRows.get(key));
    for (const [columnId, cells] of columns) {
      const timestamp = cells.map((cell) => puts.getTimestamp(cell)!).reduce(getMaxBigInt);
      const { versions = Infinity, ttlSeconds = Infinity } = familiesByName.get(puts.getFamily(cells[0]!)) ?? {};
      const newerCells = storedColumns.get(columnId)?.filter((cell) => history.getTimestamp(cell)! > timestamp) ?? [];
      const isExpired = Number(now - timestamp) > ttlSeconds * 1000;
      if (isExpired || newerCells.length >= versions || markers.getTimestamp(key, puts, cells[0]!) >= timestamp)
        reasons.set(key, createHiddenPutReason(puts, cells[0]!));
    }
  }
  return reasons;
}

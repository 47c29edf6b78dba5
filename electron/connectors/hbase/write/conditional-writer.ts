import type { TargetBatch } from '#shared/model/batch.ts';
import { toBytesId, type CellTable, VALUE } from '../client/cell-table.ts';
import type { ConditionalMutation, RowMutation } from '../client/gateway.ts';
import type { EncodedRows } from './encode-rows.ts';
import type { Changes } from './plan-changes.ts';
import { awaitNextTick, type TableAccess } from './table-access.ts';

interface WriteAttempt {
  batch: TargetBatch;
  encoded: EncodedRows;
  /** The newest cells under the rows' keys, on which `changes` is based. */
  stored: CellTable;
  changes: Changes;
}

const getKeyId = (cells: CellTable, row: number) => toBytesId(cells.getKey(row));

function groupMutationsByKey(kind: RowMutation['kind'], cells: CellTable): Map<string, RowMutation[]> {
  const mutations = Array.from({ length: cells.rowCount }, (_, row) => ({ kind, cells, row }));
  return Map.groupBy(mutations, ({ row }) => getKeyId(cells, row));
}

/** Returns the mutations of each call, by key, for each put request. A key's deletes are part of its last call. */
function groupIntoCalls({ puts, deletes }: Changes): Map<string, RowMutation[]>[] {
  const requests = puts.map((request) => groupMutationsByKey('put', request));
  for (const [key, mutations] of groupMutationsByKey('delete', deletes)) {
    const request = requests.findLast((candidate) => candidate.has(key)) ?? (requests[0] ??= new Map());
    request.set(key, [...(request.get(key) ?? []), ...mutations]);
  }
  return requests;
}

/** Sets `timestamp` on each put cell of `mutations` that has no timestamp. */
function setMissingTimestamps(mutations: RowMutation[], timestamp: bigint): void {
  for (const { cells, row } of mutations.filter(({ kind }) => kind === 'put'))
    for (const cell of cells.listCells(row)) cells.setTimestamp(cell, cells.getTimestamp(cell) ?? timestamp);
}

/**
 * Sends the rows of `create` and `update` with HBase's atomic check-and-mutate, one call for each row, so that a row is
 * not applied if another writer has created or deleted it since the batch's get.
 */
export class ConditionalWriter {
  readonly #familyNames: Set<string>;
  /** The rows that were sent, and whose condition is not known to have failed. */
  readonly #sentRowsByBatch = new WeakMap<TargetBatch, Set<number>>();

  /** `familyNames` are the families that the job writes. */
  constructor(familyNames: Set<string>) {
    this.#familyNames = familyNames;
  }

  /**
   * Applies `attempt.changes`. Returns the rows whose key failed its condition, in input order, and removes them from
   * `attempt.changes`.
   */
  async applyChanges(table: TableAccess, attempt: WriteAttempt): Promise<number[]> {
    const { batch, encoded, changes } = attempt;
    const sentRows = this.#sentRowsByBatch.getOrInsertComputed(batch, () => new Set());
    await omitAppliedSkips(table, attempt, sentRows);
    for (const index of changes.appliedIndices) sentRows.add(encoded.rows[index]!);
    const failedKeys = await this.#sendCalls(table, attempt);
    if (failedKeys.size === 0) return [];

    const failedRows = new Set(encoded.rows.filter((_, index) => failedKeys.has(getKeyId(encoded.puts, index))));
    for (const row of failedRows) sentRows.delete(row);
    const omitFailedKeys = (cells: CellTable) => cells.filterCells((_, row) => !failedKeys.has(getKeyId(cells, row)));
    const isApplied = (index: number) => !failedRows.has(encoded.rows[index]!);
    Object.assign(changes, {
      puts: changes.puts.map(omitFailedKeys),
      deletes: omitFailedKeys(changes.deletes),
      skipped: changes.skipped.filter((row) => !failedRows.has(row)),
      rejected: changes.rejected.filter(({ row }) => !failedRows.has(row)),
      appliedIndices: changes.appliedIndices.filter(isApplied),
      overwritingIndices: changes.overwritingIndices.filter(isApplied),
    } satisfies Changes);
    return [...failedRows];
  }

  /** Returns `toBytesId` of each key whose condition failed. */
  async #sendCalls(table: TableAccess, { stored, changes }: WriteAttempt): Promise<Set<string>> {
    const storedRows = stored.indexRowsByKey();
    const failedKeys = new Set<string>();
    const now = BigInt(Date.now());
    for (const [requestIndex, request] of groupIntoCalls(changes).entries()) {
      const entries = [...request].filter(([key]) => !failedKeys.has(key));
      const calls = entries.map(([key, mutations]): ConditionalMutation => {
        const storedRow = storedRows.get(key);
        if (storedRow === undefined) {
          const { cells, row } = mutations[0]!;
          return { condition: { cells, cell: cells.getFirstCell(row), exists: false }, mutations };
        }
        const cell = this.#selectConditionCell(stored, storedRow);
        // The server would give these puts the timestamp of a condition cell that is dated in the future (HBASE-14054).
        if (stored.getTimestamp(cell)! > now) setMissingTimestamps(mutations, now + BigInt(requestIndex));
        return { condition: { cells: stored, cell, exists: true }, mutations };
      });
      const results = await table.checkAndMutate(calls);
      for (const [index, [key]] of entries.entries()) if (!results[index]) failedKeys.add(key);
      await awaitNextTick();
    }
    return failedKeys;
  }

  /** Prefers a written family, because the server requires the write permission on the condition's column too. */
  #selectConditionCell(stored: CellTable, storedRow: number): number {
    const cells = stored.listCells(storedRow);
    return cells.find((cell) => this.#familyNames.has(stored.getFamily(cell))) ?? cells[0]!;
  }
}

/**
 * Removes from `changes.skipped` the rows that an earlier attempt applied before its response was lost. Such a row is
 * in `sentRows`, and the table has each of its put values.
 */
async function omitAppliedSkips(
  table: TableAccess,
  { encoded: { puts, rows }, changes }: WriteAttempt,
  sentRows: Set<number>,
): Promise<void> {
  const skippedRows = new Set(changes.skipped);
  const indices = [...rows.keys()].filter((index) => sentRows.has(rows[index]!) && skippedRows.has(rows[index]!));
  if (indices.length === 0) return;
  const stored = await table.get(
    indices.map((index) => puts.getKey(index)),
    { detail: 'values' },
  );
  const storedRows = stored.indexRowsByKey();
  for (const index of indices) {
    const columns = stored.groupByColumn(storedRows.get(getKeyId(puts, index)));
    const isStored = (cell: number) =>
      columns
        .get(puts.getColumnId(cell))
        ?.some((storedCell) => Buffer.compare(stored.getSpan(storedCell + VALUE), puts.getSpan(cell + VALUE)) === 0);
    if (puts.listCells(index).every(isStored)) skippedRows.delete(rows[index]!);
  }
  changes.skipped = [...skippedRows];
}

import { getMaxKeyBytes } from '#shared/connectors/hbase/row-key.ts';
import type { Message } from '#shared/i18n/message.ts';
import type { TargetBatch } from '#shared/model/batch.ts';
import type { TargetSpec } from '#shared/model/job.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import type { WriteResult } from '#electron/connectors/api/connector.ts';
import { KeyExistenceCache } from '#electron/connectors/api/keyed-modes.ts';
import { toBytesId } from '../client/cell-table.ts';
import type { Family } from '../client/gateway.ts';
import { createConflictFinder, supersedeFutureCells, setTimestamps } from './cell-conflicts.ts';
import { ConditionalWriter } from './conditional-writer.ts';
import { type EncodedRows, createRowEncoder, findTimestampColumnIndex } from './encode-rows.ts';
import { type Changes, planCellMutations } from './plan-changes.ts';
import { type WriterState, listWrittenFamilies } from './prepare-table.ts';
import { ResentVersions } from './resent-versions.ts';
import { SeenKeys } from './seen-keys.ts';
import { ServerClock } from './server-clock.ts';
import { createUnmarkedState, readStoredState, type StoredState } from './stored-state.ts';
import { awaitNextTick, type TableAccess } from './table-access.ts';
import { getVersionedFamilies } from './table-features.ts';
import { VisibilityCheck } from './visibility-check.ts';

/** A row whose condition fails this many times is returned to the engine, which retries it after a delay. */
const MAX_CONDITION_ATTEMPTS = 3;

interface BatchWriterOptions {
  /**
   * The existing families that the run writes. Undefined if the run created the table, which then has no other writer.
   */
  sharedFamilies: Family[] | undefined;
  isResumed: boolean;
  supportsCheckAndMutate: boolean;
  state: WriterState;
}

/** Applies batches to one table: reads the stored cells, plans the mutations, sends them, and checks that they are visible. */
export class BatchWriter {
  /** Defined if a resent put would be stored as an additional version. */
  readonly resentVersions: ResentVersions | undefined;
  /** The highest version limit among the written families. */
  readonly maxVersions: number;
  readonly #spec: TargetSpec<'hbase'>;
  readonly #hasTimestamps: boolean;
  readonly #sharedFamilies: Family[] | undefined;
  readonly #versionedFamilies: Set<string>;
  readonly #encodeRows: ReturnType<typeof createRowEncoder>;
  readonly #keyExistence = new KeyExistenceCache();
  /** The keys sent so far. Defined only if this process is the only writer that the table has had. */
  readonly #seenKeys: SeenKeys | undefined;
  readonly #visibilityCheck: VisibilityCheck | undefined;
  /** Defined if a mutation depends on whether its key exists, and another writer can create or delete the key. */
  readonly #conditionalWriter: ConditionalWriter | undefined;
  /**
   * Defined for a conditional `create` with server timestamps. A condition covers only one column, so the puts are
   * dated before the batch's get, and a cell that another writer has since put into another column takes precedence.
   */
  readonly #serverClock: ServerClock | undefined;

  constructor(spec: TargetSpec<'hbase'>, writeSchema: WriteSchema, options: BatchWriterOptions) {
    const { sharedFamilies, isResumed, supportsCheckAndMutate, state } = options;
    this.#sharedFamilies = sharedFamilies;
    const { versions = 1, mode } = spec;
    this.#spec = spec;
    this.maxVersions = Math.max(versions, ...(sharedFamilies ?? []).map((family) => family.versions));
    this.#hasTimestamps = findTimestampColumnIndex(writeSchema) >= 0 && mode !== 'delete';
    this.#versionedFamilies = getVersionedFamilies(sharedFamilies);
    this.#encodeRows = createRowEncoder(writeSchema, versions, mode === 'delete', getMaxKeyBytes(spec));
    if (sharedFamilies) this.#visibilityCheck = new VisibilityCheck();
    else if (!isResumed) this.#seenKeys = new SeenKeys();
    if (sharedFamilies && supportsCheckAndMutate && (mode === 'create' || mode === 'update')) {
      const familyNames = listWrittenFamilies(writeSchema, spec).map(({ name }) => name);
      this.#conditionalWriter = new ConditionalWriter(new Set(familyNames));
      if (mode === 'create' && !this.#hasTimestamps && !writeSchema.acceptedLosses?.includes('hbase.notAtomic'))
        this.#serverClock = new ServerClock(familyNames[0]!);
    }
    // Every version in a table that the run created belongs to the run, regardless of the client's clock.
    const startedAt = sharedFamilies ? (state.startedAt ?? Date.now()) : 0;
    if (this.maxVersions > 1 && !this.#hasTimestamps)
      this.resentVersions = new ResentVersions(this.maxVersions, startedAt, state.partialMatches);
  }

  async write(table: TableAccess, batch: TargetBatch, rows: Uint32Array): Promise<WriteResult> {
    let result = await this.#applyRows(table, batch, rows);
    for (let attempt = 1; attempt < MAX_CONDITION_ATTEMPTS && result.deferred.length > 0; attempt++) {
      const retry = await this.#applyRows(table, batch, Uint32Array.from(result.deferred));
      result = {
        rejected: [...result.rejected, ...retry.rejected],
        skipped: [...result.skipped, ...retry.skipped],
        deferred: retry.deferred,
        overwritten: result.overwritten! + retry.overwritten!,
      };
    }
    return result;
  }

  /** In the result, `deferred` has the rows whose key another writer created or deleted after the get. */
  async #applyRows(table: TableAccess, batch: TargetBatch, rows: Uint32Array): Promise<WriteResult> {
    const { mode, versions = 1 } = this.#spec;
    const encoded = this.#encodeRows(batch, rows);
    const timeBeforeGet = await this.#serverClock?.getLowerBound(table);
    const { stored, markers, hiddenKeys } = await this.#readStoredState(table, encoded);
    // Subtracts 1 ms, so that a put never has the same timestamp as the stored cell.
    const now = BigInt(Date.now() - 1);
    const findDeleteConflict = createConflictFinder(encoded, stored, {
      isDelete: mode === 'delete',
      versionedFamilies: this.#versionedFamilies,
      now,
    });
    const findConflict = (index: number, storedRow: number | undefined) => {
      const reason = hiddenKeys.size > 0 ? hiddenKeys.get(toBytesId(encoded.puts.getKey(index))) : undefined;
      if (reason) return { reason };
      return storedRow === undefined ? undefined : findDeleteConflict(index, storedRow);
    };
    const changes = planCellMutations(encoded, {
      mode,
      versions,
      hasTimestamps: this.#hasTimestamps,
      stored,
      wasStored: (row, isStored) =>
        this.#conditionalWriter ? isStored : this.#keyExistence.wasStored(batch, row, isStored),
      findConflict: this.#visibilityCheck && findConflict,
    });
    if (this.resentVersions)
      changes.puts = await this.resentVersions.omitStoredPuts(table, { batch, encoded, stored }, changes.puts);
    if (this.#visibilityCheck && !this.#hasTimestamps) {
      // Subtracts 1 ms, so that a put never has the same timestamp as another writer's later put.
      const minTimestamp = timeBeforeGet === undefined ? now : timeBeforeGet - 1n;
      if (timeBeforeGet !== undefined) {
        setTimestamps(changes.puts, minTimestamp);
        this.#visibilityCheck.advanceServerTime(minTimestamp);
      }
      changes.puts = supersedeFutureCells(changes.puts, stored, markers, minTimestamp);
      changes.deletes = supersedeFutureCells([changes.deletes], stored, markers, minTimestamp)[0]!;
    }

    const deferred = await this.#conditionalWriter?.applyChanges(table, { batch, encoded, stored, changes });
    if (!deferred) await this.#sendChanges(table, changes);
    let readBackReasons: Map<string, Message> | undefined;
    if (this.#hasTimestamps)
      readBackReasons = await this.#visibilityCheck?.findHiddenKeys(table, changes, this.maxVersions);
    else await this.#visibilityCheck?.assertVisible(table, changes, stored, markers);
    return { ...createWriteResult(encoded, changes, readBackReasons), deferred: deferred ?? [] };
  }

  async #sendChanges(table: TableAccess, { puts, deletes }: Changes): Promise<void> {
    for (const request of puts) {
      await table.sendMutations('put', request);
      if (this.maxVersions > 1) await awaitNextTick();
    }
    if (deletes.rowCount > 0) await table.sendMutations('delete', deletes).then(awaitNextTick);
  }

  async #readStoredState(table: TableAccess, { puts, clears }: EncodedRows): Promise<StoredState> {
    const keys: Uint8Array[] = [];
    for (let row = 0; row < puts.rowCount; row++) {
      if (this.#seenKeys?.add(puts.data, puts.getKeyStart(row), puts.getKeyEnd(row)) ?? true)
        keys.push(puts.getKey(row));
    }
    const [families, isDelete] = [this.#sharedFamilies, this.#spec.mode === 'delete'];
    if (families && !isDelete)
      return readStoredState(table, keys, puts, {
        families,
        hasTimestamps: this.#hasTimestamps,
        maxVersions: this.maxVersions,
      });
    const needsColumns = this.resentVersions || isDelete || clears.getFirstCell(clears.rowCount) > 0;
    return createUnmarkedState(await table.get(keys, { detail: needsColumns ? 'columns' : 'keys' }));
  }
}

/** Rejects the applied rows whose key is in `hiddenKeys`. */
function createWriteResult(
  { puts, rows, rejected }: EncodedRows,
  changes: Changes,
  hiddenKeys: Map<string, Message> | undefined,
): Omit<WriteResult, 'deferred'> {
  const result = {
    rejected: [...rejected, ...changes.rejected],
    skipped: changes.skipped,
    overwritten: changes.overwritingIndices.length,
  };
  if (!hiddenKeys?.size) return result;
  const findReason = (index: number) => hiddenKeys.get(toBytesId(puts.getKey(index)));
  for (const index of changes.appliedIndices) {
    const reason = findReason(index);
    if (reason) result.rejected.push({ row: rows[index]!, reason });
  }
  return { ...result, overwritten: changes.overwritingIndices.filter((index) => !findReason(index)).length };
}

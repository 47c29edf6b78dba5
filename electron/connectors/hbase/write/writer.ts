import { randomUUID } from 'node:crypto';
import type { StoredBatch, TargetBatch } from '#shared/model/batch.ts';
import type { TargetSpec } from '#shared/model/job.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import { NO_SIGNAL } from '#electron/connectors/api/call-options.ts';
import type {
  CommitResult,
  PreparedCommit,
  WriteResult,
  Writer,
  WriterContext,
} from '#electron/connectors/api/connector.ts';
import { GuardError } from '#electron/connectors/api/guards.ts';
import type { ProbeCell, SqlPushdownWriter } from '#electron/connectors/api/sql-pushdown.ts';
import type { Family, TableDescriptor } from '../client/gateway.ts';
import { WHOLE_TABLE } from '../read/key-range.ts';
import { countRows } from '../read/scan-pages.ts';
import type { Session } from '../session.ts';
import { BatchWriter } from './batch-writer.ts';
import { listWrittenFamilies, type WriterState } from './prepare-table.ts';
import { deleteProbeCell, PROBE_NAME, putProbeCell, readServerTime } from './probe-cell.ts';
import { dropStagingTable, publishStagingTable } from './publish-staging-table.ts';
import { fetchStoredRows } from './stored-rows.ts';
import { REQUEST_ROWS, TableAccess } from './table-access.ts';
import { hasWeakDurability } from './table-features.ts';
import { assertCopyNotExpired, assertNoFutureCells, countUnchangedRows } from './target-guards.ts';

export class HBaseWriter implements Writer, SqlPushdownWriter {
  readonly limits = {
    maxRows: REQUEST_ROWS,
    maxBytes: 2 * 1024 * 1024,
    maxConcurrency: 6,
    initialRows: 2000,
    initialConcurrency: 3,
  };
  readonly #session: Session;
  readonly #spec: TargetSpec<'hbase'>;
  readonly #writeSchema: WriteSchema;
  readonly #context: WriterContext<WriterState>;
  readonly #batchWriter: BatchWriter;
  readonly #forceWalSync: boolean;
  /**
   * The row count of the target of a `replace`, computed concurrently with the load. Resolves to undefined if the scan
   * fails.
   */
  readonly #initialRowCount: Promise<number | undefined> | undefined;
  /** The families of the target that existed before this process opened it, and that the run writes. */
  readonly #existingFamilies: Family[];
  #state: WriterState;
  /** The server time just before the last `#checkTarget` that passed. */
  #checkedAt: number | undefined;

  /** `descriptor` describes the target as it was before this process opened it. */
  constructor(
    session: Session,
    spec: TargetSpec<'hbase'>,
    writeSchema: WriteSchema,
    context: WriterContext<WriterState>,
    state: WriterState,
    descriptor: TableDescriptor | undefined,
  ) {
    this.#session = session;
    this.#spec = spec;
    this.#writeSchema = writeSchema;
    this.#context = context;
    this.#state = state;
    this.#forceWalSync = hasWeakDurability(descriptor);
    const writtenNames = new Set(listWrittenFamilies(writeSchema, spec).map(({ name }) => name));
    this.#existingFamilies = descriptor?.families.filter(({ name }) => writtenNames.has(name)) ?? [];
    this.#batchWriter = new BatchWriter(spec, writeSchema, {
      sharedFamilies: this.#isExclusiveTable ? undefined : this.#existingFamilies,
      isResumed: context.savedState !== undefined,
      supportsCheckAndMutate: session.gateway.checkAndMutate !== undefined,
      state,
    });
    if (state.stagingTable !== undefined && !state.copyStatus && state.initialRowCount === undefined)
      this.#initialRowCount = countRows(session.gateway, spec.table, WHOLE_TABLE).catch(() => undefined);
  }

  get #isExclusiveTable(): boolean {
    return this.#state.isNewTable || this.#state.stagingTable !== undefined;
  }

  get #probeFamily(): string {
    return listWrittenFamilies(this.#writeSchema, this.#spec)[0]!.name;
  }

  get #table(): TableAccess {
    const { stagingTable, copyStatus } = this.#state;
    const name = stagingTable === undefined || copyStatus === 'done' ? this.#spec.table : stagingTable;
    return new TableAccess(this.#session, name, this.#forceWalSync);
  }

  write(batch: TargetBatch, rows: Uint32Array): Promise<WriteResult> {
    return this.#batchWriter.write(this.#table, batch, rows);
  }

  async writeViaStorageHandler(
    insertRows: (table: string) => Promise<number>,
    verifyProbe?: (probe: ProbeCell) => Promise<void>,
  ): Promise<void> {
    // The storage handler assigns new timestamps to its puts, so a repeated INSERT would duplicate every version.
    if (this.#context.savedState !== undefined && this.#batchWriter.resentVersions)
      throw new GuardError('fatal', 'hbase.resumeOnCluster', { table: this.#spec.table });
    if (!this.#isExclusiveTable) await assertNoFutureCells(this.#session.gateway, this.#spec.table);
    else if (verifyProbe) await this.#runProbe(verifyProbe);
    await insertRows(this.#table.name);
  }

  /**
   * Calls `verifyProbe` while the table that the run created has a probe cell with a random value. The cell is deleted
   * even after cancellation.
   */
  async #runProbe(verifyProbe: (probe: ProbeCell) => Promise<void>): Promise<void> {
    const [table, family, value] = [this.#table, this.#probeFamily, randomUUID()];
    await this.#updateState({ probeFamily: family });
    try {
      await putProbeCell(table, family, value);
      await verifyProbe({ table: table.name, key: PROBE_NAME, column: `${family}:${PROBE_NAME}`, value });
    } finally {
      await deleteProbeCell(new TableAccess(this.#session.withOptions(NO_SIGNAL), table.name), family);
    }
  }

  /** A put is in the write-ahead log when it is acknowledged, so `flush` only journals the writer's state. */
  async flush(): Promise<void> {
    await this.#journalRowCount(await Promise.race([this.#initialRowCount, Promise.resolve(undefined)]));
    await this.#journalPartialMatches();
  }

  /** Does nothing, because every row has a key and a restarted split overwrites its earlier rows. */
  rollbackSplit(): Promise<void> {
    return Promise.resolve();
  }

  async prepareResend(): Promise<void> {
    await this.#batchWriter.resentVersions?.rewind(this.#table);
    await this.#journalPartialMatches();
  }

  async prepareCommit(): Promise<PreparedCommit> {
    await this.#batchWriter.resentVersions?.closePartialMatches(this.#table);
    await this.#journalPartialMatches();
    // `#checkTarget` precedes the row count, because it deletes any probe cell that an interrupted attempt left in the
    // staging table.
    const previousRowCount = this.#state.stagingTable === undefined ? undefined : await this.#checkTarget();
    const targetRowCount = this.#isExclusiveTable
      ? await countRows(this.#session.gateway, this.#table.name, WHOLE_TABLE)
      : null;
    const replaces =
      previousRowCount === undefined
        ? []
        : [{ name: this.#spec.table, before: previousRowCount, after: targetRowCount! }];
    return { targetRowCount, replacements: replaces, isReadable: true };
  }

  async commit(): Promise<CommitResult> {
    const { stagingTable, copyStatus } = this.#state;
    let concurrentRowCount = 0;
    if (stagingTable !== undefined && copyStatus !== 'done') {
      if (!copyStatus) {
        if (this.#checkedAt === undefined) await this.#checkTarget();
        assertCopyNotExpired(this.#spec.table, this.#existingFamilies, this.#checkedAt);
        await this.#updateState({ copyStatus: 'begun', copyTimestamp: this.#checkedAt });
      }
      concurrentRowCount = await publishStagingTable(this.#session, stagingTable, this.#spec, this.#state);
      await this.#updateState({ copyStatus: 'done' });
      assertCopyNotExpired(this.#spec.table, this.#existingFamilies, this.#state.copyTimestamp);
    }
    await this.abort();
    if (concurrentRowCount === 0) return {};
    return {
      warnings: [{ code: 'hbase.keptConcurrentRows', params: { table: this.#spec.table, count: concurrentRowCount } }],
    };
  }

  abort(): Promise<void> {
    return dropStagingTable(this.#session, this.#spec, this.#state);
  }

  async fetchRecords(batch: TargetBatch, rows: Uint32Array): Promise<StoredBatch[]> {
    const { versions = 1, mode } = this.#spec;
    const options = { versions, storedVersions: this.#batchWriter.maxVersions, isDelete: mode === 'delete' };
    return [await fetchStoredRows(this.#table, this.#writeSchema, options, batch, rows)];
  }

  /**
   * Returns the row count of the table that a `replace` overwrites. Throws if the table was written to during the load.
   */
  async #checkTarget(): Promise<number> {
    await this.#journalRowCount(await this.#initialRowCount);
    const serverTime = await readServerTime(this.#table, this.#probeFamily);
    const rowCount = await countUnchangedRows(this.#session.gateway, this.#spec.table, this.#state);
    this.#checkedAt = serverTime;
    return rowCount;
  }

  async #journalRowCount(initialRowCount: number | undefined): Promise<void> {
    if (initialRowCount !== undefined && this.#state.initialRowCount === undefined)
      await this.#updateState({ initialRowCount });
  }

  async #journalPartialMatches(): Promise<void> {
    const partialMatches = this.#batchWriter.resentVersions?.listPartialMatches() ?? [];
    if (partialMatches.length > 0 || this.#state.partialMatches?.length) await this.#updateState({ partialMatches });
  }

  #updateState(change: Partial<WriterState>): Promise<void> {
    return this.#context.saveState((this.#state = { ...this.#state, ...change }));
  }
}

import type { TargetBatch } from '#shared/model/batch.ts';
import { ForagerError, toErrorRecord, isTransientError } from '#shared/model/errors.ts';
import type {
  CommitResult,
  PreparedCommit,
  StoredBatch,
  WriteLimits,
  Writer,
  WriteResult,
} from '#electron/connectors/api/connector.ts';
import { SLICE_PAGE_BYTES } from '#electron/connectors/api/page-size.ts';
import type { SqlPushdownWriter } from '#electron/connectors/api/sql-pushdown.ts';
import { removeStagingData, rollbackRun } from './clean-up.ts';
import { isKeyedMode } from './destination.ts';
import type { StatementSettings } from './job-session-pool.ts';
import { getDeleteScope, buildStaticPartitionConditions } from './partition-scope.ts';
import { populateNewTable, publishRows, type PublishContext } from './publish.ts';
import { fetchMatchingRows } from './read-back.ts';
import { createSignatureRecorder, type SignatureRecorder } from './replace-baseline.ts';
import { computeStagingStats } from './staging-stats.ts';
import { PUSHDOWN_READ_SETTINGS } from './staging/pushdown-rows.ts';
import type { RowStager } from './staging/row-stager.ts';
import { getStagedRowCount } from './staging/upload-manifest.ts';
import type { WriteContext } from './write-context.ts';
import { getScratchNamePrefix } from './writer-state.ts';

/** A write only appends lines to a chunk, so source pages are accepted at their original size. */
const WRITE_LIMITS: WriteLimits = {
  maxRows: 10_000,
  maxBytes: SLICE_PAGE_BYTES,
  maxConcurrency: 1,
  initialRows: 10_000,
  initialConcurrency: 1,
  hasHighFixedCost: true,
};

/** Stages rows, counts them, and publishes them with one statement. */
export class HiveWriter implements Writer, SqlPushdownWriter {
  readonly limits = WRITE_LIMITS;
  readonly #context: WriteContext;
  readonly #stager: RowStager;
  readonly #lineReadSettings: StatementSettings;
  readonly #recordSignatures?: SignatureRecorder;

  constructor(context: WriteContext, stager: RowStager, settings: StatementSettings) {
    this.#context = context;
    this.#stager = stager;
    this.#lineReadSettings = settings;
    this.#recordSignatures = createSignatureRecorder(context);
  }

  async write(batch: TargetBatch, rows: Uint32Array, splitId: string): Promise<WriteResult> {
    await this.#recordSignatures?.(batch, rows);
    return { rejected: await this.#stager.addRows(batch, rows, splitId), skipped: [], deferred: [], overwritten: 0 };
  }

  writeViaStorageHandler(populateTable: (table: string) => Promise<number>): Promise<void> {
    return this.#stager.stageViaPushdown(populateTable);
  }

  flush(): Promise<void> {
    return this.#stager.flush();
  }

  rollbackSplit(splitId: string): Promise<void> {
    return this.#stager.rollbackSplit(splitId);
  }

  async prepareCommit(): Promise<PreparedCommit> {
    const { state, saveState, destination } = this.#context;
    await this.#stager.sealTables();
    // A new table has no existing rows to lose, so one job both populates the table and counts its rows.
    if (this.#shouldPopulateNewTable) {
      return {
        targetRowCount: await populateNewTable(this.#publishContext),
        replacements: [],
        isReadable: true,
      };
    }
    const startTime = performance.now();
    const { rowCount, replacements, ...stagingStats } = await computeStagingStats(
      this.#context,
      this.#stager.subquery,
      this.#readSettings,
    );
    const uploadedRowCount = getStagedRowCount(state.manifest);
    if (rowCount !== uploadedRowCount)
      throw new ForagerError('fatal', 'hive.write.miscounted', {
        rows: rowCount,
        sent: uploadedRowCount,
        table: destination.label,
      });
    // Preserves the counts from before a publish attempt, because they are needed to determine its outcome.
    if (state.publishSessionId === undefined)
      state.stagingStats = { ...stagingStats, durationMs: performance.now() - startTime };
    await saveState();
    return { targetRowCount: rowCount, replacements, isReadable: false };
  }

  async commit(): Promise<CommitResult> {
    const { sessions, jobSessions, state, saveState } = this.#context;
    state.commitResult ??= state.stagingStats ? await publishRows(this.#publishContext, state.stagingStats) : {};
    await saveState();
    try {
      await removeStagingData(sessions, jobSessions, state);
      return state.commitResult;
    } catch (error) {
      if (isTransientError(error)) throw error;
      const { code, detail } = toErrorRecord(error);
      const params = { name: getScratchNamePrefix(state), reason: detail?.split('\n', 1)[0] ?? code };
      return { ...state.commitResult, warnings: [{ code: 'hive.write.left-staging', params }] };
    } finally {
      await this.#stager.close();
    }
  }

  async abort(): Promise<void> {
    const { sessions, jobSessions, state } = this.#context;
    await this.#stager.close();
    await rollbackRun(sessions, jobSessions, state);
  }

  fetchRecords(batch: TargetBatch, rows: Uint32Array): Promise<StoredBatch[]> {
    const { sessions, destination, writeSchema, spec } = this.#context;
    const scopeConditions = buildStaticPartitionConditions(getDeleteScope(this.#context));
    return fetchMatchingRows(sessions, destination, writeSchema, {
      batch,
      rows,
      shouldMatchByKey: isKeyedMode(spec),
      scopeConditions,
    });
  }

  /** The settings for statements that read the staged rows. */
  get #readSettings(): StatementSettings {
    const isPushdown = this.#context.state.stagingTables.some(({ isPushdown }) => isPushdown);
    return { ...this.#lineReadSettings, ...(isPushdown && PUSHDOWN_READ_SETTINGS) };
  }

  get #publishContext(): PublishContext {
    return { ...this.#context, stager: this.#stager, settings: this.#readSettings };
  }

  get #shouldPopulateNewTable(): boolean {
    return this.#context.state.createsTable && !isKeyedMode(this.#context.spec);
  }
}

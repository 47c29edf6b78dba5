import { listPlaceholders } from '#shared/connectors/elasticsearch/index-pattern.ts';
import type { Message } from '#shared/i18n/message.ts';
import type { Column, StoredBatch, TargetBatch } from '#shared/model/batch.ts';
import { ForagerError } from '#shared/model/errors.ts';
import type { TargetSpec } from '#shared/model/job.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import { NO_SIGNAL } from '#electron/connectors/api/call-options.ts';
import type {
  CommitResult,
  PreparedCommit,
  WriteLimits,
  Writer,
  WriteResult,
} from '#electron/connectors/api/connector.ts';
import type { SqlPushdownWriter } from '#electron/connectors/api/sql-pushdown.ts';
import type { SearchServer } from '../client/search-server.ts';
import { chunkIndexNames } from '../index-info.ts';
import { readIndexMarker } from '../index-marker.ts';
import type { CursorManager } from '../read/cursor-manager.ts';
import { countDocuments } from '../read/search-body.ts';
import { BulkEncoder } from './bulk-encoder.ts';
import { isMergingMode } from './bulk-outcomes.ts';
import type { DestinationManager } from './destination-manager.ts';
import { needsIdLookup } from './id-locator.ts';
import type { IgnoredValueCounter } from './ignored-values.ts';
import { checkIndexUuids } from './index-identity.ts';
import { compileRouter } from './index-router.ts';
import { inspectTarget, isCreatedByRun } from './inspect-target.ts';
import type { PipelineCatalog } from './pipelines.ts';
import { runsPipeline } from './plan-checks.ts';
import { awaitRefresh, refreshIndex } from './refresh.ts';
import { countAvailableDocuments } from './replace-checks.ts';
import { retainsFractions } from './row-merger.ts';
import { waitForShardCopies } from './shard-copies.ts';
import { deleteDocuments, lookUpDocuments } from './stored-documents.ts';
import { swapIndices } from './swap.ts';
import { type IndexRowGroup, RowSender } from './write-rows.ts';
import { restoreIndexSettings, rollBackRun } from './writer-state.ts';

interface WriterDependencies {
  server: SearchServer;
  cursors: CursorManager;
  spec: TargetSpec<'elasticsearch'>;
  writeSchema: WriteSchema;
  destinations: DestinationManager;
  pipelines: PipelineCatalog;
  ignoredValues: IgnoredValueCounter;
  /** Returns the target's existing names, which an earlier run of the job may have written to. */
  listExistingNames: () => Promise<string[]>;
}

/**
 * The byte limit for the values of a request, and separately for its field names. The smallest managed clusters accept
 * 10 MB.
 */
const HALF_REQUEST_BYTES = 4 * 1024 * 1024;
const MAX_BATCH_ROWS = 10_000;

/**
 * Returns the batch limits. The engine counts only value bytes, so the row limit accounts for the field names in every
 * document.
 */
function getWriteLimits({ mode }: TargetSpec<'elasticsearch'>, { fields }: WriteSchema): WriteLimits {
  const maxBytes = HALF_REQUEST_BYTES / (mode === 'upsert' ? 2 : 1);
  const nameBytes = fields.reduce((sum, { path }) => sum + JSON.stringify(path).length + 2, 1);
  const maxRows = Math.min(Math.ceil(maxBytes / nameBytes), MAX_BATCH_ROWS);
  return {
    maxRows,
    maxBytes,
    maxConcurrency: 8,
    initialRows: Math.min(maxRows, MAX_BATCH_ROWS / 2),
    initialConcurrency: 3,
  };
}

export class SearchWriter implements Writer, SqlPushdownWriter {
  readonly limits: WriteLimits;
  readonly #dependencies: WriterDependencies;
  readonly #routeRows: ReturnType<typeof compileRouter>;
  readonly #encoder: BulkEncoder;
  readonly #sender: RowSender;
  /** The indices whose new documents are not searchable yet. */
  readonly #unrefreshedIndices = new Set<string>();

  constructor(dependencies: WriterDependencies) {
    const { spec, writeSchema } = dependencies;
    this.limits = getWriteLimits(spec, writeSchema);
    this.#dependencies = dependencies;
    this.#routeRows = compileRouter(
      spec.index,
      dependencies.destinations.writerState.affectedIndices.map(({ name }) => name),
    );
    this.#encoder = new BulkEncoder(spec, writeSchema);
    this.#sender = new RowSender({
      ...dependencies,
      encoder: this.#encoder,
      runId: dependencies.destinations.writerState.runId,
    });
  }

  async write(batch: TargetBatch, rows: Uint32Array): Promise<WriteResult> {
    const { destinations } = this.#dependencies;
    const { groups, rejected } = this.#routeRows(batch, rows);
    const result: WriteResult = { rejected, skipped: [], deferred: [], overwritten: 0, rowsByPart: groups };
    const rowGroups: IndexRowGroup[] = [];
    for (const [name, rows] of groups) {
      const destination = await destinations.prepareDestination(name);
      if (!destination) {
        result.skipped = result.skipped.concat([...rows]);
        continue;
      }
      await destinations.registerRows(destination, rows.length);
      rowGroups.push({ destination, rows });
    }
    await this.#sender.sendRows(batch, rowGroups, result);
    if (this.#dependencies.spec.mode !== 'delete')
      this.#dependencies.ignoredValues.countLongValues(batch, rowGroups, result);
    return result;
  }

  async writeViaStorageHandler(loadIndex: (index: string) => Promise<number>): Promise<void> {
    const { spec, writeSchema, destinations } = this.#dependencies;
    const destination = (await destinations.prepareDestination(spec.index))!;
    const { hasPipeline, existing } = destination;
    const needsClientMerge =
      isMergingMode(spec.mode) && (hasPipeline || retainsFractions(writeSchema, existing.mappings));
    const hasEarlierDocuments = !isCreatedByRun(existing, destinations.writerState.runId);
    if (needsClientMerge || (hasEarlierDocuments && needsIdLookup(spec, writeSchema, existing)))
      throw new ForagerError('usage', 'es.write.handlerCannotRead', { index: spec.index, mode: spec.mode });
    await destinations.registerRows(destination, Infinity);
    await loadIndex(destination.index);
  }

  /**
   * Starts the refresh early. After a load, a refresh occupies one thread per shard for about a second, and in-flight
   * requests share that work.
   */
  notifyEndOfInput(): void {
    const { server, destinations } = this.#dependencies;
    const unrefreshedIndices = destinations.writerState.affectedIndices.flatMap(({ index, originalSettings }) =>
      originalSettings ? index : [],
    );
    // Errors are ignored, because the final refresh follows and reports them.
    for (const index of chunkIndexNames(unrefreshedIndices).map(String))
      refreshIndex(server, index).catch(() => undefined);
  }

  /**
   * The server writes a bulk request to its translog before it responds, so the writes are durable while their index
   * exists.
   */
  async flush(): Promise<void> {
    const { server, destinations, ignoredValues } = this.#dependencies;
    await Promise.all([checkIndexUuids(server, destinations.writerState.affectedIndices), ignoredValues.saveCounts()]);
  }

  async rollbackSplit(_split: string, ids: Iterable<Column>): Promise<void> {
    const { server, cursors, spec, destinations, listExistingNames } = this.#dependencies;
    const listStagingIndices = async () => {
      const targets = await Promise.all(
        destinations.writerState.affectedIndices.map(({ index }) => inspectTarget(server, index)),
      );
      return targets.flatMap((existing) =>
        isCreatedByRun(existing, destinations.writerState.runId) ? existing.name : [],
      );
    };
    const names = await (spec.mode === 'replace' ? listStagingIndices() : listExistingNames());
    const indexExpressions = chunkIndexNames(names).map(String);
    await this.#refreshIndices(names);
    for (const column of ids)
      for (const index of indexExpressions) await deleteDocuments(server, cursors, index, column);
  }

  async prepareCommit(): Promise<PreparedCommit> {
    const { server, spec, destinations } = this.#dependencies;
    // Even with no rows, an index must exist to be counted and swapped in.
    if (listPlaceholders(spec.index).length === 0) await destinations.prepareDestination(spec.index);
    const { runId, affectedIndices } = destinations.writerState;
    const isRefreshed = await this.#refreshIndices(affectedIndices.map(({ index }) => index));
    const replaces: PreparedCommit['replacements'] = [];
    let targetRowCount =
      isRefreshed && affectedIndices.length > 0 && affectedIndices.every(({ isCreatedByRun }) => isCreatedByRun)
        ? 0
        : null;
    for (const { name, index } of affectedIndices) {
      if (targetRowCount === null && spec.mode !== 'replace') break;
      const [existing, documentCount] = await Promise.all([
        inspectTarget(server, index),
        countDocuments(server, index),
      ]);
      // A pipeline may send documents to another index.
      const isCountable =
        isCreatedByRun(existing, runId) &&
        !readIndexMarker(existing.mappings)?.isShared &&
        !runsPipeline(spec, existing.settings);
      targetRowCount = targetRowCount !== null && isCountable ? targetRowCount + documentCount : null;
      if (index === name) continue;
      replaces.push({
        name,
        before: (await inspectTarget(server, name)) ? await countAvailableDocuments(server, name) : 0,
        after: documentCount,
      });
    }
    return { targetRowCount, replacements: replaces, isReadable: true };
  }

  async commit(): Promise<CommitResult> {
    const { spec, destinations } = this.#dependencies;
    const { mappingBuilder } = destinations;
    const warnings = [...this.#unrefreshedIndices].map((index): Message => ({
      code: 'es.write.cannotRefresh',
      params: { index },
    }));
    warnings.push(...(await this.#dependencies.ignoredValues.buildWarnings(this.#dependencies.server)));
    if (spec.mode === 'replace') warnings.push(...(await swapIndices(this.#dependencies)));
    else await this.#finishNewIndices();
    if (mappingBuilder.unsearchableFields.size > 0) {
      warnings.push({
        code: 'es.write.unsearchable',
        params: { fields: [...mappingBuilder.unsearchableFields].join(', ') },
      });
    }
    return { warnings };
  }

  /** Restores the settings of the indices that were loaded without replicas, and checks that no shard was lost. */
  async #finishNewIndices(): Promise<void> {
    const { server, destinations } = this.#dependencies;
    const { affectedIndices } = destinations.writerState;
    await checkIndexUuids(server, affectedIndices);
    for (const entry of affectedIndices.filter(({ originalSettings }) => originalSettings)) {
      const existing = await inspectTarget(server, entry.index);
      if (!isCreatedByRun(existing, destinations.writerState.runId)) continue;
      await restoreIndexSettings(server, existing, entry);
      await waitForShardCopies(server, existing);
    }
  }

  abort(): Promise<void> {
    return rollBackRun(
      this.#dependencies.server.withOptions(NO_SIGNAL),
      this.#dependencies.destinations.writerState,
      'all',
    );
  }

  async fetchRecords(batch: TargetBatch, rows: Uint32Array): Promise<StoredBatch[]> {
    const { server, cursors, destinations } = this.#dependencies;
    const keys = { ids: batch.ids!, routings: this.#encoder.findMetadataColumn(batch, '_routing') };
    const batches: StoredBatch[] = [];
    for (const [name, indexRows] of this.#routeRows(batch, rows).groups) {
      const destination = await destinations.prepareDestination(name);
      if (destination)
        batches.push(...(await lookUpDocuments(server, cursors, destination, { ...keys, rows: indexRows })));
    }
    return batches;
  }

  /**
   * Makes the documents of `names` searchable. Returns true if the server confirmed every refresh, so that counts are
   * reliable.
   */
  async #refreshIndices(names: string[]): Promise<boolean> {
    const { server } = this.#dependencies;
    let isConfirmed = true;
    for (const index of chunkIndexNames(names).map(String)) {
      if (await refreshIndex(server, index)) continue;
      isConfirmed = false;
      if (!(await awaitRefresh(server, index))) this.#unrefreshedIndices.add(index);
    }
    return isConfirmed;
  }
}

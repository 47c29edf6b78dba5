import { getCellText, type Column, type RowProblem, type StoredBatch, type TargetBatch } from '#shared/model/batch.ts';
import { ForagerError } from '#shared/model/errors.ts';
import type { TargetSpec } from '#shared/model/job.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import { decodeText } from '#shared/values/bytes.ts';
import { NO_SIGNAL } from '#electron/connectors/api/call-options.ts';
import type { CommitResult, PreparedCommit, WriteResult, Writer } from '#electron/connectors/api/connector.ts';
import { KeyExistenceCache, isSkippedByMode } from '#electron/connectors/api/keyed-modes.ts';
import type { SolrApi } from '../client/solr-api.ts';
import { readCluster } from '../cluster.ts';
import { fetchByIds } from '../documents.ts';
import { countDocuments } from '../read/cursor.ts';
import { extractIds, type Page } from '../read/parse-response.ts';
import { readIndexInfo } from '../schema.ts';
import { findSelectRestrictions } from '../select-handler.ts';
import { getEncoderOptions } from './atomic-marker.ts';
import { createBodyEncoder, type StoredRows } from './encode-documents.ts';
import type { ExistingCollection } from './inspect-target.ts';
import type { WriterState } from './prepare-collection.ts';
import { assertSwapAllowed, swapCollections } from './replacement.ts';
import { rollBackRun } from './roll-back.ts';
import type { RowGuards } from './row-guards.ts';
import { deleteDocuments } from './shard-locator.ts';
import { UndoLog } from './undo-log.ts';
import { BYPASS_CHAIN } from './update-chain.ts';
import { commitWrites, createNotVisibleError, waitForAutoCommit } from './visibility.ts';

interface PreparedTarget {
  target: ExistingCollection;
  guards: RowGuards;
  populatedFields: Set<string>;
}

/** A sample of this many ids from each of the last requests is very likely to include every shard. */
const VISIBILITY_SAMPLE = { idsPerRequest: 100, maxIdCount: 1000 };

const listIds = (ids: Column, rows: Iterable<number>): string[] => Array.from(rows, (row) => getCellText(ids, row)!);

export class SolrWriter implements Writer {
  readonly limits = {
    maxRows: 5000,
    maxBytes: 8 * 1024 * 1024,
    maxConcurrency: 6,
    initialRows: 2000,
    initialConcurrency: 3,
  };
  readonly #api: SolrApi;
  readonly #spec: TargetSpec<'solr'>;
  readonly #writeSchema: WriteSchema;
  readonly #state: WriterState;
  readonly #target: ExistingCollection;
  readonly #key: string;
  readonly #encodeBody: ReturnType<typeof createBodyEncoder>;
  readonly #guards: RowGuards;
  readonly #populatedFields: Set<string>;
  readonly #undoLog: UndoLog | undefined;
  readonly #pendingWrites = new Set<Promise<unknown>>();
  readonly #keyExistenceCache = new KeyExistenceCache();
  /** The last ids that were written, if the chain may ignore commits. */
  #recentIds: string[] = [];
  #isVisible = true;

  constructor(
    api: SolrApi,
    spec: TargetSpec<'solr'>,
    writeSchema: WriteSchema,
    state: WriterState,
    { target, guards, populatedFields }: PreparedTarget,
  ) {
    this.#api = api;
    this.#spec = spec;
    this.#writeSchema = writeSchema;
    this.#state = state;
    this.#target = target;
    this.#key = target.schema.key!;
    this.#encodeBody = createBodyEncoder(
      writeSchema,
      spec.mode,
      getEncoderOptions(target, writeSchema, spec.mode, populatedFields),
    );
    this.#guards = guards;
    this.#populatedFields = populatedFields;
    const undoLogPath = state.inPlace?.undoLogPath;
    this.#undoLog =
      undoLogPath === undefined ? undefined : new UndoLog(api.withOptions(NO_SIGNAL), undoLogPath, target);
  }

  async write(batch: TargetBatch, rows: Uint32Array): Promise<WriteResult> {
    const { mode } = this.#spec;
    // Solr does not report whether an added document replaced a stored document.
    if (mode === 'append' || mode === 'replace') {
      return { rejected: await this.#sendRows(batch, [...rows]), skipped: [], deferred: [], overwritten: null };
    }
    const page = await this.#fetchDocuments(batch.ids!, rows, this.#target.schema.buildFieldList([this.#key], false));
    const ids = extractIds(page, this.#key);
    const storedIds = new Set(Array.from({ length: page.documentCount }, (_, row) => getCellText(ids, row)));
    const result: WriteResult & { overwritten: number } = { rejected: [], skipped: [], deferred: [], overwritten: 0 };
    const existsById = new Map<unknown, boolean>();
    // A repeated key is postponed, because if Solr rejects its first row, the second row is not a duplicate.
    for (let pendingRows = [...rows]; pendingRows.length > 0;) {
      const [rowsToSend, postponedRows, storedRows, pendingIds] = [
        [] as number[],
        [] as number[],
        new Map() as StoredRows,
        new Set(),
      ];
      for (const row of pendingRows) {
        const id = getCellText(batch.ids!, row);
        const exists = existsById.get(id) ?? this.#keyExistenceCache.wasStored(batch, row, storedIds.has(id));
        if (pendingIds.has(id)) postponedRows.push(row);
        else if (isSkippedByMode(mode, exists)) result.skipped.push(row);
        else {
          rowsToSend.push(row);
          if (exists) storedRows.set(row, '');
          if (!exists || mode === 'delete' || this.#guards.dependsOnPreviousRow) pendingIds.add(id);
        }
      }
      const rejected = await this.#sendRows(batch, rowsToSend, storedRows);
      const rejectedRows = new Set(rejected.map(({ row }) => row));
      for (const row of rowsToSend.filter((row) => !rejectedRows.has(row))) {
        existsById.set(getCellText(batch.ids!, row), mode !== 'delete');
        if (storedRows.has(row) && mode !== 'delete') result.overwritten++;
      }
      result.rejected.push(...rejected);
      pendingRows = postponedRows;
    }
    return result;
  }

  async #sendRows(batch: TargetBatch, rows: number[], storedRows?: StoredRows): Promise<RowProblem[]> {
    if (rows.length === 0) return [];
    const { rejected, routes, storedDocuments } = await this.#guards.checkRows(batch, rows, storedRows);
    const acceptedRows = rejected.size > 0 ? rows.filter((row) => !rejected.has(row)) : rows;
    const groups =
      routes.size > 0 ? Map.groupBy(acceptedRows, (row) => routes.get(row)) : ([[undefined, acceptedRows]] as const);
    const problems = [...rejected.values()];
    const encodeRows = (subset: number[]) => this.#encodeBody(batch, subset, storedRows, storedDocuments);
    for (const [route, group] of groups) {
      if (group.length === 0) continue;
      const sendUpdate = (api: SolrApi) => this.#sendWithBisection(api, encodeRows, group, route);
      problems.push(
        ...(await (this.#undoLog
          ? this.#recordUpdate(listIds(batch.ids!, group), encodeRows(group), sendUpdate)
          : sendUpdate(this.#api))),
      );
    }
    if (this.#target.chain.mayIgnoreCommits) {
      const ids = listIds(batch.ids!, acceptedRows.slice(-VISIBILITY_SAMPLE.idsPerRequest));
      this.#recentIds = [...this.#recentIds, ...ids].slice(-VISIBILITY_SAMPLE.maxIdCount);
    }
    return problems;
  }

  /** A cancelled request could be applied after the rollback, so `abort` waits for it instead. */
  async #recordUpdate(
    ids: string[],
    body: Uint8Array,
    sendUpdate: (api: SolrApi) => Promise<RowProblem[]>,
  ): Promise<RowProblem[]> {
    const pending = this.#undoLog!.recordUpdate(ids, decodeText(body), this.#populatedFields, () =>
      sendUpdate(this.#api.withOptions(NO_SIGNAL)),
    );
    this.#pendingWrites.add(pending);
    return pending.finally(() => this.#pendingWrites.delete(pending));
  }

  /**
   * Solr stops at the first rejected document, so `rows` are bisected and resent until each rejected row is isolated.
   */
  async #sendWithBisection(
    api: SolrApi,
    encodeRows: (rows: number[]) => Uint8Array,
    rows: number[],
    route?: string,
  ): Promise<RowProblem[]> {
    const { collection, chain } = this.#target;
    const query = { ...(chain.kind === 'schemaless' && BYPASS_CHAIN), _route_: route };
    const updateError = await api.tryUpdate(collection, encodeRows(rows), query);
    if (!updateError) return [];
    if (rows.length === 1) {
      const { detail } = updateError.record;
      const name = /field[ =:]+['"]?([^\s'":=]+)/.exec(detail ?? '')?.[1];
      const field = this.#writeSchema.fields.find(({ path }) => path[0] === name)?.from;
      return [{ row: rows[0]!, field, reason: { code: 'solr.refused' }, detail }];
    }
    const middleIndex = rows.length >> 1;
    const firstHalfProblems = await this.#sendWithBisection(api, encodeRows, rows.slice(0, middleIndex), route);
    return [...firstHalfProblems, ...(await this.#sendWithBisection(api, encodeRows, rows.slice(middleIndex), route))];
  }

  #fetchDocuments(ids: Column, rows: Uint32Array, fl: string): Promise<Page> {
    const { collection, routing } = this.#target;
    return fetchByIds(this.#api, collection, listIds(ids, rows), { fl, shards: routing?.shards.join() });
  }

  /** Does nothing, because Solr writes an update to its transaction log before it responds. */
  async flush(): Promise<void> {}

  async rollbackSplit(_split: string, columns: Iterable<Column>): Promise<void> {
    for (const ids of columns) await deleteDocuments(this.#api, this.#target, listIds(ids, ids.states.keys()));
  }

  async prepareCommit(): Promise<PreparedCommit> {
    const { collection } = this.#target;
    const { created, swap, inPlace } = this.#state;
    this.#isVisible = await commitWrites(this.#api, this.#target, this.#recentIds);
    if (!this.#isVisible && (swap || inPlace)) throw createNotVisibleError(this.#target);
    if (!this.#isVisible || (!created && !swap && !inPlace))
      return { targetRowCount: null, replacements: [], isReadable: true };
    const [cluster, restrictions] = await Promise.all([
      readCluster(this.#api),
      findSelectRestrictions(this.#api, collection),
    ]);
    if (swap && cluster.mode === 'cloud') await assertSwapAllowed(this.#api, cluster, swap);
    const countRows = async (name: string, q?: string): Promise<number> => {
      if (!restrictions) return countDocuments(this.#api, name, q);
      const { documentCount } = await readIndexInfo(this.#api, cluster, name);
      if (documentCount === undefined || q)
        throw new ForagerError('fatal', 'solr.cannotCount', { collection: name, restrictions });
      return documentCount;
    };
    const [targetRowCount, oldRowCount] = await Promise.all([
      countRows(collection, inPlace && `_version_:{${inPlace.lastOldVersion} TO *]`),
      swap ? countRows(swap.oldCollection) : inPlace?.oldDocumentCount,
    ]);
    const replaces =
      oldRowCount === undefined ? [] : [{ name: this.#spec.collection, before: oldRowCount, after: targetRowCount }];
    return { targetRowCount, replacements: replaces, isReadable: true };
  }

  async commit(): Promise<CommitResult> {
    const { swap, inPlace } = this.#state;
    const { collection, chain } = this.#target;
    const query = inPlace && `*:* -_version_:{${inPlace.lastOldVersion} TO *]`;
    if (query) {
      const deleteOldDocuments = () => this.#api.update(collection, JSON.stringify({ delete: { query } }));
      await (this.#undoLog?.commitReplace(deleteOldDocuments) ?? deleteOldDocuments());
    }
    await this.#api.commit(collection);
    if (swap) return { warnings: await swapCollections(this.#api, swap) };
    if (query && chain.mayIgnoreCommits)
      this.#isVisible = await waitForAutoCommit(
        this.#api,
        async () => (await countDocuments(this.#api, collection, query)) === 0,
      );
    return this.#isVisible ? {} : { warnings: [{ code: 'solr.notVisible', params: { collection } }] };
  }

  async abort(): Promise<void> {
    await Promise.allSettled(this.#pendingWrites);
    await rollBackRun(this.#api.withOptions(NO_SIGNAL), this.#spec.collection, this.#state);
  }

  async fetchRecords(batch: TargetBatch, rows: Uint32Array): Promise<StoredBatch[]> {
    if (rows.length === 0) return [];
    const names = [this.#key, ...this.#writeSchema.fields.map(({ path }) => path[0]!)];
    const page = await this.#fetchDocuments(batch.ids!, rows, this.#target.schema.buildFieldList(names, false));
    return [{ rowCount: page.documentCount, ids: extractIds(page, this.#key), values: { document: page.documents } }];
  }
}

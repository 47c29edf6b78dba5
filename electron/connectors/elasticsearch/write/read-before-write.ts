import { randomUUID } from 'node:crypto';
import { getCellText, type TargetBatch } from '#shared/model/batch.ts';
import { ForagerError } from '#shared/model/errors.ts';
import type { TargetSpec } from '#shared/model/job.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import { ByteWriter, encodeText } from '#shared/values/bytes.ts';
import type { WriteResult } from '#electron/connectors/api/connector.ts';
import { formatErrorReason } from '../client/response-error.ts';
import type { SearchServer } from '../client/search-server.ts';
import { memoizeAsync } from '../memoize-async.ts';
import type { CursorManager } from '../read/cursor-manager.ts';
import type { BulkEncoder } from './bulk-encoder.ts';
import { createItemClassifier, isMergingMode, recordOutcome, type RowOutcome } from './bulk-outcomes.ts';
import { type BulkItem, checkItemRetryable, sendBulkRequest } from './bulk-request.ts';
import type { Destination } from './destination-manager.ts';
import { type DocumentLocation, type DocumentVersion, VersionReader } from './document-versions.ts';
import { compileErasureCheck, needsErasureCheck } from './erased-members.ts';
import { hasRouting, IdLocator, isFilteredAlias, needsIdLookup, spansIndices } from './id-locator.ts';
import { isCreatedByRun } from './inspect-target.ts';
import { getPipelineIds, type PipelineCatalog } from './pipelines.ts';
import { overwritesAllFields, RowMerger, supportsServerMerge } from './row-merger.ts';

export interface SenderContext {
  server: SearchServer;
  cursors: CursorManager;
  spec: TargetSpec<'elasticsearch'>;
  writeSchema: WriteSchema;
  encoder: BulkEncoder;
  pipelines: PipelineCatalog;
  /** The id of the run. */
  runId: string;
}

interface PendingRow {
  row: number;
  location: DocumentLocation;
  /** Documents with the row's id under another routing value or in another index. */
  duplicates: DocumentVersion[];
  /**
   * True if the target has the row's external version or a newer version, so `duplicates` are stale although the row is
   * skipped.
   */
  isSuperseded?: boolean;
  /** The row's outcome. Undefined until its result is known. */
  outcome?: RowOutcome;
  /** The server's response to the row's write. */
  item?: BulkItem;
}

/** The byte limit for the merged documents of one bulk request. Merged documents may be far larger than their rows. */
const MAX_BULK_BYTES = 8 * 2 ** 20;

/** Splits `rows` into consecutive requests without repeated ids. Rows that share an id retain their order. */
function splitByRepeatedId(rows: PendingRow[]): PendingRow[][] {
  const requests: PendingRow[][] = [];
  const occurrenceCounts = new Map<string, number>();
  for (const pending of rows) {
    const count = occurrenceCounts.get(pending.location._id) ?? 0;
    occurrenceCounts.set(pending.location._id, count + 1);
    (requests[count] ??= []).push(pending);
  }
  return requests;
}

/**
 * Writes the rows of one destination whose result depends on stored documents: rows that are merged on the client, rows
 * whose id may exist in another shard or index, and rows that may erase a member that the plan cannot detect.
 */
export class ReadBeforeWriteSender {
  readonly #context: SenderContext;
  readonly #destination: Destination;
  readonly #reader: VersionReader;
  readonly #locator: IdLocator | undefined;
  readonly #classifyItem: ReturnType<typeof createItemClassifier>;
  readonly #needsClientMerge: boolean;
  readonly #needsErasureCheck: boolean;
  readonly #aliasRouting: string | undefined;
  readonly #loadMerger: () => Promise<RowMerger>;

  constructor(context: SenderContext, destination: Destination) {
    const { server, cursors, spec, writeSchema, pipelines, runId } = context;
    const { existing } = destination;
    const pipelineIds = getPipelineIds(spec, existing.settings);
    this.#context = context;
    this.#destination = destination;
    this.#reader = new VersionReader(server, cursors, destination);
    this.#locator = needsIdLookup(spec, writeSchema, existing)
      ? new IdLocator(server, cursors, destination)
      : undefined;
    this.#classifyItem = createItemClassifier(spec.mode, writeSchema, destination);
    this.#needsClientMerge =
      isMergingMode(spec.mode) && !supportsServerMerge(writeSchema, existing.mappings, pipelineIds);
    this.#needsErasureCheck =
      !isCreatedByRun(destination.existing, runId) && needsErasureCheck(spec, writeSchema, existing);
    this.#aliasRouting = existing.aliases[existing.name]?.index_routing as string | undefined;
    this.#loadMerger = memoizeAsync(async () => {
      const [effects] = await Promise.all([pipelines.getEffects(pipelineIds), this.#assertUpdatesAllowed()]);
      return new RowMerger(writeSchema, existing.mappings, effects, destination.removesVectors, spec.isSync);
    });
  }

  /** Returns whether `rows` need this sender. Otherwise a single bulk request produces the exact result. */
  isNeededFor(batch: TargetBatch, rows: number[]): boolean {
    const { spec, writeSchema } = this.#context;
    if (this.#locator || this.#needsClientMerge || this.#needsErasureCheck) return true;
    return isMergingMode(spec.mode) && !overwritesAllFields(writeSchema, batch, rows);
  }

  async sendRows(batch: TargetBatch, rows: number[], result: WriteResult): Promise<void> {
    const routings = this.#context.encoder.findMetadataColumn(batch, '_routing');
    const pendingRows = rows.map((row): PendingRow => {
      const routing = (routings && getCellText(routings, row)) || this.#aliasRouting;
      return { row, location: { _id: getCellText(batch.ids!, row)!, routing }, duplicates: [] };
    });
    try {
      for (const request of splitByRepeatedId(pendingRows)) await this.#sendRequest(batch, request);
    } catch (error) {
      this.#locator?.invalidateLocations();
      throw error;
    }
    // The locator has recorded only the new location of a row whose duplicate is still to be deleted.
    if (pendingRows.some(({ outcome, duplicates }) => outcome === 'deferred' && duplicates.length > 0))
      this.#locator?.invalidateLocations();
    for (const { row, outcome, item } of pendingRows) recordOutcome(result, row, outcome!, item);
  }

  async #sendRequest(batch: TargetBatch, rows: PendingRow[]): Promise<void> {
    if (this.#locator) await this.#findDuplicates(this.#locator, batch, rows);
    if (this.#needsErasureCheck)
      await this.#rejectErasingRows(
        batch,
        rows.filter(({ outcome }) => !outcome),
      );
    const unresolved = rows.filter(({ outcome }) => !outcome);
    if (isMergingMode(this.#context.spec.mode)) await this.#writeMerged(batch, unresolved);
    else {
      const encode = this.#context.encoder.compileRowEncoder(batch, { ...this.#destination, index: undefined });
      await this.#writeRows(unresolved, ({ row }, out) => encode(row, out));
    }
    for (const { outcome, location } of rows) {
      if (outcome === 'created' || outcome === 'overwritten') this.#locator?.recordWrite(location);
    }
    await this.#deleteDuplicates(rows);
  }

  /** Fills `duplicates`, and sets the outcome of each row that must not be written because of its duplicates. */
  async #findDuplicates(locator: IdLocator, batch: TargetBatch, rows: PendingRow[]): Promise<void> {
    const { spec, encoder } = this.#context;
    const { isDataStream, existing } = this.#destination;
    const locations = await locator.findLocations(rows.map(({ location }) => location._id));
    if (!isDataStream && isFilteredAlias(existing))
      await this.#excludeHiddenDocuments(rows.filter(({ location }) => !locations.has(location._id)));
    // After a rollover the write index is unknown, so any location under a multi-index name may be a duplicate.
    const isOtherLocation = (otherLocation: DocumentLocation, { location }: PendingRow) =>
      spansIndices(existing) || otherLocation.routing !== location.routing;
    const candidates = rows.flatMap((pending) =>
      (locations.get(pending.location._id) ?? []).flatMap((otherLocation) =>
        isOtherLocation(otherLocation, pending) ? { pending, otherLocation } : [],
      ),
    );
    if (isDataStream || spec.mode === 'create') {
      for (const { pending } of candidates) pending.outcome = 'skipped';
      return;
    }
    const versions = await this.#reader.readVersions(
      candidates.map(({ otherLocation }) => otherLocation),
      isMergingMode(spec.mode),
    );
    const externalVersions = encoder.findMetadataColumn(batch, '_version');
    for (const [itemIndex, { pending, otherLocation }] of candidates.entries()) {
      const stored = versions[itemIndex];
      if (!stored || !isOtherLocation(stored.location, pending)) continue;
      const { row } = pending;
      const index = stored.location._index;
      const rowVersion = externalVersions && getCellText(externalVersions, row);
      if (rowVersion && BigInt(rowVersion) <= stored.version) {
        pending.outcome = 'skipped';
        pending.isSuperseded = true;
      } else if (index && (await locator.isReadOnlyIndex(index)))
        pending.outcome = { row, reason: { code: 'es.row.idInReadOnlyIndex', params: { index } } };
      else pending.duplicates.push({ ...stored, location: otherLocation });
    }
  }

  /** Rejects each row whose document lacks a member that a stored document with its id has. */
  async #rejectErasingRows(batch: TargetBatch, rows: PendingRow[]): Promise<void> {
    const { spec, writeSchema, pipelines } = this.#context;
    const { existing } = this.#destination;
    // If the name resolves to several indices, `duplicates` contains every document with the id.
    const locations = spansIndices(existing) ? [] : rows.map(({ location }) => location);
    const [{ changedFields }, versions] = await Promise.all([
      pipelines.getEffects(getPipelineIds(spec, existing.settings)),
      this.#reader.readVersions(locations, false),
    ]);
    const checkRow = compileErasureCheck(writeSchema, batch, changedFields);
    rows.forEach((pending, itemIndex) => {
      const { row, duplicates } = pending;
      const sources = [versions[itemIndex], ...duplicates].flatMap((version) => version?.source ?? []);
      const field = checkRow(row, sources);
      if (field !== undefined) pending.outcome = { row, reason: { code: 'es.row.modeRequired', params: { field } } };
    });
  }

  /**
   * A search through the alias found none of these ids, so a document with one of the ids is outside the alias's
   * filter.
   */
  async #excludeHiddenDocuments(rows: PendingRow[]): Promise<void> {
    const { mode } = this.#context.spec;
    const { existing } = this.#destination;
    const _index = spansIndices(existing) ? existing.writeIndex : undefined;
    const locations = rows.map(({ location }) => ({ ...location, _index }));
    const versions = await this.#reader.readVersions(locations, false);
    const reason = { code: 'es.row.idOutsideFilter', params: { index: existing.name } } as const;
    for (const pending of rows.filter((_, itemIndex) => versions[itemIndex])) {
      pending.outcome = mode === 'update' || mode === 'delete' ? 'skipped' : { row: pending.row, reason };
    }
  }

  async #writeMerged(batch: TargetBatch, rows: PendingRow[]): Promise<void> {
    const { spec, writeSchema } = this.#context;
    const locations = rows.map(({ location }) => location);
    const [merger, versions] = await Promise.all([this.#loadMerger(), this.#reader.readVersions(locations, true)]);
    const items = new Map<PendingRow, string>();
    rows.forEach((pending, itemIndex) => {
      const { row, duplicates } = pending;
      const current = versions[itemIndex];
      // As in the update API, a document retains its routing value if the job specifies no routing.
      const location =
        current && !hasRouting(spec, writeSchema) && !this.#aliasRouting ? current.location : pending.location;
      const stored = current ?? duplicates[0];
      if (!stored && spec.mode === 'update') return void (pending.outcome = 'skipped');
      const merged = merger.mergeRow(batch, row, stored?.source);
      if ('reason' in merged) pending.outcome = { row, reason: merged.reason };
      // A duplicate may be `current` itself, which only a write protects from the conditional delete.
      else if (
        merged.isUnchanged &&
        current &&
        current.location.routing === location.routing &&
        duplicates.length === 0
      )
        pending.outcome = 'overwritten';
      else {
        const action = this.#formatAction(current ? 'index' : 'create', location, current);
        items.set(pending, `${action}${merged.json}\n`);
      }
    });
    await this.#writeRows([...items.keys()], (pending, out) => out.writeText(items.get(pending)!));
  }

  async #writeRows(rows: PendingRow[], encode: (pending: PendingRow, out: ByteWriter) => void): Promise<void> {
    for (let startIndex = 0; startIndex < rows.length;) {
      const out = new ByteWriter(1 << 16);
      let endIndex = startIndex;
      while (endIndex < rows.length && out.length < MAX_BULK_BYTES) encode(rows[endIndex++]!, out);
      for (const item of await this.#sendItems(out.getBytes(), endIndex - startIndex)) {
        const pending = rows[startIndex++]!;
        pending.outcome = this.#classifyItem(item, pending.row);
        pending.item = item;
        pending.isSuperseded = item.status === 409;
      }
    }
  }

  /**
   * Runs after the write, so that a failure leaves a duplicate, which a retry removes, and never deletes the only copy.
   */
  async #deleteDuplicates(rows: PendingRow[]): Promise<void> {
    const isDelete = this.#context.spec.mode === 'delete';
    const deletions = rows.flatMap((pending) => {
      const { outcome, duplicates, isSuperseded } = pending;
      const isApplied = outcome === 'created' || outcome === 'overwritten' || outcome === 'deleted';
      if (!isApplied && !((isDelete || isSuperseded) && outcome === 'skipped')) return [];
      return duplicates.map((duplicate) => ({
        pending,
        duplicate,
        replacedDocument: isApplied && outcome !== 'created',
      }));
    });
    if (deletions.length === 0) return;
    const lines = deletions.map(({ duplicate }) => this.#formatAction('delete', duplicate.location, duplicate));
    const items = await this.#sendItems(encodeText(lines.join('')), deletions.length);
    deletions.forEach(({ pending, replacedDocument }, itemIndex) => {
      const item = items[itemIndex]!;
      // If both locations are one shard, the write has replaced the duplicate, and the precondition protects the result.
      if (item.status === 404 || (item.status === 409 && replacedDocument) || pending.outcome === 'deferred') return;
      if (item.status < 300) {
        if (!pending.isSuperseded) pending.outcome = isDelete ? 'deleted' : 'overwritten';
      } else if (item.status === 409 || checkItemRetryable(item, this.#destination.index)) pending.outcome = 'deferred';
      else throw new ForagerError('fatal', 'es.refused', { reason: formatErrorReason(item.error ?? {}) });
    });
  }

  /**
   * Field-level security hides or masks members of a document that is read, so a merge on the client would erase them.
   * The server rejects updates from such an account, which an update of a nonexistent id detects.
   */
  async #assertUpdatesAllowed(): Promise<void> {
    const { index } = this.#destination;
    const id = randomUUID();
    const action = this.#formatAction('update', { _id: id, routing: this.#aliasRouting ?? id });
    const [item] = await this.#sendItems(encodeText(`${action}{"doc":{}}\n`), 1);
    if (item!.error?.type === 'document_missing_exception') return;
    const errorClass = checkItemRetryable(item!, index) ? 'overloaded' : 'fatal';
    throw new ForagerError(errorClass, 'es.refused', { reason: formatErrorReason(item!.error ?? {}) });
  }

  #formatAction(actionName: string, location: DocumentLocation, expected?: DocumentVersion): string {
    return `${JSON.stringify({ [actionName]: { _type: this.#destination.type, ...location, ...expected?.precondition } })}\n`;
  }

  async #sendItems(body: Uint8Array, itemCount: number): Promise<BulkItem[]> {
    const { server, spec } = this.#context;
    const { index, hasPipeline } = this.#destination;
    const request = { index, body, itemCount, pipeline: spec.pipeline, includesResults: hasPipeline };
    const { statuses, details } = await sendBulkRequest(server, request);
    return Array.from(statuses, (status, itemIndex) => details.get(itemIndex) ?? { status });
  }
}

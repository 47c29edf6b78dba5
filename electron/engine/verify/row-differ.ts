import { join } from 'node:path';
import { buildSourceRequest } from '#shared/mapping/id-leaks.ts';
import { type Column, VALUE } from '#shared/model/batch.ts';
import type { Job } from '#shared/model/job.ts';
import type { VerifyProgress } from '#shared/model/run.ts';
import type { PartResolver } from '#electron/connectors/api/connector.ts';
import { auditSourceRead } from '../audit-source.ts';
import { awaitAllOrAbort } from '../client-scope.ts';
import { compileFingerprinter, type Fingerprinter, type Fingerprints, hashRow } from '../fingerprints.ts';
import type { OpenTransfer } from '../open-transfer.ts';
import { isSnapshotRead } from '../snapshot-read.ts';
import { tuneGarbageCollector } from '../tune-heap.ts';
import { getWriteRules, mergesRowsByKey } from '../write-rules.ts';
import {
  ComparisonReader,
  type ComparisonReaderOptions,
  type PageListener,
  type SourcePage,
} from './comparison-reader.ts';
import { compileRecordFilter } from './delete-scope.ts';
import { OUT_OF_SCOPE } from './entry-buffer.ts';
import { collectUnpairedEntries, KeyMatcher, type MatchOptions } from './match-rows.ts';
import { RecordKeys } from './record-keys.ts';
import { Spill } from './spill.ts';

/** The hashes of an entry that only protects its key's record from deletion. */
const NO_HASHES = { hashes: new Uint32Array(0), wordCount: 0 };

interface DiffOptions extends ComparisonReaderOptions {
  job: Job;
  openTransfer: OpenTransfer;
  /** The directory of the spill files. */
  directory: string;
  /** Whether entries have a hash for each field. Otherwise a mismatch lists every field as different. */
  hashesFields: boolean;
  fail: (cause: unknown) => void;
}

const hasAnyValue = (columns: Column[], row: number) => columns.some(({ states }) => states[row] === VALUE);

/** Compares a job's source with its target in bounded memory, for `verify` and for a sync. It modifies neither. */
export class RowDiffer {
  readonly keys: RecordKeys;
  readonly fingerprinter: Fingerprinter;
  readonly progress: VerifyProgress;
  /** The number of records that a sync may delete. */
  scopeRecordCount = 0;
  /** True if a row of a sync has no usable key, so that no record can be shown to be absent from the source. */
  hasKeylessRows = false;
  readonly #options: DiffOptions;
  readonly #matchOptions: MatchOptions;
  readonly #isSync: boolean;
  readonly #resolveParts: PartResolver | undefined;
  readonly #partNames = new Set<string>();
  readonly #spill: Spill;
  readonly #reader: ComparisonReader;

  constructor(options: DiffOptions) {
    const { job, openTransfer, mapping, directory } = options;
    const rules = getWriteRules(job, mapping.writeSchema);
    const [{ mode }, mergesByKey] = [rules, mergesRowsByKey(rules)];
    this.#options = options;
    this.#isSync = mode === 'sync';
    if (this.#isSync || mode === 'replace')
      this.#resolveParts = openTransfer.target.compilePartResolver?.(mapping.writeSchema);
    const spillOptions = { groupsByDigest: !mergesByKey, omitsEqualPairs: mode !== 'delete' };
    this.#spill = new Spill(join(directory, 'rows'), spillOptions);
    this.keys = new RecordKeys(mapping, this.#isSync ? this.#resolveParts : undefined);
    this.fingerprinter = compileFingerprinter(mapping.writeSchema, rules, {
      matchesById: rules.idStrategy === 'key',
      isLenient: false,
    });
    this.#reader = new ComparisonReader(options, this.fingerprinter);
    this.progress = this.#reader.progress;
    this.#matchOptions = { mode, mergesByKey, listDifferentFields: this.fingerprinter.listDifferentFields };
  }

  /**
   * Reads both sides completely, and then yields a matcher for each key, one bucket at a time. It may omit a key that
   * has one row and an equal record.
   */
  async *listMatchers(listener: PageListener): AsyncIterable<Iterable<KeyMatcher>> {
    const options = this.#options;
    const { openTransfer, directory, signal } = options;
    // A pattern without fixed text has no schema, although the indices of its rows may exist.
    const mayHaveRecords = openTransfer.targetSchema.exists || this.keys.hasKeyedParts;
    const readRows = () => this.#readSource(this.#spill, listener);
    tuneGarbageCollector(options.mapping.source.fields.length);
    if (!mayHaveRecords) await readRows();
    else {
      const sourceRead = auditSourceRead(openTransfer.source, options, readRows);
      // The source's rows determine which parts of the target to scan.
      if (this.#resolveParts) await sourceRead.then(() => this.#readTarget());
      else await awaitAllOrAbort([sourceRead, this.#readTarget()], options.fail);
    }
    yield* this.#matchKeys(
      this.#matchOptions.mergesByKey
        ? this.#spill
        : await collectUnpairedEntries(this.#spill, new Spill(join(directory, 'unpaired')), signal),
    );
  }

  /**
   * Yields a matcher for each of `candidates`, which are extra records. Separate splits and live scans are no snapshot
   * and can miss a row that moves, so such a source is read again, and a key that reappears is not extra.
   */
  async *confirmExtraKeys(candidates: Spill): AsyncIterable<Iterable<KeyMatcher>> {
    const { job, splits } = this.#options;
    if (!isSnapshotRead(job, splits)) await this.#readSource(candidates);
    yield* this.#matchKeys(candidates);
  }

  async *#matchKeys(spill: Spill): AsyncIterable<Iterable<KeyMatcher>> {
    for await (const matchers of spill.aggregateGroups(({ key }) => new KeyMatcher(key, this.#matchOptions))) {
      this.#options.signal.throwIfAborted();
      yield matchers;
    }
  }

  /** Returns the number of rows before the filter and an explode. Without `listener`, only keys are recorded. */
  #readSource(spill: Spill, listener?: PageListener): Promise<number> {
    const { openTransfer, mapping } = this.#options;
    return this.#reader.readSource(spill, {
      source: openTransfer.source,
      // Without exact numbers, a store that reserializes numbers may have to read a split twice.
      request: { ...buildSourceRequest(mapping), exactNumbers: true },
      addRows: (page) => this.#addRows(spill, page, listener !== undefined),
      listener,
    });
  }

  #addRows(spill: Spill, { batch, fingerprints, firstOrdinal, readId }: SourcePage, hashesValues: boolean): void {
    const inputs = [...batch.inputs.values()];
    const { keys, hasKeylessRows } = this.#isSync
      ? this.keys.buildRowKeys(batch, fingerprints.keys, firstOrdinal)
      : { keys: fingerprints.keys, hasKeylessRows: false };
    const entries = {
      isStored: false,
      readId,
      keys,
      getTag: (row: number) => firstOrdinal + row,
      getDestinationHash: this.#isSync ? undefined : (row: number) => hashRow(inputs, row),
    };
    spill.addBatch({ ...entries, ...(hashesValues ? this.#getHashes(fingerprints) : NO_HASHES) }, batch.rows);
    if (this.#isSync) {
      const rejectedRows = Uint32Array.from(batch.problems, ({ row }) => row);
      spill.addBatch({ ...entries, ...NO_HASHES }, rejectedRows);
    }
    this.hasKeylessRows ||= hasKeylessRows;
    if (!this.keys.hasKeyedParts)
      for (const name of this.#resolveParts?.(batch, batch.rows) ?? []) this.#partNames.add(name);
  }

  #getHashes(fingerprints: Fingerprints) {
    return this.#options.hashesFields ? fingerprints.getFieldHashes() : fingerprints.getDigests();
  }

  async #readTarget(): Promise<void> {
    if (!this.keys.hasKeyedParts) return this.#scanRecords(this.#resolveParts && this.#partNames, 0);
    for (const [partIndex, { name, hasValidRows }] of this.keys.parts.entries())
      if (hasValidRows) await this.#scanRecords(new Set([name]), partIndex);
  }

  #scanRecords(partNames: ReadonlySet<string> | undefined, partIndex: number): Promise<void> {
    const { job, openTransfer, mapping } = this.#options;
    const { target, filter } = openTransfer;
    const hasFilterScope = this.#isSync && job.to.deleteScope === 'filter';
    const matchRecords = hasFilterScope ? compileRecordFilter(mapping, filter!) : undefined;
    const deletesCells = this.#isSync && target.planCellDeletion !== undefined;
    const initialScopeCount = this.scopeRecordCount;
    return this.#reader.readTarget(this.#spill, {
      scanRecords: () => target.scanRecords(mapping.writeSchema, partNames),
      addRecords: (fingerprints, rowCount, readId) => {
        const matches = matchRecords?.(fingerprints.columns, rowCount);
        const [rows, tags] = [new Uint32Array(rowCount), new Uint8Array(rowCount)];
        for (let row = 0; row < rowCount; row++) {
          rows[row] = row;
          if (matches?.[row] !== 0 && (!deletesCells || hasAnyValue(fingerprints.columns, row)))
            this.scopeRecordCount++;
          else tags[row] = OUT_OF_SCOPE;
        }
        const keys = this.keys.buildRecordKeys(fingerprints.keys, partIndex);
        const getTag = (row: number) => tags[row]!;
        this.#spill.addBatch({ isStored: true, readId, keys, getTag, ...this.#getHashes(fingerprints) }, rows);
      },
      onRestart: () => void (this.scopeRecordCount = initialScopeCount),
    });
  }
}

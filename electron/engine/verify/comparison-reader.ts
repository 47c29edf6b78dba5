import { compileConverter, type ConvertedBatch } from '#shared/mapping/converter.ts';
import type { Mapping } from '#shared/mapping/mapping.ts';
import type { VerifyProgress } from '#shared/model/run.ts';
import type { ReadBatch, ReadRequest, Source, Split, StoredBatch } from '#electron/connectors/api/connector.ts';
import type { Fingerprinter, Fingerprints } from '../fingerprints.ts';
import { readWithResume } from '../resumable-read.ts';
import type { RetryContext } from '../retry.ts';
import type { Spill } from './spill.ts';
import { splitPages, splitStoredBatches } from './split-pages.ts';

export interface ComparisonReaderOptions extends RetryContext {
  mapping: Mapping;
  splits: Split[];
  onProgress: (progress: VerifyProgress) => void;
}

/** A page's rows are numbered consecutively from `firstOrdinal`, and no ordinal is used twice. */
export interface PageDetails {
  splitIndex: number;
  firstOrdinal: number;
  batch: ConvertedBatch;
  fingerprints: Fingerprints;
}

/** Receives the source's pages, one split after another. */
export interface PageListener {
  addPage(page: ReadBatch, details: PageDetails): unknown;
  /** Discards the split's pages, because the split is read again. */
  restartSplit(splitIndex: number): void;
}

/** The entries that are added to a `Spill` with `readId` are dropped if the read restarts. */
export interface SourcePage extends PageDetails {
  readId: number;
}

interface SourceRead {
  source: Source;
  request: ReadRequest;
  /** Adds the entries of `page` to the spill. */
  addRows: (page: SourcePage) => void;
  /** Without `listener`, the rows are not counted in `progress`. */
  listener?: PageListener;
}

interface TargetRead {
  scanRecords: () => AsyncIterable<StoredBatch>;
  /** Adds the entries of `rowCount` records to the spill, with `readId`. */
  addRecords: (fingerprints: Fingerprints, rowCount: number, readId: number) => void;
  onRestart?: () => void;
}

/** Reads and fingerprints the two sides of a comparison in bounded batches, and repeats a read that fails. */
export class ComparisonReader {
  readonly progress: VerifyProgress = { sourceRows: 0, targetRows: 0 };
  readonly #options: ComparisonReaderOptions;
  readonly #fingerprinter: Fingerprinter;
  #nextReadId = 0;
  #nextOrdinal = 0;

  constructor(options: ComparisonReaderOptions, fingerprinter: Fingerprinter) {
    this.#options = options;
    this.#fingerprinter = fingerprinter;
  }

  /** Returns the number of rows before the filter and an explode. */
  async readSource(spill: Spill, { source, request, addRows, listener }: SourceRead): Promise<number> {
    const { mapping, splits, onProgress } = this.#options;
    const convertPage = compileConverter(mapping);
    let scannedRowCount = 0;
    for (const [splitIndex, split] of splits.entries()) {
      const initial = { scannedRowCount, sourceRows: this.progress.sourceRows };
      let readId = this.#nextReadId++;
      await readWithResume<ReadBatch>(this.#options, {
        readPages: (startPosition) => splitPages(source.read(split, request, startPosition), mapping.writeSchema),
        onPage: async (page) => {
          const batch = convertPage(page);
          const fingerprints = this.#fingerprinter.fingerprintWritten(batch);
          const details = { splitIndex, firstOrdinal: this.#nextOrdinal, batch, fingerprints };
          addRows({ ...details, readId });
          scannedRowCount += page.scannedRowCount ?? page.rowCount;
          if (!listener) return;
          this.#nextOrdinal += batch.rowCount;
          this.progress.sourceRows += batch.rowCount;
          onProgress({ ...this.progress });
          await listener.addPage(page, details);
        },
        onRestart: () => {
          spill.dropRead(readId);
          readId = this.#nextReadId++;
          ({ scannedRowCount, sourceRows: this.progress.sourceRows } = initial);
          listener?.restartSplit(splitIndex);
        },
      });
    }
    return scannedRowCount;
  }

  readTarget(spill: Spill, { scanRecords, addRecords, onRestart }: TargetRead): Promise<void> {
    const { mapping, onProgress } = this.#options;
    const initialRowCount = this.progress.targetRows;
    let readId = this.#nextReadId++;
    return readWithResume<StoredBatch>(this.#options, {
      // A scan cannot be resumed, so the positions of its batches are dropped.
      async *readPages() {
        for await (const batch of splitStoredBatches(scanRecords(), mapping.writeSchema))
          yield { ...batch, position: undefined };
      },
      onPage: (batch) => {
        addRecords(this.#fingerprinter.fingerprintStored(batch), batch.rowCount, readId);
        this.progress.targetRows += batch.rowCount;
        onProgress({ ...this.progress });
      },
      onRestart: () => {
        spill.dropRead(readId);
        readId = this.#nextReadId++;
        this.progress.targetRows = initialRowCount;
        onRestart?.();
      },
    });
  }
}

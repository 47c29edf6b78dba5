import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { compactBatch, countValueBytes, selectBatchRows, type SourceBatch } from '#shared/model/batch.ts';
import type { ReadBatch, Source, Split } from '#electron/connectors/api/connector.ts';
import type { PageDetails, PageListener } from '../verify/comparison-reader.ts';
import { Spool, type SpoolRange } from './spool.ts';

/** The change of each row. A row that the converter rejects is sent with the inserts, so that its reject is logged. */
const CHANGE_CODES = { inserts: 1, updates: 2 } as const;

type ChangeKind = keyof typeof CHANGE_CODES;

interface SpooledPage extends SpoolRange {
  firstOrdinal: number;
  rowCount: number;
}

interface ChangeSplit extends Split {
  definition: { splitIndex: number; kind: ChangeKind };
}

/**
 * Stores the source's pages on disk during the comparison, and then serves the changed rows as a source. The rows that
 * are written are therefore exactly those that were compared, and the source's query runs once.
 */
export class ChangedRows implements PageListener, Pick<Source, 'read' | 'parallelism'>, Disposable {
  readonly parallelism = 1;
  readonly #spool: Spool<SourceBatch>;
  readonly #pagesBySplit = new Map<number, SpooledPage[]>();
  /** One of `CHANGE_CODES` for each row ordinal, or 0 for an unchanged row. */
  #changeCodes = new Uint8Array(0);

  constructor(file: string) {
    this.#spool = new Spool(file);
  }

  addPage(page: ReadBatch, { splitIndex, firstOrdinal, batch }: PageDetails): void {
    const { rowCount } = page;
    const columns = [...page.columns.values()];
    const valueByteCount = columns.reduce((sum, column) => sum + countValueBytes(column), 0);
    const arrays = [...new Set(columns.map(({ data }) => data))];
    const isSparse = arrays.reduce((sum, data) => sum + data.length, 0) > 2 * valueByteCount;
    const range = this.#spool.appendItem(isSparse ? compactBatch(page) : page);
    this.#pagesBySplit.getOrInsertComputed(splitIndex, () => []).push({ ...range, firstOrdinal, rowCount });
    if (firstOrdinal + rowCount > this.#changeCodes.length) {
      const changeCodes = new Uint8Array(2 * (firstOrdinal + rowCount));
      changeCodes.set(this.#changeCodes);
      this.#changeCodes = changeCodes;
    }
    for (const { row } of batch.problems) this.markRow(firstOrdinal + row, 'inserts');
  }

  restartSplit(splitIndex: number): void {
    this.#pagesBySplit.delete(splitIndex);
  }

  markRow(ordinal: number, kind: ChangeKind): void {
    this.#changeCodes[ordinal] = CHANGE_CODES[kind];
  }

  /** Returns one split for each of `sourceSplits` that has rows of `kind`, with the number of those rows. */
  listSplits(sourceSplits: Split[], kind: ChangeKind): { split: Split; rowCount: number }[] {
    return sourceSplits.flatMap(({ id }, splitIndex) => {
      const pages = this.#pagesBySplit.get(splitIndex) ?? [];
      const rowCount = pages.reduce((sum, page) => sum + this.#listRows(page, kind).length, 0);
      return rowCount > 0 ? { split: { id: `${id} (${kind})`, definition: { splitIndex, kind } }, rowCount } : [];
    });
  }

  async *read(split: Split): AsyncIterable<ReadBatch> {
    const { splitIndex, kind } = (split as ChangeSplit).definition;
    for (const page of this.#pagesBySplit.get(splitIndex)!) {
      const rows = this.#listRows(page, kind);
      if (rows.length === 0) continue;
      await yieldToEventLoop();
      yield compactBatch(selectBatchRows(this.#spool.readItem(page), Uint32Array.from(rows)));
    }
  }

  [Symbol.dispose](): void {
    this.#spool[Symbol.dispose]();
  }

  #listRows({ firstOrdinal, rowCount }: SpooledPage, kind: ChangeKind): number[] {
    const [codes, code] = [this.#changeCodes.subarray(firstOrdinal, firstOrdinal + rowCount), CHANGE_CODES[kind]];
    const rows: number[] = [];
    for (let row = codes.indexOf(code); row >= 0; row = codes.indexOf(code, row + 1)) rows.push(row);
    return rows;
  }
}

import type { IncrementalField } from '#shared/filter/incremental-field.ts';
import { getCellText, type SourceBatch } from '#shared/model/batch.ts';
import type { SourceSchema } from '#shared/model/schema.ts';
import type { StoredWatermark } from '#electron/persistence/formats/watermark.ts';
import { computeDigest } from '#electron/persistence/runs/run-index.ts';

/** The digest has only 32 bits, so that it does not reveal a value that the job skips or hashes. */
const ROW_DIGEST_LENGTH = 8;

/** Returns a digest of the values in `row`. It omits metadata that a rebuild changes, such as the index name. */
export function computeSourceRowDigest({ columns }: SourceBatch, row: number, schema: SourceSchema): string {
  const isContent = (name: string) =>
    name === schema.document ||
    schema.key?.includes(name) ||
    !schema.fields.some((field) => field.metadata && field.name === name);
  const cells = [...columns.keys()]
    .sort()
    .map((name) => [name, getCellText(columns.get(name)!, row)] as const)
    .filter(([name, text]) => typeof text === 'string' && isContent(name));
  return computeDigest(cells).slice(0, ROW_DIGEST_LENGTH);
}

/**
 * Determines whether a source is still the one that `watermark` was taken from. It needs no request of its own, because
 * every run reads the rows at the watermark again.
 */
export class SourceContinuity {
  /** True once a row at or above the watermark was read. */
  #hasReachedWatermark = false;
  /** True until the row that set the watermark is read unchanged, if the source may have been re-created. */
  #isRowPending: boolean;
  readonly #schema: SourceSchema;
  readonly #rowDigest: string | undefined;
  readonly #findRowsFrom: (batch: SourceBatch) => Uint32Array;
  readonly #findRowsAt: (batch: SourceBatch) => Uint32Array;

  constructor(field: IncrementalField, schema: SourceSchema, watermark: StoredWatermark) {
    const { value, sourceIds, rowDigest, updatedAt } = watermark;
    this.#schema = schema;
    this.#rowDigest = rowDigest;
    this.#findRowsFrom = field.compileRowFinder('gte', value);
    this.#findRowsAt = field.compileRowFinder('in', value);
    // A pattern or an alias gains and loses indices, so one common id suffices.
    const mayBeRecreated =
      sourceIds && schema.creationIds
        ? new Set(sourceIds).isDisjointFrom(new Set(schema.creationIds))
        : rowDigest !== undefined;
    // The times of new rows do not restart in a new source.
    this.#isRowPending = mayBeRecreated && !field.isTimeValue(value, Date.parse(updatedAt));
  }

  /** After a complete read, false means that the source may have unread rows below the watermark. */
  get isConfirmed(): boolean {
    return this.#hasReachedWatermark && !this.#isRowPending;
  }

  get isRowPending(): boolean {
    return this.#isRowPending;
  }

  observeBatch(batch: SourceBatch): void {
    this.#hasReachedWatermark ||= this.#findRowsFrom(batch).length > 0;
    this.#isRowPending &&= !this.#findRowsAt(batch).some(
      (row) => computeSourceRowDigest(batch, row, this.#schema) === this.#rowDigest,
    );
  }
}

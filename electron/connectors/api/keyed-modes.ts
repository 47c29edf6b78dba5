import type { TargetBatch } from '#shared/model/batch.ts';
import type { WriteMode } from '#shared/model/job.ts';

/** Returns whether `mode` skips a row: `create` skips an existing key, and `update` and `delete` skip a missing key. */
export const isSkippedByMode = (mode: WriteMode, keyExists: boolean): boolean =>
  keyExists ? mode === 'create' : mode === 'update' || mode === 'delete';

/**
 * Caches the first existence check of each key, for a writer that reads before it writes. After a lost response, a
 * second check would see the first attempt's writes, and `create` and `delete` would report their own rows as skipped.
 */
export class KeyExistenceCache {
  readonly #resultsByBatch = new WeakMap<TargetBatch, Int8Array>();

  /** Returns whether the key of `row` existed before the first attempt. `isStored` is the store's current result. */
  wasStored(batch: TargetBatch, row: number, isStored: boolean): boolean {
    let results = this.#resultsByBatch.get(batch);
    if (!results) this.#resultsByBatch.set(batch, (results = new Int8Array(batch.rowCount)));
    return (results[row] ||= isStored ? 1 : -1) > 0;
  }
}

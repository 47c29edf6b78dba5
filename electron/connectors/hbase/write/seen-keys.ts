import { hashSpan } from '#shared/values/bytes.ts';

const BIT_COUNT = 2 ** 27;

/**
 * A Bloom filter of the keys sent to a new table, which avoids the lookup of a stored row for nearly every key. It uses
 * a fixed 16 MB, and its false positive rate rises with the number of keys.
 */
export class SeenKeys {
  readonly #bits = new Uint8Array(BIT_COUNT / 8);

  /** Adds the key in `bytes` from `start` to `end`. Returns true if it may have been added before. */
  add(bytes: Uint8Array, start: number, end: number): boolean {
    const firstHash = hashSpan(bytes, start, end);
    const step = hashSpan(bytes, start, end, firstHash);
    let mayContainKey = true;
    for (let hashIndex = 0; hashIndex < 3; hashIndex++) {
      const bitIndex = Math.imul(firstHash + hashIndex * step, 0x9e3779b1) >>> 5;
      const mask = 1 << (bitIndex & 7);
      if (!(this.#bits[bitIndex >> 3]! & mask)) mayContainKey = false;
      this.#bits[bitIndex >> 3]! |= mask;
    }
    return mayContainKey;
  }
}

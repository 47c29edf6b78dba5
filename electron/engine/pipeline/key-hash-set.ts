import type { Column } from '#shared/model/batch.ts';
import { hashSpan } from '#shared/values/bytes.ts';

/** Returns the hash of a row's id. It is never 0, which marks an empty slot. */
const hashKey = (ids: Column, row: number): number => hashSpan(ids.data, ids.starts[row]!, ids.ends[row]!) || 1;

/** Returns the id hashes of `rows`, indexed by row. */
export function hashKeys(ids: Column, rows: Uint32Array): Uint32Array {
  const hashes = new Uint32Array(ids.states.length);
  for (let index = 0; index < rows.length; index++) hashes[rows[index]!] = hashKey(ids, rows[index]!);
  return hashes;
}

/**
 * A set of key hashes that allocates no object per member. Two keys with the same hash count as one key, which only
 * makes the engine treat distinct keys as possible duplicates.
 */
export class KeyHashSet {
  #slots: Uint32Array;
  #size = 0;

  constructor(expectedSize = 16) {
    this.#slots = new Uint32Array(2 ** Math.ceil(Math.log2(expectedSize * 2 + 2)));
  }

  static fromRows(hashes: Uint32Array, rows: Uint32Array): KeyHashSet {
    const keys = new KeyHashSet(rows.length);
    for (let index = 0; index < rows.length; index++) keys.add(hashes[rows[index]!]!);
    return keys;
  }

  has(hash: number): boolean {
    return this.#slots[this.#findSlot(hash)] !== 0;
  }

  hasAny(hashes: Uint32Array, rows: Uint32Array): boolean {
    for (let index = 0; index < rows.length; index++) if (this.has(hashes[rows[index]!]!)) return true;
    return false;
  }

  /** Returns false if `hash` was already in the set. */
  add(hash: number): boolean {
    const slot = this.#findSlot(hash);
    if (this.#slots[slot] !== 0) return false;
    this.#slots[slot] = hash;
    if (++this.#size * 2 > this.#slots.length) this.#growTable();
    return true;
  }

  #findSlot(hash: number): number {
    const slots = this.#slots;
    const mask = slots.length - 1;
    let slot = (hash ^ (hash >>> 15)) & mask;
    while (slots[slot] !== 0 && slots[slot] !== hash) slot = (slot + 1) & mask;
    return slot;
  }

  #growTable(): void {
    const oldSlots = this.#slots;
    this.#slots = new Uint32Array(oldSlots.length * 2);
    for (const hash of oldSlots) if (hash !== 0) this.#slots[this.#findSlot(hash)] = hash;
  }
}

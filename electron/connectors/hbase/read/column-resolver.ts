import { formatEscapedBytes } from '#shared/connectors/hbase/byte-text.ts';
import { formatColumnName } from '#shared/connectors/hbase/field-names.ts';
import { isSpanEqual } from '#shared/values/bytes.ts';
import { type CellTable, FAMILY, QUALIFIER } from '../client/cell-table.ts';

export interface ColumnInfo {
  family: string;
  qualifier: Uint8Array;
  /** The field name of the column. Undefined for an empty qualifier, because `family:` denotes the whole family. */
  name: string | undefined;
}

interface CacheEntry<Value> {
  family: Uint8Array;
  qualifier: Uint8Array;
  value: Value;
  next?: CacheEntry<Value>;
}

/**
 * Resolves the column of a cell without decoding its name. Rows list their columns in the same order, so it predicts
 * the next column from the previous column.
 */
export class ColumnResolver<Value> {
  readonly #page: CellTable;
  readonly #createValue: (column: ColumnInfo) => Value;
  readonly #entries = new Map<string, CacheEntry<Value>>();
  #previousEntry: Pick<CacheEntry<Value>, 'next'> = {};

  /** `createValue` is called once for each distinct column of `page`. */
  constructor(page: CellTable, createValue: (column: ColumnInfo) => Value) {
    this.#page = page;
    this.#createValue = createValue;
  }

  resolveCell(cell: number): Value {
    const predicted = this.#previousEntry.next;
    // A sparse row most often lacks a single column, so the entry after `predicted` is tried next.
    const entry =
      this.#matchEntry(predicted, cell) ??
      this.#matchEntry(predicted?.next, cell) ??
      (this.#previousEntry.next = this.#getOrCreateEntry(cell));
    this.#previousEntry = entry;
    return entry.value;
  }

  #matchEntry(entry: CacheEntry<Value> | undefined, cell: number): CacheEntry<Value> | undefined {
    const { data, cells } = this.#page;
    const isMatch =
      entry &&
      isSpanEqual(data, cells[cell + QUALIFIER]!, cells[cell + QUALIFIER + 1]!, entry.qualifier) &&
      isSpanEqual(data, cells[cell + FAMILY]!, cells[cell + FAMILY + 1]!, entry.family);
    return isMatch ? entry : undefined;
  }

  #getOrCreateEntry(cell: number): CacheEntry<Value> {
    const columnId = this.#page.getColumnId(cell);
    let entry = this.#entries.get(columnId);
    if (entry) return entry;
    const [familyBytes, qualifier] = [this.#page.getSpan(cell + FAMILY), this.#page.getSpan(cell + QUALIFIER)];
    const family = formatEscapedBytes(familyBytes);
    const name = qualifier.length > 0 ? formatColumnName(family, qualifier) : undefined;
    this.#entries.set(
      columnId,
      (entry = { family: familyBytes, qualifier, value: this.#createValue({ family, qualifier, name }) }),
    );
    return entry;
  }
}

import type { TargetBatch } from '#shared/model/batch.ts';
import { toBytesId, CellTable, VALUE } from '../client/cell-table.ts';
import { expandVersions } from '../read/versions.ts';
import type { EncodedRows } from './encode-rows.ts';
import { SeenKeys } from './seen-keys.ts';
import { awaitNextTick, REQUEST_ROWS, type TableAccess } from './table-access.ts';

/** A key as `toBytesId` returns it, and the first and last timestamp of the versions that resent rows matched. */
export type PartialMatch = [key: string, firstTimestamp: string, lastTimestamp: string];

/** One put under one key: a row of a request, or the stored cells that share a timestamp. */
interface Version {
  cells: CellTable;
  row: number;
}

const getTimestamp = ({ cells, row }: Version) => cells.getMaxTimestamp(row);

const getContent = ({ cells, row }: Version) =>
  JSON.stringify(
    cells
      .listCells(row)
      .map((cell) => [cells.getColumnId(cell), toBytesId(cells.getSpan(cell + VALUE))])
      .sort(),
  );

function groupVersionsByKey(tables: CellTable[]): Map<string, Version[]> {
  const versions = tables.flatMap((cells) => Array.from({ length: cells.rowCount }, (_, row) => ({ cells, row })));
  return Map.groupBy(versions, ({ cells, row }) => toBytesId(cells.getKey(row)));
}

/** Builds one request for each position in the lists, so that the versions of a key get ascending server timestamps. */
function createRequests(versionLists: Version[][]): CellTable[] {
  const requests: CellTable[] = [];
  for (const versions of versionLists) {
    versions.forEach(({ cells, row }, requestIndex) => {
      const request = (requests[requestIndex] ??= new CellTable(cells.data));
      for (const cell of cells.listCells(row)) request.setTimestamp(request.copyCell(cells, cell), undefined);
      request.endRowWithKey(cells, row);
    });
  }
  return requests;
}

/** Returns the length of the longest suffix of `stored` that is a prefix of `sent`. */
function countOverlap(stored: string[], sent: string[]): number {
  let length = Math.min(stored.length, sent.length);
  while (length > 0 && stored.slice(-length).some((content, index) => content !== sent[index])) length--;
  return length;
}

/**
 * Makes puts idempotent in families that retain several versions, by omitting each put that an earlier attempt stored.
 * It does not rely on fixed timestamps, because such a put could be hidden by a delete marker or could hide the puts of
 * other writers.
 *
 * After a rewind, the rows of a key may match its older versions while newer versions remain unmatched. This partial
 * match stays open until later rows match the remaining versions. If no later rows match, the rows were not duplicates,
 * and the matched versions are put again.
 */
export class ResentVersions {
  readonly #maxVersions: number;
  /** A timestamp below every version that the run wrote. */
  readonly #runBaseline: bigint;
  /** For each sent row, the timestamp above which the versions of its key belong to this run. */
  readonly #baselines = new WeakMap<TargetBatch, Map<number, bigint>>();
  readonly #partialMatches: Map<string, [firstTimestamp: bigint, lastTimestamp: bigint]>;
  #keysSinceRewind: SeenKeys | undefined;

  constructor(maxVersions: number, startedAt: number, partialMatches: PartialMatch[] = []) {
    this.#maxVersions = maxVersions;
    this.#runBaseline = BigInt(startedAt - 1);
    this.#partialMatches = new Map(partialMatches.map(([key, first, last]) => [key, [BigInt(first), BigInt(last)]]));
  }

  listPartialMatches(): PartialMatch[] {
    return [...this.#partialMatches].map(([key, [first, last]]) => [key, String(first), String(last)]);
  }

  /** Records that rows already sent, by this process or an earlier one, may be resent in new batches. */
  async rewind(table: TableAccess): Promise<void> {
    await this.closePartialMatches(table);
    this.#keysSinceRewind = new SeenKeys();
  }

  /** Puts the matched versions of `keys` again, as the newest versions. */
  async closePartialMatches(table: TableAccess, keys = [...this.#partialMatches.keys()]): Promise<void> {
    for (let start = 0; start < keys.length; start += REQUEST_ROWS) {
      const chunk = keys.slice(start, start + REQUEST_ROWS);
      const matchedVersions = [...(await this.#fetchVersions(table, chunk))].map(([key, versions]) => {
        const [first, last] = this.#partialMatches.get(key) ?? [0n, -1n];
        return versions.filter((version) => getTimestamp(version) >= first && getTimestamp(version) <= last);
      });
      for (const request of createRequests(matchedVersions))
        await table.sendMutations('put', request).then(awaitNextTick);
      for (const key of chunk) this.#partialMatches.delete(key);
    }
  }

  /** Returns `requests` without the puts that `table` already contains. */
  async omitStoredPuts(table: TableAccess, attempt: WriteAttempt, requests: CellTable[]): Promise<CellTable[]> {
    const baselines = this.#findResentKeys(attempt);
    if (baselines.size === 0) return requests;
    const history = await this.#fetchVersions(table, [...baselines.keys()]);
    const mismatchedKeys: string[] = [];
    const updates = new Map<string, [bigint, bigint] | undefined>();
    const unsentVersions = [...groupVersionsByKey(requests)].map(([key, puts]) => {
      const match = this.#partialMatches.get(key);
      const baseline = match?.[1] ?? baselines.get(key);
      if (baseline === undefined) return puts;
      const versions = (history.get(key) ?? []).filter((version) => getTimestamp(version) > baseline);
      const [stored, sent] = [versions.map(getContent), puts.map(getContent)];
      const isPrefix = sent.every((content, index) => content === stored[index]);
      const overlapLength = countOverlap(stored, sent);
      if (isPrefix && sent.length < stored.length) {
        updates.set(key, [match?.[0] ?? getTimestamp(versions[0]!), getTimestamp(versions[sent.length - 1]!)]);
        return [];
      }
      if (match && overlapLength < stored.length) {
        mismatchedKeys.push(key);
        return puts;
      }
      updates.set(key, undefined);
      return puts.slice(overlapLength);
    });
    await this.closePartialMatches(table, mismatchedKeys);
    for (const [key, match] of updates) {
      if (match) this.#partialMatches.set(key, match);
      else this.#partialMatches.delete(key);
    }
    return createRequests(unsentVersions);
  }

  /**
   * Records each row's baseline on its first attempt, and returns the baselines of the keys that have later versions.
   */
  #findResentKeys({ batch, encoded: { puts, rows }, stored }: WriteAttempt): Map<string, bigint> {
    const rowBaselines = this.#baselines.get(batch) ?? new Map<number, bigint>();
    this.#baselines.set(batch, rowBaselines);
    const storedRows = stored.indexRowsByKey();
    const resentKeys = new Map<string, bigint>();
    rows.forEach((row, index) => {
      const key = toBytesId(puts.getKey(index));
      const storedRow = storedRows.get(key);
      const maxTimestamp = storedRow === undefined ? -1n : stored.getMaxTimestamp(storedRow);
      const isFirstSinceRewind =
        this.#keysSinceRewind?.add(puts.data, puts.getKeyStart(index), puts.getKeyEnd(index)) === false;
      const baseline =
        rowBaselines.get(row) ??
        resentKeys.get(key) ??
        this.#partialMatches.get(key)?.[1] ??
        (isFirstSinceRewind ? this.#runBaseline : maxTimestamp);
      rowBaselines.set(row, baseline);
      if (maxTimestamp > baseline) resentKeys.set(key, baseline);
    });
    return resentKeys;
  }

  /** Returns the stored versions of each key, oldest first. */
  async #fetchVersions(table: TableAccess, keys: string[]): Promise<Map<string, Version[]>> {
    const page = await table.get(
      keys.map((key) => Buffer.from(key, 'latin1')),
      { detail: 'values', versions: this.#maxVersions },
    );
    return groupVersionsByKey([expandVersions(page)]);
  }
}

interface WriteAttempt {
  batch: TargetBatch;
  encoded: EncodedRows;
  /** The newest cells under the rows' keys. */
  stored: CellTable;
}

import { setTimeout as sleep } from 'node:timers/promises';
import { ForagerError, hasReason } from '#shared/model/errors.ts';
import { decodeText } from '#shared/values/bytes.ts';
import { type Address, formatAddress } from '#electron/net/address.ts';
import { getNextKey } from '#electron/connectors/hbase/read/key-range.ts';
import { type CellTable, VALUE } from '../cell-table.ts';
import type { KeyRange } from '../gateway.ts';
import { type ClusterClient, decodeResponse, toRecoveryError } from './cluster-client.ts';
import { decodeMessage, decodeStoredMessage, DISABLED, DISABLING } from './protocol.ts';
import { type RegionLocation, scanRegion } from './scan-region.ts';
import { SharedValue } from './shared-value.ts';

const META_REGION_NAME = Buffer.from('hbase:meta,,1');
const META_PAGE_ROWS = 5000;
/** A region is unavailable for about a second while it splits or moves. The engine retries a longer outage. */
const RELOCATION_TIMEOUT_MS = 15_000;
const [INITIAL_DELAY_MS, MAX_DELAY_MS] = [20, 1000];

export interface Region extends RegionLocation, KeyRange {}

/** The regions of a table, as listed in `hbase:meta` at one time. */
export class RegionMap {
  readonly #regions: Region[];
  readonly #params: { address: string; table: string };

  /** `regions` are in the order of their start keys, and omit each region that has no server yet. */
  constructor(regions: Region[], params: { address: string; table: string }) {
    this.#regions = regions;
    this.#params = params;
  }

  /** Throws like `findRegion` unless the regions cover every key. */
  listStartKeys(): Uint8Array[] {
    const startKeys: Uint8Array[] = [new Uint8Array(0)];
    for (let stop; (stop = this.findRegion(startKeys.at(-1)!).stop).length > 0;) startKeys.push(stop);
    return startKeys;
  }

  /**
   * Returns the region that contains the key `bytes[start..end)`. Throws an error with the reason `stale-location` if
   * none is listed.
   */
  findRegion(bytes: Uint8Array, start = 0, end = bytes.length): Region {
    const regions = this.#regions;
    let [low, high] = [0, regions.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (compareKeys(regions[middle]!.start, bytes, start, end) <= 0) low = middle;
      else high = middle - 1;
    }
    const region = regions[low];
    if (
      region &&
      compareKeys(region.start, bytes, start, end) <= 0 &&
      (!region.stop.length || compareKeys(region.stop, bytes, start, end) > 0)
    )
      return region;
    throw new ForagerError('connection', 'hbase.unavailable', this.#params).withReason('stale-location');
  }
}

/** Compares `key` with `bytes[start..end)`. The native call of `Buffer.compare` costs more than a typical row key. */
export function compareKeys(key: Uint8Array, bytes: Uint8Array, start = 0, end = bytes.length): number {
  for (let index = 0; index < key.length && index < end - start; index++)
    if (key[index] !== bytes[start + index]) return key[index]! - bytes[start + index]!;
  return key.length - (end - start);
}

/** An overloaded server still has its regions, but an unreachable one may have lost them. */
const isStaleMapError = (error: unknown) =>
  hasReason(error, 'stale-location') || (error instanceof ForagerError && error.record.class === 'connection');

/** Caches the regions of each table, and reads them again when they have split, merged or moved. */
export class RegionLocator {
  readonly #client: ClusterClient;
  readonly #maps = new Map<string, SharedValue<RegionMap>>();

  constructor(client: ClusterClient) {
    this.#client = client;
  }

  /**
   * Calls `operation` with the regions of `table`. If it throws an error with the reason `stale-location`, it is
   * called again with the current regions, so it must throw that error only for requests that had no effect.
   */
  async followRegions<Result>(
    table: string,
    operation: (regions: RegionMap) => Result | Promise<Result>,
  ): Promise<Result> {
    let deadline: number | undefined;
    for (let delayMs = INITIAL_DELAY_MS; ; delayMs = Math.min(delayMs * 2, MAX_DELAY_MS)) {
      try {
        const map = this.#maps.getOrInsertComputed(table, () => new SharedValue(() => this.#readRegions(table)));
        return await map.useValue(operation, isStaleMapError);
      } catch (error) {
        deadline ??= performance.now() + RELOCATION_TIMEOUT_MS;
        if (!hasReason(error, 'stale-location')) throw error;
        if (performance.now() > deadline) throw toRecoveryError(error as ForagerError);
      }
      await sleep(delayMs, undefined, { signal: this.#client.signal });
    }
  }

  /** Reads `hbase:meta` again, because cached regions may have split since their last use. */
  listStartKeys(table: string): Promise<Uint8Array[]> {
    this.#maps.delete(table);
    return this.followRegions(table, (regions) => regions.listStartKeys());
  }

  /** Returns the rows of `hbase:meta` for `table`: one with its state, whose key is its name, and one for each region. */
  scanMeta(table: string): Promise<{ pages: CellTable[]; server: Address }> {
    const name = table.replace(/^default:/, '');
    return this.#client.useRegisteredServer('metaServer', async (server) => {
      const region = { table: 'hbase:meta', name: META_REGION_NAME, server };
      // The keys of `hbase:meta` are ordered by the table name before their first comma, and no name contains a space.
      const range: KeyRange = { start: Buffer.from(name), stop: Buffer.from(`${name} ,,`) };
      const pages: CellTable[] = [];
      for (;;) {
        const { page, isExhausted } = await scanRegion(this.#client, region, range, META_PAGE_ROWS, {
          detail: 'values',
        });
        if (page.rowCount > 0) pages.push(page);
        if (isExhausted) return { pages, server };
        range.start = getNextKey(page.getKey(page.rowCount - 1));
      }
    });
  }

  async #readRegions(table: string): Promise<RegionMap> {
    const { pages, server } = await this.scanMeta(table);
    if (pages.length === 0) throw new ForagerError('usage', 'hbase.noTable', { table });
    const regions: Region[] = [];
    for (const page of pages) {
      for (let row = 0; row < page.rowCount; row++) {
        const { state, region } = decodeResponse(server, () => decodeMetaRow(page, row, table, server.tls));
        if (state === DISABLED || state === DISABLING) throw new ForagerError('usage', 'hbase.disabled', { table });
        if (region) regions.push(region);
      }
    }
    return new RegionMap(regions, { address: formatAddress(server), table });
  }
}

/** `region` is undefined for the table's state, for the parent of a split, and for a region that was never opened. */
function decodeMetaRow(page: CellTable, row: number, table: string, tls: boolean): { state?: number; region?: Region } {
  const columns = page.groupByColumn(row);
  const [state, regionInfo, serverText] = ['table:state', 'info:regioninfo', 'info:server'].map((columnId) => {
    const cell = columns.get(columnId)?.[0];
    return cell === undefined ? undefined : page.getSpan(cell + VALUE);
  });
  if (state) return decodeMessage('TableState', state);
  const [, host, port] = /^\[?(.+?)\]?:(\d+)$/.exec(serverText ? decodeText(serverText) : '') ?? [];
  if (!regionInfo?.length || !host) return {};
  const { startKey, endKey, offline, split } = decodeStoredMessage('RegionInfo', regionInfo);
  if (offline || split) return {};
  const [name, start, stop] = [page.getKey(row), startKey, endKey].map((bytes) => Buffer.from(bytes));
  return { region: { table, name: name!, start: start!, stop: stop!, server: { host, port: Number(port), tls } } };
}

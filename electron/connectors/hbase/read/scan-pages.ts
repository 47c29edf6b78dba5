import { computeNextPageRows } from '#electron/connectors/api/page-size.ts';
import type { CellTable } from '../client/cell-table.ts';
import type { Gateway, KeyRange, ReadOptions } from '../client/gateway.ts';
import { isEmptyRange, getNextKey, splitRangeByRegion } from './key-range.ts';

/** Row width is unbounded, so the page size starts at `INITIAL_PAGE_ROWS` and grows gradually. */
const INITIAL_PAGE_ROWS = 32;
const MAX_GROWTH_FACTOR = 16;

export const PARALLEL_SCANS = 4;

/**
 * Yields pages of complete rows in key order and prefetches the next page. Each page is a new scan that starts after
 * the last key.
 */
export async function* scanPages(
  gateway: Gateway,
  table: string,
  range: KeyRange,
  readOptions: ReadOptions,
  rowLimit = Infinity,
): AsyncGenerator<CellTable> {
  const requestPage = (start: Uint8Array, pageSize: number) => {
    const requestedRowCount = Math.min(pageSize, rowLimit);
    if (requestedRowCount === 0 || isEmptyRange({ ...range, start })) return undefined;
    const page = gateway.scan(table, { ...range, start }, requestedRowCount, readOptions);
    // Prevents an unhandled rejection if the consumer stops before it awaits this page.
    page.catch(() => undefined);
    return { requestedRowCount, page };
  };
  for (let pendingRequest = requestPage(range.start, INITIAL_PAGE_ROWS); pendingRequest;) {
    const page = await pendingRequest.page;
    if (page.rowCount === 0) return;
    rowLimit -= page.rowCount;
    const pageSize = computeNextPageRows(
      { requestedRowCount: pendingRequest.requestedRowCount, rowCount: page.rowCount, byteCount: page.data.length },
      MAX_GROWTH_FACTOR,
    );
    // Only an empty page signals the end of the range, because a gateway may return fewer rows than requested.
    pendingRequest = requestPage(getNextKey(page.getKey(page.rowCount - 1)), pageSize);
    yield page;
  }
}

/**
 * Scans `PARALLEL_SCANS` regions concurrently and calls `visitPage` with each page. A scan stops when `visitPage`
 * returns false.
 */
export async function visitPages(
  gateway: Gateway,
  table: string,
  range: KeyRange,
  readOptions: ReadOptions,
  visitPage: (page: CellTable) => boolean,
): Promise<void> {
  const regionRanges = await splitRangeByRegion(gateway, table, range);
  const scanRegions = async () => {
    for (let regionRange; (regionRange = regionRanges.pop());) {
      for await (const page of scanPages(gateway, table, regionRange, readOptions)) if (!visitPage(page)) return;
    }
  };
  await Promise.all(Array.from({ length: PARALLEL_SCANS }, scanRegions));
}

/**
 * Counts the rows in `range` with a scan that omits values, because HBase stores no row count. `countPageRows` returns
 * the row count of one page.
 */
export async function countRows(
  gateway: Gateway,
  table: string,
  range: KeyRange,
  readOptions: ReadOptions = { detail: 'keys' },
  countPageRows = (page: CellTable) => page.rowCount,
): Promise<number> {
  let rowCount = 0;
  await visitPages(gateway, table, range, readOptions, (page) => {
    rowCount += countPageRows(page);
    return true;
  });
  return rowCount;
}

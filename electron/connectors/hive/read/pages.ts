import { type CellState, ColumnBuilder } from '#shared/model/batch.ts';
import { computeNextPageRows } from '#electron/connectors/api/page-size.ts';
import type { RowSet } from '../client/decode-row-set.ts';
import type { Operation } from '../client/operation.ts';
import type { Page } from './assemble-batch.ts';

/** The first fetch is small, because the row size is unknown and the server has no byte limit. */
const INITIAL_FETCH_ROW_COUNT = 100;
/** Fetches are pipelined, so the server processes one while the response to another is in transit. */
const MAX_IN_FLIGHT_FETCHES = 2;

/**
 * Yields the result pages of `operation` with backpressure. Only an empty page without `hasMoreRows` ends the result; a
 * partial page does not end it. Unless `shouldPrefetch`, a page is requested only when the consumer asks for it.
 */
export async function* fetchPages(
  operation: Pick<Operation, 'fetchRows'>,
  { shouldPrefetch = true } = {},
): AsyncGenerator<RowSet> {
  const pendingFetches: Promise<RowSet>[] = [];
  let fetchRowCount = INITIAL_FETCH_ROW_COUNT;
  for (;;) {
    const page = await (pendingFetches.shift() ?? operation.fetchRows(fetchRowCount));
    if (page.rowCount === 0 && !page.hasMoreRows) return;
    if (page.rowCount > 0)
      fetchRowCount = computeNextPageRows({
        requestedRowCount: fetchRowCount,
        rowCount: page.rowCount,
        byteCount: page.byteCount,
      });
    while (shouldPrefetch && pendingFetches.length < MAX_IN_FLIGHT_FETCHES)
      pendingFetches.push(operation.fetchRows(fetchRowCount));
    if (page.rowCount > 0) yield page;
  }
}

interface PageSlice {
  page: Page;
  startRow: number;
  endRow: number;
}

/**
 * Regroups `pages` so that each page starts at a source row boundary, because a repeated source row may span several
 * responses.
 */
export async function* alignPagesToSourceRows(
  pages: AsyncIterable<Page>,
  levelColumnIndex: number,
): AsyncGenerator<Page> {
  let bufferedSlices: PageSlice[] = [];
  for await (const page of pages) {
    const boundaryIndex = parseLevels(page, levelColumnIndex).lastIndexOf(0);
    if (boundaryIndex > 0 || (boundaryIndex === 0 && bufferedSlices.length > 0)) {
      yield concatSlices([...bufferedSlices, { page, startRow: 0, endRow: boundaryIndex }], levelColumnIndex);
      bufferedSlices = [];
    }
    bufferedSlices.push({ page, startRow: Math.max(boundaryIndex, 0), endRow: page.rowCount });
  }
  if (bufferedSlices.length > 0) yield concatSlices(bufferedSlices, levelColumnIndex);
}

function parseLevels({ columns }: Page, levelColumnIndex: number): Uint8Array {
  const { data, starts, ends } = columns[levelColumnIndex]!;
  return Uint8Array.from(starts, (start, row) =>
    data.subarray(start, ends[row]).reduce((level, digit) => level * 10 + digit - 0x30, 0),
  );
}

function concatSlices(slices: PageSlice[], levelColumnIndex: number): Page {
  const rowCount = slices.reduce((sum, { startRow, endRow }) => sum + endRow - startRow, 0);
  const columns = slices[0]!.page.columns.map((_, columnIndex) => {
    const builder = new ColumnBuilder(rowCount, rowCount);
    let outputRow = 0;
    for (const { page, startRow, endRow } of slices) {
      const { data, starts, ends, states } = page.columns[columnIndex]!;
      for (let row = startRow; row < endRow; row++) {
        builder.out.writeBytes(data, starts[row], ends[row]);
        builder.finishCell(outputRow++, states[row] as CellState);
      }
    }
    return builder.build();
  });
  return { rowCount, columns, levels: parseLevels({ rowCount, columns }, levelColumnIndex) };
}

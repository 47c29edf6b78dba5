import { expect, test, vi } from 'vitest';
import { fetchPages } from './pages.ts';

async function fetchAllPages(replies, rowBytes) {
  const [requestedRowCounts, pageRowCounts] = [[], []];
  const fetchRows = async (maxRows) => {
    requestedRowCounts.push(maxRows);
    const { rowCount = maxRows, hasMoreRows = false } = replies.shift() ?? { rowCount: 0 };
    return { rowCount, hasMoreRows, columns: [], byteCount: rowCount * rowBytes };
  };
  for await (const page of fetchPages({ fetchRows })) pageRowCounts.push(page.rowCount);
  return { requestedRowCounts, pageRowCounts };
}

test('fetching continues after a partial page and after an empty page with hasMoreRows', async () => {
  expect(
    (await fetchAllPages([{ rowCount: 1 }, { rowCount: 0, hasMoreRows: true }, { rowCount: 2 }], 10)).pageRowCounts,
  ).toEqual([1, 2]);
});

test('the fetch size increases for small rows and decreases for large rows', async () => {
  expect((await fetchAllPages([{}, {}, {}], 100)).requestedRowCounts.at(-1)).toBe(10_000);
  expect((await fetchAllPages([{}, {}, {}], 1 << 20)).requestedRowCounts.at(-1)).toBe(4);
});

test('without prefetching, no page is requested after the consumer has stopped', async () => {
  const fetchRows = vi.fn(async (rowCount) => ({ rowCount, hasMoreRows: true, columns: [], byteCount: rowCount }));
  const pages = fetchPages({ fetchRows }, { shouldPrefetch: false });
  await pages.next();
  await pages.next();
  await pages.return(undefined);
  expect(fetchRows.mock.calls).toEqual([[100], [2000]]);
});

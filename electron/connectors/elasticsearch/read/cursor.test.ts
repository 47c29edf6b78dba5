import { afterEach, expect, test, vi } from 'vitest';
import { readPages } from './cursor.ts';

const PAGE_COUNT = 8;

afterEach(() => void vi.useRealTimers());

/** Returns a cursor that expires as a scroll does, with `PAGE_COUNT` pages of one hit in each of two slices. */
function createExpiringCursor() {
  const slices = [0, 1].map(() => ({ expiryTime: Infinity, pageCount: 0 }));
  const keepAlives = new Set();
  async function fetchPage(sliceIndex, _position, keepAlive) {
    const slice = slices[sliceIndex];
    if (Date.now() > slice.expiryTime) throw new Error('The search context has expired');
    slice.expiryTime = Date.now() + parseInt(keepAlive) * 60_000;
    keepAlives.add(keepAlive);
    return { hits: { hitCount: 1, envelope: { total: PAGE_COUNT }, id: `${sliceIndex}:${slice.pageCount++}` } };
  }
  return { startPositions: [{}, {}], fetchPage, keepAlives };
}

test.each([
  [1, ['15m']],
  [20, ['15m', '60m']],
  [150, ['15m', '60m', '240m', '1440m']],
])('a consumer that takes %i minutes for each page receives every page in order', async (minutes, keepAlives) => {
  vi.useFakeTimers();
  const cursor = createExpiringCursor();
  const ids = [];
  for await (const { id } of readPages(cursor, 'index')) {
    ids.push(id);
    await vi.advanceTimersByTimeAsync(minutes * 60_000);
  }
  for (const slice of [0, 1])
    expect(ids.filter((id) => id.startsWith(slice))).toEqual(
      Array.from({ length: PAGE_COUNT }, (_, n) => `${slice}:${n}`),
    );
  expect([...cursor.keepAlives]).toEqual(expect.arrayContaining(keepAlives));
  expect(cursor.keepAlives.has('60m')).toBe(minutes > 1);
  expect(vi.getTimerCount()).toBe(0);
});

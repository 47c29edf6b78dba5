import type { CellTable } from '../client/cell-table.ts';
import type { Gateway, KeyRange } from '../client/gateway.ts';
import { splitRangeByRegion } from './key-range.ts';
import { scanPages } from './scan-pages.ts';

const MAX_SAMPLE_RANGES = 8;
const MAX_SAMPLE_BYTES = 16 * 1024 * 1024;

/**
 * Returns the first rows of evenly spaced regions in `range`: at most `rowLimit` in total, and fewer if they exceed
 * `MAX_SAMPLE_BYTES`.
 */
export async function samplePages(
  gateway: Gateway,
  table: string,
  range: KeyRange,
  rowLimit: number,
  versions?: number,
): Promise<CellTable[]> {
  const regionRanges = await splitRangeByRegion(gateway, table, range);
  const step = Math.ceil(regionRanges.length / Math.min(MAX_SAMPLE_RANGES, Math.max(rowLimit, 1)));
  // Each sample range extends to the start of the next sample range, so that the rows after an empty region are
  // sampled.
  const sampleRanges = regionRanges.flatMap(({ start }, index) =>
    index % step ? [] : { start, stop: regionRanges[index + step]?.start ?? range.stop },
  );
  const readRangeSample = async (sampleRange: KeyRange) => {
    const pages: CellTable[] = [];
    let remainingBytes = MAX_SAMPLE_BYTES / sampleRanges.length;
    const rowsPerRange = Math.floor(rowLimit / sampleRanges.length);
    for await (const page of scanPages(gateway, table, sampleRange, { detail: 'values', versions }, rowsPerRange)) {
      pages.push(page);
      if ((remainingBytes -= page.data.length) <= 0) break;
    }
    return pages;
  };
  return (await Promise.all(sampleRanges.map(readRangeSample))).flat();
}

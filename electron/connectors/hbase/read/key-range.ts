import { parseEscapedBytes } from '#shared/connectors/hbase/byte-text.ts';
import { ROW_KEY } from '#shared/connectors/hbase/field-names.ts';
import type { Comparison, ResolvedFilter } from '#shared/filter/resolved-filter.ts';
import type { SourceSpec } from '#shared/model/job.ts';
import { encodeText } from '#shared/values/bytes.ts';
import type { CellTable } from '../client/cell-table.ts';
import type { Gateway, KeyRange } from '../client/gateway.ts';

const UNBOUNDED = new Uint8Array(0);

export const WHOLE_TABLE: KeyRange = { start: UNBOUNDED, stop: UNBOUNDED };

/** Returns the smallest key that sorts after `key`. */
export const getNextKey = (key: Uint8Array): Uint8Array => Buffer.concat([key, Uint8Array.of(0)]);

export const isEmptyRange = ({ start, stop }: KeyRange): boolean => stop.length > 0 && Buffer.compare(start, stop) >= 0;

/** Returns whether the keys of `page` are strictly ascending, and within the range from `start` to `stop`. */
export function isAscendingWithin(page: CellTable, { start, stop }: KeyRange): boolean {
  let previousKey: Uint8Array | undefined;
  for (let row = 0; row < page.rowCount; row++) {
    const key = page.getKey(row);
    if (previousKey ? Buffer.compare(key, previousKey) <= 0 : Buffer.compare(key, start) < 0) return false;
    previousKey = key;
  }
  return !previousKey || !isEmptyRange({ start: previousKey, stop });
}

function intersectRanges(leftRange: KeyRange, rightRange: KeyRange): KeyRange {
  const stops = [leftRange.stop, rightRange.stop].filter((stop) => stop.length > 0);
  return {
    start: Buffer.compare(leftRange.start, rightRange.start) > 0 ? leftRange.start : rightRange.start,
    stop: stops.sort((left, right) => Buffer.compare(left, right))[0] ?? UNBOUNDED,
  };
}

function getPrefixRange(prefix: Uint8Array): KeyRange {
  let length = prefix.length;
  while (prefix[length - 1] === 0xff) length--;
  const stop = prefix.slice(0, length);
  if (length > 0) stop[length - 1]!++;
  return { start: prefix, stop };
}

export function getKeyRange({ startRow = '', stopRow = '', prefix = '' }: SourceSpec<'hbase'>): KeyRange {
  return intersectRanges(
    { start: parseEscapedBytes(startRow), stop: parseEscapedBytes(stopRow) },
    getPrefixRange(parseEscapedBytes(prefix)),
  );
}

function getComparisonRange({ operator, operands }: Comparison): KeyRange {
  const keys = operands.map(encodeText).sort((left, right) => Buffer.compare(left, right));
  if (operator === 'startsWith') return getPrefixRange(keys[0]!);
  return {
    start: ['in', 'gt', 'gte'].includes(operator) ? keys[0]! : UNBOUNDED,
    stop: ['in', 'lt', 'lte'].includes(operator) ? getNextKey(keys.at(-1)!) : UNBOUNDED,
  };
}

/** Narrows `range` by the conditions of `filter` on a row key that is text, whose order is that of its bytes. */
export const narrowKeyRange = (range: KeyRange, { conditions }: ResolvedFilter): KeyRange =>
  conditions
    .filter(
      ({ path, cellFormat, kind }) => String(path) === ROW_KEY && kind === 'text' && cellFormat?.type.kind === 'string',
    )
    .flatMap(({ comparisons }) => comparisons.map(getComparisonRange))
    .reduce(intersectRanges, range);

/**
 * Splits `range` at region boundaries. The subranges still cover `range` if regions later split or merge, because a
 * scan can cross regions.
 */
export async function splitRangeByRegion(gateway: Gateway, table: string, range: KeyRange): Promise<KeyRange[]> {
  const starts = (await gateway.listRegionStartKeys(table)).filter((start) => start.length > 0);
  const boundaries = [UNBOUNDED, ...starts.sort((left, right) => Buffer.compare(left, right))];
  return boundaries
    .map((start, index) => intersectRanges(range, { start, stop: boundaries[index + 1] ?? UNBOUNDED }))
    .filter((subrange) => !isEmptyRange(subrange));
}

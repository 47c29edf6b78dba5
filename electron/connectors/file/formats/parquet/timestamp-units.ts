import { ByteWriter } from '#shared/values/bytes.ts';
import { SECONDS_PER_DAY } from '#shared/values/calendar.ts';
import type { LeafBuffer } from './column-tree.ts';
import { parseChunk } from './encode-rows.ts';
import { allocateBytes, isTimestamp, STAGED_TIME_BYTES, writeInt32 } from './encode-values.ts';
import { EPOCH_JULIAN_DAY, isInCalendarGap, toJulianDays } from './time-conventions.ts';

/** A 64-bit count of nanoseconds covers the years 1677 to 2262. */
const MAX_NANOS_SECONDS = 9_223_372_035;

function forEachTime(staged: Uint8Array, visit: (seconds: number, nanos: number) => void): void {
  const view = new DataView(staged.buffer, staged.byteOffset, staged.length);
  for (let offset = 0; offset < staged.length; offset += STAGED_TIME_BYTES)
    visit(view.getFloat64(offset, true), view.getInt32(offset + 8, true));
}

/**
 * Sets the physical type of each timestamp column to the first one that represents all its values: microseconds, which
 * the most readers support, then nanoseconds, then INT96. Returns whether INT96 values use the hybrid Julian calendar,
 * which Hive expects. They do unless it lacks one of their days.
 */
export async function assignTimestampUnits(
  leaves: LeafBuffer[],
  chunks: AsyncIterable<Uint8Array>,
  signal: AbortSignal,
): Promise<boolean> {
  const columns = leaves.flatMap((leaf, index) =>
    isTimestamp(leaf.type) ? [{ leaf, index, hasNanos: false, exceedsNanosRange: false }] : [],
  );
  if (columns.length === 0) return false;
  let hasGapDay = false;
  for await (const chunk of chunks) {
    signal.throwIfAborted();
    const stagedLeaves = parseChunk(chunk).leaves;
    for (const column of columns)
      forEachTime(stagedLeaves[column.index]!.values, (seconds, nanos) => {
        hasGapDay ||= isInCalendarGap(Math.floor(seconds / SECONDS_PER_DAY));
        column.hasNanos ||= nanos % 1000 !== 0;
        column.exceedsNanosRange ||= Math.abs(seconds) > MAX_NANOS_SECONDS;
      });
  }
  for (const { leaf, hasNanos, exceedsNanosRange } of columns) {
    const { element } = leaf;
    element.type = hasNanos && exceedsNanosRange ? 'INT96' : 'INT64';
    if (element.type === 'INT96') continue;
    element.logical_type = {
      type: 'TIMESTAMP',
      isAdjustedToUTC: leaf.type.kind === 'instant',
      unit: hasNanos ? 'NANOS' : 'MICROS',
    };
    if (!hasNanos) element.converted_type = 'TIMESTAMP_MICROS';
  }
  return !hasGapDay && columns.some(({ leaf }) => leaf.element.type === 'INT96');
}

/** Returns the PLAIN encoding of the staged timestamps of `leaf`. */
export function encodeTimestamps({ element, values }: LeafBuffer, hasJulianInt96: boolean): Uint8Array {
  const out = new ByteWriter(values.length);
  const isMicros = element.converted_type === 'TIMESTAMP_MICROS';
  forEachTime(values.getBytes(), (seconds, nanos) => {
    const offset = allocateBytes(8, out);
    const epochDays = element.type === 'INT96' ? Math.floor(seconds / SECONDS_PER_DAY) : 0;
    const wholeSeconds = BigInt(seconds - epochDays * SECONDS_PER_DAY);
    const count = isMicros
      ? wholeSeconds * 1_000_000n + BigInt(nanos / 1000)
      : wholeSeconds * 1_000_000_000n + BigInt(nanos);
    out.dataView.setBigInt64(offset, count, true);
    if (element.type === 'INT96')
      writeInt32((hasJulianInt96 ? toJulianDays(epochDays) : epochDays) + EPOCH_JULIAN_DAY, out);
  });
  return out.getBytes();
}

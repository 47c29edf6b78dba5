/**
 * Records which staged lines are valid. Each line contains the id of its chunk (one upload) and its stream (one read of
 * a split), and the publish statement selects only the listed ids. An upload with an unknown outcome or a restarted
 * split therefore requires no deletion on any transport.
 */
export type UploadManifest = {
  /**
   * The attempt number. It is incremented each time the writer opens, so that its chunk numbers differ from the numbers
   * of uploads still pending from a terminated process.
   */
  attempt: number;
  /** The inclusive ranges of the uploaded chunk numbers. */
  uploadedRanges: [number, number][];
  /** The split and uploaded row count of each stream, by stream index. `split` is null after a rollback. */
  streams: { split: string | null; rowCount: number }[];
};

const CHUNKS_PER_ATTEMPT = 36 ** 4;
const TAG_LENGTH = 7;

export const getFirstChunkNumber = ({ attempt }: UploadManifest): number => attempt * CHUNKS_PER_ATTEMPT;

/** Formats `chunkNumber` with a fixed length, so tags sort numerically and can be overwritten in place. */
export const formatChunkTag = (chunkNumber: number): string => chunkNumber.toString(36).padStart(TAG_LENGTH, '0');

export function getOrCreateStreamIndex(manifest: UploadManifest, split: string): number {
  const existingIndex = manifest.streams.findLastIndex((stream) => stream.split === split);
  return existingIndex >= 0 ? existingIndex : manifest.streams.push({ split, rowCount: 0 }) - 1;
}

export function discardSplitStreams(manifest: UploadManifest, split: string): void {
  for (const stream of manifest.streams) if (stream.split === split) stream.split = null;
}

/** Adds `chunkNumber` to the uploaded ranges, and `rowCountByStream` to the row counts of the streams. */
export function recordUploadedChunk(
  manifest: UploadManifest,
  chunkNumber: number,
  rowCountByStream: Map<number, number>,
): void {
  for (const [streamIndex, rowCount] of rowCountByStream) manifest.streams[streamIndex]!.rowCount += rowCount;
  const ranges = [...manifest.uploadedRanges, [chunkNumber, chunkNumber] as [number, number]].sort(
    (left, right) => left[0] - right[0],
  );
  manifest.uploadedRanges = [];
  for (const range of ranges) {
    const lastRange = manifest.uploadedRanges.at(-1);
    if (lastRange?.[1] === range[0] - 1) lastRange[1] = range[1];
    else manifest.uploadedRanges.push(range);
  }
}

export const getStagedRowCount = ({ streams }: UploadManifest): number =>
  streams.reduce((sum, { split, rowCount }) => (split === null ? sum : sum + rowCount), 0);

/**
 * Builds the SQL condition that selects the valid lines by a staging table's "parcel" (chunk tag) and "stream" columns.
 */
export function buildManifestCondition({ uploadedRanges, streams }: UploadManifest): string {
  // No chunk has the number 0. A constant FALSE would let Hive skip the job, and therefore the overwrite.
  const ranges = uploadedRanges.length > 0 ? uploadedRanges : [[0, 0] as const];
  const chunkConditions = ranges.map(
    ([first, last]) => `parcel BETWEEN '${formatChunkTag(first)}' AND '${formatChunkTag(last)}'`,
  );
  const discardedStreams = streams.flatMap(({ split }, streamIndex) => (split === null ? [streamIndex] : []));
  return `(${chunkConditions.join(' OR ')})${discardedStreams.length > 0 ? ` AND stream NOT IN (${discardedStreams.join()})` : ''}`;
}

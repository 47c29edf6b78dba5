import { writeFile } from 'node:fs/promises';
import { crc32 } from 'node:zlib';
import type { FileMetaData, RowGroup } from 'hyparquet';
import { ByteWriter as ThriftWriter } from 'hyparquet-writer';
import { writePageHeader } from 'hyparquet-writer/src/datapage.js';
import { writeRleBitPackedHybrid } from 'hyparquet-writer/src/encoding.js';
import { writeMetadata } from 'hyparquet-writer/src/metadata.js';
import { snappyCompress } from 'hyparquet-writer/src/snappy.js';
import type { Member } from '#shared/model/logical-type.ts';
import { encodeText } from '#shared/values/bytes.ts';
import { buildColumnTree, type LeafBuffer } from './column-tree.ts';
import { parseChunk, SECTION_NAMES } from './encode-rows.ts';
import { isTimestamp } from './encode-values.ts';
import { INT96_INSTANTS_KEY, JULIAN_INT96_KEY, PROLEPTIC_KEY } from './time-conventions.ts';
import { assignTimestampUnits, encodeTimestamps } from './timestamp-units.ts';

// The library's `ParquetWriter` needs a JavaScript value for each cell and writes only version 2 data pages, so the
// pages are assembled here from its encoders.

const MAGIC = encodeText('PAR1');
/** Both sizes are before compression. */
const PAGE_BYTES = 128 * 1024;
const ROW_GROUP_BYTES = 32 * 1024 * 1024;

function encodePlainValues(leaf: LeafBuffer, hasJulianInt96: boolean): Uint8Array {
  if (isTimestamp(leaf.type)) return encodeTimestamps(leaf, hasJulianInt96);
  const values = leaf.values.getBytes();
  if (leaf.type.kind !== 'boolean') return values;
  const bits = new Uint8Array(Math.ceil(values.length / 8));
  values.forEach((value, index) => (bits[index >> 3]! |= value << (index & 7)));
  return bits;
}

function writeLevels(levels: Uint8Array, maxLevel: number, page: ThriftWriter): void {
  const lengthOffset = page.offset;
  page.appendUint32(0);
  const byteCount = writeRleBitPackedHybrid(page, levels, 32 - Math.clz32(maxLevel));
  page.view.setUint32(lengthOffset, byteCount, true);
}

/** The compressed pages of one column in the current row group. */
class ColumnChunk {
  readonly leaf: LeafBuffer;
  readonly parts: Uint8Array[] = [];
  entryCount = 0;
  storedBytes = 0;
  uncompressedBytes = 0;
  readonly #hasJulianInt96: boolean;

  constructor(leaf: LeafBuffer, hasJulianInt96: boolean) {
    this.leaf = leaf;
    this.#hasJulianInt96 = hasJulianInt96;
  }

  /** Moves the leaf's buffered entries, if there are any, into a version 1 data page. */
  finishPage(): void {
    const { leaf } = this;
    const entryCount = leaf.definitionLevels.length;
    if (entryCount === 0) return;
    const page = new ThriftWriter(leaf.values.length + entryCount + 16);
    if (leaf.maxRepetitionLevel > 0) writeLevels(leaf.repetitionLevels.getBytes(), leaf.maxRepetitionLevel, page);
    writeLevels(leaf.definitionLevels.getBytes(), leaf.maxDefinitionLevel, page);
    page.appendBytes(encodePlainValues(leaf, this.#hasJulianInt96));
    const compressed = snappyCompress(page.getBytes()).slice();
    const header = new ThriftWriter(64);
    writePageHeader(header, {
      type: 'DATA_PAGE',
      uncompressed_page_size: page.offset,
      compressed_page_size: compressed.length,
      crc: crc32(compressed) | 0,
      data_page_header: {
        num_values: entryCount,
        encoding: 'PLAIN',
        definition_level_encoding: 'RLE',
        repetition_level_encoding: 'RLE',
      },
    });
    this.parts.push(header.getBytes(), compressed);
    this.entryCount += entryCount;
    this.storedBytes += header.offset + compressed.length;
    this.uncompressedBytes += header.offset + page.offset;
    for (const name of SECTION_NAMES) leaf[name].length = 0;
  }

  describeChunk(fileOffset: number): RowGroup['columns'][number] {
    return {
      file_offset: BigInt(fileOffset),
      meta_data: {
        type: this.leaf.element.type!,
        encodings: ['PLAIN', 'RLE'],
        path_in_schema: this.leaf.path,
        codec: 'SNAPPY',
        num_values: BigInt(this.entryCount),
        total_uncompressed_size: BigInt(this.uncompressedBytes),
        total_compressed_size: BigInt(this.storedBytes),
        data_page_offset: BigInt(fileOffset),
      },
    };
  }
}

async function* generateRowGroups(
  leaves: LeafBuffer[],
  hasJulianInt96: boolean,
  chunks: AsyncIterable<Uint8Array>,
  signal: AbortSignal,
) {
  const createGroup = () => ({
    columns: leaves.map((leaf) => new ColumnChunk(leaf, hasJulianInt96)),
    rowCount: 0,
    byteCount: 0,
  });
  let group = createGroup();
  for await (const chunk of chunks) {
    signal.throwIfAborted();
    const staged = parseChunk(chunk);
    group.columns.forEach((column, index) => {
      const { leaf } = column;
      for (const name of SECTION_NAMES) leaf[name].writeBytes(staged.leaves[index]![name]);
      if (leaf.values.length + leaf.definitionLevels.length >= PAGE_BYTES) column.finishPage();
    });
    group.rowCount += staged.rowCount;
    group.byteCount += chunk.length;
    if (group.byteCount < ROW_GROUP_BYTES) continue;
    yield group;
    group = createGroup();
  }
  if (group.rowCount > 0) yield group;
}

async function* generateFile(
  columns: Member[],
  chunks: AsyncIterable<Uint8Array>,
  signal: AbortSignal,
): AsyncGenerator<Uint8Array> {
  const { schema, shredders } = buildColumnTree(columns);
  const leaves = shredders.flatMap((shredder) => shredder.leaves);
  const hasJulianInt96 = await assignTimestampUnits(leaves, chunks, signal);
  yield MAGIC;
  const rowGroups: RowGroup[] = [];
  let fileOffset = MAGIC.length;
  for await (const group of generateRowGroups(leaves, hasJulianInt96, chunks, signal)) {
    const rowGroup: RowGroup = { columns: [], num_rows: BigInt(group.rowCount), total_byte_size: 0n };
    for (const column of group.columns) {
      column.finishPage();
      rowGroup.columns.push(column.describeChunk(fileOffset));
      rowGroup.total_byte_size += BigInt(column.uncompressedBytes);
      fileOffset += column.storedBytes;
      yield Buffer.concat(column.parts.splice(0));
    }
    rowGroups.push(rowGroup);
  }
  const int96Instants = leaves.flatMap(({ type, element }, index) =>
    element.type === 'INT96' && type.kind === 'instant' ? [index] : [],
  );
  const metadata: FileMetaData = {
    version: 1,
    created_by: 'forager version 1',
    schema,
    num_rows: rowGroups.reduce((sum, { num_rows }) => sum + num_rows, 0n),
    row_groups: rowGroups,
    metadata_length: 0,
    key_value_metadata: [
      // Without this key, Hive reads dates before 1582 in the Julian calendar.
      { key: PROLEPTIC_KEY, value: 'true' },
      ...(hasJulianInt96 ? [{ key: JULIAN_INT96_KEY, value: '' }] : []),
      ...(int96Instants.length > 0 ? [{ key: INT96_INSTANTS_KEY, value: int96Instants.join() }] : []),
    ],
  };
  const footer = new ThriftWriter();
  // The writer declares its types with an older release of hyparquet, which has fewer encodings.
  writeMetadata(footer, metadata as Parameters<typeof writeMetadata>[1]);
  yield footer.getBytes();
  yield MAGIC;
}

/** Writes the chunks from `encodeRows` to `path`. It iterates over `chunks` twice if there is a timestamp column. */
export const writeParquetFile = (
  path: string,
  columns: Member[],
  chunks: AsyncIterable<Uint8Array>,
  signal: AbortSignal,
): Promise<void> => writeFile(path, generateFile(columns, chunks, signal), { signal });

import { createWriteStream } from 'node:fs';
import { PassThrough } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import yazl from 'yazl';
import { VALUE } from '#shared/model/batch.ts';
import { ForagerError } from '#shared/model/errors.ts';
import { isTime } from '#shared/model/logical-type.ts';
import type { TargetField } from '#shared/model/write-schema.ts';
import { ByteWriter, encodeText, PackedText } from '#shared/values/bytes.ts';
import { findTimeZone } from '#shared/values/time-zone.ts';
import { isNullRow } from '#electron/connectors/file/table/null-rows.ts';
import type { WriteTarget } from '../file-format.ts';
import { parseColumns } from '../staged-columns.ts';
import { formatColumnName } from './cell-reference.ts';
import { encodeExactText, encodeHeaderCell, selectCellEncoder } from './encode-cells.ts';
import { MAX_PART_BYTES, MEGABYTE } from './limits.ts';
import { formatStaticParts, MAIN_NAMESPACE, WORKSHEET_PART, XML_DECLARATION } from './static-parts.ts';

const FROZEN_HEADER =
  '<sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>';

/** Excel displays `####` for a date or a number that is wider than its column. */
function formatColumnWidth({ path, type }: TargetField, index: number): string {
  const valueWidth = isTime(type) && type.kind !== 'date' ? 24 : 18;
  const width = Math.min(Math.max(valueWidth, path[0]!.length + 2), 60);
  return `<col min="${index + 1}" max="${index + 1}" width="${width}" customWidth="1"/>`;
}

async function* generateWorksheet(
  { spec, writeSchema }: WriteTarget,
  chunks: AsyncIterable<Uint8Array>,
): AsyncGenerator<Uint8Array> {
  const { fields, timezone } = writeSchema;
  const zone = findTimeZone(timezone)!;
  const encoders = fields.map(({ type }) => selectCellEncoder(type, zone));
  const cellPrefixes = fields.map((_, index) => new PackedText(`<c r="${formatColumnName(index)}`));
  const columnWidths = fields.length > 0 ? `<cols>${fields.map(formatColumnWidth).join('')}</cols>` : '';
  let out = new ByteWriter();
  out.writeText(
    `${XML_DECLARATION}<worksheet xmlns="${MAIN_NAMESPACE}">${FROZEN_HEADER}${columnWidths}<sheetData><row r="1">`,
  );
  fields.forEach(({ path }, index) => {
    const name = encodeText(path[0]!);
    out.writePackedText(cellPrefixes[index]!);
    out.writeDigits(1);
    encodeHeaderCell(name, 0, name.length, out);
  });
  out.writeText('</row>');
  let rowNumber = 1;
  let byteCount = 0;
  for await (const chunk of chunks) {
    const staged = parseColumns(chunk);
    const { rowCount, columns } = staged;
    for (let row = 0; row < rowCount; row++) {
      out.writeText(`<row r="${++rowNumber}">`);
      const hasOnlyNulls = isNullRow(staged, row);
      for (let index = 0; index < columns.length; index++) {
        const { data, starts, ends, states } = columns[index]!;
        if (states[row] !== VALUE && !hasOnlyNulls) continue;
        out.writePackedText(cellPrefixes[index]!);
        out.writeDigits(rowNumber);
        (hasOnlyNulls ? encodeExactText : encoders[index]!)(data, starts[row]!, ends[row]!, out);
      }
      out.writeText('</row>');
      if (out.length < MEGABYTE) continue;
      // The margin is for the last buffer.
      if ((byteCount += out.length) > MAX_PART_BYTES.worksheet - 2 * MEGABYTE)
        throw new ForagerError('fatal', 'xlsx.sheetTooLarge', {
          file: spec.file,
          limit: MAX_PART_BYTES.worksheet / MEGABYTE,
        });
      yield out.getBytes();
      out = new ByteWriter(MEGABYTE + 64 * 1024);
    }
  }
  out.writeText('</sheetData></worksheet>');
  yield out.getBytes();
}

/** Writes a workbook with one sheet. Strings are inline, so that memory does not depend on the row count. */
export async function writeWorkbook(
  path: string,
  target: WriteTarget,
  chunks: AsyncIterable<Uint8Array>,
  signal: AbortSignal,
): Promise<void> {
  const zipFile = new yazl.ZipFile();
  for (const [part, xml] of Object.entries(formatStaticParts(target.spec.sheet ?? 'Sheet1')))
    zipFile.addBuffer(Buffer.from(XML_DECLARATION + xml), part);
  const worksheet = new PassThrough();
  zipFile.addReadStream(worksheet, WORKSHEET_PART, { compressionLevel: 2 });
  zipFile.end();
  // The library does not propagate a stream's error, so a failure of either pipeline aborts the other one.
  const failure = new AbortController();
  const options = { signal: AbortSignal.any([signal, failure.signal]) };
  const pipelines = [
    pipeline(generateWorksheet(target, chunks), worksheet, options),
    pipeline(zipFile.outputStream, createWriteStream(path), options),
  ];
  await Promise.all(pipelines.map((result) => result.catch((error: unknown) => failure.abort(error))));
  failure.signal.throwIfAborted();
}

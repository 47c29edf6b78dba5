import { getExtension } from '#shared/connectors/file/formats.ts';
import { NULL, type TargetBatch, VALUE } from '#shared/model/batch.ts';
import { getRowStates } from '#shared/model/row-states.ts';
import { ByteWriter, decodeText, encodeText, PackedText } from '#shared/values/bytes.ts';
import { CLOSE_OBJECT, COMMA, OPEN_OBJECT } from '#shared/values/json-scan.ts';
import { selectJsonEncoder } from '#shared/values/json-write.ts';
import type { FileEncoder, WriteTarget } from '../file-format.ts';
import { appendLines } from '../text-file.ts';

const NULL_TEXT = new PackedText('null');

/** Encloses `chunks` in an array. Each record in them starts with a comma, which the first one must not have. */
async function* encloseInArray(chunks: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
  yield encodeText('[');
  let isFirst = true;
  for await (const chunk of chunks) {
    yield isFirst ? chunk.subarray(1) : chunk;
    isFirst = false;
  }
  yield encodeText('\n]\n');
}

/** A new `.json` file is an array, unless the job sets `format`. */
export function createJsonlEncoder({
  spec,
  writeSchema,
  existingSchema,
  lineEnding,
}: WriteTarget): FileEncoder & Required<Pick<FileEncoder, 'previewRows'>> {
  const lineBreak = new PackedText(lineEnding?.lineBreak ?? '\n');
  const isArray = getExtension(spec.file) === 'json' && spec.format === undefined && !existingSchema;
  const members = writeSchema.fields.map(({ path, type, nulls }) => ({
    key: new PackedText(`${JSON.stringify(path[0])}:`),
    writeValue: selectJsonEncoder(type),
    writesNull: nulls !== 'omit',
    writesAbsent: nulls === 'write',
  }));

  function encodeRecord({ columns }: TargetBatch, rowStates: Uint8Array, row: number, out: ByteWriter): void {
    out.writeByte(OPEN_OBJECT);
    const contentStart = out.length;
    for (let index = 0; index < members.length; index++) {
      const member = members[index]!;
      const state = rowStates[row * columns.length + index];
      if (state !== VALUE && !(state === NULL ? member.writesNull : member.writesAbsent)) continue;
      const { key, writeValue } = member;
      const { data, starts, ends } = columns[index]!;
      if (out.length > contentStart) out.writeByte(COMMA);
      out.writePackedText(key);
      if (state === VALUE) writeValue(data, starts[row]!, ends[row]!, out);
      else out.writePackedText(NULL_TEXT);
    }
    out.writeByte(CLOSE_OBJECT);
  }

  function encodeRows(batch: TargetBatch, rows: Uint32Array, out: ByteWriter, asElements = isArray): number {
    const rowStates = getRowStates(batch.columns);
    for (let index = 0; index < rows.length; index++) {
      if (asElements) out.writeText(',\n');
      encodeRecord(batch, rowStates, rows[index]!, out);
      if (!asElements) out.writePackedText(lineBreak);
    }
    return 0;
  }

  return {
    encodeRows,
    writeFile: (path, chunks, signal) =>
      appendLines(path, isArray ? encloseInArray(chunks) : chunks, lineEnding, signal),
    previewRows(batch, rows) {
      const out = new ByteWriter();
      encodeRows(batch, rows, out, false);
      return decodeText(out.getBytes());
    },
  };
}

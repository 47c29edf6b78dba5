import { findFormatName } from '#shared/connectors/file/formats.ts';
import { parseDelimiter } from '#shared/connectors/file/settings.ts';
import { type TargetBatch, VALUE } from '#shared/model/batch.ts';
import type { SourceSpec, TargetSpec } from '#shared/model/job.ts';
import { isNumeric } from '#shared/model/logical-type.ts';
import { ByteWriter, decodeText, encodeText, PackedText } from '#shared/values/bytes.ts';
import { isFormula } from '#shared/values/formula-escape.ts';
import { BACKSLASH, COMMA, QUOTE } from '#shared/values/json-scan.ts';
import { SPACE } from '#electron/connectors/file/table/cells.ts';
import { isNullRow } from '#electron/connectors/file/table/null-rows.ts';
import type { FileEncoder, WriteTarget } from '../file-format.ts';
import { appendLines, BYTE_ORDER_MARK, LINE_FEED } from '../text-file.ts';
import { COMMON_DELIMITERS } from './detect-dialect.ts';

const APOSTROPHE = 0x27;
const POINT = 0x2e;
const EMPTY_STRING = new PackedText('""');

function escapeName(name: string): string {
  const bytes = encodeText(name);
  return isFormula(bytes, 0, bytes.length) ? `'${name}` : name;
}

/** Returns the field name for which a run has written the header cell `name`. */
export const unescapeName = (name: string): string =>
  escapeName(name.slice(1)) === name && name.startsWith("'") ? name.slice(1) : name;

export const getDefaultDelimiter = (spec: SourceSpec<'file'> | TargetSpec<'file'>): string =>
  findFormatName(spec) === 'tsv' ? '\t' : ',';

/** Returns the settings with which the target is written and read back. An existing file's settings take effect. */
export function getWriteSettings({ spec, writeSchema, existingSchema }: WriteTarget) {
  const {
    delimiter,
    decimalSeparator,
    headerRow = 1,
  } = { ...existingSchema?.inferredSettings, ...spec } as Partial<SourceSpec<'file'>>;
  const formatName = (name: string) =>
    (existingSchema?.headerNames?.includes(name) ?? spec.escapeFormulas === false) ? name : escapeName(name);
  return {
    delimiter: delimiter === undefined ? getDefaultDelimiter(spec) : parseDelimiter(delimiter)!,
    hasDecimalComma: decimalSeparator === ',',
    headerRow,
    /** The header cell of each field. */
    fieldNames: writeSchema.fields.map(({ path }) => formatName(path[0]!)),
  };
}

/** Compiles a function that appends one cell. It quotes the cell if a reader could take it for anything else. */
function compileCellWriter(delimiter: string) {
  const requiresQuotes = new Uint8Array(256);
  // A spreadsheet may split a CSV file at any common delimiter. Readers of tab-separated text often ignore quotes.
  for (const character of ['"', '\r', '\n', delimiter, ...(delimiter === '\t' ? [] : COMMON_DELIMITERS)])
    requiresQuotes[character.charCodeAt(0)] = 1;
  const pointRequiresQuotes = delimiter === ',';

  return (data: Uint8Array, start: number, end: number, isEscaped: boolean, hasComma: boolean, out: ByteWriter) => {
    out.reserve((end - start) * 2 + 3);
    const { buffer } = out;
    let { length } = out;
    const isNullMarker = end - start === 2 && data[start] === BACKSLASH && data[start + 1] === 0x4e;
    if (start < end && data[start] !== SPACE && data[end - 1] !== SPACE && !isNullMarker && !isEscaped) {
      let offset = start;
      for (let byte; offset < end && requiresQuotes[(byte = data[offset]!)] === 0; offset++) {
        if (hasComma && byte === POINT) {
          if (pointRequiresQuotes) break;
          byte = COMMA;
        }
        buffer[length++] = byte;
      }
      if (offset === end) return void (out.length = length);
      length = out.length;
    }
    buffer[length++] = QUOTE;
    if (isEscaped) buffer[length++] = APOSTROPHE;
    for (let offset = start; offset < end; offset++) {
      const byte = data[offset]!;
      if (byte === QUOTE) buffer[length++] = QUOTE;
      buffer[length++] = hasComma && byte === POINT ? COMMA : byte;
    }
    buffer[length++] = QUOTE;
    out.length = length;
  };
}

/** NULL is an empty cell, and an empty string is `""`. */
export function createCsvEncoder(target: WriteTarget): FileEncoder {
  const { spec, writeSchema, existingSchema, lineEnding } = target;
  const lineBreak = new PackedText(lineEnding?.lineBreak ?? '\n');
  const { delimiter, hasDecimalComma, fieldNames } = getWriteSettings(target);
  const delimiterByte = delimiter.charCodeAt(0);
  const writeCell = compileCellWriter(delimiter);
  const indicesByName = new Map(fieldNames.map((name, index) => [name, index]));
  const fieldIndices = existingSchema?.headerNames?.map((name) => indicesByName.get(name) ?? -1) ?? [
    ...fieldNames.keys(),
  ];
  const escapesFormulas = writeSchema.fields.map(({ type }) => type.kind === 'string' && type.escapesFormulas === true);
  const hasComma = writeSchema.fields.map(({ type }) => hasDecimalComma && isNumeric(type));

  function encodeRows(batch: TargetBatch, rows: Uint32Array, out: ByteWriter): number {
    const { columns } = batch;
    let escapedCount = 0;
    for (let index = 0; index < rows.length; index++) {
      const row = rows[index]!;
      const hasOnlyNulls = isNullRow(batch, row);
      for (let position = 0; position < fieldIndices.length; position++) {
        if (position > 0) out.writeByte(delimiterByte);
        if (hasOnlyNulls) out.writePackedText(EMPTY_STRING);
        const fieldIndex = fieldIndices[position]!;
        if (fieldIndex < 0) continue;
        const { data, starts, ends, states } = columns[fieldIndex]!;
        if (states[row] !== VALUE) continue;
        const isEscaped = escapesFormulas[fieldIndex]! && isFormula(data, starts[row]!, ends[row]!);
        if (isEscaped) escapedCount++;
        writeCell(data, starts[row]!, ends[row]!, isEscaped, hasComma[fieldIndex]!, out);
      }
      out.writePackedText(lineBreak);
    }
    return escapedCount;
  }

  function encodeHeader(out: ByteWriter): void {
    fieldNames.map(encodeText).forEach((name, index) => {
      if (index > 0) out.writeByte(delimiterByte);
      writeCell(name, 0, name.length, false, false, out);
    });
    out.writeByte(LINE_FEED);
  }

  return {
    encodeRows,
    escapedHeaderCount: existingSchema
      ? 0
      : writeSchema.fields.filter(({ path }, index) => path[0] !== fieldNames[index]).length,
    writeFile(path, chunks, signal) {
      async function* generateChunks() {
        if (!existingSchema) {
          const out = new ByteWriter();
          if (spec.bom !== false) out.writeBytes(BYTE_ORDER_MARK);
          encodeHeader(out);
          yield out.getBytes();
        }
        yield* chunks;
      }
      return appendLines(path, generateChunks(), lineEnding, signal);
    },
    previewRows(batch, rows) {
      const out = new ByteWriter();
      if (!existingSchema) encodeHeader(out);
      encodeRows(batch, rows, out);
      return decodeText(out.getBytes());
    },
  };
}

import { type Column, NULL, type TargetBatch, VALUE } from '#shared/model/batch.ts';
import type { WriteMode } from '#shared/model/job.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import { ByteWriter, decodeText, PackedText } from '#shared/values/bytes.ts';
import { CLOSE_OBJECT, COMMA } from '#shared/values/json-scan.ts';
import { selectJsonEncoder, writeJsonString } from '#shared/values/json-write.ts';
import type { SolrDocument } from '../documents.ts';
import type { CopyRewriter } from './copy-rewriter.ts';

const NULL_JSON = new PackedText('null');

function writeId({ data, starts, ends }: Column, row: number, out: ByteWriter): void {
  writeJsonString(data, starts[row]!, ends[row]!, out);
}

function encodeDeleteBody(ids: Column, rows: Iterable<number>): Uint8Array {
  const out = new ByteWriter();
  out.writeText('{"delete":[');
  const prefixLength = out.length;
  for (const row of rows) {
    if (out.length > prefixLength) out.writeByte(COMMA);
    writeId(ids, row, out);
  }
  out.writeText(']}');
  return out.getBytes();
}

/** Maps each row that updates a stored document to extra JSON members, each with a leading comma. */
export type StoredRows = Map<number, string>;

export interface EncoderOptions {
  key: string;
  routerField?: string;
  /** A member from `findAtomicMarker`. With it, an atomic update sends plain values, which Solr treats as `set`. */
  atomicMarker?: string;
  rewriteCopies?: CopyRewriter;
}

/**
 * Returns a function that encodes the body of one update request. `update` and `upsert` set individual fields, and the
 * other modes send whole documents.
 */
export function createBodyEncoder(
  writeSchema: WriteSchema,
  mode: WriteMode,
  { key, routerField, atomicMarker, rewriteCopies }: EncoderOptions,
) {
  const isPartial = mode === 'update' || mode === 'upsert';
  const documentPrefix = new PackedText(`{${JSON.stringify(key)}:`);
  const marker = isPartial && atomicMarker !== undefined ? new PackedText(`,${atomicMarker}`) : undefined;
  const fields = writeSchema.fields
    .map(({ path: [name = ''], type, nulls }, column) => ({
      name,
      column,
      plainLabel: new PackedText(`,${JSON.stringify(name)}:`),
      setLabel: new PackedText(`,${JSON.stringify(name)}:{"set":`),
      // Solr would route by the text of a `set` object, so the router field is sent as a plain value.
      isSettable: isPartial && name !== routerField,
      encode: selectJsonEncoder(type),
      isArray: type.kind === 'array',
      clearsOnNull: isPartial && name !== routerField && nulls !== 'omit',
    }))
    .filter(({ name }) => name !== key);
  let bytesPerRow = 256;

  return (
    batch: TargetBatch,
    rows: ArrayLike<number> & Iterable<number>,
    storedRows?: StoredRows,
    storedDocuments?: Map<number, SolrDocument>,
  ) => {
    if (mode === 'delete') return encodeDeleteBody(batch.ids!, rows);
    const out = new ByteWriter(Math.min(rows.length * bytesPerRow, 1 << 24));
    out.writeText('[');
    for (const row of rows) {
      const rowStart = out.length;
      if (rowStart > 1) out.writeByte(COMMA);
      const documentStart = out.length;
      out.writePackedText(documentPrefix);
      writeId(batch.ids!, row, out);
      let hasSet = false;
      for (const { column, plainLabel, setLabel, encode, isArray, isSettable, clearsOnNull } of fields) {
        const { data, starts, ends, states } = batch.columns[column]!;
        const isEmptyArray = states[row] === VALUE && isArray && ends[row]! - starts[row]! === 2;
        const hasValue = states[row] === VALUE && !isEmptyArray;
        if (!hasValue && !(isEmptyArray ? isSettable : clearsOnNull && states[row] === NULL)) continue;
        const isSet = isSettable && !(marker && hasValue);
        out.writePackedText(isSet ? setLabel : plainLabel);
        if (hasValue) encode(data, starts[row]!, ends[row]!, out);
        else out.writePackedText(NULL_JSON);
        if (isSet) out.writeByte(CLOSE_OBJECT);
        hasSet ||= isSet;
      }
      const preservedMembers = storedRows?.get(row);
      if (rewriteCopies) {
        const json = `${decodeText(out.getBytes().subarray(documentStart))}}`;
        out.length = documentStart;
        out.writeText(rewriteCopies(json, preservedMembers, storedDocuments?.get(row)).slice(0, -1));
      }
      if (preservedMembers) out.writeText(preservedMembers);
      if (marker) out.writePackedText(marker);
      // Without a `set`, Solr would replace the stored document with a document that has only the id.
      if (isPartial && !marker && !hasSet && preservedMembers !== undefined) out.length = rowStart;
      else out.writeByte(CLOSE_OBJECT);
    }
    out.writeText(']');
    bytesPerRow = Math.ceil((1.1 * out.length) / Math.max(rows.length, 1));
    return out.getBytes();
  };
}

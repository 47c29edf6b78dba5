import { formatEscapedBytes, parseEscapedBytes } from '#shared/connectors/hbase/byte-text.ts';
import { createRowKeyEncoder } from '#shared/connectors/hbase/row-key.ts';
import { splitKeyParts } from '#shared/mapping/join-key-parts.ts';
import { type Column, createColumn, getCellText, type TargetBatch } from '#shared/model/batch.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import { ByteWriter, isSpanEqual } from '#shared/values/bytes.ts';
import { InvalidValueError } from '#shared/values/cast.ts';
import type { CellDeletion } from '#electron/connectors/api/connector.ts';
import type { CellTable } from '../client/cell-table.ts';

/** The prefix of the id of a row whose key the job cannot produce, such as `007` for an integer key. */
const RAW_ID_PREFIX = '\0raw:';

/** Returns a function that returns the row key for the id at `row`, or undefined if the id is not a valid key. */
function compileIdEncoder(writeSchema: WriteSchema, ids: Column): (row: number) => Uint8Array | undefined {
  const partCount = writeSchema.key.length;
  const values =
    partCount > 1 ? Array.from(ids.states, (_, row) => splitKeyParts(getCellText(ids, row)!, partCount)) : [];
  const keyParts =
    partCount > 1 ? writeSchema.key.map((_, index) => createColumn(values.map((parts) => parts[index]))) : [ids];
  const batch: TargetBatch = { rowCount: ids.states.length, columns: [], keyParts, inputs: new Map() };
  const [encodeKey, out] = [createRowKeyEncoder(writeSchema), new ByteWriter()];
  return (row) => {
    out.length = 0;
    try {
      encodeKey(batch, row, out);
      return out.getBytes();
    } catch (error) {
      if (error instanceof InvalidValueError) return undefined;
      throw error;
    }
  };
}

/**
 * Returns `ids` with a raw id for each row of `page` whose id is undecodable or encodes to another key, so that a sync
 * neither matches such a row with a source row nor deletes another row in its place.
 */
export function markForeignIds(writeSchema: WriteSchema, page: CellTable, ids: Column): Column {
  const encodeId = compileIdEncoder(writeSchema, ids);
  const isForeign = Array.from(ids.states, (_, row) => {
    const key = encodeId(row);
    return !key || !isSpanEqual(page.data, page.getKeyStart(row), page.getKeyEnd(row), key);
  });
  if (!isForeign.includes(true)) return ids;
  return createColumn(
    isForeign.map((isRaw, row) =>
      isRaw ? RAW_ID_PREFIX + formatEscapedBytes(page.getKey(row)) : getCellText(ids, row),
    ),
  );
}

/** Addresses rows by their raw keys, so that the rows with raw ids can be cleared too. */
export function planCellDeletion(writeSchema: WriteSchema): CellDeletion {
  return {
    writeSchema: { ...writeSchema, key: [{ ...writeSchema.key[0]!, type: { kind: 'binary' }, encoding: 'binary' }] },
    toKeyParts({ ids }) {
      const encodeId = compileIdEncoder(writeSchema, ids!);
      const keys = Array.from(ids!.states, (_, row) => {
        const id = getCellText(ids!, row)!;
        const key = id.startsWith(RAW_ID_PREFIX) ? parseEscapedBytes(id.slice(RAW_ID_PREFIX.length)) : encodeId(row)!;
        return Buffer.from(key).toString('base64');
      });
      return [createColumn(keys)];
    },
  };
}

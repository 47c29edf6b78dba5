import type { TargetBatch } from '#shared/model/batch.ts';
import type { Encoding, TargetSpec } from '#shared/model/job.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import { type ByteWriter, encodeText } from '#shared/values/bytes.ts';
import { InvalidValueError, formatExcerpt } from '#shared/values/cast.ts';
import { FIRST_SEPARATOR } from './cell-types.ts';
import { createCellEncoder } from './encode-cell.ts';

const MAX_KEY_BYTES = 32_767;
/** Two commas and 14 nines, and the byte that a scan appends to start after a key. */
const REGION_LOOKUP_BYTES = 17;
/** An upper bound for the suffix `_forager_RUN` of a staging table. */
const STAGING_SUFFIX_BYTES = 40;

/**
 * Returns the longest key that can be written to the table of `spec`. To find a row's region, HBase's client reads the
 * key `table,row,99999999999999` in `hbase:meta`, which must itself be within `MAX_KEY_BYTES`.
 */
export const getMaxKeyBytes = ({ table, mode }: TargetSpec<'hbase'>): number =>
  MAX_KEY_BYTES - REGION_LOOKUP_BYTES - encodeText(table).length - (mode === 'replace' ? STAGING_SUFFIX_BYTES : 0);

/**
 * Returns the encoding of the row key. A composite key is stored as Hive's handler stores a struct: as text, with the
 * byte 0x02 between its parts.
 */
export const getKeyEncoding = ({ key }: WriteSchema): Encoding =>
  (key.length === 1 ? key[0]!.encoding : undefined) ?? 'text';

/**
 * Returns a function that appends the key of `row` to `out`. For an invalid key, it throws an `InvalidValueError` whose
 * `memberPath` names the source field.
 */
export function createRowKeyEncoder(
  writeSchema: WriteSchema,
  maxKeyBytes = MAX_KEY_BYTES,
): (batch: TargetBatch, row: number, out: ByteWriter) => void {
  const isComposite = writeSchema.key.length > 1;
  const encoders = writeSchema.key.map(({ type }) =>
    createCellEncoder(type, getKeyEncoding(writeSchema), FIRST_SEPARATOR + Number(isComposite)),
  );
  return ({ keyParts }, row, out) => {
    const keyStart = out.length;
    let partIndex = 0;
    try {
      for (; partIndex < encoders.length; partIndex++) {
        const { data, starts, ends } = keyParts[partIndex]!;
        if (partIndex > 0) out.writeByte(FIRST_SEPARATOR);
        const start = out.length;
        encoders[partIndex]!(data, starts[row]!, ends[row]!, out);
        for (let offset = start; isComposite && offset < out.length; offset++) {
          if (out.buffer[offset] !== FIRST_SEPARATOR) continue;
          throw new InvalidValueError('hbase.ambiguousKey', { value: formatExcerpt(data, starts[row]!, ends[row]!) });
        }
      }
      const byteCount = out.length - keyStart;
      if (byteCount === 0) throw new InvalidValueError('hbase.emptyKey');
      if (byteCount > maxKeyBytes)
        throw new InvalidValueError('hbase.longKey', { size: byteCount, limit: maxKeyBytes });
    } catch (error) {
      if (error instanceof InvalidValueError)
        error.memberPath.push((writeSchema.key[partIndex] ?? writeSchema.key[0]!).from);
      throw error;
    }
  };
}

import type { Encoding } from '#shared/model/job.ts';
import type { LogicalType } from '#shared/model/logical-type.ts';
import type { ByteWriter } from '#shared/values/bytes.ts';

type PartEncoding = Extract<Encoding, 'text' | 'binary'>;

/** Returns the encoding of a family map's qualifiers. A BINARY key is always stored as its bytes. */
export const getQualifierEncoding = (keyType: LogicalType, encoding: Encoding | undefined): PartEncoding =>
  keyType.kind === 'binary' || encoding === 'binary-keys' || encoding === 'binary-entries' ? 'binary' : 'text';

/** Returns the encoding of a cell's value. */
export const getValueEncoding = (encoding: Encoding | undefined): PartEncoding =>
  encoding === 'binary' || encoding === 'binary-entries' ? 'binary' : 'text';

/** Returns the encoding of a family map whose qualifiers and values have the given encodings. */
export function combineEncodings(qualifierEncoding: PartEncoding, valueEncoding: PartEncoding): Encoding {
  if (qualifierEncoding === 'text') return valueEncoding;
  return valueEncoding === 'binary' ? 'binary-entries' : 'binary-keys';
}

// The cells of a family are packed into one untyped value: each qualifier followed by its cell value, both with a
// four-byte length prefix.

export function packSpan(bytes: Uint8Array, start: number, end: number, out: ByteWriter): void {
  for (let shift = 24; shift >= 0; shift -= 8) out.writeByte((end - start) >>> shift);
  out.writeBytes(bytes, start, end);
}

export function forEachPackedCell(
  bytes: Uint8Array,
  start: number,
  end: number,
  visitCell: (qualifierStart: number, qualifierEnd: number, valueStart: number, valueEnd: number) => void,
): void {
  const getSpanEnd = (offset: number) =>
    offset +
    4 +
    (((bytes[offset]! << 24) | (bytes[offset + 1]! << 16) | (bytes[offset + 2]! << 8) | bytes[offset + 3]!) >>> 0);
  for (let offset = start; offset < end;) {
    const qualifierEnd = getSpanEnd(offset);
    const valueEnd = getSpanEnd(qualifierEnd);
    visitCell(offset + 4, qualifierEnd, qualifierEnd + 4, valueEnd);
    offset = valueEnd;
  }
}

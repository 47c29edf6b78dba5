import { type ByteWriter, encodeText } from '#shared/values/bytes.ts';
import { BACKSLASH } from '#shared/values/json-scan.ts';
import { NEWLINE, TAB } from './delimited-line.ts';

const [SPACE, DOLLAR, APOSTROPHE, NONCHARACTER_LEAD_BYTE] = [0x20, 0x24, 0x27, 0xef];

/**
 * The escape sequence of each byte that a SQL literal cannot contain. MapReduce writes statements to XML, which forbids
 * control characters.
 */
const ESCAPES = Array.from({ length: 256 }, (_, byte) => {
  if (byte === NEWLINE) return encodeText('\\n');
  if (byte === BACKSLASH || byte === APOSTROPHE) return Uint8Array.of(BACKSLASH, byte);
  const needsOctalEscape = (byte < SPACE && byte !== TAB) || byte === DOLLAR;
  return needsOctalEscape ? encodeText(`\\${byte.toString(8).padStart(3, '0')}`) : undefined;
});

const MAY_NEED_ESCAPE = Uint8Array.from(ESCAPES, (escape, byte) =>
  Number(escape !== undefined || byte === NONCHARACTER_LEAD_BYTE),
);

/**
 * Writes `text` to `out` as a SQL string literal. It is the byte-based equivalent of `quoteLiteral`, for large inputs.
 */
export function writeSqlLiteral(text: Uint8Array, out: ByteWriter): void {
  out.reserve(text.length + (text.length >> 3) + 8);
  out.writeByte(APOSTROPHE);
  let copiedOffset = 0;
  for (let offset = 0; offset < text.length; offset++) {
    const byte = text[offset]!;
    if (!MAY_NEED_ESCAPE[byte]) continue;
    // XML also forbids the noncharacters U+FFFE and U+FFFF.
    const isNoncharacter = byte === NONCHARACTER_LEAD_BYTE && text[offset + 1] === 0xbf && text[offset + 2]! >= 0xbe;
    const escape = isNoncharacter ? encodeText(text[offset + 2] === 0xbe ? '\\ufffe' : '\\uffff') : ESCAPES[byte];
    if (!escape) continue;
    out.writeBytes(text, copiedOffset, offset);
    out.writeBytes(escape);
    copiedOffset = offset + (isNoncharacter ? 3 : 1);
  }
  out.writeBytes(text, copiedOffset);
  out.writeByte(APOSTROPHE);
}

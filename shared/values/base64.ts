import type { ByteWriter } from './bytes.ts';
import { InvalidValueError, formatExcerpt } from './cast.ts';

// `toBase64` and `setFromBase64` need a view and a string for each value, which takes three times as long for a 16-byte
// value.

const ALPHABET = Uint8Array.from('ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/', (character) =>
  character.charCodeAt(0),
);
const PADDING = 0x3d;
const SEXTETS = new Int8Array(256).fill(-1);
ALPHABET.forEach((character, sextet) => (SEXTETS[character] = sextet));

export function writeBase64(bytes: Uint8Array, start: number, end: number, out: ByteWriter): void {
  out.reserve(Math.ceil((end - start) / 3) * 4);
  const { buffer } = out;
  for (let offset = start; offset < end; offset += 3) {
    const remainingCount = end - offset;
    const group =
      (bytes[offset]! << 16) |
      (remainingCount > 1 ? bytes[offset + 1]! << 8 : 0) |
      (remainingCount > 2 ? bytes[offset + 2]! : 0);
    buffer[out.length++] = ALPHABET[group >> 18]!;
    buffer[out.length++] = ALPHABET[(group >> 12) & 63]!;
    buffer[out.length++] = remainingCount > 1 ? ALPHABET[(group >> 6) & 63]! : PADDING;
    buffer[out.length++] = remainingCount > 2 ? ALPHABET[group & 63]! : PADDING;
  }
}

/** Decodes the base64 in `bytes[start..end)` and appends the result to `out`. */
export function readBase64(bytes: Uint8Array, start: number, end: number, out: ByteWriter): void {
  out.reserve(end - start);
  let dataEnd = end;
  while (dataEnd > start && bytes[dataEnd - 1] === PADDING) dataEnd--;
  let group = 0;
  let bitCount = 0;
  for (let offset = start; offset < dataEnd; offset++) {
    const sextet = SEXTETS[bytes[offset]!]!;
    if (sextet < 0 || (dataEnd - start) % 4 === 1)
      throw new InvalidValueError('value.not-base64', { value: formatExcerpt(bytes, start, end) });
    group = (group << 6) | sextet;
    if ((bitCount += 6) >= 8) out.buffer[out.length++] = group >> (bitCount -= 8);
  }
}

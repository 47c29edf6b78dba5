import { decodeText } from './bytes.ts';
import { type Cast, copyValue } from './cast.ts';

const APOSTROPHE = 0x27;
/** Includes the full-width forms. A negative number and a lone dash are not evaluated. */
const FORMULA = /^(?!-(\d+(\.\d+)?)?$)(?:[\t\r]|[ \n\u00a0\u3000]*[=+\-@＝＋－＠])/;
/** The first UTF-8 byte of each character with which a match of `FORMULA` can start. */
const LEAD_BYTES = new Uint8Array(256);
for (const character of '\t\r \n\u00a0\u3000=+-@＝') LEAD_BYTES[new TextEncoder().encode(character)[0]!] = 1;

/** Returns whether a spreadsheet would evaluate the text in `bytes[start..end)`. */
export const isFormula = (bytes: Uint8Array, start: number, end: number): boolean =>
  start < end && LEAD_BYTES[bytes[start]!] === 1 && FORMULA.test(decodeText(bytes, start, end));

/** Prefixes an apostrophe to a formula. It is idempotent. */
export const escapeFormula: Cast = (bytes, start, end, out) => {
  if (isFormula(bytes, start, end)) out.writeByte(APOSTROPHE);
  return copyValue(bytes, start, end, out);
};

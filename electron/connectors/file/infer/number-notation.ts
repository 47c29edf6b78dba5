import { isDigit } from './number-statistics.ts';

/** A number as people and accounting programs write it. */
export interface NotatedNumber {
  /** The ASCII digits and separators, with a leading `-` if the number is negative. */
  number: string;
  /** A currency or a unit of measurement, or empty. */
  unit: string;
  /** Whether the text is a number only by convention, as `$5`, `(5)` and `5-` are. */
  isAmbiguous: boolean;
}

const CURRENCY = String.raw`(?:[A-Z]{1,2})?\p{Sc}|USD|EUR|GBP|CNY|RMB|JPY|CHF|INR|HKD|CAD|AUD|[万亿]?元`;
const MEASURE = String.raw`[%‰℃]|°[CF]?|[kmµ]?g|[kcm]?m[23]?|m?[lL]|t|lbs?|ms|s|min|h|k?Wh?|[kKMGT]i?B|pcs|[个件台吨次人天]`;
/** The source of a pattern, for the `u` flag. */
export const UNIT = `(?:${CURRENCY}|${MEASURE})`;

const MAX_NOTATION_LENGTH = 80;
const NUMBER_WITH_UNIT = new RegExp(String.raw`^([^\d]*?)(${CURRENCY})(.*)$|^(.*?)(${UNIT})([^\d\p{L}]*)$`, 'u');
const DIGITS = String.raw`(\d(?:[\d.,'’ ]*\d)?)`;
const SIGNED_NUMBER = new RegExp(String.raw`^(?:(-?) *${DIGITS}|\( *${DIGITS} *\)|${DIGITS} *-)$`);
/** Unlike NFKC, it leaves superscripts and circled digits unchanged. */
const toHalfWidth = (text: string) =>
  text.replace(/[\uff01-\uff5e\uffe0-\uffe6\u00a0\u202f\u3000]/g, (character) => character.normalize('NFKC'));

/** Returns false for most cells that `parseNotation` would leave unchanged, without decoding them. */
export const mayHaveNotation = (bytes: Uint8Array, start: number, end: number): boolean =>
  !isDigit(bytes[end - 1]!) || !isDigit(bytes[bytes[start] === 0x2d ? start + 1 : start]!);

/** Returns undefined if `text` is not a number with an optional sign and unit. The separators are not validated. */
export function parseNotation(text: string): NotatedNumber | undefined {
  if (text.length > MAX_NOTATION_LENGTH) return undefined;
  const normalized = toHalfWidth(text).replace('\u2212', '-');
  const [before = normalized, unit = '', after = ''] =
    NUMBER_WITH_UNIT.exec(normalized)
      ?.slice(1)
      .filter((group) => group !== undefined) ?? [];
  const signedNumber = (before + after).trim();
  // Excel's accounting format displays zero as a dash.
  if (unit && signedNumber === '-') return { number: '0', unit, isAmbiguous: true };
  const match = SIGNED_NUMBER.exec(signedNumber);
  if (!match) return undefined;
  const [, sign, digits, bracketedDigits, trailingSignDigits] = match;
  const number = digits === undefined ? `-${bracketedDigits ?? trailingSignDigits}` : sign + digits;
  return { number, unit, isAmbiguous: unit !== '' || digits === undefined || /^-\s/.test(signedNumber) };
}

import type { LogicalType } from '#shared/model/logical-type.ts';
import { type ByteWriter, decodeText, PackedText } from '#shared/values/bytes.ts';
import { CANONICAL_FORMATS } from '#shared/values/iso-time.ts';
import { createEmptyDateTime } from '#shared/values/parsed-date-time.ts';
import { isRepeatedLocalTime, type TimeZone } from '#shared/values/time-zone.ts';
import { EPOCH_1900, LEAP_DAY_SERIAL, MILLIS_PER_DAY } from './number-formats.ts';
import { MAX_SCALE, STYLES } from './static-parts.ts';
import { escapeText } from './text-escapes.ts';

/** Writes the part of a cell's element that follows its reference, for the canonical text in `bytes[start..end)`. */
export type CellEncoder = (bytes: Uint8Array, start: number, end: number, out: ByteWriter) => void;

/** The number of significant digits that Excel preserves. */
const MAX_DIGITS = 15;
/** The serial number of 10000-01-01. */
const END_SERIAL = 2_958_466;

const STRING_END = new PackedText('</t></is></c>');
const VALUE_END = new PackedText('</v></c>');
const SPACE_ATTRIBUTE = new PackedText(' xml:space="preserve"');

const createByteSet = (characters: string) =>
  new Uint8Array(256).map((_, byte) => Number(characters.includes(String.fromCharCode(byte))));
/** 0xEF is the first byte of U+FFFE and U+FFFF. */
const NEEDS_ESCAPE_CHECK = createByteSet('&<>_\xef').fill(1, 0, 0x20);

function compileStringEncoder(style: number): CellEncoder {
  const prefix = new PackedText(`"${style === STYLES.general ? '' : ` s="${style}"`} t="inlineStr"><is><t`);
  return (bytes, start, end, out) => {
    let offset = start;
    while (offset < end && !NEEDS_ESCAPE_CHECK[bytes[offset]!]) offset++;
    out.writePackedText(prefix);
    if (offset < end || bytes[start] === 0x20 || bytes[end - 1] === 0x20) out.writePackedText(SPACE_ATTRIBUTE);
    out.writeByte(0x3e);
    if (offset === end) out.writeBytes(bytes, start, end);
    else out.writeText(escapeText(decodeText(bytes, start, end)));
    out.writePackedText(STRING_END);
  };
}

export const encodeHeaderCell = compileStringEncoder(STYLES.header);
const encodeString = compileStringEncoder(STYLES.quotedText);
/** For a number or a time that a typed cell would change. It is not declared as text, so a reader infers its type. */
export const encodeExactText = compileStringEncoder(STYLES.general);

/** Whether Excel preserves the number `text`. It has no NaN, infinity, negative zero or subnormal number. */
function fitsNumberCell(text: string): boolean {
  const magnitude = Math.abs(Number(text));
  if (!/^[^e]*[1-9]/i.test(text)) return magnitude === 0 && !text.startsWith('-');
  const digits = text
    .replace(/e.*/i, '')
    .replace(/(\.\d*?)0+$/, '$1')
    .replace(/\D/g, '')
    .replace(/^0+/, '');
  return digits.length <= MAX_DIGITS && magnitude >= 1e-307 && magnitude < 1e308;
}

function compileNumberEncoder(style: number, isFloat: boolean): CellEncoder {
  const prefix = new PackedText(`"${style === STYLES.general ? '' : ` s="${style}"`}><v>`);
  return (bytes, start, end, out) => {
    let isPlain = end - start <= MAX_DIGITS && !(isFloat && bytes[start] === 0x2d);
    for (let offset = start; isFloat && offset < end; offset++) isPlain &&= bytes[offset]! <= 0x39;
    if (!isPlain && !fitsNumberCell(decodeText(bytes, start, end))) return encodeExactText(bytes, start, end, out);
    out.writePackedText(prefix);
    out.writeBytes(bytes, start, end);
    out.writePackedText(VALUE_END);
  };
}

/** An instant is converted to `zone`. A value that a date cell cannot represent exactly is written as text. */
function compileTimeEncoder(kind: keyof typeof CANONICAL_FORMATS, zone: TimeZone): CellEncoder {
  const dateTime = createEmptyDateTime();
  return (bytes, start, end, out) => {
    CANONICAL_FORMATS[kind].read(bytes, start, end, dateTime);
    const { localEpochSeconds: seconds, nanos } = dateTime;
    const offset = kind === 'instant' ? zone.getOffset(seconds) : 0;
    const serial = ((seconds + offset) * 1000 + nanos / 1e6 - EPOCH_1900 * MILLIS_PER_DAY) / MILLIS_PER_DAY;
    const isInRange = serial >= LEAP_DAY_SERIAL + 1 && serial < END_SERIAL;
    if (!isInRange || nanos % 1e6 !== 0 || (kind === 'instant' && isRepeatedLocalTime(zone, seconds, offset)))
      return encodeExactText(bytes, start, end, out);
    const timeStyle = nanos === 0 ? STYLES.seconds : STYLES.millis;
    out.writeText(`" s="${kind === 'date' ? STYLES.date : timeStyle}"><v>${serial}`);
    out.writePackedText(VALUE_END);
  };
}

export function selectCellEncoder(type: LogicalType, zone: TimeZone): CellEncoder {
  switch (type.kind) {
    case 'boolean':
      return (bytes, start, _end, out) =>
        out.writeText(bytes[start] === 0x74 ? '" t="b"><v>1</v></c>' : '" t="b"><v>0</v></c>');
    case 'integer':
      return compileNumberEncoder(STYLES.fixedPoint, false);
    case 'decimal':
      return compileNumberEncoder(type.scale <= MAX_SCALE ? STYLES.fixedPoint + type.scale : STYLES.general, false);
    case 'float':
      return compileNumberEncoder(STYLES.general, true);
    case 'date':
    case 'timestamp':
    case 'instant':
      return compileTimeEncoder(type.kind, zone);
    default:
      return encodeString;
  }
}

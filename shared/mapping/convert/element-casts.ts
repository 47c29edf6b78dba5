import { md5 } from '@noble/hashes/legacy.js';
import { sha256 } from '@noble/hashes/sha2.js';
import type { Transform } from '#shared/model/job.ts';
import { isNested, type LogicalType, TEXT } from '#shared/model/logical-type.ts';
import { ByteWriter, decodeText, encodeText } from '#shared/values/bytes.ts';
import { type Cast, chainCasts, copyValue, formatExcerpt, InvalidValueError } from '#shared/values/cast.ts';
import { compileCast } from '#shared/values/compile-cast.ts';
import { CLOSE_ARRAY, COMMA, forEachElement, NULL_START, OPEN_ARRAY } from '#shared/values/json-scan.ts';
import { unquoteJsonString, withJsonEncoding } from '#shared/values/json-value.ts';
import { compileRegexExtractor, compileRegexReplacer } from '#shared/values/regex.ts';

const TEXT_TRANSFORM_KEYS = ['hash', 'extract', 'replace', 'nullIf', 'lookup', 'split'] as const;
type WithKey<Key> = Key extends string ? Record<Key, unknown> : never;

/** A transform whose input is the text of one value. */
export type TextTransform = Extract<Transform, string | WithKey<(typeof TEXT_TRANSFORM_KEYS)[number]>>;

export const isTextTransform = (transform: Transform): transform is TextTransform =>
  typeof transform === 'string' || TEXT_TRANSFORM_KEYS.some((key) => key in transform);

const createTextCast =
  (mapText: (text: string) => string | null): Cast =>
  (bytes, start, end, out) => {
    const result = mapText(decodeText(bytes, start, end));
    if (result !== null) out.writeText(result);
    return result !== null;
  };

const isGraphicAscii = (byte: number) => byte > 0x20 && byte < 0x80;
const trimUnicode = createTextCast((text) => text.trim());

const NAMED_CASTS: Record<Extract<Transform, string>, Cast> = {
  trim: (bytes, start, end, out) =>
    (isGraphicAscii(bytes[start]!) && isGraphicAscii(bytes[end - 1]!) ? copyValue : trimUnicode)(
      bytes,
      start,
      end,
      out,
    ),
  lower: createTextCast((text) => text.toLowerCase()),
  upper: createTextCast((text) => text.toUpperCase()),
};

const createHashCast =
  (hash: (bytes: Uint8Array) => Uint8Array): Cast =>
  (bytes, start, end, out) => {
    out.writeText(hash(bytes.subarray(start, end)).toHex());
    return true;
  };

/** Whether the values of `type` have several text forms, such as `1` and `1.0`. */
const hasSeveralForms = (type: LogicalType) => !isNested(type) && type.kind !== 'string' && type.kind !== 'binary';

/** The result returns the canonical text of `type` for a text of `from`, and throws if the text is invalid. */
function compileNormalizer(from: LogicalType, type: LogicalType, timezone: string): (text: string) => string | null {
  // The JSON form makes the cast validate its input, which a document may store in any form.
  const cast = compileCast(from, type, { form: 'json', timezone, allowedLosses: [] });
  const out = new ByteWriter();
  return (text) => {
    const bytes = encodeText(JSON.stringify(text));
    out.length = 0;
    return cast(bytes, 0, bytes.length, out) ? decodeText(out.buffer, 0, out.length) : null;
  };
}

/**
 * Compiles a search of `entries` for a value of `type`. A key matches if it has the same text, or if it denotes the
 * same number, boolean or time. The result returns undefined if no key matches.
 */
function compileTableSearch<Value>(entries: [string, Value][], type: LogicalType, timezone: string) {
  const valuesByText = new Map(entries);
  if (!hasSeveralForms(type)) return (text: string) => valuesByText.get(text);
  function compileKeyReader(from: LogicalType) {
    const normalizeText = compileNormalizer(from, type, timezone);
    return (text: string) => {
      try {
        const key = normalizeText(text);
        return key !== null && type.kind === 'float' ? Number(key) : key;
      } catch (error) {
        if (error instanceof InvalidValueError) return null;
        throw error;
      }
    };
  }
  const [readLiteralKey, readValueKey] = [compileKeyReader(TEXT), compileKeyReader(type)];
  const valuesByKey = new Map(entries.map(([text, value]) => [readLiteralKey(text), value]));
  valuesByKey.delete(null);
  return (text: string) => (valuesByText.has(text) ? valuesByText.get(text) : valuesByKey.get(readValueKey(text)));
}

function compileNullIf(texts: string[], type: LogicalType, timezone: string): Cast {
  const isListed = compileTableSearch(
    texts.map((text) => [text, true]),
    type,
    timezone,
  );
  // The result keeps `type`, and later steps require its canonical text.
  const normalizeText = hasSeveralForms(type) ? compileNormalizer(type, type, timezone) : (text: string) => text;
  return createTextCast((text) => (isListed(text) ? null : normalizeText(text)));
}

function compileLookup(transform: Extract<Transform, WithKey<'lookup'>>, type: LogicalType, timezone: string): Cast {
  const findResult = compileTableSearch(Object.entries(transform.lookup), type, timezone);
  return createTextCast((text) => {
    const result = findResult(text);
    if (result !== undefined) return result;
    if (transform.else !== undefined) return transform.else;
    const bytes = encodeText(text);
    throw new InvalidValueError('value.lookup-miss', { value: formatExcerpt(bytes, 0, bytes.length) });
  });
}

/** Compiles the cast of `transform`, whose input is the text of a value of `type`. */
export function compileTextTransform(transform: TextTransform, type: LogicalType, timezone: string): Cast {
  if (typeof transform === 'string') return NAMED_CASTS[transform];
  if ('hash' in transform) return createHashCast(transform.hash === 'md5' ? md5 : sha256);
  if ('extract' in transform) return createTextCast(compileRegexExtractor(transform.extract));
  if ('replace' in transform) return createTextCast(compileRegexReplacer(transform.replace[0]!, transform.replace[1]!));
  if ('nullIf' in transform) return compileNullIf(transform.nullIf, type, timezone);
  if ('lookup' in transform) return compileLookup(transform, type, timezone);
  return createTextCast((text) => JSON.stringify(text === '' ? [] : text.split(transform.split)));
}

/** Applies `castElement`, which reads and writes JSON, to each element of a JSON array of any depth. */
export function mapJsonElements(castElement: Cast): Cast {
  const castValue: Cast = (bytes, start, end, out) => {
    if (bytes[start] !== OPEN_ARRAY) return castElement(bytes, start, end, out);
    out.writeByte(OPEN_ARRAY);
    const emptyLength = out.length;
    forEachElement(bytes, start, (elementStart, elementEnd) => {
      if (out.length > emptyLength) out.writeByte(COMMA);
      castValue(bytes, elementStart, elementEnd, out);
    });
    out.writeByte(CLOSE_ARRAY);
    return true;
  };
  return castValue;
}

/** Applies `cast`, which returns `resultType`, to each text in a JSON array. NULL elements stay NULL. */
export function mapTextElements(cast: Cast, resultType: LogicalType): Cast {
  const castText = withJsonEncoding(chainCasts(unquoteJsonString, cast), resultType);
  return mapJsonElements((bytes, start, end, out) =>
    (bytes[start] === NULL_START ? copyValue : castText)(bytes, start, end, out),
  );
}

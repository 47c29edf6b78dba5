import type { Message } from '#shared/i18n/message.ts';
import { encodeText } from '#shared/values/bytes.ts';

/** `{field}` or `{field|format}`. `text` is the whole placeholder, which also names the writer's input. */
interface Placeholder {
  text: string;
  field: string;
  format?: string;
}

const PLACEHOLDER = /(\{[^{}]+\})/;
const MAX_NAME_BYTES = 255;

/** Splits a target's `index` into literal text and placeholders, in order. */
export function parseIndexPattern(index: string): (string | Placeholder)[] {
  return index
    .split(PLACEHOLDER)
    .map((text, partIndex) => {
      if (partIndex % 2 === 0) return text;
      const [field = '', ...format] = text.slice(1, -1).split('|');
      return { text, field: field.trim(), ...(format.length > 0 && { format: format.join('|').trim() }) };
    })
    .filter((part) => part !== '');
}

export const listPlaceholders = (index: string): Placeholder[] =>
  parseIndexPattern(index).filter((part) => typeof part !== 'string');

/**
 * Replaces each placeholder in `index` with `replacement`. With `*`, the result matches every name that the pattern can
 * produce.
 */
export const replacePatternPlaceholders = (index: string, replacement: string): string =>
  parseIndexPattern(index)
    .map((part) => (typeof part === 'string' ? part : replacement))
    .join('');

/** Returns an error if the server would reject `name` as an index name, or would parse it as several indices. */
export function checkIndexName(name: string, displayName = name): Message | undefined {
  const params = { index: displayName };
  if (name !== name.toLowerCase()) return { code: 'es.index.upperCase', params };
  const isIllegal =
    /^$|^\.{1,2}$|^[-_+]|[\\/*?"<>|,#:{}\s\p{Cc}]/u.test(name) || encodeText(name).length > MAX_NAME_BYTES;
  return isIllegal ? { code: 'es.index.illegal', params } : undefined;
}

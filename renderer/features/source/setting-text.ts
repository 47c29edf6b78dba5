import type { ValueSchema } from '#shared/job/job-schema.ts';
import { formatRawValue } from '#renderer/state/job/raw-job.ts';

export const getSchemaType = (schema: ValueSchema): string =>
  schema.type ?? schema.anyOf?.find(({ type }) => type === 'object')?.type ?? 'string';

/**
 * Formats a setting on one line: `a, b` for a list, `name=value` for an object, and JSON if those formats would be
 * ambiguous.
 */
export function formatSetting(value: unknown): string {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return formatRawValue(value);
  const entries = Object.entries(value);
  const isPlainText = entries.flat().every((item) => typeof item === 'string' && !/[,，={]|^\s|\s$/.test(item));
  return isPlainText ? entries.map((entry) => entry.join('=')).join(', ') : formatRawValue(value);
}

/**
 * Parses `inputText` according to `schema`. Invalid input is returned as a string, so that job validation reports the
 * error.
 */
export function parseSetting(inputText: string, schema: ValueSchema): unknown {
  const text = inputText.trim();
  const items = text
    .split(/[,，]/)
    .map((item) => item.trim())
    .filter(Boolean);
  if (text === '') return undefined;
  switch (getSchemaType(schema)) {
    case 'array':
      return items;
    case 'object':
      try {
        return JSON.parse(text);
      } catch {
        const pairs = items.map((item) => /^(.+?)\s*=\s*(.*)$/.exec(item)?.slice(1));
        return pairs.every((pair) => pair !== undefined) ? Object.fromEntries(pairs) : text;
      }
    case 'integer':
    case 'number':
      return String(Number(text)) === text ? Number(text) : text;
    default:
      return text;
  }
}

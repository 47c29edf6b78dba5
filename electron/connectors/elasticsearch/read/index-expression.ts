import { matchesWildcard } from '#shared/mapping/names.ts';
import { ForagerError } from '#shared/model/errors.ts';
import { chunkIndexNames, MAX_LIST_CHARACTERS } from '../index-info.ts';

/** Every chunk repeats the exclusions, so they must leave space for the longest index name. */
const MAX_EXCLUSION_CHARACTERS = 2200;

const isExclusion = (part: string) => part.startsWith('-');

export const fitsInUrl = (expression: string): boolean => encodeURIComponent(expression).length <= MAX_LIST_CHARACTERS;

/** Splits `expression` into expressions that each fit in a URL, and together match the same indices. */
export function chunkExpression(expression: string): string[] {
  if (fitsInUrl(expression)) return [expression];
  const allParts = expression.split(',');
  const exclusions = [...allParts.entries()].filter(([, part]) => isExclusion(part));
  const length = encodeURIComponent(exclusions.map(([, part]) => `${part},`).join('')).length;
  if (length > MAX_EXCLUSION_CHARACTERS)
    throw new ForagerError('usage', 'es.read.tooManyExclusions', { length, limit: MAX_EXCLUSION_CHARACTERS });

  // The server accepts an exclusion only after a wildcard, so plain names are excluded here.
  const isExcludedName = (part: string, partIndex: number) =>
    !part.includes('*') &&
    exclusions.some(([index, exclusion]) => index > partIndex && matchesWildcard(exclusion.slice(1), part));
  const inclusions = [...allParts.entries()].filter(
    ([index, part]) => !isExclusion(part) && !isExcludedName(part, index),
  );
  const names = inclusions.map(([, part]) => part);
  return chunkIndexNames(names, Infinity, MAX_LIST_CHARACTERS - length).map((chunk) => {
    const entries = inclusions.splice(0, chunk.length);
    const wildcardIndex = entries.find(([, part]) => part.includes('*'))?.[0] ?? Infinity;
    return [...entries, ...exclusions.filter(([index]) => index > wildcardIndex)]
      .sort(([first], [second]) => first - second)
      .map(([, part]) => part)
      .join(',');
  });
}

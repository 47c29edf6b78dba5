import type { CopyRule } from '../model/schema.ts';
import { matchesWildcard } from './names.ts';

/** Returns the field to which `rule` copies the field `name`, or undefined if `name` does not match `rule.source`. */
export function findCopyDestination(
  { source, dest }: Pick<CopyRule, 'source' | 'dest'>,
  name: string,
): string | undefined {
  if (!matchesWildcard(source, name)) return undefined;
  const starIndex = source.indexOf('*');
  const stem = starIndex < 0 ? name : name.slice(starIndex, name.length - (source.length - starIndex - 1));
  return dest.replace('*', () => stem);
}

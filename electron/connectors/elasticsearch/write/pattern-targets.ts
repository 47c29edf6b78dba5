import { replacePatternPlaceholders, parseIndexPattern } from '#shared/connectors/elasticsearch/index-pattern.ts';
import { UNAVAILABLE_STATUSES, ignoreStatus } from '../client/response-error.ts';
import { buildIndexPath, type SearchServer } from '../client/search-server.ts';
import { fetchWriteIndices, parseDataStreamName } from '../data-streams.ts';
import type { IndexBody, RawIndexBody } from '../index-info.ts';
import { findIndices, type MatchedIndex, readMappings } from '../read/matched-indices.ts';
import { getPublicName } from '../staging-name.ts';

/** An existing index, alias or data stream whose name an index pattern can produce. */
export interface PatternTarget {
  name: string;
  /** The indices that the name resolves to, sorted. */
  indices: MatchedIndex[];
  /** The index that receives the writes. */
  writeIndex: MatchedIndex;
  /** The definition of the alias, if the name is an alias. */
  aliases: IndexBody['aliases'];
}

const toWildcard = (pattern: string) => replacePatternPlaceholders(pattern, '*').replace(/\*+/g, '*');

/** A placeholder with a numeric date format matches only digits, and any other placeholder matches any text. */
function compileNameMatcher(pattern: string): (name: string) => boolean {
  const parts = parseIndexPattern(pattern).map((part) => {
    if (typeof part === 'string') return RegExp.escape(part);
    const isNumeric = part.format !== undefined && /^[^a-z']*((?!MMM)[yYuMdDHmsw][^a-z']*)+$/i.test(part.format);
    return isNumeric
      ? part
          .format!.split(/[a-z]+/i)
          .map((literal) => RegExp.escape(literal))
          .join('\\d+')
      : '.*';
  });
  const expression = new RegExp(`^${parts.join('')}$`);
  return (name) => expression.test(name) && name.startsWith('.') === pattern.startsWith('.');
}

/** Returns the existing targets of `pattern`, sorted by name. */
export async function findPatternTargets(server: SearchServer, pattern: string): Promise<PatternTarget[]> {
  const wildcard = toWildcard(pattern);
  const [indices, aliasesByIndex = {}] = await Promise.all([
    findIndices(server, wildcard),
    ignoreStatus(
      UNAVAILABLE_STATUSES,
      server.requestJson<Record<string, RawIndexBody>>({ path: buildIndexPath(wildcard, '/_alias') }),
    ),
  ]);
  const hasDataStreams = indices.some(({ name }) => parseDataStreamName(name));
  const writeIndices = hasDataStreams ? await fetchWriteIndices(server, wildcard) : undefined;
  const matchesName = compileNameMatcher(pattern);
  const targets = new Map<string, PatternTarget>();
  for (const index of indices) {
    const aliases = aliasesByIndex[index.name]?.aliases ?? {};
    const primaryName = parseDataStreamName(index.name) ?? getPublicName(index.name);
    for (const name of new Set([primaryName, ...Object.keys(aliases)].filter(matchesName))) {
      const previousTarget = targets.get(name);
      const alias = aliases[name];
      const hasWriteIndex =
        previousTarget &&
        (previousTarget.aliases[name]?.is_write_index || previousTarget.writeIndex.name === writeIndices?.get(name));
      const current = hasWriteIndex ? previousTarget : { writeIndex: index, aliases: alias ? { [name]: alias } : {} };
      targets.set(name, { ...current, name, indices: [...(previousTarget?.indices ?? []), index] });
    }
  }
  return [...targets.keys()].sort().map((name) => targets.get(name)!);
}

/**
 * Returns the names of `targets`, except those whose indices an earlier name covers, so that a scan reads each index
 * once.
 */
export function listCoveringNames(targets: PatternTarget[]): string[] {
  const coveredIndices = new Set<MatchedIndex>();
  const isAlias = ({ name, aliases }: PatternTarget) => Number(Object.hasOwn(aliases, name));
  return targets
    .toSorted((first, second) => isAlias(first) - isAlias(second))
    .flatMap(({ name, indices }) => {
      const previousCount = coveredIndices.size;
      for (const index of indices) coveredIndices.add(index);
      return coveredIndices.size > previousCount ? name : [];
    });
}

/** Returns the mapping and settings of each target's write index. */
export async function readTargetBodies(server: SearchServer, pattern: string, targets: PatternTarget[]) {
  if (targets.length === 0) return [];
  const writeIndices = [...new Set(targets.map(({ writeIndex }) => writeIndex))];
  const groups = await readMappings(server, toWildcard(pattern), writeIndices);
  const groupsByIndex = new Map(groups.flatMap((group) => group.indices.map((index) => [index, group])));
  return targets.flatMap(({ name, writeIndex, aliases }): (IndexBody & { name: string })[] => {
    const group = groupsByIndex.get(writeIndex.name);
    return group ? [{ name, mappings: group.mappings, type: group.type, settings: writeIndex.settings, aliases }] : [];
  });
}

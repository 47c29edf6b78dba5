import type { MappedField } from '../mapping.ts';
import { matchesWildcard } from '../names.ts';
import { isSkippedOrHashed, listRulePatterns } from './apply-rules.ts';
import { addJobBlocker, type MappingContext } from './mapping-context.ts';
import { type MatchedEntries, createUseFieldFix } from './match-entries.ts';

/** Returns the fields that `pattern` was probably intended to match, or an empty list if it matches any field. */
function listIntendedFields(pattern: string, rows: MappedField[], { tree }: MappingContext): MappedField[] {
  if (rows.some(({ from }) => matchesWildcard(pattern, from))) return [];
  const nearestMatch = pattern.includes('*') ? undefined : tree.suggestName(pattern);
  const patterns = [pattern, nearestMatch ?? pattern].flatMap((variant) => [
    variant.toLowerCase(),
    `${variant.toLowerCase()}.*`,
  ]);
  return rows.filter(({ from }) => patterns.some((variant) => matchesWildcard(variant, from.toLowerCase())));
}

/**
 * Blocks the plan if a skip or hash has a probable typo, which would write the field that the skip or hash was intended
 * to protect. A job can allow that field by listing it explicitly.
 */
export function blockUnmatchedPatterns(
  rows: MappedField[],
  { suspectedSkipTypos }: MatchedEntries,
  context: MappingContext,
): void {
  const isImplicitlyIncluded = ({ included, entryIndex }: MappedField) => included && entryIndex === undefined;
  for (const [name, nearestMatch] of suspectedSkipTypos) {
    if (!rows.some((row) => row.from === nearestMatch && isImplicitlyIncluded(row))) continue;
    const message = { code: 'mapping.skip-misses', params: { near: nearestMatch } } as const;
    context.findings.push({ severity: 'blocked', message, field: name, fix: createUseFieldFix(nearestMatch) });
  }
  for (const rule of context.job.rules?.filter(isSkippedOrHashed) ?? []) {
    for (const pattern of listRulePatterns(rule)) {
      const intendedField = listIntendedFields(pattern, rows, context).find(isImplicitlyIncluded);
      if (intendedField) addJobBlocker(context, 'mapping.rule-misses', { pattern, near: intendedField.from });
    }
  }
}

import { matchesWildcard } from '#shared/mapping/names.ts';
import type { Mappings } from '../index-info.ts';
import { getCopyTargets, listMappedFields } from './mapped-fields.ts';

/** Whether the `_source` mapping excludes the field with the dotted `name`. */
export function isExcludedFromSource(
  { _source: { enabled, includes = [], excludes = [] } = {} }: Mappings,
  name: string,
) {
  const matchesAnyRule = (rules: string[]) =>
    rules.some((rule) => matchesWildcard(rule, name) || matchesWildcard(`${rule}.*`, name));
  return enabled === false || matchesAnyRule(excludes) || (includes.length > 0 && !matchesAnyRule(includes));
}

/** Returns the fields that an index excludes from `_source` and cannot rebuild through `copy_to`. */
export function listUnstoredFields(mappings: Mappings): string[] {
  const fields = listMappedFields(mappings.properties);
  const copyTargets = getCopyTargets(fields);
  return fields
    .map(({ name }) => name)
    .filter((name) => !copyTargets.has(name) && isExcludedFromSource(mappings, name));
}

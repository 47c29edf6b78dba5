import { matchesWildcard, memoizeNameConverter } from '#shared/mapping/names.ts';
import { formatTypeName } from '#shared/model/logical-type.ts';
import { type FieldRow, matchesFieldFilter, getTargetName, FIELD_FILTERS } from './field-rows.ts';

type RowPredicate = (row: FieldRow) => boolean;

/** Applies NFKC normalization and lowercases, because an IME may produce full-width punctuation. */
const normalizeText = memoizeNameConverter((text) => text.normalize('NFKC').toLowerCase());

export const parseSearchTerms = (search: string): string[] => normalizeText(search).split(/\s+/).filter(Boolean);

function compileIsFilter(filterValue: string): RowPredicate {
  const fieldFilter = FIELD_FILTERS.find((name) => name === filterValue);
  if (fieldFilter) return ({ field }) => matchesFieldFilter(field, fieldFilter);
  if (filterValue === 'key') return ({ field }) => field.keyPartIndex !== undefined;
  if (filterValue === 'edited') return ({ field }) => field.entryIndex !== undefined;
  return ({ field, status, effectiveStatus = status, verdict }) =>
    effectiveStatus === filterValue || (verdict === filterValue && field.target !== undefined);
}

function compileSearchTerm(term: string, sampleRowCount: number): RowPredicate {
  const [, filter, filterValue = ''] = /^(is|type|rule):(.+)$/.exec(term) ?? [];
  if (filter === 'is') return compileIsFilter(filterValue);
  if (filter === 'rule') return ({ field }) => field.ruleIndices.includes(Number(filterValue) - 1);
  if (filter === 'type') {
    return ({ field }) =>
      !field.hasChildren &&
      [field.sourceType, field.target?.type].some(
        (type) => type && formatTypeName(type).toLowerCase().includes(filterValue),
      );
  }
  const [, comparison, percent] = /^fill(<=|>=|<|>|=|:)(\d+\.?\d*)%?$/.exec(term) ?? [];
  if (comparison) {
    return ({ field }) => {
      if (!field.profile || field.hasChildren) return false;
      const difference = field.profile.filledRowCount * 100 - Number(percent) * sampleRowCount;
      if (difference === 0) return /[=:]/.test(comparison);
      return comparison.includes(difference < 0 ? '<' : '>');
    };
  }
  if (term.includes('*')) return ({ field }) => matchesWildcard(term, normalizeText(field.from));
  return ({ field }) =>
    [field.from, getTargetName(field), ...(field.profile?.examples ?? [])].some((text) =>
      normalizeText(text).includes(term),
    );
}

/**
 * Returns the `rows` that match every term of `search`: text in a name or sample value, a `*` pattern, or a filter such
 * as `is:lossy`.
 */
export function searchFields(rows: FieldRow[], search: string, sampleRowCount: number): FieldRow[] {
  const predicates = parseSearchTerms(search).map((term) => compileSearchTerm(term, sampleRowCount));
  return predicates.length === 0 ? rows : rows.filter((row) => predicates.every((predicate) => predicate(row)));
}

/**
 * Returns `search` with its `is:` filter set to `filterValue`, or removed if the filter already equals `filterValue`.
 */
export function toggleSearchFilter(search: string, filterValue: string): string {
  const otherTerms = search.split(/\s+/).filter((term) => term && !term.startsWith('is:'));
  return (
    parseSearchTerms(search).includes(`is:${filterValue}`) ? otherTerms : [`is:${filterValue}`, ...otherTerms]
  ).join(' ');
}

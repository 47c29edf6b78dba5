import { ignoreUnavailableHandler, type SolrApi } from './client/solr-api.ts';
import { type CopyTarget, findDirectValues, listCopyFieldNames } from './copy-fields.ts';
import { getFieldValues, parseDocuments } from './documents.ts';
import { checkDirectTerms, type DirectValuePresence } from './indexed-terms.ts';
import { selectDocuments } from './read/cursor.ts';
import { SYSTEM_FIELDS, isInternalFieldName, isRetrievableField, type Schema } from './schema.ts';

const SAMPLE_ROWS = 200;
/** Solr allows 1,024 clauses in a query by default. */
const MAX_CLAUSES = 500;
/** The field classes that support the existence query `name:*`. */
const QUERYABLE_CLASSES = /\.(Str|(Sortable)?Text|Bool|(Int|Long|Float|Double|Date)Point|Trie\w+)Field$/;

export interface SearchScope {
  api: SolrApi;
  collection: string;
  schema: Schema;
  /** The query that restricts the inspected documents. */
  query?: string;
}

/** Returns a query for the documents that have a value in the field `name`, or undefined if it cannot be searched. */
export function buildExistsQuery(schema: Schema, name: string): string | undefined {
  const { indexed, docValues, type = '' } = schema.findField(name) ?? {};
  const isQueryable = (indexed || docValues) && QUERYABLE_CLASSES.test(schema.classNamesByType.get(type) ?? '');
  return isQueryable ? `${name.replace(/\W/gu, '\\$&')}:*` : undefined;
}

/** Returns the elements of `targets` that contain only copies in a sample of the documents. */
export async function findDerivedTargets({ api, collection, schema, query }: SearchScope, targets: CopyTarget[]) {
  if (targets.length === 0) return [];
  const fl = schema.buildFieldList(listCopyFieldNames(targets), false);
  const sample = parseDocuments(await selectDocuments(api, collection, { q: query, fl, rows: SAMPLE_ROWS }));
  return targets.filter((target) => sample.every((document) => findDirectValues(document, target).values.length === 0));
}

/** Returns whether a document has a value in the field `name`, and no value in any of `sourceNames`. */
async function hasValueWithoutSource(
  { api, collection, schema, query }: SearchScope,
  name: string,
  sourceNames: string[],
) {
  const existsQuery = buildExistsQuery(schema, name);
  const isObservable = (source: string) => schema.returnsValues(source) || buildExistsQuery(schema, source);
  if (!existsQuery || sourceNames.includes(schema.key!) || !sourceNames.every(isObservable)) return false;
  const exclusions = sourceNames.flatMap((source) => buildExistsQuery(schema, source) ?? []).slice(0, MAX_CLAUSES);
  const q = [`+${existsQuery}`, ...exclusions].join(' -');
  // A source may be stored without being searchable, so each match is confirmed by its stored values.
  const fl = schema.buildFieldList([schema.key!, ...sourceNames], false);
  const matches = parseDocuments(await selectDocuments(api, collection, { q, fq: query ?? '', fl, rows: SAMPLE_ROWS }));
  return matches.some((document) => sourceNames.every((source) => getFieldValues(document, source).length === 0));
}

/** Checks whether the field `name` has values that Solr neither returns nor can rebuild from the fields in `names`. */
async function checkDirectValues(scope: SearchScope, name: string, names: Set<string>): Promise<DirectValuePresence> {
  const { schema } = scope;
  if (schema.returnsValues(name) || SYSTEM_FIELDS.includes(name)) return 'absent';
  const sources = schema.listCopySources(name, names);
  if (sources.length === 0 && !isInternalFieldName(name)) return 'absent';
  const sourceNames = sources.map((source) => source.name);
  if (await hasValueWithoutSource(scope, name, sourceNames)) return 'present';
  const field = schema.findField(name);
  if (sources.length === 0 || !field?.indexed || isRetrievableField(field)) return 'absent';
  const existsQuery = buildExistsQuery(schema, name);
  if (!existsQuery) return 'unknown';
  // The login may not use the analysis handler, or the server has none.
  return (await checkDirectTerms(scope, name, sources, existsQuery).catch(ignoreUnavailableHandler)) ?? 'unknown';
}

/**
 * Checks the unreturnable `copyField` targets and catch-all fields, such as `_text_`, among `names` for direct values.
 * `names` must list every field that may have been copied.
 */
export async function groupByDirectValues(scope: SearchScope, names: Set<string>) {
  const nameList = [...names];
  const presences = await Promise.all(nameList.map((name) => checkDirectValues(scope, name, names)));
  return Object.groupBy(nameList, (_, index) => presences[index]!);
}

/** Returns the elements of `names` in which `groupByDirectValues` finds a direct value. */
export const findDirectlyIndexedFields = async (scope: SearchScope, names: Set<string>): Promise<string[]> =>
  (await groupByDirectValues(scope, names)).present ?? [];

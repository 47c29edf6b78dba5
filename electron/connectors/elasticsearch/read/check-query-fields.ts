import { isObjectMapping, type Properties } from '#shared/connectors/elasticsearch/field-types.ts';
import {
  type FieldReference,
  findFieldReferences,
  joinTokens,
  type QueryToken,
  replaceFieldReference,
  splitTokensAtOperator,
  tokenizeQuery,
} from '#shared/lucene/tokenize-query.ts';
import { findNearestName } from '#shared/mapping/names.ts';
import { type Finding, createFinding } from '#shared/model/finding.ts';
import type { Json } from '#shared/model/json.ts';
import type { Mappings } from '../index-info.ts';

interface SearchableField {
  /** The enclosing `nested` field, if a query at the top level cannot reach the described field. */
  nestedPath?: string;
  /** True if the field's type has sub-fields that no mapping lists. */
  hasImplicitSubfields: boolean;
}

interface QueryStringClause {
  query: string;
  [option: string]: Json;
}

const TYPES_WITH_SUBFIELDS =
  /^(flattened|flat_object|search_as_you_type|rank_features|sparse_vector|aggregate_metric_double|composite)$/;
const METADATA_FIELD =
  /^_(id|uid|index|type|routing|ignored|field_names|seq_no|version|size|tier|doc_count|all|index_mode|tsid)$/;

/** Returns every name that a query can use, including objects, multi-fields, aliases and runtime fields. */
function listSearchableFields(allMappings: Mappings[]): Map<string, SearchableField> {
  const fields = new Map<string, SearchableField>();
  function addFields(properties: Properties = {}, prefix = '', parentNestedPath?: string): void {
    for (const [key, mapping] of Object.entries(properties)) {
      const name = prefix + key;
      let nestedPath = parentNestedPath;
      if (mapping.type === 'nested' && !mapping.include_in_parent) nestedPath = name;
      if (mapping.include_in_root) nestedPath = undefined;
      const hasImplicitSubfields = TYPES_WITH_SUBFIELDS.test(mapping.type ?? '');
      // A field that is nested in any index would match no document in that index.
      if (fields.get(name)?.nestedPath === undefined) fields.set(name, { nestedPath, hasImplicitSubfields });
      const children = isObjectMapping(mapping) ? mapping.properties : (mapping.fields as Properties | undefined);
      addFields(children, `${name}.`, nestedPath);
      if (mapping.type === 'passthrough') addFields(children, prefix, nestedPath);
    }
  }
  for (const { properties, runtime, derived } of allMappings)
    for (const declared of [properties, runtime, derived]) addFields(declared as Properties | undefined);
  return fields;
}

function isKnownField(name: string, fields: Map<string, SearchableField>): boolean {
  // A join field is searched as `field#parent`.
  if (/[*?]/.test(name) || METADATA_FIELD.test(name) || fields.has(name.split('#')[0]!)) return true;
  return [...fields].some(
    ([other, { hasImplicitSubfields }]) =>
      other.startsWith(`${name}.`) || (hasImplicitSubfields && name.startsWith(`${other}.`)),
  );
}

function createUnknownFieldFinding(query: string, reference: FieldReference, names: string[]): Finding {
  const { name } = reference;
  const suggestion = findNearestName(name, names) ?? names.find((other) => other.endsWith(`.${name}`));
  if (suggestion === undefined) return createFinding('blocked', 'es.query.unknownField', { name });
  const corrected = replaceFieldReference(query, reference, suggestion);
  return createFinding('blocked', 'es.query.misspeltField', { name, corrected });
}

/**
 * Translates a query string to DSL, with a `nested` query around each clause on a nested field. Returns undefined if no
 * translation exists.
 */
function toNestedDsl(
  tokens: QueryToken[],
  clause: QueryStringClause,
  fields: Map<string, SearchableField>,
): Json | undefined {
  const query = joinTokens(tokens).trim();
  const queryString = { query_string: { ...clause, query } };
  const paths = new Set(findFieldReferences(tokens).map(({ name }) => fields.get(name)?.nestedPath));
  const [path] = paths;
  if (paths.size <= 1 && path === undefined) return queryString;
  const hasNegation = tokens.some(({ text }) => /^(NOT|-|!)$/.test(text));
  if (paths.size === 1 && !hasNegation) return { nested: { path: path!, query: queryString } };

  const buildBoolQuery = (occurrence: string, operands: QueryToken[][]) => {
    const clauses = operands.map((operand) => toNestedDsl(operand, clause, fields));
    return clauses.includes(undefined) ? undefined : { bool: { [occurrence]: clauses as Json[] } };
  };
  const [alternatives, conjuncts] = [splitTokensAtOperator(tokens, 'OR'), splitTokensAtOperator(tokens, 'AND')];
  if (alternatives.length > 1) return buildBoolQuery('should', alternatives);
  if (conjuncts.length > 1) return buildBoolQuery('filter', conjuncts);
  const [, negated] = /^(?:NOT\s|[-!])\s*(\([^]*\)|\S+)$/.exec(query) ?? [];
  if (negated) return buildBoolQuery('must_not', [tokenizeQuery(negated)]);
  const [, grouped] = /^\(([^()]*)\)$/.exec(query) ?? [];
  return grouped ? toNestedDsl(tokenizeQuery(grouped), clause, fields) : undefined;
}

/**
 * Returns a blocker if a query string references an unmapped or nested field. The server matches no document in either
 * case.
 */
export function checkQueryFields(queryClause: string, allMappings: Mappings[]): Finding[] {
  const clause = (JSON.parse(queryClause) as { query_string?: Partial<QueryStringClause> }).query_string;
  if (typeof clause?.query !== 'string') return [];
  const { query } = clause;
  const fields = listSearchableFields(allMappings);
  // A dynamically mapped index has no fields before its first document, so the query's field names cannot be checked.
  if (fields.size === 0) return [];
  const tokens = tokenizeQuery(query);
  const references = findFieldReferences(tokens);
  const unknownReference = references.find(({ name }) => !isKnownField(name, fields));
  if (unknownReference) return [createUnknownFieldFinding(query, unknownReference, [...fields.keys()])];

  const name = references.find(({ name }) => fields.get(name)?.nestedPath !== undefined)?.name;
  if (name === undefined) return [];
  const params = { name, path: fields.get(name)!.nestedPath! };
  const dsl = toNestedDsl(tokens, clause as QueryStringClause, fields);
  return [
    dsl
      ? createFinding('blocked', 'es.query.nestedField', { ...params, corrected: JSON.stringify(dsl) })
      : createFinding('blocked', 'es.query.nestedFieldNeedsDsl', params),
  ];
}

import type { Message } from '#shared/i18n/message.ts';
import { checkQuerySyntax } from '#shared/lucene/check-query-syntax.ts';
import type { SourceSpec } from '#shared/model/job.ts';
import { decodeText, encodeText } from '#shared/values/bytes.ts';
import { forEachMember, readString } from '#shared/values/json-scan.ts';
import { toJavaZoneId } from '#shared/values/time-zone.ts';

type Query = SourceSpec<'elasticsearch'>['query'];

/**
 * The options that a pasted search body may contain in addition to its query, because they do not affect which
 * documents match.
 */
const IGNORED_OPTIONS = ['sort', 'track_total_hits', 'version', 'highlight', 'timeout'];
const SEARCH_OPTIONS = ['size', 'from', '_source', 'fields', 'aggs', 'aggregations', 'post_filter', 'collapse'];

/** Matches a query string that may contain a date or date math. */
const TIME_TERM = /\d{4}|\d[-/.]\d|now/;

const isJsonText = (text: string) => /^\{\s*["}]/.test(text);

/** Returns the members of a DSL filter, each as JSON text, so that a 64-bit number is not rounded. */
function parseClauses(json: string): Map<string, string> {
  const bytes = encodeText(json);
  const clauses = new Map<string, string>();
  forEachMember(bytes, 0, (keyStart, keyEnd, start, end) =>
    clauses.set(readString(bytes, keyStart, keyEnd), decodeText(bytes, start, end)),
  );
  return clauses;
}

const getQueryText = (query: Query) => (typeof query === 'object' ? JSON.stringify(query) : (query ?? '').trim());

/** The parameters of `?q=...` that `buildQueryClause` applies. */
const URI_PARAMETERS = ['q', 'df', 'default_operator'];

/** Returns the text of every `query_string` clause in parsed query DSL. */
function findQueryStrings(dsl: unknown): string[] {
  if (typeof dsl !== 'object' || dsl === null) return [];
  const text = (dsl as { query_string?: { query?: unknown } }).query_string?.query;
  return typeof text === 'string' ? [text] : Object.values(dsl).flatMap(findQueryStrings);
}

export function checkQuery(query: Query): Message | undefined {
  const envelopeError = checkEnvelope(getQueryText(query));
  if (envelopeError) return envelopeError;
  const queryStrings = findQueryStrings(JSON.parse(buildQueryClause(query)));
  return queryStrings
    .map((text) => checkQuerySyntax(text, { supportsComparisons: true, supportsNegativeGroups: true }))
    .find(Boolean);
}

/** Checks that `text` is well-formed, and has no search option that a transfer would ignore. */
function checkEnvelope(text: string): Message | undefined {
  if (text.startsWith('?q=')) {
    const option = [...new URLSearchParams(text).keys()].find(
      (name) => !URI_PARAMETERS.includes(name) && !IGNORED_OPTIONS.includes(name) && name !== 'pretty',
    );
    return option === undefined ? undefined : { code: 'es.query.option', params: { option: `&${option}` } };
  }
  if (!isJsonText(text)) return undefined;
  try {
    JSON.parse(text);
  } catch (error) {
    return { code: 'es.query.notJson', params: { reason: (error as Error).message } };
  }
  const names = [...parseClauses(text).keys()];
  const option = names.find((name) =>
    names.includes('query') ? name !== 'query' && !IGNORED_OPTIONS.includes(name) : SEARCH_OPTIONS.includes(name),
  );
  return option === undefined ? undefined : { code: 'es.query.option', params: { option } };
}

/**
 * Converts a validated `query` to one JSON query clause. `query` may be a query string, `?q=...`, a clause, or
 * `{"query": ...}`. In a query string, a time without an offset is in `timezone`, or else in UTC.
 */
export function buildQueryClause(query: Query, timezone?: string): string {
  const text = getQueryText(query);
  const zoneId = timezone !== undefined && TIME_TERM.test(text) ? toJavaZoneId(timezone) : undefined;
  const time_zone = zoneId === '+00:00' ? undefined : zoneId;
  const clauses = isJsonText(text) ? parseClauses(text) : undefined;
  if (text === '' || clauses?.size === 0) return '{"match_all":{}}';
  if (clauses) return clauses.get('query') ?? text;
  if (!text.startsWith('?q=')) return JSON.stringify({ query_string: { query: text, time_zone } });
  const uri = new URLSearchParams(text);
  const [default_field, default_operator] = ['df', 'default_operator'].map((name) => uri.get(name) ?? undefined);
  return JSON.stringify({ query_string: { query: uri.get('q'), default_field, default_operator, time_zone } });
}

/** Returns whether `timezone` can change the documents that `query` matches. */
export const dependsOnTimezone = (query: Query, timezone: string | undefined): boolean =>
  buildQueryClause(query, timezone) !== buildQueryClause(query);

import { buildHistogram } from '#shared/mapping/sample/histogram.ts';
import { ForagerError } from '#shared/model/errors.ts';
import { type FieldSummary, MAX_TOP_VALUES } from '#shared/model/field-summary.ts';
import { getInnermostElementType, isNumeric, isTime } from '#shared/model/logical-type.ts';
import {
  formatAggregatedValue,
  listRangeBounds,
  MAX_SUMMARY_ROWS,
  SUMMARY_TIMEOUT_MS,
} from '#electron/connectors/api/field-summary.ts';
import type { SolrApi, SolrParameters } from '../client/solr-api.ts';
import { selectDocuments } from './cursor.ts';
import type { SourceCollection } from './inspect-source.ts';

/** The field classes whose doc values are the documents' values. */
const EXACT_CLASS = /\.(Str|Bool|(Int|Long|Float|Double|Date)Point)Field$/;
/** Any other name would need escaping in a function and in a query. */
const PLAIN_NAME = /^[a-z_]\w*$/i;

interface SummaryFacets {
  top?: { buckets: { val: string | number | boolean; count: number }[]; missing: { count: number } };
  distinct?: number;
  min?: string | number;
  max?: string | number;
}

/** Returns the type of the field `name` if its doc values equal its values in every one of `sources`. */
function findAggregatableType(sources: SourceCollection[], name: string) {
  const declarations = sources.map(({ schema, populatedFields }) => {
    const field = schema.findField(name);
    const className = schema.classNamesByType.get(field?.type ?? '') ?? '';
    const isExact =
      field?.docValues && EXACT_CLASS.test(className) && schema.listCopySources(name, populatedFields).length === 0;
    return isExact ? { className, type: getInnermostElementType(schema.getLogicalType(field)) } : undefined;
  });
  const [first] = declarations;
  if (!first || !PLAIN_NAME.test(name) || declarations.some((other) => other?.className !== first.className))
    return undefined;
  return { type: first.type, isFloat32: first.className.endsWith('FloatPointField') };
}

/**
 * Implements `Source.summarizeField` with the JSON Facet API. `collection` is the name or the alias of `sources`, and
 * `parameters` select the documents.
 */
export async function summarizeField(
  api: SolrApi,
  collection: string,
  sources: SourceCollection[],
  parameters: SolrParameters,
  field: string,
  timezone: string,
): Promise<FieldSummary | undefined> {
  const aggregatable = findAggregatableType(sources, field);
  if (!aggregatable) return undefined;
  const { type, isFloat32 } = aggregatable;
  const { numFound: rowCount } = await selectDocuments(api, collection, { ...parameters, rows: 0 });
  if (rowCount > MAX_SUMMARY_ROWS) return undefined;

  /** Returns undefined if the server refuses the facets, or cannot complete them within `SUMMARY_TIMEOUT_MS`. */
  async function requestFacets<Facets>(facets: object): Promise<Facets | undefined> {
    const request = { ...parameters, rows: 0, timeAllowed: SUMMARY_TIMEOUT_MS, 'json.facet': JSON.stringify(facets) };
    try {
      return (await selectDocuments(api, collection, request)).jsonFacets as Facets | undefined;
    } catch (error) {
      if (error instanceof ForagerError && (error.record.class === 'usage' || error.record.code === 'solr.partial'))
        return undefined;
      throw error;
    }
  }

  const facets = await requestFacets<SummaryFacets>({
    top: { type: 'terms', field, limit: MAX_TOP_VALUES + 1, missing: true, refine: true },
    distinct: `hll(${field})`,
    ...((isNumeric(type) || isTime(type)) && { min: `min(${field})`, max: `max(${field})` }),
  });
  if (!facets) return undefined;
  const { buckets = [], missing } = facets.top ?? {};
  const formatValue = (value: string | number | boolean) => formatAggregatedValue(value, type, isFloat32);
  const isDistinctCountEstimated = buckets.length > MAX_TOP_VALUES;
  const summary = {
    rowCount,
    nullCount: missing?.count ?? 0,
    distinctCount: Math.max(isDistinctCountEstimated ? (facets.distinct ?? 0) : 0, buckets.length),
    isDistinctCountEstimated,
    topValues: buckets.slice(0, MAX_TOP_VALUES).map(({ val, count }) => ({ value: formatValue(val), rowCount: count })),
  };
  if (facets.min === undefined || facets.max === undefined) return summary;
  const [min = NaN, max = NaN] = [facets.min, facets.max].map((value) =>
    isTime(type) ? new Date(value).getTime() : Number(value),
  );
  if (type.kind !== 'float' && !(Math.max(-min, max) <= Number.MAX_SAFE_INTEGER)) return undefined;

  const bounds = listRangeBounds(type, min, max, isFloat32, timezone);
  // The outer bounds are open, because they can exceed the range of the field's type.
  const formatBound = (index: number) => {
    if (index === 0 || index === bounds.length - 1) return '*';
    return isTime(type) ? `"${new Date(bounds[index]!.position).toISOString()}"` : bounds[index]!.text;
  };
  const ranges = bounds
    .slice(1)
    .map(
      (_, index) =>
        [
          `range${index}`,
          { type: 'query', q: `${field}:[${formatBound(index)} TO ${formatBound(index + 1)}}` },
        ] as const,
    );
  const counts =
    ranges.length > 0 ? await requestFacets<Record<string, { count: number }>>(Object.fromEntries(ranges)) : undefined;
  const histogram =
    counts &&
    buildHistogram(
      bounds,
      ranges.map(([name]) => counts[name]?.count ?? 0),
    );
  return { ...summary, min: formatValue(min), max: formatValue(max), histogram };
}

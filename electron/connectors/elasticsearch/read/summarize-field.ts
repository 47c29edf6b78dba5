import type { estypes } from '@elastic/elasticsearch';
import { type FieldMapping, type Properties, toLogicalType } from '#shared/connectors/elasticsearch/field-types.ts';
import { buildHistogram } from '#shared/mapping/sample/histogram.ts';
import { type FieldSummary, MAX_TOP_VALUES } from '#shared/model/field-summary.ts';
import { isNumeric, isTime } from '#shared/model/logical-type.ts';
import { formatPath, type Path } from '#shared/model/path.ts';
import {
  formatAggregatedValue,
  listRangeBounds,
  MAX_SUMMARY_ROWS,
  SUMMARY_TIMEOUT_MS,
} from '#electron/connectors/api/field-summary.ts';
import { ignoreStatus } from '../client/response-error.ts';
import type { SearchServer } from '../client/search-server.ts';
import { listCountableFields } from './detect-arrays.ts';
import type { MappingGroup } from './matched-indices.ts';
import type { ResponseEnvelope } from './scan-hits.ts';
import { buildSearchBody, countDocuments, requestSearch, type SearchOptions, type Selection } from './search-body.ts';

/** The types whose doc values are the documents' values. The others are rounded or reformatted. */
const EXACT_TYPE = /^(keyword|long|integer|short|byte|double|float|boolean|date)$/;

interface DocumentCount {
  doc_count: number;
}

interface SummaryAggregations {
  present: DocumentCount;
  omitted: DocumentCount;
  distinct: estypes.AggregationsCardinalityAggregate;
  top: estypes.AggregationsTermsAggregateBase & { buckets: (DocumentCount & { key: string | number })[] };
  stats?: estypes.AggregationsStatsAggregate;
}

/** Returns the mapping of the field or multi-field `name`, which has a dotted path. */
function findMapping(properties: Properties | undefined, name: string): FieldMapping | undefined {
  for (const [key, mapping] of Object.entries(properties ?? {})) {
    if (key === name) return mapping;
    const members = mapping.properties ?? (mapping.fields as Properties | undefined);
    const member = name.startsWith(`${key}.`) ? findMapping(members, name.slice(key.length + 1)) : undefined;
    if (member) return member;
  }
  return undefined;
}

/** Returns the field or multi-field whose doc values equal the values at `path` in every index, with its type. */
function findAggregatableField(mappingGroups: MappingGroup[], path: Path) {
  const name = formatPath(path);
  const countable = listCountableFields(mappingGroups, new Set()).find((field) => formatPath(field.path) === name);
  if (!countable || countable.nestedPath) return undefined;
  const listMappings = (fieldName: string) =>
    mappingGroups
      .map(({ mappings }) => findMapping(mappings.properties, fieldName))
      .filter((mapping) => mapping !== undefined);
  const [mappings, valueMappings] = [listMappings(countable.field), listMappings(name)];
  const type = toLogicalType(mappings[0]!);
  const isExact = ({ type: typeName = '', normalizer, null_value, script }: FieldMapping) =>
    EXACT_TYPE.test(typeName) && typeName === mappings[0]!.type && (normalizer ?? null_value ?? script) === undefined;
  if (!mappings.every(isExact) || valueMappings.some((mapping) => toLogicalType(mapping).kind !== type.kind))
    return undefined;
  return { field: countable.field, type, isFloat32: mappings[0]!.type === 'float' };
}

/** Returns undefined if the server refuses the aggregations, or cannot complete them within `SUMMARY_TIMEOUT_MS`. */
async function requestAggregations<Aggregations>(
  server: SearchServer,
  selection: Selection,
  aggs: SearchOptions[string],
): Promise<Aggregations | undefined> {
  const body = buildSearchBody(selection.query, { size: 0, timeout: `${SUMMARY_TIMEOUT_MS}ms`, aggs });
  const reply = await ignoreStatus(
    [400, 403, 429],
    requestSearch<ResponseEnvelope & { aggregations?: Aggregations }>(server, selection, body),
  );
  return reply?.timed_out || reply?._shards?.failed ? undefined : reply?.aggregations;
}

/** Implements `Source.summarizeField` with aggregations on doc values. */
export async function summarizeField(
  server: SearchServer,
  selection: Selection,
  mappingGroups: MappingGroup[],
  path: Path,
  timezone: string,
): Promise<FieldSummary | undefined> {
  const aggregatable = findAggregatableField(mappingGroups, path);
  if (!aggregatable || selection.hasFrozenIndices) return undefined;
  const { field, type, isFloat32 } = aggregatable;
  const rowCount = await countDocuments(server, selection.index, selection);
  if (rowCount > MAX_SUMMARY_ROWS) return undefined;
  // `ignore_above` and `ignore_malformed` omit values from doc values, and a multi-field can be newer than a document.
  const lacksDocValues = { filter: { exists: { field: formatPath(path) } }, must_not: { exists: { field } } };
  const aggregations = await requestAggregations<SummaryAggregations>(server, selection, {
    present: { filter: { exists: { field } } },
    omitted: { filter: { bool: { should: [{ term: { _ignored: field } }, { bool: lacksDocValues }] } } },
    distinct: { cardinality: { field } },
    top: { terms: { field, size: MAX_TOP_VALUES, shard_size: 10 * MAX_TOP_VALUES } },
    ...((isNumeric(type) || isTime(type)) && { stats: { stats: { field } } }),
  });
  if (!aggregations || aggregations.omitted.doc_count > 0) return undefined;

  const { present, distinct, top, stats } = aggregations;
  const formatValue = (value: string | number) => formatAggregatedValue(value, type, isFloat32);
  const isDistinctCountEstimated = Boolean(top.sum_other_doc_count);
  const summary = {
    rowCount,
    nullCount: Math.max(rowCount - present.doc_count, 0),
    distinctCount: isDistinctCountEstimated ? distinct.value : top.buckets.length,
    isDistinctCountEstimated,
    topValues: top.buckets.map(({ key, doc_count }) => ({ value: formatValue(key), rowCount: doc_count })),
    areTopCountsEstimated: Boolean(top.doc_count_error_upper_bound),
  };
  const { min, max } = stats ?? {};
  if (typeof min !== 'number' || typeof max !== 'number') return summary;
  if (type.kind !== 'float' && Math.max(-min, max) > Number.MAX_SAFE_INTEGER) return undefined;

  const bounds = listRangeBounds(type, min, max, isFloat32, timezone);
  // Range filters, unlike a range aggregation, take a format, so the field's own date formats do not apply.
  const filters = bounds.slice(1).map(({ position }, index) => ({
    range: { [field]: { gte: bounds[index]!.position, lt: position, ...(isTime(type) && { format: 'epoch_millis' }) } },
  }));
  const counts =
    filters.length > 0
      ? await requestAggregations<{ ranges: { buckets: DocumentCount[] } }>(server, selection, {
          ranges: { filters: { filters } },
        })
      : undefined;
  const histogram =
    counts &&
    buildHistogram(
      bounds,
      counts.ranges.buckets.map(({ doc_count }) => doc_count),
    );
  return { ...summary, min: formatValue(min), max: formatValue(max), histogram };
}

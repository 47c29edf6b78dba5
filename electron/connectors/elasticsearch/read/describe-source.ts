import { listMappingMembers, type Properties, toLogicalType } from '#shared/connectors/elasticsearch/field-types.ts';
import { parseOrigins } from '#shared/formats/origins.ts';
import { createLossFinding } from '#shared/model/accepted-losses.ts';
import { type Finding, createFinding } from '#shared/model/finding.ts';
import type { LogicalType } from '#shared/model/logical-type.ts';
import type { SourceField, SourceSchema } from '#shared/model/schema.ts';
import {
  listAllFields,
  hasDefinition,
  listUsedDefinitions,
  isSameDefinition,
  getDefinitionName,
  getDefinitionSettings,
} from '../analysis.ts';
import { ignoreStatus } from '../client/response-error.ts';
import type { SearchServer } from '../client/search-server.ts';
import { hasLiteralDots, hasSyntheticSource, type Settings } from '../index-info.ts';
import { readIndexMarker } from '../index-marker.ts';
import { checkQueryFields } from './check-query-fields.ts';
import { HIT_FIELD_DEFINITION } from './hit-field.ts';
import { listClosedIndices, type MatchedIndex, type MappingGroup } from './matched-indices.ts';
import { type MergedMapping, mergeMappings } from './merge-mappings.ts';
import { requestSearch, searchPage, type Selection } from './search-body.ts';
import { fetchDatasetId, listIndexUuids } from './source-identity.ts';

const KEYWORD = toLogicalType({ type: 'keyword' });

/**
 * Returns the analysis settings that the fields use. If indices differ in a definition, the newest index takes
 * precedence.
 */
function collectAnalysis(
  properties: Properties,
  indices: MatchedIndex[],
): { definitions?: Settings; findings: Finding[] } {
  const fields = listAllFields(properties);
  const indicesWithAnalysis = indices.filter(({ settings }) =>
    ['index.analysis.', 'index.similarity.'].some((prefix) => hasDefinition(settings, prefix)),
  );
  const definitions: Settings = {};
  const conflictingNames = new Set<string>();
  for (const { settings } of indicesWithAnalysis.reverse()) {
    const usedDefinitions = listUsedDefinitions(fields, settings);
    Object.assign(definitions, getDefinitionSettings(usedDefinitions, settings, definitions));
    for (const definition of usedDefinitions)
      if (!isSameDefinition(definition, settings, definitions)) conflictingNames.add(getDefinitionName(definition));
  }
  const params = { names: [...conflictingNames].join(', ') };
  return {
    definitions: Object.keys(definitions).length > 0 ? definitions : undefined,
    findings:
      conflictingNames.size > 0 ? [{ severity: 'note', message: { code: 'es.read.analysisDiffers', params } }] : [],
  };
}

/**
 * Converts each `nested` object to an array, regardless of the sample, because the `nested` type is intended for
 * arrays.
 */
function withNestedArrays(type: LogicalType): LogicalType {
  if (type.kind !== 'struct') return type;
  const members = type.members.map((member) => ({ ...member, type: withNestedArrays(member.type) }));
  const struct = { ...type, members };
  return type.native?.name === 'nested' ? { kind: 'array', element: struct, native: type.native } : struct;
}

function checkSourceStorage(indices: MatchedIndex[], mappingGroups: MappingGroup[]): Finding[] {
  const findings: Finding[] = [];
  const findMappingGroup = (predicate: (source: NonNullable<MappingGroup['mappings']['_source']>) => unknown) =>
    mappingGroups.find(({ mappings }) => predicate(mappings._source ?? {}));

  const disabledIndex = findMappingGroup(({ enabled, mode }) => enabled === false || mode === 'disabled')?.indices[0];
  if (disabledIndex)
    findings.push({ severity: 'blocked', message: { code: 'es.read.noSource', params: { index: disabledIndex } } });

  const index =
    mappingGroups.find(({ mappings }) => hasSyntheticSource(mappings, {}))?.indices[0] ??
    indices.find(({ settings }) => hasSyntheticSource({}, settings))?.name;
  // The synthetic document is the only version on the server, so the transfer itself loses no data.
  if (index) findings.push(createFinding('note', 'es.read.syntheticSource', { index }));
  return findings;
}

async function mergeMappingsLosslessly(
  server: SearchServer,
  baseSelection: Selection,
  mappingGroups: MappingGroup[],
): Promise<MergedMapping> {
  const roots = mappingGroups.map(({ indices, mappings }) => ({
    index: indices[0]!,
    mapping: { properties: mappings.properties },
  }));
  const merged = mergeMappings(roots);
  const fields = merged.mixedNumberFields;
  if (fields.length === 0) return merged;
  const aggs = Object.fromEntries(fields.map((field, index) => [index, { stats: { field } }]));
  const body = JSON.stringify({ size: 0, aggs });
  const reply = await ignoreStatus(
    [400],
    requestSearch<{ aggregations?: Record<number, { min: number; max: number }> }>(server, baseSelection, body),
  );
  const largeNumberFields = fields.filter((_, index) => {
    const { min = -Infinity, max = Infinity } = reply?.aggregations?.[index] ?? {};
    return Math.max(-min, max) > Number.MAX_SAFE_INTEGER;
  });
  return largeNumberFields.length > 0 ? mergeMappings(roots, new Set(largeNumberFields)) : merged;
}

async function usesRouting(server: SearchServer, baseSelection: Selection): Promise<boolean> {
  const selection = { ...baseSelection, query: '{"exists":{"field":"_routing"}}' };
  const hits = await ignoreStatus(
    [400],
    searchPage(server, selection, { size: 1, terminate_after: 1, _source: false }, []),
  );
  return hits?.hitCount === 1;
}

export async function describeSource(
  server: SearchServer,
  baseSelection: Selection,
  indices: MatchedIndex[],
  mappingGroups: MappingGroup[],
): Promise<SourceSchema> {
  const [{ properties, findings }, isRouted, closedIndices, datasetId] = await Promise.all([
    mergeMappingsLosslessly(server, baseSelection, mappingGroups),
    mappingGroups.some(({ mappings }) => mappings._routing?.required) || usesRouting(server, baseSelection),
    listClosedIndices(server, baseSelection.index, indices),
    fetchDatasetId(server, baseSelection.index, indices),
  ]);
  const analysis = collectAnalysis(properties, indices);
  const allMappings = mappingGroups.map(({ mappings }) => mappings);
  findings.push(
    ...checkQueryFields(baseSelection.query, allMappings),
    ...analysis.findings,
    ...checkSourceStorage(indices, mappingGroups),
  );
  if (closedIndices.length > 0) {
    const params = { count: closedIndices.length, index: closedIndices[0]! };
    findings.push(createLossFinding('es.read.closed', params));
  }

  const createMetadataField = (name: string, type: LogicalType, portableName: string, isUsed = false): SourceField => ({
    name,
    type,
    portableName,
    metadata: true,
    optional: !isUsed,
  });
  const markedGroup = mappingGroups.findLast(({ mappings }) => readIndexMarker(mappings));
  return {
    store: 'elasticsearch',
    fields: [
      createMetadataField('_id', KEYWORD, 'doc_id', true),
      createMetadataField('_index', KEYWORD, 'doc_index', indices.length > 1),
      createMetadataField('_routing', KEYWORD, 'doc_routing', isRouted),
      ...listMappingMembers(properties).map(({ name, type }) => ({ name, type: withNestedArrays(type) })),
      createMetadataField('_version', toLogicalType({ type: 'long' }), 'doc_version'),
      createMetadataField('_score', toLogicalType({ type: 'float' }), 'doc_score'),
      createMetadataField('_type', KEYWORD, 'doc_type'),
      createMetadataField('_source', { kind: 'json' }, 'doc_source'),
    ],
    patterns: [HIT_FIELD_DEFINITION],
    document: '_source',
    ...(allMappings.every(hasLiteralDots) && { hasLiteralDots: true }),
    key: ['_id'],
    datasetId,
    creationIds: listIndexUuids(indices),
    definitions: analysis.definitions,
    origins: markedGroup && parseOrigins(readIndexMarker(markedGroup.mappings)!.origins, markedGroup.indices[0]!),
    findings,
  };
}

import type { Properties } from '#shared/connectors/elasticsearch/field-types.ts';
import type { Json } from '#shared/model/json.ts';
import type { SourceSchema } from '#shared/model/schema.ts';
import type { ReadRequest } from '#electron/connectors/api/connector.ts';
import { ignoreStatus } from '../client/response-error.ts';
import type { SearchServer } from '../client/search-server.ts';
import { isJsonObject, type Mappings, type Settings } from '../index-info.ts';
import { buildSearchBody, requestSearch } from './search-body.ts';

/**
 * Returns the `_source` option that omits unused fields from the response, or undefined for whole documents. To filter,
 * the server parses each document and rounds its fractions to doubles, so no filter is used if exact numbers are
 * required.
 */
export function buildSourceFilter(request: ReadRequest, schema: SourceSchema): Json | undefined {
  const usedNames = new Set(request.fields.map(([name]) => name!));
  if (usedNames.has('_source')) return undefined;
  const metadataNames = new Set(schema.fields.filter((field) => field.metadata).map(({ name }) => name));
  const includes = [...usedNames].filter((name) => !metadataNames.has(name));
  if (includes.length === 0 && !request.includesUnknownFields) return false;

  if (request.exactNumbers) return undefined;
  if (!request.includesUnknownFields) return { includes };
  const excludes = request.skipped
    .filter((path) => path.length === 1)
    .map(([name]) => name!)
    .filter((name) => !usedNames.has(name) && !metadataNames.has(name) && !name.includes('*'))
    // On the server, the exclusion `time` also matches a field named `time.max`.
    .filter((name) => !includes.some((other) => other.startsWith(`${name}.`)));
  return excludes.length > 0 ? { excludes } : undefined;
}

/**
 * The range starts at `IndexVersions.EXCLUDE_SOURCE_VECTORS_DEFAULT` (Elasticsearch 9.2), and ends below OpenSearch's
 * version ids.
 */
const VECTOR_EXCLUSION_VERSIONS = { from: 9_035_000, below: 100_000_000 };

const VECTOR_TYPES = ['dense_vector', 'sparse_vector', 'rank_vectors'];
const INFERENCE_FIELDS = '_inference_fields';

const listTypeNames = (properties: Properties = {}): (string | undefined)[] =>
  Object.values(properties).flatMap(({ type, properties, fields }) => [
    type,
    ...listTypeNames(properties),
    ...listTypeNames(fields as Properties | undefined),
  ]);

export const hasVectorFields = ({ properties }: Mappings): boolean =>
  listTypeNames(properties).some((name) => VECTOR_TYPES.includes(name ?? ''));

/**
 * Adds `exclude_vectors: false` to `filter` if needed. From 9.2 a new index omits vectors from `_source` by default, as
 * does Elasticsearch Serverless, which reports no `index.version.created`. Older servers reject the option.
 */
export function addVectorOption(
  filter: Json | undefined,
  indices: { settings: Settings }[],
  mappingGroups: { mappings: Mappings }[],
): Json | undefined {
  const typeNames = new Set(mappingGroups.flatMap(({ mappings }) => listTypeNames(mappings.properties)));
  const hasVectors = mappingGroups.some(({ mappings }) => hasVectorFields(mappings));
  // A gateway before an older server can also hide the version, so it is assumed only for an index with vectors.
  const assumedVersion = hasVectors ? VECTOR_EXCLUSION_VERSIONS.from : 0;
  const excludesVectors = indices.some(({ settings }) => {
    const createdVersion = Number(settings['index.version.created'] ?? assumedVersion);
    return createdVersion >= VECTOR_EXCLUSION_VERSIONS.from && createdVersion < VECTOR_EXCLUSION_VERSIONS.below;
  });
  if (!excludesVectors || filter === false) return filter;
  const option = { ...(isJsonObject(filter) && filter), exclude_vectors: false };
  if (!typeNames.has('semantic_text')) return option;
  // The option also adds the embeddings of every `semantic_text` field, skipped or hashed ones included.
  if (!hasVectors) return filter;
  const { excludes = [] } = option as { excludes?: string[] };
  return { ...option, excludes: [...excludes, INFERENCE_FIELDS] };
}

/** Like `addVectorOption`, but returns `filter` if the server hides its version and rejects the option on `index`. */
export async function resolveSourceOption(
  server: SearchServer,
  index: string,
  ...[filter, indices, mappingGroups]: Parameters<typeof addVectorOption>
): Promise<Json | undefined> {
  const option = addVectorOption(filter, indices, mappingGroups);
  if (option === filter || indices.some(({ settings }) => settings['index.version.created'])) return option;
  const body = buildSearchBody('{"match_none":{}}', { size: 0, _source: { exclude_vectors: false } });
  return (await ignoreStatus([400], requestSearch(server, { index }, body))) ? option : filter;
}

import { toLogicalType, type FieldTypeDefinition } from '#shared/connectors/solr/field-types.ts';
import { findCopyDestination } from '#shared/mapping/copy-rules.ts';
import { matchesWildcard } from '#shared/mapping/names.ts';
import { ForagerError } from '#shared/model/errors.ts';
import type { LogicalType } from '#shared/model/logical-type.ts';
import type { CopyRule } from '#shared/model/schema.ts';
import { buildHandlerPath, type SolrApi, getErrorStatus } from './client/solr-api.ts';
import { type Cluster, listLeaderCores, listShardLeaders } from './cluster.ts';

/** A field or a dynamic field, with all default properties resolved. */
export interface SolrField {
  name: string;
  type: string;
  indexed?: boolean;
  stored?: boolean;
  docValues?: boolean;
  useDocValuesAsStored?: boolean;
  multiValued?: boolean;
  required?: boolean;
  default?: string;
}

/** Returns whether `name` is one of Solr's internal fields, such as `_version_` or `_root_`. */
export const isInternalFieldName = (name: string): boolean => /^_.*_$/.test(name);

/** The id of the top-level document of a block. */
export const ROOT = '_root_';

/** The path of a child document within its parent. */
export const NEST_PATH = '_nest_path_';

export const PARENT_LINKS = [ROOT, NEST_PATH, '_nest_parent_'];

/** The fields that Solr itself populates. */
export const SYSTEM_FIELDS = ['_version_', '_route_', ...PARENT_LINKS];

/**
 * Matches the field classes whose doc values are for sorting only: truncated text, a collation key, or a rounded point.
 */
const SORTING_CLASSES = /(SortableText|Collation|LatLonPointSpatial)Field$/;

export const isRetrievableField = (field: SolrField): boolean => Boolean(field.stored) || Boolean(field.docValues);

interface SchemaDefinition {
  uniqueKey?: string;
  fieldTypes: FieldTypeDefinition[];
  copyFields?: { source: string; dest: string; maxChars?: number }[];
}

export interface CopySource {
  name: string;
  maxChars?: number;
  isRetrievable: boolean;
}

export class Schema {
  readonly key: string | undefined;
  readonly fields: Map<string, SolrField>;
  /** The dynamic fields, sorted by Solr's matching precedence, longest pattern first. */
  readonly dynamicFields: SolrField[];
  readonly classNamesByType: Map<string, string>;
  readonly fieldTypes: Map<string, FieldTypeDefinition>;
  readonly #copyRules: NonNullable<SchemaDefinition['copyFields']>;

  constructor(definition: SchemaDefinition, fields: SolrField[], dynamicFields: SolrField[]) {
    this.key = definition.uniqueKey;
    this.fields = new Map(fields.map((field) => [field.name, field]));
    this.dynamicFields = dynamicFields.toSorted((first, second) => second.name.length - first.name.length);
    this.classNamesByType = new Map(definition.fieldTypes.map((type) => [type.name, type.class]));
    this.fieldTypes = new Map(definition.fieldTypes.map((type) => [type.name, type]));
    this.#copyRules = definition.copyFields ?? [];
  }

  /** Returns the field or dynamic field that applies to `name`. */
  findField(name: string): SolrField | undefined {
    return this.fields.get(name) ?? this.dynamicFields.find((field) => matchesWildcard(field.name, name));
  }

  /** Returns the fields among `candidates` that a `copyField` rule copies to the field `name`. */
  listCopySources(name: string, candidates: Set<string>): CopySource[] {
    return this.#copyRules
      .filter(({ dest }) => matchesWildcard(dest, name))
      .flatMap((rule) =>
        [...candidates]
          .filter((source) => findCopyDestination(rule, source) === name)
          .map((source) => ({ name: source, maxChars: rule.maxChars, isRetrievable: this.returnsValues(source) })),
      );
  }

  /** Returns the fields to which `copyField` rules copy the field `name`. */
  listCopyDestinations(name: string): string[] {
    return this.#copyRules.flatMap((rule) => findCopyDestination(rule, name) ?? []);
  }

  /** Returns the `copyField` rules whose destination a search can return. */
  listRetrievableCopyRules(): CopyRule[] {
    return this.#copyRules.flatMap(({ source, dest }) => {
      const field = this.findField(dest);
      if (!field || !isRetrievableField(field)) return [];
      return { source, dest, isInDocument: Boolean(field.stored) || Boolean(field.useDocValuesAsStored) };
    });
  }

  /** Returns whether a rule names the field without a wildcard. An atomic update discards the values of such a field. */
  isExplicitCopyTarget(name: string): boolean {
    return this.#copyRules.some(({ dest }) => dest === name);
  }

  /** Returns whether a search returns the values that were sent to the field `name`. */
  returnsValues(name: string): boolean {
    const field = this.findField(name);
    return field !== undefined && isRetrievableField(field) && !this.isApproximate(field);
  }

  isCopySource(name: string): boolean {
    return this.#copyRules.some(({ source }) => matchesWildcard(source, name));
  }

  /** Returns whether Solr returns an approximation of the value that was sent to the field. */
  isApproximate({ stored, docValues, type }: SolrField): boolean {
    return !stored && Boolean(docValues) && SORTING_CLASSES.test(this.classNamesByType.get(type) ?? '');
  }

  getLogicalType(field: SolrField): LogicalType {
    const declaration = { type: field.type, multiValued: Boolean(field.multiValued) };
    const type = toLogicalType(
      declaration,
      this.classNamesByType.get(field.type) ?? '',
      this.fieldTypes.get(field.type),
    );
    if (!isRetrievableField(field) || this.isApproximate(field)) return { ...type, writeOnly: true };
    return type.kind === 'array' && !field.stored ? { ...type, unordered: true } : type;
  }

  /**
   * Returns the `fl` parameter for `names`, or for all fields if `includesAll`. `*` omits doc values without
   * `useDocValuesAsStored`.
   */
  buildFieldList(names: string[], includesAll: boolean): string {
    // Any other name would be parsed as a function or an alias.
    const simpleNames = names.filter((name) => /^[\p{L}_][\p{L}\p{N}_.-]*$/u.test(name) && name !== 'score');
    if (!includesAll && simpleNames.length === names.length && names.length > 0) return simpleNames.join();
    const docValueNames = simpleNames.filter(
      (name) => !this.findField(name)?.stored && !this.findField(name)?.useDocValuesAsStored,
    );
    return ['*', ...docValueNames].join();
  }
}

/** Throws a usage error if `collection` does not exist or has no `uniqueKey`. */
export async function readKeyedSchema(api: SolrApi, collection: string): Promise<Schema> {
  const fetchSchemaPart = <Result>(part: string) =>
    api.get<Result>(buildHandlerPath(collection, `schema${part}`), { showDefaults: true });
  const [{ schema }, { fields }, { dynamicFields }] = await Promise.all([
    fetchSchemaPart<{ schema: SchemaDefinition }>(''),
    fetchSchemaPart<{ fields: SolrField[] }>('/fields'),
    fetchSchemaPart<{ dynamicFields: SolrField[] }>('/dynamicfields'),
  ]).catch((error: unknown) => {
    throw getErrorStatus(error) === 404 ? new ForagerError('usage', 'solr.noCollection', { collection }) : error;
  });
  if (schema.uniqueKey === undefined) throw new ForagerError('usage', 'solr.noUniqueKey', { collection });
  return new Schema(schema, fields, dynamicFields);
}

export interface IndexInfo {
  /** The fields that documents use, which is the only way to find dynamic fields. */
  fieldNames: Set<string>;
  /**
   * The document count, including documents that `/select` filters out. Undefined if a shard could not be inspected.
   */
  documentCount?: number;
}

interface Segment {
  size: number;
  delCount: number;
  fields?: object;
}

/** Reads the segments of each shard's leader through the Collections API. Returns undefined if a shard is missing. */
async function readSegmentInfo(api: SolrApi, cluster: Cluster, collection: string): Promise<IndexInfo | undefined> {
  type Shard = { leader?: { segInfos?: { segments?: Record<string, Segment> } } };
  const query = { action: 'COLSTATUS', collection, segments: true, fieldInfo: true };
  const reply = await api.getOptional<Record<string, { shards?: Record<string, Shard> }>>('/admin/collections', query);
  const segmentsByShard = listShardLeaders(cluster, collection).map(
    ({ name }) => reply?.[collection]?.shards?.[name]?.leader?.segInfos?.segments,
  );
  if (!segmentsByShard.every((segments) => segments !== undefined)) return undefined;
  const segments = segmentsByShard.flatMap((shardSegments) => Object.values(shardSegments));
  return {
    fieldNames: new Set(segments.flatMap(({ fields = {} }) => Object.keys(fields))),
    documentCount: segments.reduce((sum, { size, delCount }) => sum + size - delCount, 0),
  };
}

/**
 * Queries the Luke handler of each shard's leader. Solr 10 does not forward a request for a core on another node
 * (SOLR-17568), so the segments are read instead.
 */
export async function readIndexInfo(api: SolrApi, cluster: Cluster, collection: string): Promise<IndexInfo> {
  type LukeResponse = { fields?: object; index: { numDocs: number } };
  const query = { numTerms: 0, includeIndexFieldFlags: false };
  const cores = listLeaderCores(cluster, collection);
  const needsLeaders = cores.length > 1 || api.leaderUrls.has(collection);
  const responses = await Promise.all(
    (needsLeaders ? cores : [collection]).map((core) =>
      api.getOptional<LukeResponse>(buildHandlerPath(core, 'admin/luke'), query),
    ),
  );
  const segmentInfo =
    needsLeaders && responses.includes(undefined) && (await readSegmentInfo(api, cluster, collection));
  if (segmentInfo) return segmentInfo;
  return {
    // If a shard is missing, the sample still shows most fields, and a row with any other field is rejected.
    fieldNames: new Set(responses.flatMap((response) => Object.keys(response?.fields ?? {}))),
    documentCount: responses.every((response) => response !== undefined)
      ? responses.reduce((sum, { index }) => sum + index.numDocs, 0)
      : undefined,
  };
}

/**
 * Returns the fields that may contain values: the fields in use, and all declared fields if the index was not
 * inspected.
 */
export const listPopulatedFields = (schema: Schema, { fieldNames, documentCount }: IndexInfo): Set<string> =>
  documentCount === undefined ? new Set([...schema.fields.keys(), ...fieldNames]) : fieldNames;

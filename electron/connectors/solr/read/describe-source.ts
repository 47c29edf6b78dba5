import { getLogicalTypeByName } from '#shared/connectors/solr/field-types.ts';
import { SKIP_FIX } from '#shared/mapping/resolve/field-resolution.ts';
import { createLossFinding } from '#shared/model/accepted-losses.ts';
import { ForagerError } from '#shared/model/errors.ts';
import { type Finding, createFinding } from '#shared/model/finding.ts';
import { type LogicalType, formatTypeName } from '#shared/model/logical-type.ts';
import type { SourceField, SourceSchema } from '#shared/model/schema.ts';
import type { SolrApi } from '../client/solr-api.ts';
import { type Cluster, readCluster, resolveCollections } from '../cluster.ts';
import { SYSTEM_FIELDS, isInternalFieldName, isRetrievableField, PARENT_LINKS } from '../schema.ts';
import { inspectSource, type SourceCollection } from './inspect-source.ts';

export const DOCUMENT_FIELD = '_document_';

export interface SourceDescription {
  cluster: Cluster;
  /** The source collections by name. The map has several entries if the name is an alias of several collections. */
  collections: Map<string, SourceCollection>;
  schema: SourceSchema;
}

/** Returns the field `name` with its finding, or undefined if the field has no exportable value. */
function describeField(name: string, source: SourceCollection): { field: SourceField; finding?: Finding } | undefined {
  const { schema, populatedFields, derivedTargets, hasChildren } = source;
  const declared = schema.findField(name);
  if (!declared) return undefined;
  const { writeOnly, ...type } = schema.getLogicalType(declared);
  if (SYSTEM_FIELDS.includes(name)) {
    const isLink = hasChildren && PARENT_LINKS.includes(name) && !writeOnly;
    return isLink ? { field: { name, type, optional: true } } : undefined;
  }
  if (!writeOnly) {
    const optional = derivedTargets.some((target) => target.name === name);
    const isUnordered = declared.multiValued && !declared.stored && !optional;
    const note = isUnordered ? createFinding('note', 'solr.unordered', { name }) : undefined;
    return { field: { name, type, optional }, finding: note };
  }
  const hasDirectValues =
    source.directlyIndexedFields.includes(name) ||
    (populatedFields.has(name) && schema.listCopySources(name, populatedFields).length === 0);
  if (!isRetrievableField(declared) && (!hasDirectValues || !declared.indexed)) return undefined;
  const loss = createLossFinding(isRetrievableField(declared) ? 'solr.approximate' : 'solr.unstored', { name });
  return { field: { name, type, optional: !hasDirectValues }, finding: { ...loss, fix: SKIP_FIX } };
}

export async function describeSource(api: SolrApi, name: string, query?: string): Promise<SourceDescription> {
  const cluster = await readCluster(api);
  const collections: SourceDescription['collections'] = new Map();
  const fields = new Map<string, SourceField>();
  const fieldFindings = new Map<string, Finding>();
  const findings: Finding[] = [];
  const ignored = new Set(SYSTEM_FIELDS);

  for (const collection of resolveCollections(cluster, name)) {
    const source = await inspectSource(api, cluster, collection, query);
    const { schema, key, populatedFields, restrictions } = source;
    collections.set(collection, source);
    if (restrictions) findings.push(createLossFinding('solr.selectRestricted', { collection, restrictions }));
    if (source.hasChildren) findings.push(createLossFinding('solr.children', { collection }));
    for (const name of new Set([key, ...schema.fields.keys(), ...[...populatedFields].sort()])) {
      const { field, finding } =
        (isInternalFieldName(name) && !populatedFields.has(name) ? undefined : describeField(name, source)) ?? {};
      if (!field) {
        if (isInternalFieldName(name) || !schema.findField(name)) ignored.add(name);
        continue;
      }
      const previousField = fields.get(name);
      const optional = field.optional && (previousField?.optional ?? true);
      fields.set(name, { name, type: widenType(previousField?.type, field.type), optional });
      if (finding && !fieldFindings.get(name)?.loss) fieldFindings.set(name, { ...finding, field: name });
    }
  }
  const [first] = collections;
  if (!first) throw new ForagerError('usage', 'solr.noCollection', { collection: name });

  const [, { key, schema, origins }] = first;
  const datasetIds = [...collections.values()].map(({ datasetId }) => datasetId);
  // An id that Forager generated, or concatenated from the key fields, is not a field of the original source.
  const isGeneratedId = origins && !origins.links.some(({ to }) => to[0] === key);
  if (isGeneratedId && fields.has(key)) fields.set(key, { ...fields.get(key)!, optional: true });
  // Solr sorts fields by name, but a table created from them should have its columns in the original order.
  const originalOrder = (origins?.links ?? []).map(({ to }) => to[0]!);
  const orderedFields = [...new Set([...originalOrder, ...fields.keys()])].flatMap((name) => fields.get(name) ?? []);
  const document: SourceField = { name: DOCUMENT_FIELD, type: { kind: 'json' }, metadata: true, optional: true };
  const patterns = schema.dynamicFields
    .filter(isRetrievableField)
    .map((field) => ({ name: field.name, type: schema.getLogicalType(field) }));
  return {
    cluster,
    collections,
    schema: {
      store: 'solr',
      fields: [...orderedFields, { ...document, portableName: 'document' }],
      document: DOCUMENT_FIELD,
      patterns,
      ignoredMembers: [...ignored].filter((name) => !fields.has(name)),
      copyRules: [...collections.values()].flatMap((source) => source.schema.listRetrievableCopyRules()),
      key: [key],
      origins,
      datasetId: datasetIds.includes(undefined) ? undefined : datasetIds.sort().join(),
      creationIds: cluster.mode === 'cloud' && datasetIds.every((id) => id !== undefined) ? datasetIds : undefined,
      findings: [...findings, ...fieldFindings.values()],
    },
  };
}

/**
 * Returns a type that represents the values of `previousField` and `type`. If the collections of an alias declare
 * different types, that type is text.
 */
function widenType(previousField: LogicalType | undefined, type: LogicalType): LogicalType {
  if (!previousField || formatTypeName(previousField) === formatTypeName(type)) return type;
  return getLogicalTypeByName('text_general', previousField.kind === 'array' || type.kind === 'array');
}

import { findFieldReferences, replaceFieldReference, tokenizeQuery } from '#shared/lucene/tokenize-query.ts';
import { findNearestName } from '#shared/mapping/names.ts';
import { ForagerError } from '#shared/model/errors.ts';
import type { Origins } from '#shared/model/origins.ts';
import { hasChildDocuments } from '../child-documents.ts';
import type { SolrApi } from '../client/solr-api.ts';
import { type Cluster, readDatasetId } from '../cluster.ts';
import { type CopyTarget, listCopyTargets } from '../copy-fields.ts';
import { findDerivedTargets, findDirectlyIndexedFields } from '../field-presence.ts';
import { readOrigins } from '../origins-property.ts';
import { isInternalFieldName, listPopulatedFields, readIndexInfo, readKeyedSchema, type Schema } from '../schema.ts';
import { findSelectRestrictions } from '../select-handler.ts';

export interface SourceCollection {
  schema: Schema;
  key: string;
  populatedFields: Set<string>;
  /** The `copyField` targets that contain only copies in a sample. They are not read by default. */
  derivedTargets: CopyTarget[];
  /** The unreturnable fields with directly indexed values. See `findDirectlyIndexedFields`. */
  directlyIndexedFields: string[];
  /** True if a child document matches the job's query. */
  hasChildren: boolean;
  /** The `/select` parameters that hide documents or fields. See `findSelectRestrictions`. */
  restrictions?: string;
  origins?: Origins;
  datasetId?: string;
}

/** Throws if `query` names an undefined field that resembles a defined one. The server reports any other name. */
function assertQueryFieldsExist(query = '', schema: Schema, populatedFields: Set<string>): void {
  // Local parameters can select another syntax, or define field aliases.
  if (query.includes('{!')) return;
  for (const reference of findFieldReferences(tokenizeQuery(query))) {
    const { name } = reference;
    if (schema.findField(name) || isInternalFieldName(name) || name.includes('*')) continue;
    const suggestion = findNearestName(name, [...populatedFields, ...schema.fields.keys()]);
    if (suggestion === undefined) continue;
    const corrected = replaceFieldReference(query, reference, suggestion);
    throw new ForagerError('usage', 'solr.misspeltField', { name, corrected });
  }
}

export async function inspectSource(
  api: SolrApi,
  cluster: Cluster,
  collection: string,
  query?: string,
): Promise<SourceCollection> {
  const [schema, indexInfo, origins, datasetId] = await Promise.all([
    readKeyedSchema(api, collection),
    readIndexInfo(api, cluster, collection),
    readOrigins(api, collection),
    readDatasetId(api, cluster, collection),
  ]);
  const populatedFields = listPopulatedFields(schema, indexInfo);
  assertQueryFieldsExist(query, schema, populatedFields);
  const targets = listCopyTargets(schema, new Set([...schema.fields.keys(), ...populatedFields]));
  const scope = { api, collection, schema, query };
  const [restrictions, includesChildren, derivedTargets, directlyIndexedFields] = await Promise.all([
    findSelectRestrictions(api, collection),
    hasChildDocuments(api, cluster, collection, schema, query),
    findDerivedTargets(scope, targets),
    findDirectlyIndexedFields(scope, populatedFields),
  ]);
  return {
    schema,
    key: schema.key!,
    populatedFields,
    derivedTargets,
    directlyIndexedFields,
    hasChildren: includesChildren,
    restrictions,
    origins,
    datasetId,
  };
}

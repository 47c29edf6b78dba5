import { createLossFinding } from '#shared/model/accepted-losses.ts';
import { getCellText } from '#shared/model/batch.ts';
import { type Finding, createFinding } from '#shared/model/finding.ts';
import type { TargetSpec } from '#shared/model/job.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import { encodeText } from '#shared/values/bytes.ts';
import { ignoreStatus } from '../client/response-error.ts';
import type { SearchServer } from '../client/search-server.ts';
import { chunkIndexNames } from '../index-info.ts';
import { searchPage } from '../read/search-body.ts';
import { findMetadataColumnIndex } from './document-encoder.ts';
import { countDocumentsByFilter } from './filter-counts.ts';
import { forEachScalar, parseDocument } from './json-document.ts';
import {
  allowsUnmappedMembers,
  formatNameList,
  getCopyTargets,
  getOverwrittenNames,
  isCoveredBy,
  listMappedFields,
  listWrittenFields,
  type MappedField,
} from './mapped-fields.ts';
import type { TargetMetadata } from './target-metadata.ts';
import { listUnstoredFields } from './unstored-fields.ts';

const SAMPLE_SIZE = 200;
/** The server expands the filters of one aggregation into at most 1,024 clauses by default. */
const FILTERS_PER_REQUEST = 500;

/** Returns a query for the documents that have a value in a field, or undefined if the field is not searchable. */
function buildExistsQuery({ name, mapping, parents }: MappedField): object | undefined {
  const isUnindexed = mapping.index === false && (mapping.doc_values === false || mapping.type === 'text');
  if (isUnindexed || mapping.enabled === false || ['binary', 'nested'].includes(mapping.type ?? '')) return undefined;
  if (parents.some(({ type, enabled }) => type === 'nested' || enabled === false)) return undefined;
  return { bool: { should: [{ exists: { field: name } }, { term: { _ignored: name } }] } };
}

/** Returns the names of those `fields` in which some document of `index` has, or may have, a value. */
async function findPopulatedFields(server: SearchServer, index: string, fields: MappedField[]): Promise<string[]> {
  const queries = fields.map((field) => [field.name, buildExistsQuery(field)] as const);
  const emptyNames = new Set<string>();
  for (let offset = 0; offset < queries.length; offset += FILTERS_PER_REQUEST) {
    const chunk = queries.slice(offset, offset + FILTERS_PER_REQUEST).filter(([, query]) => query);
    if (chunk.length === 0) continue;
    const counts = await ignoreStatus([400, 403], countDocumentsByFilter(server, index, Object.fromEntries(chunk)));
    for (const [name, count] of counts ?? []) if (count === 0) emptyNames.add(name);
  }
  return fields.map(({ name }) => name).filter((name) => !emptyNames.has(name));
}

/** Returns the dotted names of the non-null members in a sample of the documents of `index`. */
async function sampleMemberNames(server: SearchServer, index: string): Promise<Set<string>> {
  const selection = { index, query: '{"function_score":{"random_score":{}}}' };
  const hits = await ignoreStatus([400, 403], searchPage(server, selection, { size: SAMPLE_SIZE }, ['_source']));
  const names = new Set<string>();
  for (let row = 0; row < (hits?.hitCount ?? 0); row++) {
    const document = parseDocument(encodeText(getCellText(hits!.columns.get('_source')!, row) ?? '{}'));
    forEachScalar(document, '', (name, json) => json !== 'null' && names.add(name));
  }
  return names;
}

/** Returns the mapped fields that are not in `filledNames`, and that the server does not populate itself. */
function listUnfilledFields({ indexBodies }: TargetMetadata, filledNames: Set<string>): MappedField[] {
  const fields = indexBodies.flatMap(({ mappings }) => listMappedFields(mappings.properties));
  const copyTargets = getCopyTargets(fields);
  const isComputed = ({ name, mapping }: MappedField) =>
    copyTargets.has(name) || mapping.type === 'constant_keyword' || mapping.script !== undefined;
  const unfilled = fields.filter((field) => !isCoveredBy(filledNames, field.name) && !isComputed(field));
  return [...new Map(unfilled.map((field) => [field.name, field])).values()];
}

/** Returns the names of the stored values that an index request for an existing id would erase. */
async function findErasedValues(
  server: SearchServer,
  targetMetadata: TargetMetadata,
  filledNames: Set<string>,
): Promise<string[]> {
  const unfilled = listUnfilledFields(targetMetadata, filledNames);
  const hasUnmapped = targetMetadata.indexBodies.some(({ mappings }) => allowsUnmappedMembers(mappings));
  const erased = new Set<string>();
  for (const index of chunkIndexNames(targetMetadata.names).map(String)) {
    const [populated, sampled] = await Promise.all([
      findPopulatedFields(server, index, unfilled),
      hasUnmapped ? sampleMemberNames(server, index) : [],
    ]);
    for (const name of [...populated, ...sampled]) if (!isCoveredBy(filledNames, name)) erased.add(name);
  }
  return [...erased];
}

/**
 * Reports the fields that existing documents lose when this job overwrites the whole documents. `pipelineFields` are
 * set by the target's pipelines. `canUpsert` is whether the target would accept `mode: upsert` as a fix.
 */
export async function checkErasedFields(
  server: SearchServer,
  { index, mode, isDefaultMode }: TargetSpec<'elasticsearch'>,
  writeSchema: WriteSchema,
  targetMetadata: TargetMetadata,
  { pipelineFields, canUpsert }: { pipelineFields: string[]; canUpsert: boolean },
): Promise<Finding[]> {
  if (mode !== 'replace' && (mode !== 'append' || writeSchema.key.length === 0 || targetMetadata.isDataStream))
    return [];
  const toParams = (names: string[]) => ({ index, fields: formatNameList(names) });
  const writesWholeDocument = findMetadataColumnIndex(writeSchema, '_source') >= 0;
  if (isDefaultMode) {
    if (writesWholeDocument) return [];
    const erased = await findErasedValues(
      server,
      targetMetadata,
      new Set([...getOverwrittenNames(writeSchema), ...pipelineFields]),
    );
    if (erased.length === 0) return [];
    const fix = { label: { code: 'es.fix.upsert' as const }, setting: { path: ['to', 'mode'], value: 'upsert' } };
    return [{ ...createFinding('blocked', 'es.plan.modeRequired', toParams(erased)), ...(canUpsert && { fix }) }];
  }

  const filledNames = new Set([...listWrittenFields(writeSchema).map(({ name }) => name), ...pipelineFields]);
  const unfilled = listUnfilledFields(targetMetadata, filledNames).map(({ name }) => name);
  const outsideSource = new Set(targetMetadata.indexBodies.flatMap(({ mappings }) => listUnstoredFields(mappings)));
  // No copy of the index's documents contains the values of these fields, even a copy that is otherwise complete.
  const unrecoverable = mode === 'replace' ? unfilled.filter((name) => outsideSource.has(name)) : [];
  const dropped = writesWholeDocument ? [] : unfilled.filter((name) => !unrecoverable.includes(name));
  return [
    ...(unrecoverable.length > 0 ? [createLossFinding('es.plan.replaceErases', toParams(unrecoverable))] : []),
    ...(dropped.length > 0 ? [createFinding('warning', 'es.plan.dropsFields', toParams(dropped))] : []),
  ];
}

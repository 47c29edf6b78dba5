import type { WriteMode } from '#shared/model/job.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import { findDirectValues, listCopyTargets } from '../copy-fields.ts';
import { parseExactJson, type SolrDocument } from '../documents.ts';
import type { Schema } from '../schema.ts';
import { listMappedNames } from './field-checks.ts';
import { isPartialMode } from './target-contents.ts';

type UpdateValue = SolrDocument[string] | { set: SolrDocument[string] | null };

/** Maps the JSON of one document to the JSON to send. `preservedMembers` is its entry in `StoredRows`. */
export type CopyRewriter = (json: string, preservedMembers?: string, storedDocument?: SolrDocument) => string;

const unwrapValue = (value: UpdateValue): SolrDocument[string] =>
  typeof value === 'object' && 'set' in value ? (value.set ?? undefined) : value;

/** Returns the stored wildcard `copyField` targets of the mapped fields. An atomic update retains their old copies. */
export const listWildcardTargetNames = (schema: Schema, writeSchema: WriteSchema): string[] =>
  [...listMappedNames(writeSchema)]
    .flatMap((name) => schema.listCopyDestinations(name))
    .filter((name) => schema.findField(name)?.stored && !schema.isExplicitCopyTarget(name));

/**
 * Returns a function that prevents Solr from storing a copy twice, or undefined if no row of `writeSchema` needs
 * rewriting.
 */
export function compileCopyRewriter(
  schema: Schema,
  writeSchema: WriteSchema,
  mode: WriteMode,
  populatedFields = new Set<string>(),
): CopyRewriter | undefined {
  const isPartial = isPartialMode(mode);
  const mappedNames = listMappedNames(writeSchema);
  const targets = listCopyTargets(schema, isPartial ? mappedNames.union(populatedFields) : mappedNames).filter(
    ({ name }) => mappedNames.has(name),
  );
  const wildcardNames = isPartial ? listWildcardTargetNames(schema, writeSchema) : [];
  if (targets.length === 0 && wildcardNames.length === 0) return undefined;
  return (json, preservedMembers = '', storedDocument = {}) => {
    const update = parseExactJson<Record<string, UpdateValue>>(json);
    const sentEntries = Object.entries(update).map(([name, value]) => [name, unwrapValue(value)] as const);
    const merged = { ...storedDocument, ...Object.fromEntries(sentEntries) };
    for (const target of targets) {
      if (!Object.hasOwn(update, target.name)) continue;
      // Solr adds the copies again, so only the other values are sent.
      const { values } = findDirectValues(merged, target, { isExactText: true });
      const value = Array.isArray(merged[target.name]) ? values : values[0];
      const wasSet = unwrapValue(update[target.name]) !== update[target.name];
      if (values.length === 0) update[target.name] = isPartial ? { set: null } : undefined;
      else update[target.name] = wasSet ? { set: value } : value;
    }
    // A resent row or a repeated key updates an uncommitted document, which `RowGuards` cannot find.
    for (const name of wildcardNames)
      if (!preservedMembers.includes(`,${JSON.stringify(name)}:`)) update[name] ??= { set: null };
    return JSON.stringify(update);
  };
}

import { SKIP_FIX } from '#shared/mapping/resolve/field-resolution.ts';
import { createLossFinding } from '#shared/model/accepted-losses.ts';
import { type Finding, createFinding, type Fix } from '#shared/model/finding.ts';
import type { WriteSchema, TargetField } from '#shared/model/write-schema.ts';
import { isInternalFieldName, type Schema } from '../schema.ts';
import { retainsValues } from './schema-changes.ts';

export const listMappedNames = (writeSchema: WriteSchema): Set<string> =>
  new Set(writeSchema.fields.map(({ path }) => path[0]!));

/** Returns whether Solr stores values in the field `name` that were not sent to it. `sourceNames` may be copied. */
export const isFieldPopulatedBySolr = (schema: Schema, name: string, sourceNames: Set<string>): boolean =>
  schema.findField(name)?.default !== undefined || schema.listCopySources(name, sourceNames).length > 0;

/** Returns findings for the ways in which an existing schema field would change or discard the values sent to it. */
export function checkDeclaredField(
  { from: field, path: [name = ''] }: TargetField,
  schema: Schema,
  sourceNames: Set<string>,
): Finding[] {
  const declared = schema.findField(name);
  if (!declared) return [];
  const findings: Finding[] = [];
  const addFinding = (severity: Finding['severity'], code: Finding['message']['code'], fix?: Fix) =>
    findings.push({ ...createFinding(severity, code, { name, value: declared.default ?? '' }), field, fix });
  if (!retainsValues(declared) && !schema.isCopySource(name)) addFinding('blocked', 'solr.discards', SKIP_FIX);
  else if (!schema.returnsValues(name)) findings.push({ ...createLossFinding('solr.writeOnly', { name }), field });
  if (declared.default !== undefined) addFinding('note', 'solr.default');
  if (schema.listCopySources(name, sourceNames).length > 0) addFinding('warning', 'solr.copyTarget');
  return findings;
}

/** Returns the fields among `names` that contain values other than copies, and are not stored. */
function listUnstoredFields(schema: Schema, names: Set<string>): string[] {
  return [...names].filter((name) => {
    const field = schema.findField(name);
    if (!field || field.stored || isInternalFieldName(name) || schema.listCopySources(name, names).length > 0)
      return false;
    return retainsValues(field) || schema.isCopySource(name);
  });
}

/** Returns the fields among `names` whose values a search cannot return. */
export const listUnreturnedFields = (schema: Schema, names: Set<string>): string[] =>
  listUnstoredFields(schema, names).filter((name) => !schema.returnsValues(name));

/** Returns the fields among `names` that an atomic update drops or truncates, as it reads and reindexes a document. */
export function listFieldsLostInUpdate(schema: Schema, names: Set<string>): string[] {
  return listUnstoredFields(schema, names).filter((name) => {
    const { docValues, useDocValuesAsStored, type } = schema.findField(name)!;
    return (
      !docValues ||
      !useDocValuesAsStored ||
      /(SortableText|Collation)Field$/.test(schema.classNamesByType.get(type) ?? '')
    );
  });
}

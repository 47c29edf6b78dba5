import { isSchemalessStringCopy, listCopyTargets } from '../copy-fields.ts';
import {
  buildExistsQuery,
  findDerivedTargets,
  findDirectlyIndexedFields,
  type SearchScope,
} from '../field-presence.ts';
import { countDocuments } from '../read/cursor.ts';
import { SYSTEM_FIELDS } from '../schema.ts';

/** Returns whether a document may have a value in the field `name` that is not the field's default. */
async function mayHaveValue({ api, collection, schema }: SearchScope, name: string): Promise<boolean> {
  const defaultValue = schema.findField(name)?.default;
  // Solr generates such a timestamp or UUID on each write.
  if (defaultValue === 'NOW' || defaultValue === 'NEW') return false;
  const existsQuery = buildExistsQuery(schema, name);
  if (!existsQuery) return true;
  const exclusion = defaultValue ? ` -${existsQuery.slice(0, -1)}"${defaultValue.replace(/["\\]/g, '\\$&')}"` : '';
  // The index lists a field until a segment merge removes the last deleted document that had it.
  return (await countDocuments(api, collection, `+${existsQuery}${exclusion}`)) > 0;
}

/** Returns the fields whose values a stored document loses if it is replaced by a document with only `mappedNames`. */
export async function findErasedFields(scope: SearchScope, populatedFields: Set<string>, mappedNames: Set<string>) {
  const { schema } = scope;
  const names = populatedFields.union(mappedNames);
  const unmappedNames = populatedFields.difference(new Set([schema.key!, ...SYSTEM_FIELDS, ...mappedNames]));
  const plainNames = [...unmappedNames].filter((name) => schema.listCopySources(name, names).length === 0);
  const copyTargets = listCopyTargets(schema, names).filter(
    (target) => unmappedNames.has(target.name) && !isSchemalessStringCopy(schema, target),
  );
  const [hasValues, derivedTargets, indexedNames] = await Promise.all([
    Promise.all(plainNames.map((name) => mayHaveValue(scope, name))),
    findDerivedTargets(scope, copyTargets),
    findDirectlyIndexedFields(scope, names),
  ]);
  const erasedNames = new Set([
    ...plainNames.filter((_, index) => hasValues[index]),
    ...copyTargets.filter((target) => !derivedTargets.includes(target)).map(({ name }) => name),
    ...indexedNames,
  ]);
  return [...erasedNames.intersection(unmappedNames)];
}

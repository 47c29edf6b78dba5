import { getFieldDeclaration, DEFAULT_TYPE_CLASSES } from '#shared/connectors/solr/field-types.ts';
import type { WriteSchema, TargetField } from '#shared/model/write-schema.ts';
import type { Schema, SolrField } from '../schema.ts';

/** The key field of Solr's default schema, and therefore of every collection that Forager creates. */
export const DEFAULT_KEY_FIELD = 'id';

const TEXT_ANALYZER = {
  tokenizer: { class: 'solr.StandardTokenizerFactory' },
  filters: [{ class: 'solr.LowerCaseFilterFactory' }],
};

/** Returns false for a field such as `ignored_*`, which accepts any value and discards it. */
export const retainsValues = (field: SolrField): boolean =>
  [field.stored, field.docValues, field.indexed].some(Boolean);

/**
 * Returns the fields that need a declaration, because neither a field of that name nor a dynamic field of that type
 * applies.
 */
export function listUndeclaredFields(writeSchema: WriteSchema, schema: Schema | undefined): TargetField[] {
  return writeSchema.fields.filter(({ path: [name = ''], type }) => {
    if (!schema) return name !== DEFAULT_KEY_FIELD;
    if (schema.fields.has(name)) return false;
    const [dynamicField, expected] = [schema.findField(name), getFieldDeclaration(type)];
    return (
      !dynamicField ||
      !retainsValues(dynamicField) ||
      dynamicField.type !== expected.type ||
      Boolean(dynamicField.multiValued) !== expected.multiValued
    );
  });
}

/** Returns the Schema API commands that declare `fields`, and any default field type that `schema` lacks. */
export function buildSchemaCommands(fields: TargetField[], schema: Schema | undefined): object {
  const declarations = fields.map(({ path, type: fieldType }) => {
    const { type, multiValued } = getFieldDeclaration(fieldType);
    return { name: path[0]!, type, multiValued, stored: true };
  });
  const vectorTypes = new Map(
    fields.flatMap(({ type }) => getFieldDeclaration(type).vectorType ?? []).map((type) => [type.name, type]),
  );
  const defaultTypes = [...new Set(declarations.map(({ type }) => type))]
    .filter((name) => schema && !schema.classNamesByType.has(name) && Object.hasOwn(DEFAULT_TYPE_CLASSES, name))
    .map((name) => ({
      name,
      class: `solr.${DEFAULT_TYPE_CLASSES[name]}`,
      ...(name === 'text_general' ? { analyzer: TEXT_ANALYZER } : name !== 'binary' && { docValues: true }),
    }));
  const missingTypes = [
    ...defaultTypes,
    ...vectorTypes.values().filter(({ name }) => !schema?.classNamesByType.has(name)),
  ];
  return { ...(missingTypes.length > 0 && { 'add-field-type': missingTypes }), 'add-field': declarations };
}

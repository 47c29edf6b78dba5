import { type FieldMapping, isObjectMapping, type Properties } from '#shared/connectors/elasticsearch/field-types.ts';
import { getInnermostElementType, type LogicalType } from '#shared/model/logical-type.ts';
import { formatPath } from '#shared/model/path.ts';
import type { WriteSchema, TargetField } from '#shared/model/write-schema.ts';

/** A field of an index's mapping that has no `properties`. */
export interface MappedField {
  /** The field's dotted name. */
  name: string;
  mapping: FieldMapping;
  /** The mappings of the objects that contain the field, outermost first. */
  parents: FieldMapping[];
}

/** A top-level field of a `WriteSchema`, or a struct member at any depth, whose type is not a struct. */
export interface WrittenField {
  /** The field's dotted name. */
  name: string;
  /** The type of one value, without enclosing arrays. */
  type: LogicalType;
  /** The index into `writeSchema.fields` of the field that is or contains this `WrittenField`. */
  column: number;
  field: TargetField;
}

/** Returns the mapping of the field with the dotted `name`. */
export function findMapping(properties: Properties | undefined, name: string): FieldMapping | undefined {
  if (!properties) return undefined;
  if (Object.hasOwn(properties, name)) return properties[name];
  const dotIndex = name.indexOf('.');
  return dotIndex < 0
    ? undefined
    : findMapping(findMapping(properties, name.slice(0, dotIndex))?.properties, name.slice(dotIndex + 1));
}

/** Lists the leaves of a mapping, except field aliases, which no document contains. */
export function listMappedFields(properties: Properties = {}, prefix = '', parents: FieldMapping[] = []) {
  return Object.entries(properties).flatMap(([key, mapping]): MappedField[] => {
    const name = prefix + key;
    if (mapping.type === 'alias') return [];
    if (!mapping.properties || !isObjectMapping(mapping)) return [{ name, mapping, parents }];
    return listMappedFields(mapping.properties, `${name}.`, [...parents, mapping]);
  });
}

/** Returns the field's own mapping and the mappings of its multi-fields, by dotted name. */
export function listIndexedMappings(name: string, mapping: FieldMapping): [string, FieldMapping][] {
  const multiFields = Object.entries((mapping.fields ?? {}) as Properties);
  return [
    [name, mapping],
    ...multiFields.map(([key, subMapping]): [string, FieldMapping] => [`${name}.${key}`, subMapping]),
  ];
}

/** Lists the leaf fields of the documents that `writeSchema` describes. */
export function listWrittenFields({ fields }: WriteSchema): WrittenField[] {
  return fields.flatMap((field, column) => {
    const listLeaves = (name: string, type: LogicalType): WrittenField[] =>
      type.kind === 'struct'
        ? type.members.flatMap((member) => listLeaves(`${name}.${member.name}`, getInnermostElementType(member.type)))
        : [{ name, type, column, field }];
    return field.metadata ? [] : listLeaves(formatPath(field.path), getInnermostElementType(field.type));
  });
}

/** Whether `name`, or an object that contains it, is in `names`. */
export function isCoveredBy(names: ReadonlySet<string>, name: string): boolean {
  for (let end = name.length; end > 0; end = name.lastIndexOf('.', end - 1)) {
    if (names.has(name.slice(0, end))) return true;
  }
  return false;
}

/** Whether two dotted names are equal, or one name denotes a member of the other. */
export const areNamesOverlapping = (first: string, second: string): boolean =>
  `${first}.`.startsWith(`${second}.`) || `${second}.`.startsWith(`${first}.`);

/** Returns the names of the fields that the server fills through `copy_to`. */
export const getCopyTargets = (fields: MappedField[]): Set<string> =>
  new Set(fields.flatMap(({ mapping: { copy_to = [] } }) => copy_to as string | string[]));

/** Returns the names of the fields for which a row overwrites the stored value, even with a NULL. */
export function getOverwrittenNames(writeSchema: WriteSchema): Set<string> {
  return new Set(listWrittenFields(writeSchema).flatMap(({ name, field }) => (field.nulls === 'omit' ? [] : name)));
}

/** Whether documents may contain members that the mapping of `object`, or of an object in it, does not list. */
export function allowsUnmappedMembers({ dynamic, enabled, properties = {} }: FieldMapping): boolean {
  if (enabled === false || [false, 'false', 'runtime'].includes(dynamic as string | boolean)) return true;
  return Object.values(properties).some((member) => member.properties && allowsUnmappedMembers(member));
}

const MAX_LISTED_NAMES = 12;

export const formatNameList = (names: string[]): string =>
  names.slice(0, MAX_LISTED_NAMES).join(', ') + (names.length > MAX_LISTED_NAMES ? ', …' : '');

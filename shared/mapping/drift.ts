import type { SchemaBaseline, SchemaDrift, SnapshotField } from '../model/drift.ts';
import { formatTypeName, getInnermostElementType, type Member } from '../model/logical-type.ts';
import { formatPath } from '../model/path.ts';
import type { SourceSchema } from '../model/schema.ts';
import type { MappedField } from './mapping.ts';

const listLeafFields = (members: readonly Member[], parentPath: string[] = []): SnapshotField[] =>
  members.flatMap(({ name, type }) => {
    const path = [...parentPath, name];
    const elementType = getInnermostElementType(type);
    return elementType.kind === 'struct' && elementType.members.length > 0
      ? listLeafFields(elementType.members, path)
      : [{ field: formatPath(path), type: formatTypeName(type) }];
  });

/** Maps each source field name to its first row. */
export const indexRowsByName = (rows: readonly MappedField[]): Map<string, MappedField> =>
  new Map(rows.toReversed().map((row) => [row.from, row]));

/**
 * Lists the leaf fields of `schema`, each with its target in `rows`. `schema` must not be refined by a profile, because
 * two samples of an unchanged source can differ.
 */
export function createSchemaSnapshot(schema: SourceSchema, rows: readonly MappedField[] = []): SnapshotField[] {
  const rowsByName = indexRowsByName(rows);
  return listLeafFields(schema.fields.filter(({ metadata, optional }) => !metadata && !optional)).map((leaf) => {
    const target = rowsByName.get(leaf.field)?.target;
    return target ? { ...leaf, targetName: formatPath(target.path), targetType: formatTypeName(target.type) } : leaf;
  });
}

/** Compares `schema` with `baseline`. Returns undefined if there is no baseline or no difference. */
export function findSchemaDrift(baseline: SchemaBaseline | undefined, schema: SourceSchema): SchemaDrift | undefined {
  if (!baseline) return undefined;
  const oldFields = new Map(baseline.fields.map((leaf) => [leaf.field, leaf]));
  const newTypes = new Map(createSchemaSnapshot(schema).map(({ field, type }) => [field, type]));
  const changes = [...new Set([...oldFields.keys(), ...newTypes.keys()])].flatMap((field) => {
    const { type: oldType, targetName: oldTargetName, targetType: oldTargetType } = oldFields.get(field) ?? {};
    const newType = newTypes.get(field);
    return oldType === newType ? [] : { field, oldType, newType, oldTargetName, oldTargetType };
  });
  return changes.length > 0 ? { sinceRun: baseline.run, changes } : undefined;
}

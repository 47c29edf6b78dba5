import type { SourceField } from '#shared/model/schema.ts';
import { createFieldResolution, createMappedField, type FieldResolution } from './field-resolution.ts';
import type { MappingContext } from './mapping-context.ts';

// A struct that was written to a store without object types became one field per member. The reverse mapping
// reassembles it.

/** Returns the struct that a column was originally a member of. A field with a job entry remains separate. */
function findOriginalStruct(
  { original, role, row }: FieldResolution,
  { dialect, job }: MappingContext,
): SourceField | undefined {
  if (original?.field?.type.kind !== 'struct' || original.link.from.length < 2) return undefined;
  const remainsSeparate =
    role !== 'column' || row.entryIndex !== undefined || dialect.shouldFlatten(original.field.type, job.to);
  return remainsSeparate ? undefined : original.field;
}

function createStructResolution(field: SourceField): FieldResolution {
  const path = [field.name];
  return {
    ...createFieldResolution(createMappedField(`=${field.name}`, field.name), {}, path),
    role: 'column',
    original: { field, type: field.type, link: { from: path, to: path } },
    parts: [],
  };
}

/** Inserts a resolution for each reassembled struct before the fields that were its members. */
export function regroupStructs(resolutions: FieldResolution[], context: MappingContext): FieldResolution[] {
  if (!context.reverseMapping.isActive || context.dialect.capabilities.supportsNestedPaths) return resolutions;
  const structs = new Map<SourceField, FieldResolution>();
  return resolutions.flatMap((resolution) => {
    const field = findOriginalStruct(resolution, context);
    if (!field) return [resolution];
    const existingStruct = structs.get(field);
    const struct = existingStruct ?? createStructResolution(field);
    structs.set(field, struct);
    struct.parts!.push(resolution);
    resolution.role = 'member';
    return existingStruct ? [resolution] : [struct, resolution];
  });
}

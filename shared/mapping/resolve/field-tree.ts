import { getInnermostElementType, type LogicalType, type Member } from '#shared/model/logical-type.ts';
import type { Path } from '#shared/model/path.ts';
import type { TargetField } from '#shared/model/write-schema.ts';

/**
 * Nests `fields` in the objects that their paths imply. `findObjectType` returns the original type of such an object.
 */
export function buildFieldTree(
  fields: TargetField[],
  findObjectType: (path: Path) => LogicalType | undefined,
  depth = 0,
): Member[] {
  return [...Map.groupBy(fields, (field) => field.path[depth]!)].map(([name, group]) => {
    const leafField = group.find((field) => field.path.length === depth + 1);
    if (leafField) return { name, type: leafField.type };
    const originalType = findObjectType(group[0]!.path.slice(0, depth + 1));
    // Both coordinates are declared as one point, not as separate fields.
    if (originalType?.kind === 'point' && group.length === 2) return { name, type: originalType };
    const native =
      originalType && getInnermostElementType(originalType).kind === 'struct'
        ? getInnermostElementType(originalType).native
        : undefined;
    return { name, type: { kind: 'struct', members: buildFieldTree(group, findObjectType, depth + 1), native } };
  });
}

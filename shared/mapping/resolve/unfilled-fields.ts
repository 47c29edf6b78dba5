import { formatPath, type Path } from '#shared/model/path.ts';
import type { Mapping } from '../mapping.ts';
import { findNearestName } from '../names.ts';
import type { ExistingField } from './existing-fields.ts';
import type { FieldResolution } from './field-resolution.ts';
import type { MappingContext } from './mapping-context.ts';

/** Limits the cost of suggestions, each of which compares a name with every unmatched column name. */
const MAX_SUGGESTIONS = 200;

/** Returns the target fields that no column writes. Each result can suggest an unmatched column with a similar name. */
export function listUnmappedTargetFields(
  columns: FieldResolution[],
  { existingFields, dialect, target }: MappingContext,
): Mapping['unfilledFields'] {
  const filledIds = new Set(columns.map((resolution) => existingFields.getIdentity(resolution.path!)));
  const isFilled = (path: Path) =>
    path.some((_, depth) => filledIds.has(existingFields.getIdentity(path.slice(0, depth + 1))));
  const isObject = ({ type }: ExistingField) => type.kind === 'struct' && dialect.capabilities.supportsNestedPaths;
  const unmatchedColumns = new Map(
    columns
      .filter((resolution) => resolution.node && !resolution.declaredType)
      .map(({ path, row }) => [formatPath(path!), row.from]),
  );
  const unmatchedNames = [...unmatchedColumns.keys()];
  return existingFields.fields
    .filter((field) => !isObject(field) && field.path[0] !== target.keyField && !isFilled(field.path))
    .map(({ path, type }, index) => {
      const name = formatPath(path);
      const nearestMatch = index < MAX_SUGGESTIONS ? findNearestName(name, unmatchedNames) : undefined;
      return { name, path, type, suggestion: nearestMatch && unmatchedColumns.get(nearestMatch) };
    });
}

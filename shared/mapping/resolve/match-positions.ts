import type { MappingRequirements } from '#shared/connectors/dialect.ts';
import type { FieldResolution } from './field-resolution.ts';
import { addJobBlocker, type MappingContext } from './mapping-context.ts';

/**
 * Under `byPosition`, sets the `to` of each column to the target field with the same index, among the fields that no
 * constant fills. Columns are in the order of `fields` under `otherFields: skip`, and otherwise in the source's.
 */
export function matchColumnsByPosition(
  resolutions: FieldResolution[],
  { byPosition, constants = [] }: MappingRequirements,
  context: MappingContext,
): void {
  const { job, target, existingFields } = context;
  if (!byPosition || !target.exists) return;
  const constantIds = new Set(constants.map(({ name }) => existingFields.getIdentity([name])));
  const names = target.fields
    .map(({ name }) => name)
    .filter((name) => !constantIds.has(existingFields.getIdentity([name])));
  const columns = resolutions.filter(({ role }) => role === 'column');
  if (columns.length !== names.length)
    return addJobBlocker(context, 'script.column-count', {
      fieldCount: columns.length,
      columnCount: names.length,
      columns: names.join(', '),
    });
  const getEntryIndex = ({ row }: FieldResolution) => row.entryIndex ?? Number.MAX_SAFE_INTEGER;
  if (job.otherFields === 'skip') columns.sort((left, right) => getEntryIndex(left) - getEntryIndex(right));
  for (const [index, column] of columns.entries()) column.options = { ...column.options, to: [names[index]!] };
}

import { buildFieldEdits, createFieldNameFormatter } from '#shared/job/field-edits.ts';
import { escapeParameters } from '#shared/job/parameters.ts';
import type { MappedField } from '#shared/mapping/mapping.ts';
import { createUniqueName } from '#shared/mapping/names.ts';
import type { Transform } from '#shared/model/job.ts';
import { getInnermostElementType, isTime } from '#shared/model/logical-type.ts';
import { formatPath, toPathKey } from '#shared/model/path.ts';
import { getTypeAfterTransform } from '#shared/mapping/convert/transforms.ts';
import { proposeDatePatterns } from '#shared/values/date-patterns.ts';
import { applyJobEdits } from '#renderer/state/job/job-store.ts';
import type { Editor } from '#renderer/state/mapping/editor-context.ts';
import { getTargetName, listAncestors } from '#renderer/state/mapping/field-rows.ts';
import { selectRows, useEditorView } from '#renderer/state/mapping/view-store.ts';
import { getFieldEntry } from './field-actions.ts';
import { createTransform, getRawTransforms } from './transform-actions.ts';

/** The ways to derive a new field. Each is also the suffix of the new field's name. */
export type Derivation = 'day' | 'month' | 'part' | 'label' | 'copy';

/** Returns the transforms that make a time of `field`, or undefined if its sampled values are not times. */
function findTimeTransforms(editor: Editor, field: MappedField): Transform[] | undefined {
  const { transforms = [] } = getFieldEntry(editor, field);
  if (isTime(getInnermostElementType(transforms.reduce(getTypeAfterTransform, field.sourceType!)))) return [];
  const [pattern] = transforms.length === 0 ? proposeDatePatterns(field.profile?.examples ?? []) : [];
  return pattern === undefined ? undefined : [{ parseDate: pattern }];
}

/** Returns the derivations that apply to `field`. A member of an array has no single value in a row, and has none. */
export function listDerivations(editor: Editor, field: MappedField): Derivation[] {
  const isInArray = listAncestors(editor.rows.byId.get(field.id)!).some(
    ({ field: { sourceType, shape } }) => sourceType?.kind === 'array' && shape !== 'explode',
  );
  if (!field.sourceType || isInArray) return [];
  if (field.hasChildren) return ['copy'];
  return [...(findTimeTransforms(editor, field) ? (['day', 'month'] as const) : []), 'part', 'label', 'copy'];
}

function createTransforms(editor: Editor, field: MappedField, derivation: Derivation): Transform[] {
  if (derivation === 'copy') return [];
  if (derivation === 'part' || derivation === 'label')
    return [createTransform(derivation === 'part' ? 'extract' : 'lookup', field)];
  return [...findTimeTransforms(editor, field)!, derivation === 'day' ? { cast: 'date' } : { formatDate: 'yyyy-MM' }];
}

function proposeName({ dialect, job, mapping, target }: Editor, { from }: MappedField, derivation: Derivation): string {
  const baseName = `${from.replace(/^[_:@]+/, '').replaceAll('.', '_')}_${derivation}`;
  const usedNames = [...mapping.fields.map(getTargetName), ...target.fields.map(({ name }) => name)];
  const foldedNames = new Set(usedNames.map((name) => dialect.foldName(name)));
  return createUniqueName(formatPath(dialect.proposePath([baseName], job.to, false)), (name) =>
    foldedNames.has(dialect.foldName(name)),
  );
}

/**
 * Adds a target field that is computed from `field`, and selects it. Only the second entry of a source field adds a
 * field, so `field` also gets an entry if it has none.
 */
export function deriveField(editor: Editor, field: MappedField, derivation: Derivation): void {
  const { job, mapping } = editor;
  const changes = field.entryIndex === undefined ? [{ field, change: { skip: !field.included } }] : [];
  const originalEdits = buildFieldEdits(job, mapping.fields, changes);
  const inheritedTransforms = getRawTransforms(editor, field);
  const transforms = [...inheritedTransforms, ...createTransforms(editor, field, derivation)];
  const value = {
    from: createFieldNameFormatter(mapping.fields)(field),
    to: escapeParameters(proposeName(editor, field, derivation)),
    encoding: getFieldEntry(editor, field).encoding,
    transforms: transforms.length > 0 ? transforms : undefined,
  };
  applyJobEdits([...originalEdits, { path: ['fields', (job.fields?.length ?? 0) + originalEdits.length], value }]);
  const pathKey = toPathKey(field.path);
  useEditorView.setState({
    search: '',
    addedTransformIndex: derivation === 'copy' ? undefined : inheritedTransforms.length,
  });
  selectRows([`${pathKey}#${mapping.fields.filter(({ path }) => toPathKey(path) === pathKey).length}`]);
}

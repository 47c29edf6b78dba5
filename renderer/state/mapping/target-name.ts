import type { Message } from '#shared/i18n/message.ts';
import type { MappedField } from '#shared/mapping/mapping.ts';
import { normalizeName } from '#shared/mapping/names.ts';
import { formatPath, type Path } from '#shared/model/path.ts';
import { RESERVED_WORDS } from '#shared/sql/reserved-words.ts';
import type { Editor } from './editor-context.ts';
import { getTargetName } from './field-rows.ts';

/** Returns whether the field is a struct member, which can be renamed within the struct but not moved out of it. */
const isStructMember = ({ dialect }: Editor, { target, columnIndex, keyPartIndex }: MappedField) =>
  target !== undefined &&
  columnIndex === undefined &&
  keyPartIndex === undefined &&
  !dialect.capabilities.supportsNestedPaths;

/** Returns the target `path` that `text` denotes, and the `conflictingField` that is already mapped to it, if any. */
export function resolveTargetName(
  editor: Editor,
  field: MappedField,
  text: string,
): { path: Path; conflictingField?: MappedField } {
  const { dialect, job, mapping } = editor;
  const path = isStructMember(editor, field)
    ? [...field.target!.path.slice(0, -1), dialect.proposeMemberName(text.trim().split('.').at(-1)!)]
    : dialect.parsePath(text.trim(), job.to);
  const foldedName = dialect.foldName(formatPath(path));
  return {
    path,
    conflictingField: mapping.fields.find(
      (otherField) =>
        otherField !== field && otherField.target && dialect.foldName(getTargetName(otherField)) === foldedName,
    ),
  };
}

/**
 * Returns an `error` if `text` is not a valid target name for `field`, or a `hint` if it is valid but requires the
 * user's review.
 */
export function validateTargetName(
  editor: Editor,
  field: MappedField,
  text: string,
): { error?: Message; hint?: Message } {
  const { dialect, mapping } = editor;
  if (text.trim() === '') return { hint: { code: 'editor.name.automatic' } };
  const { path, conflictingField } = resolveTargetName(editor, field, text);
  const error = isStructMember(editor, field) ? undefined : dialect.checkPath(path);
  if (error) return { error };

  const name = formatPath(path);
  if (conflictingField) {
    const params = { name: getTargetName(conflictingField), field: conflictingField.from };
    return conflictingField.target!.exists
      ? { hint: { code: 'editor.name.takesOver', params } }
      : { error: { code: 'editor.name.taken', params } };
  }
  const similarField = mapping.fields.find(
    (otherField) =>
      otherField !== field && otherField.target && normalizeName(getTargetName(otherField)) === normalizeName(name),
  );
  if (similarField) return { hint: { code: 'editor.name.alike', params: { name: getTargetName(similarField) } } };
  const isReserved = dialect.capabilities.queryLanguage === 'sql' && RESERVED_WORDS.has(name.toLowerCase());
  if (isReserved) return { hint: { code: 'editor.name.reserved', params: { name } } };
  return name === text.trim() ? {} : { hint: { code: 'editor.name.storedAs', params: { name } } };
}

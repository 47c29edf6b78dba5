import { type ComponentProps, useMemo } from 'react';
import type { MappedField } from '#shared/mapping/mapping.ts';
import { type Member, formatTypeName } from '#shared/model/logical-type.ts';
import { formatPath } from '#shared/model/path.ts';
import { useEditor } from '#renderer/state/mapping/editor-context.ts';
import { getTargetName } from '#renderer/state/mapping/field-rows.ts';
import { validateTargetName } from '#renderer/state/mapping/target-name.ts';
import { DraftField } from '#renderer/ui/draft-field.tsx';
import { useT } from '#renderer/ui/localization.ts';
import type { Option } from '#renderer/ui/select.tsx';
import { changeFields, remapField } from './field-actions.ts';

type NameFieldProps = { field: MappedField } & Pick<
  ComponentProps<typeof DraftField>,
  'label' | 'hint' | 'aria-label' | 'autoFocus' | 'onDone' | 'className' | 'inputRef'
>;

const listNameOptions = (members: readonly Member[], includeNested: boolean, parentPath: string[] = []): Option[] =>
  members.flatMap(({ name, type }) => {
    const label = formatPath([...parentPath, name]);
    const memberOptions =
      includeNested && type.kind === 'struct'
        ? listNameOptions(type.members, includeNested, [...parentPath, name])
        : [];
    return [{ id: label, label, hint: formatTypeName(type).slice(0, 24) }, ...memberOptions];
  });

/** An input for the target name of `field`, validated on each change. It suggests the fields of an existing target. */
export function NameField({ field, ...props }: NameFieldProps) {
  const t = useT();
  const editor = useEditor();
  const { target, dialect } = editor;
  const options = useMemo(
    () => listNameOptions(target.fields, dialect.capabilities.supportsNestedPaths),
    [target, dialect],
  );
  return (
    <DraftField
      {...props}
      mono
      completesOnEnter
      value={getTargetName(field)}
      options={options.length > 0 ? options : undefined}
      validate={(text) => {
        const { error, hint } = validateTargetName(editor, field, text);
        return { error: error && t(error), hint: hint && t(hint) };
      }}
      onCommit={(name) => remapField(editor, field, name)}
    />
  );
}

export function TypeField({ fields, ...props }: Omit<NameFieldProps, 'field'> & { fields: MappedField[] }) {
  const t = useT();
  const editor = useEditor();
  const { typeNames } = editor.dialect;
  const options = useMemo(() => typeNames.map((id) => ({ id, label: id })), [typeNames]);
  const [firstType, secondType] = new Set(fields.map(({ target }) => (target ? formatTypeName(target.type) : '')));
  return (
    <DraftField
      {...props}
      mono
      value={secondType === undefined ? (firstType ?? '') : ''}
      completesOnEnter
      placeholder={t('editor.automatic')}
      options={options}
      onCommit={(type) => changeFields(editor, fields, { type: type.trim() || undefined })}
    />
  );
}

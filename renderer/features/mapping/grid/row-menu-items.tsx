import { ClipboardCopy, Eye, EyeOff, FolderTree, KeyRound, Pencil, RotateCcw, Trash2, Type } from 'lucide-react';
import { Separator } from 'react-aria-components';
import type { MappedField } from '#shared/mapping/mapping.ts';
import { useEditor } from '#renderer/state/mapping/editor-context.ts';
import { getTargetName } from '#renderer/state/mapping/field-rows.ts';
import { useEditorView } from '#renderer/state/mapping/view-store.ts';
import { callRpc } from '#renderer/state/rpc.ts';
import { useT } from '#renderer/ui/localization.ts';
import { MenuItem } from '#renderer/ui/menu.tsx';
import { listDerivations } from '../derive-field.ts';
import { DeriveMenuItems } from '../derive-menu-items.tsx';
import {
  canPartitionBy,
  getPartitionColumns,
  isAddedField,
  removeFieldEntries,
  setFieldsIncluded,
  toggleKeyField,
  togglePartitionColumn,
} from '../field-actions.ts';
import { getKeyLabelCode } from '../row-view-model.ts';

/** Waits until the closing menu has restored the focus, which would otherwise blur the cell's input. */
const editCell = (editingCell: 'name' | 'type') =>
  requestAnimationFrame(() => requestAnimationFrame(() => useEditorView.setState({ editingCell })));

function SingleFieldItems({ field }: { field: MappedField }) {
  const t = useT();
  const editor = useEditor();
  return (
    <>
      <MenuItem icon={Pencil} hint="F2" onAction={() => editCell('name')}>
        {t('editor.menu.rename')}
      </MenuItem>
      <MenuItem icon={Type} hint="T" isDisabled={!field.target} onAction={() => editCell('type')}>
        {t('editor.menu.retype')}
      </MenuItem>
      {field.sourceType && !field.hasChildren && (
        <MenuItem
          icon={KeyRound}
          checked={field.keyPartIndex !== undefined}
          onAction={() => toggleKeyField(editor, field)}
        >
          {t('editor.useAs', { role: t(getKeyLabelCode(editor)) })}
        </MenuItem>
      )}
      {canPartitionBy(editor, field) && (
        <MenuItem
          icon={FolderTree}
          checked={getPartitionColumns(editor).includes(getTargetName(field))}
          onAction={() => togglePartitionColumn(editor, field)}
        >
          {t('editor.useAs', { role: t('editor.role.partition') })}
        </MenuItem>
      )}
      <Separator />
      <DeriveMenuItems field={field} />
      {listDerivations(editor, field).length > 0 && <Separator />}
    </>
  );
}

/** The context menu of the selected rows of the grid. */
export function RowMenuItems({ rowIds }: { rowIds: string[] }) {
  const t = useT();
  const editor = useEditor();
  const fields = rowIds.flatMap((id) => editor.rows.byId.get(id)?.field ?? []);
  const isAnyIncluded = fields.some(({ included }) => included);
  const isAdded = fields.every(isAddedField);
  return (
    <>
      {fields.length === 1 && <SingleFieldItems field={fields[0]!} />}
      <MenuItem icon={isAnyIncluded ? EyeOff : Eye} onAction={() => setFieldsIncluded(editor, fields, !isAnyIncluded)}>
        {t(isAnyIncluded ? 'editor.rule.skip' : 'editor.rule.include')}
      </MenuItem>
      <MenuItem
        icon={isAdded ? Trash2 : RotateCcw}
        isDisabled={fields.every(({ entryIndex }) => entryIndex === undefined)}
        onAction={() => removeFieldEntries(editor, fields)}
      >
        {t(isAdded ? 'editor.remove' : 'editor.reset')}
      </MenuItem>
      <MenuItem
        icon={ClipboardCopy}
        onAction={() => void callRpc('copyText', { text: fields.map(({ from }) => from).join('\n') })}
      >
        {t('editor.menu.copyName')}
      </MenuItem>
    </>
  );
}

import type { MappedField } from '#shared/mapping/mapping.ts';
import { useEditor } from '#renderer/state/mapping/editor-context.ts';
import { getTargetName } from '#renderer/state/mapping/field-rows.ts';
import { resolveTargetName, validateTargetName } from '#renderer/state/mapping/target-name.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { useT } from '#renderer/ui/localization.ts';
import { applyFieldChanges, buildRenameChange } from '../field-actions.ts';

const MAX_VISIBLE_RENAMES = 200;

/** Shows what pasted names would rename, and applies the valid names on request. */
export function PasteNamesDialog({ pairs, onClose }: { pairs: [MappedField, string][]; onClose: () => void }) {
  const t = useT();
  const editor = useEditor();
  const renamedIds = new Set(pairs.map(([{ id }]) => id));
  const renames = pairs.map(([field, name], index) => {
    // Validation is linear in the number of fields, so the mapping reports any invalid name that is not visible here.
    if (index >= MAX_VISIBLE_RENAMES) return { field, name };
    const currentField = editor.rows.byId.get(field.id)?.field ?? field;
    const { conflictingField } = resolveTargetName(editor, currentField, name);
    const isNameReleased = conflictingField && renamedIds.has(conflictingField.id);
    return { field, name, error: isNameReleased ? undefined : validateTargetName(editor, currentField, name).error };
  });
  const validRenames = renames.filter(({ error }) => !error);
  function applyRenames() {
    applyFieldChanges(
      editor,
      validRenames.map(({ field, name }) => buildRenameChange(editor, field, name)),
    );
    onClose();
  }
  return (
    <Dialog
      title={t('editor.paste.title')}
      width={560}
      onClose={onClose}
      onSubmit={applyRenames}
      footer={
        <>
          <Button onPress={onClose}>{t('ui.cancel')}</Button>
          <Button variant="primary" type="submit" isDisabled={validRenames.length === 0}>
            {t('editor.rename', { count: validRenames.length })}
          </Button>
        </>
      }
    >
      <div className="pasted-names" role="region" aria-label={t('editor.paste.title')} tabIndex={0}>
        <table>
          <thead>
            <tr>
              <th>{t('editor.column.source')}</th>
              <th>{t('editor.paste.oldName')}</th>
              <th>{t('editor.paste.newName')}</th>
            </tr>
          </thead>
          <tbody>
            {renames.slice(0, MAX_VISIBLE_RENAMES).map(({ field, name, error }, index) => (
              <tr key={index}>
                <td className="mono">{field.from}</td>
                <td className="mono muted">{getTargetName(field)}</td>
                <td>
                  <span className="mono">{error ? <s>{name}</s> : name}</span>
                  {error && <p className="field-error">{t(error)}</p>}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
        {renames.length > MAX_VISIBLE_RENAMES && (
          <p className="muted">{t('editor.andMore', { count: renames.length - MAX_VISIBLE_RENAMES })}</p>
        )}
      </div>
    </Dialog>
  );
}

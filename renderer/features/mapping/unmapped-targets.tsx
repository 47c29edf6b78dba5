import { GripVertical } from 'lucide-react';
import { formatTypeName } from '#shared/model/logical-type.ts';
import { formatPath } from '#shared/model/path.ts';
import { useEditor } from '#renderer/state/mapping/editor-context.ts';
import { useEditorView } from '#renderer/state/mapping/view-store.ts';
import { useT } from '#renderer/ui/localization.ts';
import { createDragProps, createDropProps } from './drag-and-drop.ts';
import { remapField } from './field-actions.ts';

/** Fields beyond `MAX_VISIBLE_FIELDS` are available through the name field's suggestions. */
const MAX_VISIBLE_FIELDS = 100;

/**
 * Lists the fields of an existing target that have no source. A field is mapped by dragging it onto a row, or by
 * clicking it while a row is selected.
 */
export function UnmappedTargets() {
  const t = useT();
  const editor = useEditor();
  const { mapping, rows } = editor;
  const cursor = useEditorView((view) => view.cursor);
  if (mapping.unfilledFields.length === 0) return null;
  const selectedField = cursor === undefined ? undefined : rows.byId.get(cursor)?.field;
  return (
    <section className="unfilled" aria-label={t('editor.unfilled', { count: mapping.unfilledFields.length })}>
      <span className="section-label">{t('editor.unfilled', { count: mapping.unfilledFields.length })}</span>
      <ul>
        {mapping.unfilledFields.slice(0, MAX_VISIBLE_FIELDS).map(({ path, type, suggestion }) => {
          const name = formatPath(path);
          const suggestedField =
            suggestion === undefined ? undefined : mapping.fields.find(({ from }) => from === suggestion);
          return (
            <li key={name} {...createDropProps({ source: (id) => remapField(editor, rows.byId.get(id)!.field, name) })}>
              <button
                type="button"
                title={`${formatTypeName(type)} · ${t('editor.unfilled.how')}`}
                {...createDragProps('target', name)}
                onClick={() => selectedField && remapField(editor, selectedField, name)}
              >
                <GripVertical aria-hidden />
                <span className="mono truncate">{name}</span>
              </button>
              {suggestedField && (
                <button
                  type="button"
                  className="unfilled-suggestion truncate"
                  onClick={() => remapField(editor, suggestedField, name)}
                >
                  {t('editor.unfilled.suggestion', { field: suggestedField.from })}
                </button>
              )}
            </li>
          );
        })}
      </ul>
    </section>
  );
}

import { Plus, X } from 'lucide-react';
import { type ComponentProps, useState } from 'react';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { DraftField } from '#renderer/ui/draft-field.tsx';
import { useT } from '#renderer/ui/localization.ts';

interface ListEditorProps extends Pick<
  ComponentProps<typeof DraftField>,
  'options' | 'validate' | 'placeholder' | 'completesOnEnter'
> {
  label: string;
  addLabel: string;
  texts: string[];
  /** Called with the index of a changed or added item, and with undefined `text` for a removed item. */
  onChange: (index: number, text: string | undefined) => void;
  onDraftChange?: (index: number, text: string | undefined) => void;
}

/** Edits a non-empty list with one input for each item, so that an item may contain any character. */
export function ListEditor({ label, addLabel, texts, onChange, onDraftChange, ...inputProps }: ListEditorProps) {
  const t = useT();
  const [isAdding, setAdding] = useState(false);
  return (
    <div className="field">
      <span className="field-label">{label}</span>
      {(isAdding ? [...texts, ''] : texts).map((text, index) => (
        <div key={index} className="list-editor-row">
          <DraftField
            {...inputProps}
            mono
            autoFocus={index === texts.length}
            aria-label={index === 0 ? label : `${label} ${index + 1}`}
            value={text}
            onDraftChange={(draftText) => onDraftChange?.(index, draftText)}
            onCommit={(newText) => onChange(index, newText)}
            onDone={() => index === texts.length && setAdding(false)}
          />
          {texts.length > 1 && index < texts.length && (
            <IconButton
              size="small"
              icon={X}
              label={t('editor.transform.removeItem', { item: text })}
              onPress={() => onChange(index, undefined)}
            />
          )}
        </div>
      ))}
      <Button variant="quiet" size="small" icon={Plus} className="finding-fix" onPress={() => setAdding(true)}>
        {addLabel}
      </Button>
    </div>
  );
}

import { ArrowUp, Plus, X } from 'lucide-react';
import { Fragment, useEffect, useRef, useState } from 'react';
import { Separator } from 'react-aria-components';
import type { MappedField } from '#shared/mapping/mapping.ts';
import { needsOwnColumn } from '#shared/mapping/resolve/check-transforms.ts';
import type { TransformPreview } from '#shared/mapping/sample/preview-transforms.ts';
import type { Transform } from '#shared/model/job.ts';
import { useSampleResults } from '#renderer/state/job/sample-store.ts';
import { useEditor } from '#renderer/state/mapping/editor-context.ts';
import { useEditorView } from '#renderer/state/mapping/view-store.ts';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { useT } from '#renderer/ui/localization.ts';
import { Menu, MenuItem } from '#renderer/ui/menu.tsx';
import { changeFields } from '../field-actions.ts';
import { createTransform, getRawTransforms, getTransformKind, TRANSFORM_GROUPS } from '../transform-actions.ts';
import { TransformArguments } from './transform-arguments.tsx';
import { TransformExamples } from './transform-examples.tsx';

/** Lists the transforms in the entry of `field`, in the order in which they are applied. */
export function TransformList({ field }: { field: MappedField }) {
  const t = useT();
  const editor = useEditor();
  const transforms = getRawTransforms(editor, field);
  const hasTransforms = transforms.length > 0;
  useEffect(() => {
    if (hasTransforms) useEditorView.setState({ previewedRowId: field.id });
  }, [hasTransforms, field.id]);
  const previews = useSampleResults(({ transformPreviews }) =>
    transformPreviews?.rowId === field.id ? transformPreviews.steps : undefined,
  );
  const isMember = field.columnIndex === undefined && field.keyPartIndex === undefined;
  const saveTransforms = (newTransforms: Transform[]) =>
    changeFields(editor, [field], { transforms: newTransforms.length > 0 ? newTransforms : undefined });
  function addTransform(transform: Transform) {
    saveTransforms([...transforms, transform]);
    useEditorView.setState({ addedTransformIndex: transforms.length });
  }
  return (
    <section className="field-section">
      <div className="row">
        <h3 className="section-label grow">{t('editor.transforms')}</h3>
        <Menu
          trigger={
            <Button variant="quiet" size="small" icon={Plus} aria-label={t('editor.transform.add')}>
              {t('editor.add')}
            </Button>
          }
        >
          {TRANSFORM_GROUPS.map((kinds, groupIndex) => (
            <Fragment key={groupIndex}>
              {groupIndex > 0 && <Separator />}
              {kinds.map((kind) => (
                <MenuItem
                  key={kind}
                  isDisabled={isMember && kind !== 'parseDate' && needsOwnColumn(createTransform(kind, field))}
                  onAction={() => addTransform(createTransform(kind, field))}
                >
                  {t(`editor.transform.${kind}`)}
                </MenuItem>
              ))}
            </Fragment>
          ))}
        </Menu>
      </div>
      {!hasTransforms && <p className="field-hint">{t('editor.transforms.help')}</p>}
      {transforms.map((transform, index) => (
        <TransformCard
          key={`${index} ${getTransformKind(transform)}`}
          index={index}
          transform={transform}
          preview={previews?.[index]}
          onChange={(changedTransform) => saveTransforms(transforms.with(index, changedTransform))}
          onMoveUp={
            index > 0
              ? () => saveTransforms(transforms.toSpliced(index - 1, 2, transform, transforms[index - 1]!))
              : undefined
          }
          onRemove={() => saveTransforms(transforms.toSpliced(index, 1))}
        />
      ))}
    </section>
  );
}

interface TransformCardProps {
  index: number;
  transform: Transform;
  preview?: TransformPreview;
  onChange: (transform: Transform) => void;
  onMoveUp?: () => void;
  onRemove: () => void;
}

function TransformCard({ index, transform, preview, onChange, onMoveUp, onRemove }: TransformCardProps) {
  const t = useT();
  const [draft, setDraft] = useState<Transform>();
  const cardRef = useRef<HTMLDivElement>(null);
  const isAdded = useEditorView((view) => view.addedTransformIndex === index);
  useEffect(() => {
    if (!isAdded) return;
    cardRef.current?.scrollIntoView({ block: 'nearest' });
    // The examples add to the height of the card, so it is scrolled again when they arrive.
    if (preview) useEditorView.setState({ addedTransformIndex: undefined });
  }, [isAdded, preview]);
  const kind = getTransformKind(transform);
  const name = t(`editor.transform.${kind}`);
  return (
    <div ref={cardRef} className="transform" role="group" aria-label={name}>
      <div className="transform-heading">
        <h4 className="grow">{name}</h4>
        {onMoveUp && (
          <IconButton size="small" icon={ArrowUp} label={t('editor.transform.earlier')} onPress={onMoveUp} />
        )}
        <IconButton size="small" icon={X} label={t('editor.transform.remove')} onPress={onRemove} />
      </div>
      <p className="field-hint">{t(`editor.transform.${kind}.help`)}</p>
      <TransformArguments transform={transform} preview={preview} onChange={onChange} onDraftChange={setDraft} />
      {preview && <TransformExamples preview={preview} draft={draft} />}
    </div>
  );
}

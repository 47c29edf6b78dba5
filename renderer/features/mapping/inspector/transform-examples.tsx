import { ArrowRight } from 'lucide-react';
import { previewDraftTransform, type TransformPreview } from '#shared/mapping/sample/preview-transforms.ts';
import type { Transform } from '#shared/model/job.ts';
import { useEditor } from '#renderer/state/mapping/editor-context.ts';
import { useT } from '#renderer/ui/localization.ts';

function ExampleValue({ text }: { text: string | null }) {
  const t = useT();
  if (!text)
    return <i className="faint">{t(text === null ? 'editor.preview.nullValue' : 'editor.preview.emptyValue')}</i>;
  return <span title={text}>{text}</span>;
}

/** Shows sampled values before and after a transform. While an argument is being typed, they show its `draft`. */
export function TransformExamples({ preview, draft }: { preview: TransformPreview; draft?: Transform }) {
  const t = useT();
  const { timezone } = useEditor().mapping;
  const { valueCount, changedCount, rejectedCount } = preview;
  const examples = draft ? previewDraftTransform(preview, draft, timezone) : preview.examples;
  if (examples.length === 0) return <p className="field-hint">{t('editor.transform.noValues')}</p>;
  return (
    <>
      <ul className="transform-examples mono" aria-label={t('editor.transform.examples')}>
        {examples.map(({ before, after, problem }, index) => (
          <li key={index}>
            <ExampleValue text={before} />
            <span className="transform-result">
              <ArrowRight role="img" aria-hidden={false} aria-label={t('editor.transform.becomes')} />
              {problem ? (
                <span className="toned" data-tone="danger" title={t(problem)}>
                  {t('editor.preview.rejected')}
                </span>
              ) : (
                <ExampleValue text={after} />
              )}
            </span>
          </li>
        ))}
      </ul>
      {!draft && (
        <p className="field-hint">
          {t('editor.transform.changed', { changed: changedCount, total: valueCount })}{' '}
          {rejectedCount > 0 && (
            <span className="toned" data-tone="danger">
              {t('editor.transform.rejected', { rejected: rejectedCount })}
            </span>
          )}
        </p>
      )}
    </>
  );
}

import { ListPlus, X } from 'lucide-react';
import { escapeParameters } from '#shared/job/parameters.ts';
import type { Transform } from '#shared/model/job.ts';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { DraftField } from '#renderer/ui/draft-field.tsx';
import { useT } from '#renderer/ui/localization.ts';
import { Select } from '#renderer/ui/select.tsx';

type Lookup = Extract<Transform, { lookup: unknown }>;

/** The value of `else` for each choice of what a miss does. */
const FALLBACKS = { reject: undefined, null: null, text: '' };

interface LookupEditorProps {
  transform: Lookup;
  /** The first distinct values of the sample. */
  sampledValues: string[];
  onChange: (transform: Lookup) => void;
}

export function LookupEditor({ transform, sampledValues, onChange }: LookupEditorProps) {
  const t = useT();
  const entries = Object.entries(transform.lookup);
  const saveEntries = (newEntries: typeof entries) =>
    onChange({ ...transform, lookup: Object.fromEntries(newEntries) });
  const isListed = (value: string) => Object.hasOwn(transform.lookup, value);
  const validateKey = (value: string) => ({ error: isListed(value) ? t('editor.lookup.duplicate') : undefined });
  const unlistedValues = sampledValues.map(escapeParameters).filter((value) => !isListed(value));
  const fallback = transform.else === undefined ? 'reject' : transform.else === null ? 'null' : 'text';
  return (
    <>
      <div className="lookup-table">
        <span className="field-label">{t('editor.lookup.value')}</span>
        <span className="field-label">{t('editor.lookup.result')}</span>
        {entries.map(([value, result], index) => (
          <div key={value} className="lookup-row">
            <DraftField
              mono
              aria-label={`${t('editor.lookup.value')} ${index + 1}`}
              placeholder={t('editor.preview.emptyValue')}
              value={value}
              validate={validateKey}
              onCommit={(text) => saveEntries(entries.with(index, [text, result]))}
            />
            <DraftField
              mono
              aria-label={t('editor.lookup.resultFor', { value })}
              placeholder={t(result === null ? 'editor.preview.nullValue' : 'editor.preview.emptyValue')}
              value={result ?? ''}
              onCommit={(text) => saveEntries(entries.with(index, [value, text]))}
            />
            <IconButton
              size="small"
              icon={X}
              label={t('editor.transform.removeItem', { item: value })}
              onPress={() => saveEntries(entries.toSpliced(index, 1))}
            />
          </div>
        ))}
        <div className="lookup-row">
          <DraftField
            mono
            aria-label={t('editor.transform.addValue')}
            placeholder={t('editor.transform.addValue')}
            value=""
            validate={validateKey}
            onCommit={(text) => saveEntries([...entries, [text, text]])}
          />
        </div>
      </div>
      {unlistedValues.length > 0 && (
        <Button
          size="small"
          icon={ListPlus}
          className="finding-fix"
          onPress={() => saveEntries([...entries, ...unlistedValues.map((value): [string, string] => [value, value])])}
        >
          {t('editor.lookup.addSampled', { total: unlistedValues.length })}
        </Button>
      )}
      <Select
        label={t('editor.lookup.else')}
        options={(['reject', 'null', 'text'] as const).map((id) => ({ id, label: t(`editor.lookup.else.${id}`) }))}
        value={fallback}
        onChange={(id) => onChange({ ...transform, else: FALLBACKS[id] })}
      />
      {fallback === 'text' && (
        <DraftField
          mono
          label={t('editor.lookup.elseText')}
          placeholder={t('editor.preview.emptyValue')}
          value={transform.else ?? ''}
          onCommit={(text) => onChange({ ...transform, else: text })}
        />
      )}
    </>
  );
}

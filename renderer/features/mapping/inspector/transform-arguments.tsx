import { escapeParameters, maskParameters } from '#shared/job/parameters.ts';
import { checkTransform } from '#shared/mapping/resolve/check-transforms.ts';
import type { TransformPreview } from '#shared/mapping/sample/preview-transforms.ts';
import { formatFieldName } from '#shared/mapping/source-tree.ts';
import { CAST_TYPES, type Transform } from '#shared/model/job.ts';
import { useEditor } from '#renderer/state/mapping/editor-context.ts';
import { Button } from '#renderer/ui/button.tsx';
import { DraftField } from '#renderer/ui/draft-field.tsx';
import { useT } from '#renderer/ui/localization.ts';
import { Select } from '#renderer/ui/select.tsx';
import { ListEditor } from './list-editor.tsx';
import { LookupEditor } from './lookup-editor.tsx';

const toOptions = <Id extends string>(ids: Iterable<Id>) => [...new Set(ids)].map((id) => ({ id, label: id }));

const DATE_PATTERNS = [
  ...['yyyy-MM-dd', 'yyyyMMdd', 'yyyy-MM', 'yyyy-MM-dd HH:mm:ss', 'yyyy/MM/dd', 'dd/MM/yyyy', 'MM/dd/yyyy'],
  ...['epoch_millis', 'epoch_second'],
];

/** Returns `items` with `item` at `index`, or without that index if `item` is undefined. */
const changeItem = <Item,>(items: Item[], index: number, item: Item | undefined) =>
  item === undefined ? items.toSpliced(index, 1) : items.toSpliced(index, 1, item);

interface TransformArgumentsProps {
  transform: Transform;
  preview?: TransformPreview;
  onChange: (transform: Transform) => void;
  /** Called with the transform that the text being typed would produce, and with undefined when editing ends. */
  onDraftChange: (transform: Transform | undefined) => void;
}

export function TransformArguments({ transform, preview, onChange, onDraftChange }: TransformArgumentsProps) {
  const t = useT();
  const { mapping } = useEditor();
  if (typeof transform === 'string') return null;

  /** Text with a parameter is checked by the mapping, after substitution. */
  function validateArgument(text: string, changedTransform: Transform) {
    const problem = maskParameters(text) === text ? checkTransform(changedTransform) : undefined;
    return { error: problem && t(problem) };
  }
  const getTextProps = (value: string, buildTransform: (text: string) => Transform) => ({
    mono: true,
    value,
    validate: (text: string) => validateArgument(text, buildTransform(text)),
    onDraftChange: (text: string | undefined) => onDraftChange(text === undefined ? undefined : buildTransform(text)),
    onCommit: (text: string) => onChange(buildTransform(text)),
  });
  const requireText = (text: string) => ({ error: text === '' ? t('editor.transform.required') : undefined });
  const emptyText = t('editor.preview.emptyValue');

  if ('cast' in transform)
    return (
      <Select
        mono
        label={t('editor.transform.castType')}
        options={toOptions(CAST_TYPES)}
        value={transform.cast}
        onChange={(cast) => onChange({ cast })}
      />
    );
  if ('hash' in transform)
    return (
      <Select
        mono
        label={t('editor.transform.algorithm')}
        options={toOptions(['sha256', 'md5'] as const)}
        value={transform.hash}
        onChange={(hash) => onChange({ hash })}
      />
    );
  if ('extract' in transform)
    return (
      <DraftField
        label={t('editor.transform.regex')}
        {...getTextProps(transform.extract, (extract) => ({ extract }))}
      />
    );
  if ('split' in transform)
    return (
      <DraftField
        label={t('editor.label.separator')}
        {...getTextProps(transform.split, (split) => ({ split }))}
        validate={requireText}
      />
    );
  if ('default' in transform)
    return (
      <DraftField
        label={t('editor.lookup.value')}
        placeholder={emptyText}
        {...getTextProps(transform.default, (text) => ({ default: text }))}
      />
    );
  if ('constant' in transform)
    return (
      <DraftField
        label={t('editor.lookup.value')}
        placeholder={emptyText}
        {...getTextProps(transform.constant, (constant) => ({ constant }))}
      />
    );
  if ('formatDate' in transform)
    return (
      <DraftField
        label={t('editor.transform.datePattern')}
        options={toOptions(DATE_PATTERNS)}
        {...getTextProps(transform.formatDate, (formatDate) => ({ formatDate }))}
      />
    );
  if ('lookup' in transform)
    return <LookupEditor transform={transform} sampledValues={preview?.inputs ?? []} onChange={onChange} />;
  if ('replace' in transform) {
    const [pattern = '', replacement = ''] = transform.replace;
    return (
      <>
        <DraftField
          label={t('editor.transform.regex')}
          {...getTextProps(pattern, (text) => ({ replace: [text, replacement] }))}
        />
        <DraftField
          label={t('editor.replaceWith')}
          placeholder={emptyText}
          {...getTextProps(replacement, (text) => ({ replace: [pattern, text] }))}
          validate={undefined}
        />
      </>
    );
  }
  if ('nullIf' in transform) {
    const buildTransform = (index: number, text: string | undefined) => ({
      nullIf: changeItem(transform.nullIf, index, text),
    });
    return (
      <ListEditor
        label={t('editor.lookup.value')}
        addLabel={t('editor.transform.addValue')}
        placeholder={emptyText}
        options={toOptions(preview?.inputs.filter(Boolean).map(escapeParameters) ?? [])}
        texts={transform.nullIf}
        onDraftChange={(index, text) => onDraftChange(text === undefined ? undefined : buildTransform(index, text))}
        onChange={(index, text) => onChange(buildTransform(index, text))}
      />
    );
  }
  if ('parseDate' in transform) {
    const patterns = [transform.parseDate].flat();
    function buildTransform(index: number, text: string | undefined): Transform {
      const newPatterns = changeItem(patterns, index, text);
      return { parseDate: newPatterns.length === 1 ? newPatterns[0]! : newPatterns };
    }
    return (
      <>
        <ListEditor
          label={t('editor.transform.datePattern')}
          addLabel={t('editor.transform.addPattern')}
          options={toOptions([...(preview?.datePatterns ?? []), ...DATE_PATTERNS])}
          texts={patterns}
          validate={(text) => validateArgument(text, { parseDate: text })}
          onDraftChange={(index, text) => onDraftChange(text === undefined ? undefined : buildTransform(index, text))}
          onChange={(index, text) => onChange(buildTransform(index, text))}
        />
        {preview && <DatePatternProposals patterns={patterns} preview={preview} onChange={onChange} />}
      </>
    );
  }
  const operandNames = mapping.fields
    .filter(({ sourceType, hasChildren }) => sourceType && !hasChildren)
    .map(({ from }) => escapeParameters(from));
  return (
    <>
      <ListEditor
        completesOnEnter
        label={t('editor.transform.appendedField')}
        addLabel={t('editor.transform.addField')}
        options={toOptions(operandNames)}
        texts={transform.concat.map(formatFieldName)}
        validate={requireText}
        onChange={(index, text) => onChange({ ...transform, concat: changeItem(transform.concat, index, text) })}
      />
      <DraftField
        mono
        label={t('editor.label.separator')}
        placeholder={emptyText}
        value={transform.separator ?? ''}
        onCommit={(text) => onChange({ ...transform, separator: text || undefined })}
      />
    </>
  );
}

/** Offers the patterns that fit the sample, if `patterns` reject values or the sample can be read in several ways. */
function DatePatternProposals({
  patterns,
  preview: { datePatterns = [], rejectedCount },
  onChange,
}: {
  patterns: string[];
  preview: TransformPreview;
  onChange: (transform: Transform) => void;
}) {
  const t = useT();
  const isAmbiguous = datePatterns.length > 1;
  const proposals = datePatterns.filter((pattern) => !patterns.includes(pattern));
  if (!isAmbiguous && rejectedCount === 0) return null;
  return (
    <>
      {isAmbiguous && (
        <p className="small toned" data-tone="warning">
          {t('editor.transform.ambiguousDates', { patterns: datePatterns.join(', ') })}
        </p>
      )}
      {proposals.map((format) => (
        <Button key={format} size="small" className="finding-fix" onPress={() => onChange({ parseDate: format })}>
          {t('mapping.fix.parse', { format })}
        </Button>
      ))}
    </>
  );
}

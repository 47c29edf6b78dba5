import { useDeferredValue, useMemo, useState } from 'react';
import { ARRAY_SHAPES, NAME_STYLES, OBJECT_SHAPES, type Rule } from '#shared/model/job.ts';
import { getInnermostElementType, formatTypeName } from '#shared/model/logical-type.ts';
import { formatRawValue } from '#renderer/state/job/raw-job.ts';
import { useEditor } from '#renderer/state/mapping/editor-context.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { TextField } from '#renderer/ui/field.tsx';
import { useT } from '#renderer/ui/localization.ts';
import { ComboBox, Select } from '#renderer/ui/select.tsx';
import { applyMappingEdits } from '../field-actions.ts';
import { formatSelectionCount } from '../format-selection.ts';
import { previewRuleMatches } from './rule-matching.ts';

const SHAPES = [...new Set([...OBJECT_SHAPES, ...ARRAY_SHAPES])];
const MAX_VISIBLE_NAMES = 6;

/** Adds or edits the rule at `index`, and shows a live count of the fields that it matches. */
export function RuleDialog({ index, onClose }: { index: number; onClose: () => void }) {
  const t = useT();
  const editor = useEditor();
  const existingRule = editor.job.rules?.[index];
  const [matchText, setMatchText] = useState(formatRawValue(existingRule?.match));
  const [changes, setChanges] = useState<Partial<Rule>>({});
  const updateRule = (newChanges: Partial<Rule>) => setChanges({ ...changes, ...newChanges });
  const rule = useMemo((): Rule => {
    const patterns = matchText
      .split(/[,，]/)
      .map((pattern) => pattern.trim())
      .filter(Boolean);
    return { ...existingRule, match: patterns.length > 1 ? patterns : (patterns[0] ?? '*'), ...changes };
  }, [existingRule, matchText, changes]);
  const deferredRule = useDeferredValue(rule);
  const matches = useMemo(() => previewRuleMatches(editor, deferredRule, index), [editor, deferredRule, index]);
  const sourceTypes = new Set(
    editor.mapping.fields.flatMap(({ sourceType, hasChildren }) =>
      sourceType && !hasChildren ? formatTypeName(getInnermostElementType(sourceType)) : [],
    ),
  );
  const toOptions = (ids: Iterable<string>) => [...ids].map((id) => ({ id, label: id }));
  const unchangedOption = { id: 'same', label: t('editor.unchanged') } as const;

  const { match: _match, ofType, ...effects } = rule;
  const isComplete =
    (/[^\s,，]/.test(matchText) || ofType !== undefined) && Object.values(effects).some((value) => value !== undefined);

  function saveRule() {
    if (!isComplete) return;
    // Writes only the changed keys, so that the other keys retain their comments and parameters.
    const changedValues = {
      ...changes,
      ...(matchText !== formatRawValue(existingRule?.match) && { match: rule.match }),
    };
    applyMappingEdits(
      editor,
      existingRule
        ? Object.entries(changedValues).map(([key, value]) => ({ path: ['rules', index, key], value }))
        : [{ path: ['rules', index], value: rule }],
    );
    onClose();
  }
  return (
    <Dialog
      title={t(existingRule ? 'editor.rule.edit' : 'editor.rule.add')}
      width={520}
      onClose={onClose}
      onSubmit={saveRule}
      footer={
        <>
          <Button onPress={onClose}>{t('ui.cancel')}</Button>
          <Button variant="primary" type="submit" isDisabled={!isComplete}>
            {t('editor.apply')}
          </Button>
        </>
      }
    >
      <div className="settings-grid">
        <TextField
          mono
          autoFocus
          label={t('editor.rule.match')}
          placeholder="http.*"
          value={matchText}
          onChange={setMatchText}
        />
        <ComboBox
          mono
          label={t('editor.rule.sourceType')}
          placeholder={t('editor.rule.anyType')}
          options={toOptions(sourceTypes)}
          value={rule.ofType ?? ''}
          onChange={(text) => updateRule({ ofType: text || undefined })}
        />
      </div>
      <p className="rule-matches truncate" role="status">
        <strong>{t('editor.rule.matches', { picked: formatSelectionCount(matches, t) })}</strong>{' '}
        <span className="mono muted">
          {matches
            .slice(0, MAX_VISIBLE_NAMES)
            .map(({ from }) => from)
            .join(', ')}
        </span>
      </p>
      <div className="settings-grid">
        <Select
          label={t('editor.column.include')}
          options={[
            unchangedOption,
            { id: 'include', label: t('editor.rule.include') },
            { id: 'skip', label: t('editor.rule.skip') },
          ]}
          value={rule.skip === undefined ? 'same' : rule.skip ? 'skip' : 'include'}
          onChange={(id) => updateRule({ skip: id === 'same' ? undefined : id === 'skip' })}
        />
        <Select
          label={t('editor.label.names')}
          options={[unchangedOption, ...NAME_STYLES.map((id) => ({ id, label: t(`editor.names.${id}`) }))]}
          value={rule.names ?? 'same'}
          onChange={(id) => updateRule({ names: id === 'same' ? undefined : id })}
        />
        <Select
          label={t('editor.label.shape')}
          options={[unchangedOption, ...SHAPES.map((id) => ({ id, label: t(`editor.shape.${id}`) }))]}
          value={rule.shape ?? 'same'}
          onChange={(id) => updateRule({ shape: id === 'same' ? undefined : id })}
        />
        <ComboBox
          mono
          label={t('editor.column.targetType')}
          placeholder={t('editor.unchanged')}
          options={toOptions(editor.dialect.typeNames)}
          value={rule.type ?? ''}
          onChange={(text) => updateRule({ type: text || undefined })}
        />
      </div>
      {!isComplete && <p className="field-hint">{t('editor.rule.incomplete')}</p>}
    </Dialog>
  );
}

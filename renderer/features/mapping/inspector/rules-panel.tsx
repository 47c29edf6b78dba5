import { ArrowUp, Pencil, Plus, Trash2 } from 'lucide-react';
import { useState } from 'react';
import type { Rule } from '#shared/model/job.ts';
import { useEditor } from '#renderer/state/mapping/editor-context.ts';
import { useEditorView } from '#renderer/state/mapping/view-store.ts';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { useT, type TranslateMessage } from '#renderer/ui/localization.ts';
import { applyMappingEdits } from '../field-actions.ts';
import { formatSelectionCount } from '../format-selection.ts';
import { RuleDialog } from './rule-dialog.tsx';
import { listRuleFields } from './rule-matching.ts';

function formatRuleEffects(
  { skip, shape, names, type, nulls, analyzer, encoding, transforms }: Rule,
  t: TranslateMessage,
): string {
  const effects = [
    skip !== undefined && t(skip ? 'editor.rule.skip' : 'editor.rule.include'),
    shape && t(`editor.shape.${shape}`),
    names && t(`editor.names.${names}`),
    type,
    nulls && `${t('editor.label.nulls')}: ${t(`editor.nulls.${nulls}`)}`,
    analyzer,
    encoding && t(`editor.encoding.${encoding}`),
    transforms && t('editor.transforms'),
  ];
  return effects.filter(Boolean).join(' · ');
}

export function RulesPanel() {
  const t = useT();
  const editor = useEditor();
  const { job, mapping } = editor;
  const rules = job.rules ?? [];
  const [editedRuleIndex, setEditedRuleIndex] = useState<number>();
  return (
    <div className="inspector-body stack">
      <ol className="rule-list">
        {rules.map((rule, index) => (
          <li key={index} className="rule">
            <div className="row">
              <span className="rule-number numeric">{index + 1}</span>
              <code className="truncate" title={[rule.match].flat().join(', ')}>
                {[rule.match].flat().join(', ')}
              </code>
              {rule.ofType && <span className="muted small">{t('editor.rule.ofType', { type: rule.ofType })}</span>}
            </div>
            <p>{formatRuleEffects(rule, t)}</p>
            <div className="rule-actions">
              <Button
                variant="link"
                size="small"
                onPress={() => useEditorView.setState({ search: `rule:${index + 1}` })}
              >
                {t('editor.rule.matches', { picked: formatSelectionCount(listRuleFields(mapping, index), t) })}
              </Button>
              {index > 0 && (
                <IconButton
                  size="small"
                  icon={ArrowUp}
                  label={t('editor.rule.earlier')}
                  onPress={() => applyMappingEdits(editor, [{ path: ['rules', index], moveTo: index - 1 }])}
                />
              )}
              <IconButton
                size="small"
                icon={Pencil}
                label={t('editor.rule.edit')}
                onPress={() => setEditedRuleIndex(index)}
              />
              <IconButton
                size="small"
                icon={Trash2}
                label={t('editor.rule.remove')}
                onPress={() => applyMappingEdits(editor, [{ path: ['rules', index], value: undefined }])}
              />
            </div>
          </li>
        ))}
      </ol>
      <Button icon={Plus} className="finding-fix" onPress={() => setEditedRuleIndex(rules.length)}>
        {t('editor.rule.add')}
      </Button>
      <p className="small faint">{t('editor.rules.text')}</p>
      {editedRuleIndex !== undefined && (
        <RuleDialog index={editedRuleIndex} onClose={() => setEditedRuleIndex(undefined)} />
      )}
    </div>
  );
}

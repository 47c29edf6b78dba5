import { getLossCode } from '#shared/model/accepted-losses.ts';
import { setLossAccepted, useAcceptedLosses } from '#renderer/state/job/accepted-losses.ts';
import { selectField } from '#renderer/state/job/job-store.ts';
import { useEditor } from '#renderer/state/mapping/editor-context.ts';
import type { FieldRows } from '#renderer/state/mapping/field-rows.ts';
import { selectRows } from '#renderer/state/mapping/view-store.ts';
import { AcceptLoss } from '#renderer/ui/accept-loss.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { useT } from '#renderer/ui/localization.ts';
import { Notice } from '#renderer/ui/notice.tsx';
import { applyFixes } from '../field-actions.ts';

const TONES = { blocked: 'danger', warning: 'warning', note: 'neutral' } as const;
const MAX_VISIBLE_NAMES = 3;

/** Renders one finding or a group of equivalent findings, with an example value and the fix. */
export function FindingCard({ members, hasFieldLinks }: { members: FieldRows['findings']; hasFieldLinks?: boolean }) {
  const t = useT();
  const acceptedLosses = useAcceptedLosses();
  const editor = useEditor();
  const { severity, message, cause, field, example, fix } = members[0]!.finding;
  const lossCode = getLossCode(members[0]!.finding);
  const fields = [...new Set(members.flatMap(({ row }) => row?.field ?? []))];
  return (
    <Notice tone={TONES[severity]}>
      {hasFieldLinks && fields.length === 0 && field && <code>{field}</code>}
      {hasFieldLinks && fields.length > 0 && (
        <div className="finding-fields">
          {fields.slice(0, MAX_VISIBLE_NAMES).map(({ id, from }) => (
            <Button key={id} variant="link" size="small" onPress={() => selectField(from)}>
              <span className="truncate">{from}</span>
            </Button>
          ))}
          {fields.length > MAX_VISIBLE_NAMES && (
            <Button variant="link" size="small" onPress={() => selectRows(fields.map(({ id }) => id))}>
              {t('editor.andMore', { count: fields.length - MAX_VISIBLE_NAMES })}
            </Button>
          )}
        </div>
      )}
      <p>
        {t(message)} {cause && t(cause)}
      </p>
      {example && (
        <p className="finding-example">
          {example.value && <code>{example.value}</code>}{' '}
          {example.key !== undefined && <span className="muted">{t('editor.inRecord', { key: example.key })}</span>}
        </p>
      )}
      {fix && (
        <Button size="small" className="finding-fix" onPress={() => applyFixes(editor, members)}>
          {fields.length > 1 && fix.field
            ? t('editor.fixAll', { fix: t(fix.label), count: fields.length })
            : t(fix.label)}
        </Button>
      )}
      {lossCode && (
        <AcceptLoss code={lossCode} isAccepted={acceptedLosses.includes(lossCode)} onChange={setLossAccepted} />
      )}
    </Notice>
  );
}

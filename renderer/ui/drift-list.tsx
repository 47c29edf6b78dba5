import { LockKeyhole } from 'lucide-react';
import {
  type DriftFix,
  type FieldChange,
  formatChangedTypes,
  getChangeKind,
  type ReviewedChange,
  type SchemaDrift,
} from '#shared/model/drift.ts';
import { Badge } from './badge.tsx';
import { Button } from './button.tsx';
import { useT } from './localization.ts';
import './drift-list.css';

const MAX_VISIBLE_CHANGES = 200;
const TONES = { added: 'success', removed: 'danger', retyped: 'warning' } as const;

interface DriftListProps {
  drift: SchemaDrift<FieldChange & Partial<ReviewedChange>> & { lockFix?: DriftFix };
  onShowField?: (field: string) => void;
  /** Without `onFix`, no fix is offered. */
  onFix?: (fix: DriftFix) => void;
}

/** Lists the changes in a source's fields, each with its effect and its fixes if `drift` has them. */
export function DriftList({ drift: { changes, lockFix }, onShowField, onFix }: DriftListProps) {
  const t = useT();
  return (
    <>
      <ul className="drift-list" aria-label={t('editor.drift.list')}>
        {changes.slice(0, MAX_VISIBLE_CHANGES).map((change) => {
          const { field, effect, fixes = [] } = change;
          return (
            <li key={field}>
              <div className="drift-change">
                <Badge tone={TONES[getChangeKind(change)]}>{t(`drift.${getChangeKind(change)}`)}</Badge>{' '}
                {onShowField ? (
                  <button type="button" className="mono" onClick={() => onShowField(field)}>
                    {field}
                  </button>
                ) : (
                  <code>{field}</code>
                )}{' '}
                <code className="muted">{formatChangedTypes(change)}</code>
              </div>
              {effect && <p className="muted">{t(effect)}</p>}
              {onFix && fixes.length > 0 && (
                <div className="drift-fixes">
                  {fixes.map((fix) => (
                    <Button key={fix.label.code} size="small" onPress={() => onFix(fix)}>
                      {t(fix.label)}
                    </Button>
                  ))}
                </div>
              )}
            </li>
          );
        })}
        {changes.length > MAX_VISIBLE_CHANGES && (
          <li className="muted">{t('editor.andMore', { count: changes.length - MAX_VISIBLE_CHANGES })}</li>
        )}
      </ul>
      {onFix && lockFix && (
        <div className="drift-fixes">
          <Button size="small" icon={LockKeyhole} onPress={() => onFix(lockFix)}>
            {t(lockFix.label)}
          </Button>
          <span className="muted small">{t('drift.fix.lock.hint')}</span>
        </div>
      )}
    </>
  );
}

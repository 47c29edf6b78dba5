import { CircleCheck, CircleDashed, CircleX } from 'lucide-react';
import type { ConnectionReport } from '#shared/model/connection.ts';
import { Button } from '#renderer/ui/button.tsx';
import { useT } from '#renderer/ui/localization.ts';
import { ErrorPanel, Notice } from '#renderer/ui/notice.tsx';
import { useForm } from './form-fields.tsx';

const STATUS_STYLES = {
  passed: { Icon: CircleCheck, tone: 'success' },
  failed: { Icon: CircleX, tone: 'danger' },
  skipped: { Icon: CircleDashed, tone: 'neutral' },
};

export function TestReport({ report: { ok, steps, server, suggestedStaging } }: { report: ConnectionReport }) {
  const t = useT();
  const { form, updateForm } = useForm();
  const error = steps.find((step) => step.error)?.error;
  return (
    <>
      <ol className="test-steps" aria-label={t('connection.testSteps')}>
        {steps.map(({ step, status, note }) => {
          const { Icon, tone } = STATUS_STYLES[status];
          return (
            <li key={step} className="row" data-tone={tone}>
              <Icon className="toned" role="img" aria-hidden={false} aria-label={t(`connection.step.${status}`)} />
              <span className="test-step">{t(`connection.step.${step}`)}</span>
              {note && <span className="muted grow">{t(note)}</span>}
            </li>
          );
        })}
      </ol>
      {error && <ErrorPanel error={error} />}
      {ok && <Notice tone="success">{t('connection.works', { server: server ?? form.texts.url ?? '' })}</Notice>}
      {suggestedStaging && !form.texts.staging && (
        <Notice tone="info">
          <p>{t('connection.suggestedStaging', { staging: suggestedStaging })}</p>
          <div>
            <Button
              size="small"
              onPress={() =>
                updateForm((current) => ({ ...current, texts: { ...current.texts, staging: suggestedStaging } }))
              }
            >
              {t('connection.useStaging')}
            </Button>
          </div>
        </Notice>
      )}
    </>
  );
}

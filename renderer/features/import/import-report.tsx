import { ArrowRight } from 'lucide-react';
import { getDatasetName } from '#shared/connectors/spec-settings.ts';
import type { Job } from '#shared/model/job.ts';
import type { ScriptFinding, ScriptImport } from '#shared/model/script-import.ts';
import { Badge, type Tone } from '#renderer/ui/badge.tsx';
import { CodeBlock, Collapsible } from '#renderer/ui/collapsible.tsx';
import { useT } from '#renderer/ui/localization.ts';
import { Notice } from '#renderer/ui/notice.tsx';
import { StoreIcon } from '#renderer/ui/store-icon.tsx';

/** The tone of each status. The key order is the display order, with the statuses that require attention first. */
const TONES: Record<ScriptFinding['status'], Tone> = {
  unsupported: 'danger',
  misspelt: 'warning',
  duplicate: 'warning',
  ignored: 'warning',
  used: 'success',
  unneeded: 'neutral',
};
const STATUS_ORDER = Object.keys(TONES);
const MAX_VISIBLE_ROWS = 500;

function DatasetLabel({ spec }: { spec: Job['from' | 'to'] }) {
  const t = useT();
  const name = getDatasetName(spec) || undefined;
  return (
    <>
      <StoreIcon store={spec.store} />
      <span className="truncate">{name ?? t('import.query')}</span>
    </>
  );
}

export function ImportedJobs({ result: { jobs, invalidStatements } }: { result: ScriptImport }) {
  const t = useT();
  return (
    <>
      {invalidStatements.slice(0, MAX_VISIBLE_ROWS).map(({ line, reason }, index) => (
        <Notice key={index} tone="danger">
          {t('import.broken', { line, reason: t(reason) })}
        </Notice>
      ))}
      {jobs.length === 0 ? (
        <Notice tone="neutral">{t('import.none')}</Notice>
      ) : (
        <h3 className="section-label">{t('import.jobs')}</h3>
      )}
      <ol className="import-jobs" aria-label={t('import.jobs')}>
        {jobs.slice(0, MAX_VISIBLE_ROWS).map(({ name, job, text }) => (
          <li key={name}>
            <Collapsible
              title={
                <span className="row grow">
                  <strong className="truncate grow">{name}</strong>
                  <DatasetLabel spec={job.from} />
                  <ArrowRight aria-hidden />
                  <DatasetLabel spec={job.to} />
                  <Badge tone={job.unsupported ? 'danger' : 'neutral'}>
                    {job.unsupported ? t('import.blocked') : t(`editor.mode.${job.to.mode}`)}
                  </Badge>
                </span>
              }
            >
              <CodeBlock>{text}</CodeBlock>
            </Collapsible>
          </li>
        ))}
      </ol>
    </>
  );
}

export function ScriptReport({ result: { findings, skippedText } }: { result: ScriptImport }) {
  const t = useT();
  const sortedFindings = [...findings].sort(
    (left, right) => STATUS_ORDER.indexOf(left.status) - STATUS_ORDER.indexOf(right.status),
  );
  return (
    <>
      {sortedFindings.length > 0 && (
        <>
          <h3 className="section-label">{t('import.report')}</h3>
          <table className="data-table import-report" aria-label={t('import.report')}>
            <thead>
              <tr>
                <th>{t('import.column.line')}</th>
                <th>{t('import.column.status')}</th>
                <th>{t('import.column.subject')}</th>
              </tr>
            </thead>
            <tbody>
              {sortedFindings.slice(0, MAX_VISIBLE_ROWS).map(({ line, status, subject, message }, index) => (
                <tr key={index}>
                  <td className="faint">{line}</td>
                  <td>
                    <Badge tone={TONES[status]}>{t(`import.status.${status}`)}</Badge>
                  </td>
                  <td>
                    <span className="mono">{subject}</span> <span className="muted">{t(message)}</span>
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        </>
      )}
      {sortedFindings.length > MAX_VISIBLE_ROWS && (
        <p className="faint">{t('import.more', { limit: MAX_VISIBLE_ROWS })}</p>
      )}
      {skippedText.length > 0 && (
        <Collapsible title={t('import.skipped-text')}>
          <CodeBlock>{skippedText.map(({ line, text }) => `${line}: ${text}`).join('\n')}</CodeBlock>
        </Collapsible>
      )}
    </>
  );
}

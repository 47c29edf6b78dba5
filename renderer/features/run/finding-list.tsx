import type { ReactNode } from 'react';
import { formatFinding } from '#shared/i18n/format-finding.ts';
import type { Finding } from '#shared/model/finding.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Collapsible } from '#renderer/ui/collapsible.tsx';
import { useT } from '#renderer/ui/localization.ts';
import { Notice } from '#renderer/ui/notice.tsx';

const TONES = { blocked: 'danger', warning: 'warning', note: 'neutral' } as const;
const MAX_EXPANDED_FINDINGS = 3;
const MAX_RENDERED_FINDINGS = 200;

interface FindingListProps {
  findings: Finding[];
  onShowField: (field: string) => void;
  /** Renders the control for a blocker that the job can accept under `code`. */
  renderAcceptAction?: (code: string) => ReactNode;
}

/**
 * Renders one notice for each severity, most severe first. Findings after the first `MAX_EXPANDED_FINDINGS` are
 * collapsed.
 */
export function FindingList({ findings, onShowField, renderAcceptAction }: FindingListProps) {
  const t = useT();
  const renderFinding = ({ message, field, cause, loss }: Finding, index: number) => (
    <div key={index} className="finding">
      <div className="grow finding-body">
        <p>{formatFinding({ message, field, cause }, t)}</p>
        {loss === 'unaccepted' && renderAcceptAction?.(message.code)}
      </div>
      {field !== undefined && (
        <Button variant="link" size="small" onPress={() => onShowField(field)}>
          {t('runs.showField')}
        </Button>
      )}
    </div>
  );
  return (['blocked', 'warning', 'note'] as const).map((severity) => {
    const severityFindings = findings.filter((finding) => finding.severity === severity);
    if (severityFindings.length === 0) return null;
    return (
      <Notice key={severity} tone={TONES[severity]}>
        {severityFindings.slice(0, MAX_EXPANDED_FINDINGS).map(renderFinding)}
        {severityFindings.length > MAX_EXPANDED_FINDINGS && (
          <Collapsible title={t('catalog.more', { count: severityFindings.length - MAX_EXPANDED_FINDINGS })}>
            {severityFindings.slice(MAX_EXPANDED_FINDINGS, MAX_RENDERED_FINDINGS).map(renderFinding)}
          </Collapsible>
        )}
      </Notice>
    );
  });
}

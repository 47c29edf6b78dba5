import { CircleCheck, CircleX, Info, RotateCw, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ErrorRecord } from '#shared/model/errors.ts';
import type { Tone } from './badge.tsx';
import { Button } from './button.tsx';
import { CodeBlock, Collapsible } from './collapsible.tsx';
import { useT } from './localization.ts';
import './status.css';

const ICONS = {
  neutral: Info,
  accent: Info,
  info: Info,
  success: CircleCheck,
  warning: TriangleAlert,
  danger: CircleX,
};

export function Notice({ tone, children }: { tone: Tone; children: ReactNode }) {
  const Icon = ICONS[tone];
  return (
    <div className="notice" data-tone={tone} role={tone === 'danger' ? 'alert' : undefined}>
      <Icon aria-hidden />
      <div className="stack">{children}</div>
    </div>
  );
}

interface ErrorPanelProps {
  error: ErrorRecord;
  /** The name of the operation that failed, if the surrounding view does not identify it. */
  heading?: string;
  onRetry?: () => void;
  /** Additional action buttons. */
  children?: ReactNode;
}

/** Shows the message of `error`, with the server's original response in a collapsible section. */
export function ErrorPanel({ error, heading, onRetry, children }: ErrorPanelProps) {
  const t = useT();
  return (
    <Notice tone="danger">
      <p>
        {heading && <strong>{heading} </strong>}
        {t(error)}
      </p>
      {error.detail && (
        <Collapsible title={t(error.code === 'error.unexpected' ? 'ui.details' : 'ui.serverWords')}>
          <CodeBlock>{error.detail}</CodeBlock>
        </Collapsible>
      )}
      {(onRetry || children) && (
        <div className="row">
          {onRetry && (
            <Button size="small" icon={RotateCw} onPress={onRetry}>
              {t('ui.retry')}
            </Button>
          )}
          {children}
        </div>
      )}
    </Notice>
  );
}

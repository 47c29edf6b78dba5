import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { CodeBlock } from './collapsible.tsx';
import { Spinner } from './spinner.tsx';
import './status.css';

interface EmptyStateProps {
  /** The value `busy` renders a spinner and gives the element the role `status`. */
  icon: LucideIcon | 'busy';
  title: string;
  text?: ReactNode;
  /** The server's log output for a pending request. */
  log?: string;
  /** Action buttons, rendered below the text. */
  children?: ReactNode;
}

/** A placeholder for a pane that is empty or still loading. */
export function EmptyState({ icon: Icon, title, text, log, children }: EmptyStateProps) {
  return (
    <div className="empty-state" role={Icon === 'busy' ? 'status' : undefined}>
      <span className="empty-state-icon">{Icon === 'busy' ? <Spinner /> : <Icon aria-hidden />}</span>
      <strong>{title}</strong>
      {text && <p>{text}</p>}
      {log && <CodeBlock>{log}</CodeBlock>}
      {children && <div className="row">{children}</div>}
    </div>
  );
}

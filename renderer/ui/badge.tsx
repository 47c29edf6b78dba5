import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import './status.css';

export type Tone = 'neutral' | 'accent' | 'success' | 'info' | 'warning' | 'danger';

interface BadgeProps {
  tone?: Tone;
  icon?: LucideIcon;
  title?: string;
  children: ReactNode;
}

export function Badge({ tone = 'neutral', icon: Icon, title, children }: BadgeProps) {
  return (
    <span className="badge" data-tone={tone} title={title}>
      {Icon && <Icon aria-hidden />}
      {children}
    </span>
  );
}

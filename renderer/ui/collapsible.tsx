import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button, Disclosure, DisclosurePanel } from 'react-aria-components';
import './status.css';

/** A section that expands or collapses when its `title` is pressed. */
export function Collapsible({
  title,
  defaultExpanded,
  children,
}: {
  title: ReactNode;
  defaultExpanded?: boolean;
  children: ReactNode;
}) {
  return (
    <Disclosure defaultExpanded={defaultExpanded}>
      <Button slot="trigger" className="collapsible-trigger">
        <ChevronRight aria-hidden />
        {title}
      </Button>
      <DisclosurePanel>
        <div className="collapsible-body stack">{children}</div>
      </DisclosurePanel>
    </Disclosure>
  );
}

/** Renders preformatted text, such as a log. It is focusable, so that it can be scrolled with the keyboard. */
export function CodeBlock({ children }: { children: string }) {
  return (
    <pre className="code-block" tabIndex={0}>
      {children}
    </pre>
  );
}

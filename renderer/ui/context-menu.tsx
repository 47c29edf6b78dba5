import { type ReactNode, type SyntheticEvent, useRef, useState } from 'react';
import { Menu as AriaMenu, Popover } from 'react-aria-components';
import './overlay.css';

interface ContextMenuProps {
  /** The accessible name of the menu. */
  label: string;
  /**
   * Called once when the menu is requested, so it may also select the row. `target` is the clicked element, or the
   * focused element for a keyboard request. Returns `MenuItem` and `Separator` elements, or undefined for no menu.
   */
  getItems: (target: Element) => ReactNode;
  children: ReactNode;
}

/** Returns the element that has the keyboard focus, following `aria-activedescendant`. */
const getFocusedElement = (element: Element): Element =>
  document.getElementById(element.getAttribute('aria-activedescendant') ?? '') ?? element;

/**
 * Adds one context menu to all descendants of `children`, without affecting their layout. It opens on a right click,
 * the Menu key or Shift+F10, and restores the focus when it closes.
 */
export function ContextMenu({ label, getItems, children }: ContextMenuProps) {
  const regionRef = useRef<HTMLDivElement>(null);
  const [menu, setMenu] = useState<{ items: ReactNode; anchorRect: DOMRect }>();
  const closeMenu = () => setMenu(undefined);

  function openMenu(event: SyntheticEvent, pointerRect?: DOMRect): void {
    const eventTarget = event.target as Element;
    // React events bubble through portals, and a text input keeps the platform's editing menu.
    if (!event.currentTarget.contains(eventTarget) || eventTarget.matches('textarea, input:not([type=checkbox])'))
      return;
    const target = pointerRect ? eventTarget : getFocusedElement(eventTarget);
    const items = getItems(target);
    if (!items) return;
    event.preventDefault();
    event.stopPropagation();
    setMenu({ items, anchorRect: pointerRect ?? target.getBoundingClientRect() });
  }

  return (
    <>
      <div
        ref={regionRef}
        className="context-menu-region"
        // `button` is -1 for an event from the Menu key.
        onContextMenu={(event) =>
          openMenu(event, event.button < 0 ? undefined : new DOMRect(event.clientX, event.clientY))
        }
        onKeyDownCapture={(event) => event.shiftKey && event.key === 'F10' && openMenu(event)}
      >
        {children}
      </div>
      {menu && (
        <Popover
          isOpen
          className="popover"
          aria-label={label}
          placement="bottom start"
          offset={2}
          triggerRef={regionRef}
          getTargetRect={() => menu.anchorRect}
          onOpenChange={closeMenu}
        >
          <AriaMenu className="option-list" aria-label={label} autoFocus="first" shouldFocusWrap onClose={closeMenu}>
            {menu.items}
          </AriaMenu>
        </Popover>
      )}
    </>
  );
}

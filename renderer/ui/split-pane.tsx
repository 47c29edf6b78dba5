import { type ReactNode, useEffect } from 'react';
import { Group, Panel, Separator, useDefaultLayout, usePanelRef } from 'react-resizable-panels';
import { useT } from './localization.ts';
import './split.css';

interface SplitPaneProps {
  /** The storage key under which the user's pane size is persisted. */
  id: string;
  /** The position of `pane`. `children` fill the remaining space. */
  side: 'left' | 'right' | 'bottom';
  pane: ReactNode;
  /** The initial size of `pane` in pixels. `minSize` is its minimum size. */
  size: number;
  minSize: number;
  /** The size of `pane` in a small window, unless the user has resized it. Defaults to `minSize`. */
  compactSize?: number;
  children: ReactNode;
}

const NARROW_WINDOW_QUERY = matchMedia('(width < 1200px)');
const SHORT_WINDOW_QUERY = matchMedia('(height < 680px)');

/** Renders two resizable panes that fill their parent, separated by a drag handle. */
export function SplitPane({ id, side, pane, size, minSize, compactSize = minSize, children }: SplitPaneProps) {
  const t = useT();
  const compactQuery = side === 'bottom' ? SHORT_WINDOW_QUERY : NARROW_WINDOW_QUERY;
  const { defaultLayout, onLayoutChanged } = useDefaultLayout({ id, onlySaveAfterUserInteractions: true });
  const panelRef = usePanelRef();
  useEffect(() => {
    function applyDefaultSize() {
      const [oldDefaultSize, newDefaultSize] = compactQuery.matches ? [size, compactSize] : [compactSize, size];
      if (Math.abs((panelRef.current?.getSize().inPixels ?? 0) - oldDefaultSize) < 2)
        panelRef.current?.resize(newDefaultSize);
    }
    // Waits two frames, because the panels observe the new window size later than the media query does.
    const onChange = () => requestAnimationFrame(() => requestAnimationFrame(applyDefaultSize));
    compactQuery.addEventListener('change', onChange);
    return () => compactQuery.removeEventListener('change', onChange);
  }, [panelRef, size, compactSize, compactQuery]);
  const sidePanel = (
    <Panel
      id={`${id}-side`}
      panelRef={panelRef}
      defaultSize={compactQuery.matches ? compactSize : size}
      minSize={minSize}
      groupResizeBehavior="preserve-pixel-size"
    >
      {pane}
    </Panel>
  );
  const mainPanel = (
    <Panel id={`${id}-main`} minSize="30%">
      {children}
    </Panel>
  );
  return (
    <Group
      id={id}
      orientation={side === 'bottom' ? 'vertical' : 'horizontal'}
      defaultLayout={defaultLayout}
      onLayoutChanged={onLayoutChanged}
    >
      {side === 'left' ? sidePanel : mainPanel}
      <Separator className="split-handle" aria-label={t('ui.resize')} />
      {side === 'left' ? mainPanel : sidePanel}
    </Group>
  );
}

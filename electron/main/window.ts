import { join } from 'node:path';
import { BrowserWindow, nativeTheme, type Rectangle, screen } from 'electron';
import { CHANNELS } from '#shared/rpc/channels.ts';
import type { Events } from '#shared/rpc/contract.ts';
import { PAGE_URL, serveAppPage } from './app-page.ts';
import type { Settings } from './settings.ts';

export type SendEvent = <Name extends keyof Events>(name: Name, event: Events[Name]) => void;

export function openWindow(settings: Settings): BrowserWindow {
  const { width, height } = screen.getPrimaryDisplay().workAreaSize;
  const { bounds, maximized } = settings.placement ?? {};
  const window = new BrowserWindow({
    ...(bounds && isOnScreen(bounds) ? bounds : { width: Math.min(width, 1440), height: Math.min(height, 900) }),
    minWidth: 1000,
    minHeight: 600,
    title: 'Forager',
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#17191c' : '#ffffff',
    webPreferences: {
      preload: join(import.meta.dirname, 'preload.cjs'),
      sandbox: true,
      contextIsolation: true,
      spellcheck: false,
    },
  });
  if (maximized) window.maximize();
  window.on('close', () =>
    settings.savePlacement({ bounds: window.getNormalBounds(), maximized: window.isMaximized() }),
  );

  const { webContents } = window;
  webContents.on('will-navigate', (event) => event.preventDefault());
  // Runs continue in their own processes, and the reloaded page receives their next progress event.
  webContents.on('render-process-gone', (_event, { reason }) => /crashed|oom/.test(reason) && webContents.reload());
  webContents.setWindowOpenHandler(() => ({ action: 'deny' }));
  webContents.session.setPermissionRequestHandler((_contents, _permission, callback) => callback(false));

  serveAppPage();
  void window.loadURL(PAGE_URL);
  return window;
}

/** Returns whether `bounds` overlaps a display. The display that the window last used may be disconnected. */
function isOnScreen(bounds: Rectangle): boolean {
  const workArea = screen.getDisplayMatching(bounds).workArea;
  const overlapsOnAxis = (start: 'x' | 'y', size: 'width' | 'height') =>
    bounds[start] < workArea[start] + workArea[size] && workArea[start] < bounds[start] + bounds[size];
  return overlapsOnAxis('x', 'width') && overlapsOnAxis('y', 'height');
}

export function createEventSender(window: BrowserWindow): SendEvent {
  return (name, event) => {
    if (!window.isDestroyed()) window.webContents.send(CHANNELS.getEventChannel(name), event);
  };
}

export function focusWindow(window: BrowserWindow): void {
  if (window.isMinimized()) window.restore();
  window.focus();
}

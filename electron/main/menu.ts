import { app, Menu, type MenuItemConstructorOptions as MenuItem } from 'electron';
import type { MessageCode } from '#shared/i18n/message.ts';
import { type Command, SHORTCUTS } from '#shared/rpc/commands.ts';
import { LANGUAGE_NAMES, type Preferences, THEMES } from '#shared/rpc/preferences.ts';
import type { Settings } from './settings.ts';
import type { SendEvent } from './window.ts';

const separator: MenuItem = { type: 'separator' };

export function installMenu(settings: Settings, sendEvent: SendEvent): void {
  const t = settings.translate;
  const isMac = process.platform === 'darwin';
  // The page handles the shortcuts, because only the page can determine whether a text field or a dialog has the focus.
  const createCommandItem = (name: Command): MenuItem => ({
    label: t(`menu.${name}`),
    accelerator: `CmdOrCtrl+${SHORTCUTS[name]}`,
    registerAccelerator: false,
    click: () => sendEvent('command', name),
  });
  const createRoleItem = (name: MenuItem['role'], label: MessageCode): MenuItem => ({ role: name, label: t(label) });
  const createRadioItem = <Key extends keyof Preferences>(
    key: Key,
    value: Preferences[Key],
    label: string,
  ): MenuItem => ({
    label,
    type: 'radio',
    checked: settings.preferences[key] === value,
    click: () => settings.setPreferences({ ...settings.preferences, [key]: value }),
  });

  app.setAboutPanelOptions({ applicationName: 'Forager', applicationVersion: app.getVersion() });
  const template: MenuItem[] = [
    ...(isMac ? [{ role: 'appMenu' } as const] : []),
    {
      label: t('menu.file'),
      submenu: [
        createCommandItem('newConnection'),
        createCommandItem('open'),
        createCommandItem('openData'),
        createCommandItem('import'),
        separator,
        createCommandItem('save'),
        createCommandItem('saveAs'),
        createCommandItem('closeJob'),
        separator,
        createCommandItem('run'),
        ...(isMac ? [] : [separator, createRoleItem('quit', 'menu.quit')]),
      ],
    },
    {
      label: t('menu.edit'),
      submenu: [
        createCommandItem('undo'),
        createCommandItem('redo'),
        separator,
        createRoleItem('cut', 'menu.cut'),
        createRoleItem('copy', 'menu.copy'),
        createRoleItem('paste', 'menu.paste'),
        createRoleItem('selectAll', 'menu.selectAll'),
      ],
    },
    {
      label: t('menu.view'),
      submenu: [
        createCommandItem('nextJob'),
        createCommandItem('previousJob'),
        createCommandItem('history'),
        separator,
        {
          label: t('menu.theme'),
          submenu: THEMES.map((theme) => createRadioItem('theme', theme, t(`menu.theme.${theme}`))),
        },
        {
          label: t('menu.language'),
          submenu: LANGUAGE_NAMES.map(([code, name]) => createRadioItem('language', code, name)),
        },
        separator,
        createRoleItem('zoomIn', 'menu.zoomIn'),
        createRoleItem('zoomOut', 'menu.zoomOut'),
        createRoleItem('resetZoom', 'menu.resetZoom'),
        createRoleItem('togglefullscreen', 'menu.fullScreen'),
      ],
    },
    isMac
      ? createRoleItem('windowMenu', 'menu.window')
      : { label: t('menu.help'), submenu: [createRoleItem('about', 'menu.about')] },
  ];
  Menu.setApplicationMenu(Menu.buildFromTemplate(template));
}

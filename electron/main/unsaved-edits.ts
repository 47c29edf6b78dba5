import { type BrowserWindow, dialog } from 'electron';
import type { Settings } from './settings.ts';

/** Shows a confirmation before the window closes with edits that could not be saved. */
export class UnsavedEdits {
  /** The page's explanation of why the edits are not saved. Undefined if there are no unsaved edits. */
  reason: string | undefined;

  constructor(window: BrowserWindow, settings: Settings) {
    const confirmClose = async () => {
      const t = settings.translate;
      const { response } = await dialog.showMessageBox(window, {
        type: 'warning',
        message: t('jobs.leaveTitle'),
        detail: this.reason,
        buttons: [t('ui.back'), t('jobs.leave')],
        defaultId: 0,
        cancelId: 0,
      });
      if (response === 0) return;
      this.reason = undefined;
      window.close();
    };
    window.on('close', (event) => {
      if (this.reason === undefined) return;
      event.preventDefault();
      void confirmClose();
    });
  }
}

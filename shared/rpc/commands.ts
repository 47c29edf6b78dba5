/**
 * The commands that the native menu sends to the renderer, and their shortcuts. Each shortcut also requires Ctrl, or
 * Command on macOS.
 */
export const SHORTCUTS = {
  newConnection: 'N',
  open: 'O',
  openData: 'Shift+D',
  import: 'Shift+O',
  save: 'S',
  saveAs: 'Shift+S',
  closeJob: 'W',
  undo: 'Z',
  redo: 'Shift+Z',
  run: 'R',
  nextJob: 'PageDown',
  previousJob: 'PageUp',
  history: 'Shift+H',
} as const;

export type Command = keyof typeof SHORTCUTS;

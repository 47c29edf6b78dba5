import { contextBridge, ipcRenderer, webUtils } from 'electron';
import { CHANNELS } from '#shared/rpc/channels.ts';
import type { Bridge } from '#shared/rpc/contract.ts';

// Removes the listener limit, because every pending call has its own `activity` listener.
ipcRenderer.setMaxListeners(0);

const bridge: Bridge = {
  call: (id, method, input) => ipcRenderer.invoke(CHANNELS.call, id, method, input),
  cancel: (id) => ipcRenderer.send(CHANNELS.cancel, id),
  on(name, listener) {
    const relayEvent = (_: unknown, event: Parameters<typeof listener>[0]) => listener(event);
    ipcRenderer.on(CHANNELS.getEventChannel(name), relayEvent);
    return () => void ipcRenderer.off(CHANNELS.getEventChannel(name), relayEvent);
  },
  // Only a file that the user actually dropped has a path, so the page cannot supply an arbitrary path.
  openDropped: (file) => ipcRenderer.send(CHANNELS.dropped, webUtils.getPathForFile(file)),
};

contextBridge.exposeInMainWorld('forager', bridge);

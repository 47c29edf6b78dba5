/** The IPC channel names. They are separate from the contract so that the preload script does not load its schemas. */
export const CHANNELS = {
  call: 'call',
  cancel: 'cancel',
  dropped: 'dropped',
  getEventChannel: (name: string) => `event:${name}`,
};

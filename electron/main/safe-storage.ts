import type { SafeStorage } from 'electron';

export type AsyncSafeStorage = Omit<SafeStorage, 'setUsePlainTextEncryption'>;

/** The synchronous `safeStorage` of Electron 41, which the tests run on where the current Electron cannot be downloaded. */
interface SyncSafeStorage extends Pick<SafeStorage, 'getSelectedStorageBackend'> {
  isEncryptionAvailable(): boolean;
  encryptString(plainText: string): Buffer;
  decryptString(encrypted: Buffer): string;
}

/**
 * Returns `storage` itself if it has the asynchronous methods, and otherwise an adapter over the synchronous methods.
 */
export function toAsyncSafeStorage(storage: SafeStorage | SyncSafeStorage): AsyncSafeStorage {
  if ('encryptStringAsync' in storage) return storage;
  return {
    getSelectedStorageBackend: () => storage.getSelectedStorageBackend(),
    isAsyncEncryptionAvailable: () => Promise.resolve(storage.isEncryptionAvailable()),
    encryptStringAsync: (plainText) => Promise.resolve(storage.encryptString(plainText)),
    decryptStringAsync: (encrypted) =>
      Promise.resolve({ result: storage.decryptString(encrypted), shouldReEncrypt: false }),
  };
}

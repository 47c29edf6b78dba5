import pLimit from 'p-limit';
import type { Connection, SecretName } from '#shared/model/connection.ts';
import { ForagerError } from '#shared/model/errors.ts';
import { type EncryptedSecret, secretsFormat } from '../persistence/formats/settings.ts';
import { readVersionedFile, writeVersionedFile } from '../persistence/versioned-file.ts';
import type { SecretStore } from '../service/service.ts';
import type { AsyncSafeStorage } from './safe-storage.ts';
import type { SecretPrompts } from './secret-prompts.ts';

/**
 * Stores secrets with the operating system's encryption. If encryption is unavailable, stores the secrets in memory
 * until the app exits.
 */
export class Keychain implements SecretStore {
  readonly #file: string;
  readonly #storage: AsyncSafeStorage;
  readonly #prompts: SecretPrompts;
  readonly #secretsInMemory = new Map<string, Partial<Record<SecretName, string>>>();
  readonly #runExclusive = pLimit(1);

  constructor(file: string, storage: AsyncSafeStorage, prompts: SecretPrompts) {
    this.#file = file;
    this.#storage = storage;
    this.#prompts = prompts;
  }

  /** Returns false on Linux without a desktop keyring, where the `basic_text` backend uses a hard-coded password. */
  async canEncrypt(): Promise<boolean> {
    if (!(await this.#storage.isAsyncEncryptionAvailable())) return false;
    return process.platform !== 'linux' || this.#storage.getSelectedStorageBackend() !== 'basic_text';
  }

  async findSecret(connection: Connection, name: SecretName, allowPrompt: boolean): Promise<string | undefined> {
    const storedSecret =
      this.#secretsInMemory.get(connection.name)?.[name] ?? (await this.#decryptSecret(connection.name, name));
    return storedSecret ?? this.#prompts.getSecret(connection, name, allowPrompt);
  }

  async saveSecret(connectionName: string, name: SecretName, secret: string): Promise<'keychain' | 'ask'> {
    if (!(await this.canEncrypt())) {
      this.#secretsInMemory.set(connectionName, { ...this.#secretsInMemory.get(connectionName), [name]: secret });
      return 'ask';
    }
    const ciphertext = (await this.#storage.encryptStringAsync(secret)).toString('base64');
    await this.#updateSecrets((secrets) => [
      ...secrets.filter((entry) => entry.connection !== connectionName || entry.name !== name),
      { connection: connectionName, name, ciphertext },
    ]);
    return 'keychain';
  }

  async deleteSecrets(connectionName: string): Promise<void> {
    this.#secretsInMemory.delete(connectionName);
    this.#prompts.clearConnectionResponses(connectionName);
    if (!(await this.#readSecrets()).some((entry) => entry.connection === connectionName)) return;
    await this.#updateSecrets((secrets) => secrets.filter((entry) => entry.connection !== connectionName));
  }

  async #decryptSecret(connectionName: string, name: SecretName): Promise<string | undefined> {
    const encryptedSecret = (await this.#readSecrets()).find(
      (entry) => entry.connection === connectionName && entry.name === name,
    );
    try {
      return (
        encryptedSecret &&
        (await this.#storage.decryptStringAsync(Buffer.from(encryptedSecret.ciphertext, 'base64'))).result
      );
    } catch {
      // The keychain is locked, or the file was copied from another host. The caller prompts the user instead.
      return undefined;
    }
  }

  async #readSecrets(): Promise<EncryptedSecret[]> {
    try {
      return (await readVersionedFile(this.#file, secretsFormat))?.secrets ?? [];
    } catch {
      throw new ForagerError('fatal', 'secret.fileUnreadable', { file: this.#file });
    }
  }

  #updateSecrets(transform: (secrets: EncryptedSecret[]) => EncryptedSecret[]): Promise<void> {
    return this.#runExclusive(async () => {
      await writeVersionedFile(this.#file, secretsFormat, { secrets: transform(await this.#readSecrets()) });
    });
  }
}

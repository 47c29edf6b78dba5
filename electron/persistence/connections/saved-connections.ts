import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Message } from '#shared/i18n/message.ts';
import type { Connection } from '#shared/model/connection.ts';
import { toErrorRecord } from '#shared/model/errors.ts';
import { connectionFormat } from '../formats/connection.ts';
import {
  encodeFileName,
  createPrivateDirectory,
  listDirectory,
  readVersionedFile,
  writeVersionedFile,
} from '../versioned-file.ts';
import { sanitizeConnection } from './sanitize-connection.ts';

/** Reads `file`, and rewrites it if its URL contains a secret. A read-only file is still returned without the secret. */
async function readConnection(file: string): Promise<Connection | undefined> {
  const stored = await readVersionedFile(file, connectionFormat);
  const connection = stored && sanitizeConnection(stored);
  if (connection && connection !== stored)
    await writeVersionedFile(file, connectionFormat, connection).catch(() => undefined);
  return connection;
}

/** Stores each connection in its own file, so that concurrent saves from two processes do not overwrite each other. */
export class SavedConnections {
  readonly #directory: string;

  constructor(dataDirectory: string) {
    this.#directory = join(dataDirectory, 'connections');
  }

  /**
   * Lists the connections by name. A damaged or newer file is reported in `unreadable`, and does not affect the others.
   */
  async list(): Promise<{ connections: Connection[]; unreadable: Message[] }> {
    const files = (await listDirectory(this.#directory)).filter((name) => name.endsWith('.json'));
    const connections: Connection[] = [];
    const unreadable: Message[] = [];
    for (const name of files) {
      try {
        const connection = await readConnection(join(this.#directory, name));
        if (connection) connections.push(connection);
      } catch (error) {
        unreadable.push(toErrorRecord(error));
      }
    }
    return { connections: connections.sort((a, b) => a.name.localeCompare(b.name)), unreadable };
  }

  find(name: string): Promise<Connection | undefined> {
    return readConnection(this.#getFilePath(name));
  }

  async save(connection: Connection): Promise<void> {
    await this.find(connection.name);
    await createPrivateDirectory(this.#directory);
    await writeVersionedFile(this.#getFilePath(connection.name), connectionFormat, connection);
  }

  remove(name: string): Promise<void> {
    return rm(this.#getFilePath(name), { force: true });
  }

  /** Names are case-insensitive, because some file systems are. */
  #getFilePath(name: string): string {
    return join(this.#directory, `${encodeFileName(name.toLowerCase())}.json`);
  }
}

import { rmSync, writeFileSync } from 'node:fs';
import type { DatabaseSync, StatementSync } from 'node:sqlite';
import { PRIVATE_FILE_MODE } from '#electron/persistence/versioned-file.ts';

const MAX_KEYS_IN_MEMORY = 100_000;

/** The file is rebuilt after a crash, so it needs no journal. The single transaction is never committed. */
const SCHEMA = `
  PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -32768;
  CREATE TABLE keys (key TEXT PRIMARY KEY) WITHOUT ROWID; BEGIN`;

/**
 * A set of strings in bounded memory. Keys beyond `MAX_KEYS_IN_MEMORY` are stored in a temporary SQLite database in
 * `file`.
 */
export class ExactKeySet implements Disposable {
  readonly #file: string;
  readonly #keysInMemory = new Set<string>();
  #overflow?: { database: DatabaseSync; insert: StatementSync };

  constructor(file: string) {
    this.#file = file;
  }

  /** Returns false if `key` was already in the set. */
  add(key: string): boolean {
    if (this.#keysInMemory.has(key)) return false;
    if (this.#keysInMemory.size < MAX_KEYS_IN_MEMORY) {
      this.#keysInMemory.add(key);
      return true;
    }
    this.#overflow ??= this.#openOverflow();
    return this.#overflow.insert.run(key).changes === 1;
  }

  clear(): void {
    this.#keysInMemory.clear();
    this.#overflow?.database.close();
    this.#overflow = undefined;
    rmSync(this.#file, { force: true });
  }

  [Symbol.dispose](): void {
    this.clear();
  }

  #openOverflow() {
    writeFileSync(this.#file, '', { mode: PRIVATE_FILE_MODE });
    const database = new (process.getBuiltinModule('node:sqlite').DatabaseSync)(this.#file);
    database.exec(SCHEMA);
    return { database, insert: database.prepare('INSERT OR IGNORE INTO keys VALUES (?)') };
  }
}

import type { CallOptions } from './call-options.ts';
import type { Client, Source, Writer } from './connector.ts';

// The opt-in interfaces for `engine: cluster`, in which one SQL statement on the server transfers the rows.

/** Implemented by the `Client` of a store that runs HiveQL. */
export interface SqlPushdown {
  /** Opens a dedicated session. `options` apply only to opening the session. */
  openSqlSession(options?: CallOptions): Promise<SqlSession>;
}

/** Implemented by every `Source` of a `SqlPushdown` client. */
export interface SqlPushdownSource {
  getSqlRelation(): Promise<SqlRelation>;
}

/** Implemented by the `Writer` of a store that a SQL statement can write to. */
export interface SqlPushdownWriter {
  /**
   * Replaces `write` if a storage handler writes to the store. `insertRows` inserts every row into the index or table
   * `datasetName`, and returns the row count. A table has the write schema's fields as its columns. The call is
   * idempotent. A writer whose handler takes no address calls `verifyProbe` first, if the run created the table.
   */
  writeViaStorageHandler(
    insertRows: (datasetName: string) => Promise<number>,
    verifyProbe?: (probe: ProbeCell) => Promise<void>,
  ): Promise<void>;
}

interface SqlOptions extends CallOptions {
  /** Settings that apply only to this statement, and are not part of its text. */
  statementSettings?: Record<string, string>;
}

export interface SqlSession {
  execute(sql: string, options?: SqlOptions): Promise<unknown>;
  queryRows(sql: string, options?: SqlOptions): Promise<(string | null)[][]>;
  /** Applies `settings` to the session, and returns the names that the server rejected. */
  applySettings(settings: Record<string, string>): Promise<string[]>;
  close(): Promise<void>;
}

/** The SQL fragments with which a statement selects the rows of a source. */
export interface SqlRelation {
  /** A WITH clause that must start the statement, or an empty string. */
  withClause: string;
  /** The text after FROM, including any WHERE clause. */
  fromClause: string;
  /** Maps each field name to its column. It is empty if a query returns two columns with the same name. */
  columns: Map<string, string>;
}

/** A temporary cell with a random `value`. A storage handler that reads it addresses the same store as the writer. */
export interface ProbeCell {
  table: string;
  key: string;
  /** The column, as `family:qualifier`. */
  column: string;
  value: string;
}

/**
 * Throws if `instance` lacks `method`, which means that the plan allowed a pushdown for a store that does not support
 * pushdown.
 */
function requireMethod<Capability>(instance: object, method: keyof Capability & string): Capability {
  if (method in instance) return instance as Capability;
  throw new TypeError(`The connector does not implement ${method}, which SQL pushdown requires.`);
}

export const requireSqlPushdown = (client: Client) => requireMethod<SqlPushdown>(client, 'openSqlSession');

export const requirePushdownSource = (source: Source) => requireMethod<SqlPushdownSource>(source, 'getSqlRelation');

export const requirePushdownWriter = (writer: Writer) =>
  requireMethod<SqlPushdownWriter>(writer, 'writeViaStorageHandler');

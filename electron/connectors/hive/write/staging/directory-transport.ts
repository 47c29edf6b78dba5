import { parseTableName, quoteLiteral } from '#shared/connectors/hive/sql.ts';
import { ForagerError } from '#shared/model/errors.ts';
import { encodeText } from '#shared/values/bytes.ts';
import { describeTable } from '#electron/connectors/hive/describe-table.ts';
import { dropTable } from '../drop-table.ts';
import { isExecutionError, type JobSessionPool } from '../job-session-pool.ts';
import { NO_PURGE_CLAUSE } from '../statements.ts';
import { listStagingReaders } from './staging-readers.ts';
import type { StagingTable, LineDefinition, StagingTransport } from './transport.ts';

/**
 * A directory that the client writes and Hive reads. Paths are relative to it, and contain only letters, digits and
 * `_/`.
 */
export interface StagingDirectory {
  /** The path or URL of the directory, for messages. */
  readonly address: string;
  /** The maximum number of concurrent uploads. Each upload retains one chunk in memory. */
  readonly concurrency: number;
  /**
   * Creates `directory` with mode 700 and grants `readers` read access with an ACL. The first reader is the server's
   * user. Without ACL support, the method grants group access instead, if the parent directory is closed to other
   * users. Returns whether access was granted.
   */
  createPrivateDirectory(directory: string, readers: string[]): Promise<boolean>;
  /** Renames `source` to `destination`. It is idempotent, because it does nothing if `destination` exists. */
  renameDirectory(source: string, destination: string): Promise<void>;
  /** Writes the file atomically, so Hive never reads a partial file. */
  writeFile(directory: string, name: string, bytes: Uint8Array): Promise<void>;
  /**
   * Returns the URIs at which Hive may access the directory, most likely first. Call it after the first `writeFile`.
   */
  listLocations(): Promise<string[]>;
  /** Returns whether `directory` exists. It also runs after cancellation. */
  hasDirectory(directory: string): Promise<boolean>;
  /** Deletes `directory` recursively if it exists. It also runs after cancellation. */
  removeDirectory(directory: string): Promise<void>;
  close?(): Promise<void>;
}

/** The modes of entries in the private directory. The group bits are the ACL mask, so they must allow reading. */
export const DIRECTORY_MODE = 0o750;
export const FILE_MODE = 0o640;
export const PRIVATE_MODE = 0o700;

export const isModeClosedToOthers = (mode: number): boolean => (mode & 0o007) === 0;

export const formatAclEntries = (readers: string[]): string[] =>
  readers.flatMap((user) => [`user:${user}:r-x`, `default:user:${user}:r-x`]);

/** The chunk tag of the probe line, which no manifest includes. */
const PROBE_TAG = 'probe';
const PROBE_LINES = { text: `${PROBE_TAG}\n`, json: `{"parcel":"${PROBE_TAG}"}\n` };

/** Returns whether the file system, rather than Hive's authorizer, denied the server access. */
const isFileAccessDenied = (error: unknown): error is ForagerError =>
  error instanceof ForagerError && /Permission denied: user=|\(Permission denied\)/.test(error.record.detail ?? '');

/**
 * Creates a transport that uploads chunks as files of external tables. `location` is the user-configured URI at which
 * Hive accesses `stagingDirectory`.
 */
export function createDirectoryTransport(
  jobSessions: JobSessionPool,
  stagingDirectory: StagingDirectory,
  {
    root,
    location,
    loginUser,
    isTemporary,
  }: { root: string; location?: string; loginUser?: string; isTemporary: boolean },
): StagingTransport {
  const getTableDirectory = (stagingTable: StagingTable) =>
    `${root}/${stagingTable.directory ?? stagingTable.encoding}`;

  /**
   * Creates the table under `baseLocation`. Returns undefined if the server can read the probe line, and otherwise the
   * server's error detail.
   */
  async function tryLocation(
    stagingTable: StagingTable,
    { columns, serde }: LineDefinition,
    baseLocation: string,
  ): Promise<string | undefined> {
    const locationLiteral = quoteLiteral(`${baseLocation.replace(/\/+$/, '')}/${getTableDirectory(stagingTable)}`);
    return jobSessions.withSession(async (session) => {
      await dropTable(session, parseTableName(stagingTable.quotedName)!, 'keep');
      try {
        await session.execute(
          `CREATE ${isTemporary ? 'TEMPORARY ' : ''}EXTERNAL TABLE ${stagingTable.quotedName} (parcel STRING, ${columns}) ROW FORMAT SERDE ${serde} STORED AS TEXTFILE LOCATION ${locationLiteral} ${NO_PURGE_CLAUSE}`,
        );
        return (await session.queryRows(`SELECT parcel FROM ${stagingTable.quotedName} LIMIT 1`)).length > 0
          ? undefined
          : '';
      } catch (error) {
        if (isExecutionError(error) || isFileAccessDenied(error)) return error.record.detail ?? '';
        throw error;
      }
    });
  }

  async function createTable(stagingTable: StagingTable, definition: LineDefinition): Promise<void> {
    const readers = await jobSessions.withSession((session) => listStagingReaders(session, loginUser));
    const isAccessGranted = await stagingDirectory.createPrivateDirectory(root, readers);
    await stagingDirectory.writeFile(
      getTableDirectory(stagingTable),
      PROBE_TAG,
      encodeText(PROBE_LINES[stagingTable.encoding]),
    );
    const locations = location ? [location] : await stagingDirectory.listLocations();
    let detail: string | undefined;
    for (const baseLocation of locations) {
      const reason = await tryLocation(stagingTable, definition, baseLocation);
      if (reason === undefined) return;
      detail ||= reason;
    }
    const params = { folder: stagingDirectory.address, tried: locations.join(', '), users: readers.join(', ') };
    const code = isAccessGranted ? 'hive.staging.unseen' : 'hive.staging.no-acl';
    throw new ForagerError('fatal', code, params, detail || undefined);
  }

  return {
    chunkSizeBytes: 8 * 1024 * 1024,
    concurrency: stagingDirectory.concurrency,
    createTable,
    attachTable: isTemporary ? createTable : undefined,

    async moveFiles(stagingTable) {
      const name = parseTableName(stagingTable.pendingName!)!;
      await stagingDirectory.renameDirectory(getTableDirectory(stagingTable), `${root}/${name.table}`);
      if (isTemporary) return { directory: name.table };
      const table = await jobSessions.withSession((session) => describeTable(session, name));
      const newLocation = (table?.location ?? '').replace(/[^/]+$/, name.table);
      await jobSessions.execute(`ALTER TABLE ${stagingTable.pendingName} SET LOCATION ${quoteLiteral(newLocation)}`);
      return { directory: name.table };
    },

    sendChunk: (stagingTable, tag, lines) => stagingDirectory.writeFile(getTableDirectory(stagingTable), tag, lines),
    removeFiles: () => stagingDirectory.removeDirectory(root),
    close: async () => stagingDirectory.close?.(),
  };
}

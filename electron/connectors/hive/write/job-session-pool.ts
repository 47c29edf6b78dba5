import { parseTableName } from '#shared/connectors/hive/sql.ts';
import { type ForagerError, toErrorRecord, hasReason } from '#shared/model/errors.ts';
import { closeLostSession, type SessionCloseOutcome } from '../client/close-lost-session.ts';
import type { TextRow } from '../client/operation.ts';
import { getServerId } from '../client/server-id.ts';
import type { HiveSessionPool } from '../client/session-pool.ts';
import type { HiveSession, StatementOptions } from '../client/session.ts';
import { DEFAULT_HANDLER_SETTING, mayHaveDefaultHandler } from './default-handler.ts';
import { dropTable, type FileAction } from './drop-table.ts';
import { SettingProbe } from './setting-probe.ts';

export type StatementSettings = Record<string, string>;

const HIVE_SETTINGS: StatementSettings = {
  // Gathering column statistics adds a stage to every INSERT. Row counts are still recorded.
  'hive.stats.column.autogather': 'false',
  'hive.exec.dynamic.partition': 'true',
  'hive.exec.dynamic.partition.mode': 'nonstrict',
  'hive.exec.max.dynamic.partitions': '100000',
  'hive.exec.max.dynamic.partitions.pernode': '100000',
};

/** Unless `SPARK_OVERWRITE_MODE` is `dynamic`, an overwrite of some partitions also empties the other partitions. */
export const SPARK_OVERWRITE_MODE = 'spark.sql.sources.partitionOverwriteMode';

const SPARK_SETTINGS: StatementSettings = {
  'hive.exec.dynamic.partition.mode': 'nonstrict',
  [SPARK_OVERWRITE_MODE]: 'dynamic',
  // Writes dates before 1582 in Hive's hybrid Julian calendar instead of rejecting them.
  'spark.sql.parquet.datetimeRebaseModeInWrite': 'LEGACY',
  'spark.sql.parquet.int96RebaseModeInWrite': 'LEGACY',
};

/** Returns whether `error` is the execution failure of a valid statement. */
export const isExecutionError = (error: unknown): error is ForagerError => hasReason(error, 'execution-failed');

/**
 * The sessions that run a write's statements. They are separate from the client's pool because their settings differ,
 * and are reused because on Tez each new session waits for cluster resources.
 */
export class JobSessionPool {
  readonly #sessions: HiveSessionPool;
  readonly #allSessions: HiveSession[] = [];
  #idleSessions: HiveSession[] = [];
  #backgroundTask?: Promise<void>;
  readonly #settingProbe: SettingProbe;

  constructor(sessions: HiveSessionPool) {
    this.#sessions = sessions;
    this.#settingProbe = new SettingProbe(sessions);
  }

  /**
   * Runs `callback` in the most recently used idle session, so consecutive calls share temporary tables unless that
   * session fails.
   */
  async withSession<T>(callback: (session: HiveSession) => Promise<T>, options: StatementOptions = {}): Promise<T> {
    if (this.#backgroundTask) await this.#backgroundTask;
    this.#idleSessions = this.#idleSessions.filter((session) => session.isUsable);
    const session = this.#idleSessions.pop() ?? (await this.#openSession(options));
    try {
      return await callback(session);
    } catch (error) {
      // The server may have ended the session without closing the connection.
      if (toErrorRecord(error).class === 'connection') void session.close();
      throw error;
    } finally {
      if (session.isUsable) this.#idleSessions.push(session);
      // Closes the idle sessions too, because the same failure has probably broken their connections.
      else for (const idleSession of this.#idleSessions.splice(0)) void idleSession.close();
    }
  }

  /** Runs `sql` with `settings`, which apply to this statement only. Settings that the server rejects are omitted. */
  async execute(sql: string | Buffer, settings: StatementSettings = {}): Promise<{ modifiedRowCount?: number }> {
    const options = await this.getStatementOptions(settings);
    return this.withSession((session) => session.execute(sql, options));
  }

  async queryRows(sql: string, settings: StatementSettings = {}): Promise<TextRow[]> {
    const options = await this.getStatementOptions(settings);
    return this.withSession((session) => session.queryRows(sql, options));
  }

  async countRows(fromClause: string, settings: StatementSettings = {}): Promise<number> {
    return Number((await this.queryRows(`SELECT count(*) FROM ${fromClause}`, settings))[0]?.[0] ?? 0);
  }

  /**
   * Returns whether statements can run with all of `settings`. Returns true on other SQL engines, which have no such
   * settings.
   */
  async canUseSettings(settings: StatementSettings): Promise<boolean> {
    await this.#settingProbe.probeSettings(settings);
    for (const [name, value] of Object.entries(settings))
      if (this.#settingProbe.isRejected(name) && (await this.getSetting(name)) !== value) return false;
    return true;
  }

  getSetting(name: string): Promise<string | undefined> {
    return this.withSession((session) => session.getSetting(name));
  }

  /**
   * Returns options that apply `settings`. Most servers allow every setting, so the settings are probed only after a
   * statement is rejected.
   */
  async getStatementOptions(settings: StatementSettings): Promise<StatementOptions> {
    if ((await this.#sessions.getServer()).sqlEngine !== 'hive') return {};
    const getAllowedSettings = () => {
      const allowedEntries = Object.entries(settings).filter(([name]) => !this.#settingProbe.isRejected(name));
      return allowedEntries.length > 0 ? Object.fromEntries(allowedEntries) : undefined;
    };
    return {
      statementSettings: getAllowedSettings(),
      getFallbackSettings: () => this.#settingProbe.probeSettings(settings).then(getAllowedSettings),
    };
  }

  /** Runs `callback` before any later statement, without awaiting its result. Errors from `callback` are ignored. */
  runInBackground(callback: (session: HiveSession) => Promise<void>): void {
    this.#backgroundTask = this.withSession(callback).catch(() => undefined);
  }

  /** Opens the first session concurrently with the caller's other round trips. */
  openInBackground(): void {
    this.runInBackground(() => Promise.resolve());
  }

  /** Prepares a session for the publish statement while the source is read. Tez takes seconds to start a first job. */
  warmUpSession(smallTable: string): void {
    this.runInBackground(async (session) => {
      await getServerId(session);
      const isTez = (await session.getSetting('hive.execution.engine')) === 'tez';
      if (isTez && (await session.getSetting('tez.local.mode')) !== 'true')
        await session.queryRows(`SELECT count(*) FROM ${smallTable}`);
    });
  }

  /** Closes the session `sessionId`, which may belong to a terminated process, and cancels its running statements. */
  async terminateSession(sessionId: string, serverId: string | undefined): Promise<SessionCloseOutcome> {
    const localSession = this.#allSessions.find((session) => session.id === sessionId);
    await localSession?.close();
    if (localSession?.isClosedOnServer) return 'closed';
    return closeLostSession(this.#sessions, sessionId, serverId);
  }

  /** Drops a staging table by its quoted name. */
  dropTable(quotedName: string, fileAction: FileAction): Promise<void> {
    return this.withSession((session) => dropTable(session, parseTableName(quotedName)!, fileAction));
  }

  async close(): Promise<void> {
    await Promise.all(this.#allSessions.splice(0).map((session) => session.close()));
  }

  async #openSession(options: StatementOptions): Promise<HiveSession> {
    const session = await this.#sessions.open(options);
    this.#allSessions.push(session);
    const { sqlEngine, major } = session.server;
    const settings = {
      ...(sqlEngine === 'hive' ? HIVE_SETTINGS : SPARK_SETTINGS),
      ...(sqlEngine === 'hive' && major < 2 && { 'hive.enforce.bucketing': 'true', 'hive.enforce.sorting': 'true' }),
      ...(mayHaveDefaultHandler(session.server) && { [DEFAULT_HANDLER_SETTING]: '' }),
    };
    // Not awaited: the first statement is queued after these settings, and reports any connection error itself.
    session.applySettings(settings, options).catch(() => {});
    return session;
  }
}

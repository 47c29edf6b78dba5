import { randomBytes } from 'node:crypto';
import { rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Message } from '#shared/i18n/message.ts';
import type { Mapping } from '#shared/mapping/mapping.ts';
import type { SnapshotField } from '#shared/model/drift.ts';
import { ForagerError, type ErrorReason } from '#shared/model/errors.ts';
import { sanitizeRunRecord } from '../connections/sanitize-connection.ts';
import { sourceFieldsFormat } from '../formats/drift.ts';
import { mappingFormat } from '../formats/mapping.ts';
import { backupFormat, runFormat } from '../formats/run-record.ts';
import {
  createPrivateDirectory,
  listDirectory,
  PRIVATE_FILE_MODE,
  readVersionedFile,
  writeVersionedFile,
} from '../versioned-file.ts';
import { BlockedAttempts } from './blocked-attempts.ts';
import { redactRunLog } from './redact-run-log.ts';
import { getLookupKeys, INDEXED_KEY, RunIndex, UNPRUNED_KEY } from './run-index.ts';
import { isOwnerAlive, type RunLock, acquireLock } from './run-lock.ts';
import type { RunBackup, RunRecord } from './run-record.ts';
import { applyRunEvent } from './run-state.ts';
import { migrateRunDigests } from './ssh-digest.ts';
import { WatermarkStore } from './watermark-store.ts';

const RUN_ID_PATTERN = /^\d{8}-\d{6}-[0-9a-f]{8}$/;

const LOCK_TIMEOUT_MS = 10_000;
const READ_BATCH_SIZE = 10;

/** A run on which this process has an exclusive lock until `release`. */
export interface LockedRun {
  record: RunRecord;
  save: () => Promise<void>;
  release: () => void;
}

/** A run whose record is damaged or has a newer format. */
export interface UnreadableRun {
  run: string;
  error: Message;
  reason?: ErrorReason;
  backup?: RunBackup;
}

export type HistoryEntry = RunRecord | UnreadableRun;

type RunFile =
  | 'run.json'
  | 'backup.json'
  | 'mapping.json'
  | 'source-fields.json'
  | 'rejects.jsonl'
  | 'probes.jsonl'
  | 'log.jsonl'
  | 'work'
  | 'keys';

export const isReadable = (entry: HistoryEntry): entry is RunRecord => 'progress' in entry;

export const getRunId = (entry: HistoryEntry): string => (isReadable(entry) ? entry.progress.receipt.run : entry.run);

/** Returns the start time in a run id, in epoch milliseconds, truncated to the second. */
export const parseStartTime = (runId: string): number =>
  Date.parse(runId.replace(/^(....)(..)(..)-(..)(..)(..).*/, '$1-$2-$3T$4:$5:$6Z'));

/** Returns the start time in epoch milliseconds. An unreadable run sorts last within its second. */
export const getStartTime = (entry: HistoryEntry): number =>
  isReadable(entry) ? Date.parse(entry.progress.receipt.startedAt) : parseStartTime(entry.run) + 999;

const sortNewestFirst = (ids: Iterable<string>) =>
  [...ids].filter((id) => RUN_ID_PATTERN.test(id)).sort((a, b) => (a < b ? 1 : -1));

/** Stores each run in a directory that only the run's owner writes to, so that concurrent runs share no file. */
export class RunHistory {
  readonly blockedAttempts: BlockedAttempts;
  readonly watermarks: WatermarkStore;
  readonly #runsDirectory: string;
  readonly #pendingRestoreDirectory: string;
  readonly #index: RunIndex;
  /** Records whose `run.json` contained a secret in a URL when it was read. */
  readonly #sanitizedRecords = new WeakSet<HistoryEntry>();
  #pendingBackfill?: Promise<void>;

  constructor(dataDirectory: string) {
    this.blockedAttempts = new BlockedAttempts(dataDirectory);
    this.watermarks = new WatermarkStore(dataDirectory);
    this.#runsDirectory = join(dataDirectory, 'runs');
    this.#pendingRestoreDirectory = join(dataDirectory, 'unrestored');
    this.#index = new RunIndex(join(dataDirectory, 'run-index'));
  }

  /**
   * Creates an id that sorts by time and contains a prefix of `transferDigest`, so that a transfer's runs are found
   * without reading other records.
   */
  createRunId(transferDigest: string, now: Date): string {
    const time = now.toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '-');
    return `${time}-${transferDigest.slice(0, 3)}${randomBytes(3).toString('hex').slice(1)}`;
  }

  getFilePath(runId: string, name: RunFile) {
    return join(this.#runsDirectory, runId, name);
  }

  /**
   * Returns the record of `runId`, or throws `run.unknown`. A run whose process has died has the status `interrupted`.
   */
  async readRecord(runId: string): Promise<RunRecord> {
    const record = RUN_ID_PATTERN.test(runId) ? await this.#findRecord(runId) : undefined;
    if (!record) throw new ForagerError('usage', 'run.unknown', { run: runId }).withReason('not-found');
    return record;
  }

  /** Lists all records, newest first. */
  async listRecords(): Promise<{ records: RunRecord[]; unreadable: Message[] }> {
    const entries = await this.#readEntries(await this.#listRunIds());
    return {
      records: entries.filter(isReadable),
      unreadable: entries.flatMap((entry) => (isReadable(entry) ? [] : entry.error)),
    };
  }

  /**
   * Yields the runs with any of `transferDigests`, newest first and lazily. Dry runs are omitted. An unreadable run
   * without a backup is matched by the digest prefix in its id.
   */
  async *findTransferRuns(transferDigests: string[]): AsyncIterable<HistoryEntry> {
    const ids = (await this.#listRunIds()).filter((runId) =>
      transferDigests.some((digest) => runId.startsWith(digest.slice(0, 3), 16)),
    );
    for await (const entry of this.#iterateEntries(ids)) {
      const summary = isReadable(entry) ? entry.progress.receipt : entry.backup;
      // The digest in a backup of version 0.1.0 lacks the suffix for the SSH hosts.
      const matchesDigest = (digest: string) =>
        isReadable(entry) ? digest === entry.transferDigest : digest.startsWith(entry.backup!.transferDigest);
      if (!summary || (transferDigests.some(matchesDigest) && !summary.dryRun)) yield entry;
    }
  }

  /** Yields the runs that are indexed under any of `keys` and whose id passes `includesId`, newest first and lazily. */
  async *findRuns(keys: string[], includesId: (runId: string) => boolean = () => true): AsyncIterable<HistoryEntry> {
    await (this.#pendingBackfill ??= this.#backfillIndex().finally(() => (this.#pendingBackfill = undefined)));
    yield* this.#iterateEntries(sortNewestFirst(await this.#index.listRunIds(keys)).filter(includesId));
  }

  markPruned(runId: string): Promise<void> {
    return this.#index.removeEntries(runId, [UNPRUNED_KEY]);
  }

  /** Returns undefined if the backup is missing or unreadable too. */
  readBackup(runId: string): Promise<RunBackup | undefined> {
    return readVersionedFile(this.getFilePath(runId, 'backup.json'), backupFormat).catch(() => undefined);
  }

  async createRun(record: RunRecord): Promise<LockedRun> {
    const { run: runId } = record.progress.receipt;
    await createPrivateDirectory(join(this.#runsDirectory, runId));
    await writeFile(this.getFilePath(runId, 'rejects.jsonl'), '', { mode: PRIVATE_FILE_MODE });
    return this.#createLockedRun(record, (await acquireLock(join(this.#runsDirectory, runId), undefined))!);
  }

  /**
   * Locks a run, or returns undefined if it is running. Waits up to `LOCK_TIMEOUT_MS` for a process that is only
   * cleaning it up.
   */
  async lockRun(runId: string): Promise<LockedRun | undefined> {
    for (const deadline = Date.now() + LOCK_TIMEOUT_MS; Date.now() < deadline; await sleep(100)) {
      const lockedRun = await this.#tryLockRun(runId);
      if (lockedRun || (await this.readRecord(runId)).state.status === 'running') return lockedRun;
    }
    return undefined;
  }

  async #tryLockRun(runId: string): Promise<LockedRun | undefined> {
    const initialRecord = await this.readRecord(runId);
    if (await this.#isOwned(initialRecord)) return undefined;
    // The log is redacted before the first save, after which the record no longer indicates that it contained a secret.
    if (this.#sanitizedRecords.has(initialRecord)) await redactRunLog(this.getFilePath(runId, 'log.jsonl'));
    const lock = await acquireLock(join(this.#runsDirectory, runId), initialRecord.owner);
    if (!lock) return undefined;
    const record = await this.readRecord(runId);
    if (record.owner?.generation === initialRecord.owner?.generation) return this.#createLockedRun(record, lock);
    lock.release();
    return undefined;
  }

  async removeRun(record: RunRecord): Promise<void> {
    const runId = getRunId(record);
    await rm(join(this.#runsDirectory, runId), { recursive: true, force: true });
    await this.#index.removeEntries(runId, [...getLookupKeys(record), UNPRUNED_KEY, INDEXED_KEY]);
  }

  saveMapping(runId: string, mapping: Mapping): Promise<void> {
    return writeVersionedFile(this.getFilePath(runId, 'mapping.json'), mappingFormat, mapping);
  }

  saveSourceFields(runId: string, fields: SnapshotField[]): Promise<void> {
    return writeVersionedFile(this.getFilePath(runId, 'source-fields.json'), sourceFieldsFormat, { fields });
  }

  /** Returns undefined if the file is unreadable or missing, as it is for a run of version 0.1.0. */
  async readSourceFields(runId: string): Promise<SnapshotField[] | undefined> {
    const file = this.getFilePath(runId, 'source-fields.json');
    return (await readVersionedFile(file, sourceFieldsFormat).catch(() => undefined))?.fields;
  }

  async readMapping(runId: string): Promise<Mapping> {
    const file = this.getFilePath(runId, 'mapping.json');
    const mapping = await readVersionedFile(file, mappingFormat);
    if (!mapping) throw new ForagerError('usage', 'store.damaged', { file });
    return mapping;
  }

  /**
   * Records whether a run may have left settings of its target modified, so that the next startup finds the run without
   * reading all records.
   */
  async setPendingRestore(runId: string, isPending: boolean): Promise<void> {
    if (!isPending) return rm(join(this.#pendingRestoreDirectory, runId), { force: true });
    await createPrivateDirectory(this.#pendingRestoreDirectory);
    await writeFile(join(this.#pendingRestoreDirectory, runId), '');
  }

  listPendingRestores(): Promise<string[]> {
    return listDirectory(this.#pendingRestoreDirectory);
  }

  async #createLockedRun(record: RunRecord, { owner, release }: RunLock): Promise<LockedRun> {
    record.owner = owner;
    const save = this.#createSaver(record);
    await save().catch((error: unknown) => {
      release();
      throw error;
    });
    return { record, save, release };
  }

  /** Returns a function that writes `record`, and its backup and index entries whenever they have changed. */
  #createSaver(record: RunRecord): () => Promise<void> {
    const runId = getRunId(record);
    let lastSaved: Pick<RunRecord, 'writerState' | 'aliases'> | undefined;
    return async () => {
      const { job, connections, transferDigest, owner, writerState, aliases } = record;
      const backup = { job, connections, transferDigest, owner, writerState, dryRun: record.progress.receipt.dryRun };
      await Promise.all([
        writeVersionedFile(this.getFilePath(runId, 'run.json'), runFormat, record),
        (!lastSaved || lastSaved.writerState !== writerState) &&
          writeVersionedFile(this.getFilePath(runId, 'backup.json'), backupFormat, backup),
        (!lastSaved || lastSaved.aliases !== aliases) && this.#addToIndex(record),
      ]);
      lastSaved = { writerState, aliases };
    };
  }

  async #addToIndex(entry: HistoryEntry): Promise<void> {
    const runId = getRunId(entry);
    const isPruned = isReadable(entry) && entry.progress.receipt.prunedAt !== undefined;
    await this.#index.addEntries(runId, [
      ...(isReadable(entry) ? getLookupKeys(entry) : []),
      ...(isPruned ? [] : [UNPRUNED_KEY]),
    ]);
    await this.#index.addEntries(runId, [INDEXED_KEY]);
  }

  /**
   * Indexes the runs that the index lacks: the runs of version 0.1.0, and runs copied from another data directory. A
   * record with a secret in a URL is saved without the secret, under the run's lock.
   */
  async #backfillIndex(): Promise<void> {
    const [ids, indexedIds] = await Promise.all([this.#listRunIds(), this.#index.listRunIds([INDEXED_KEY])]);
    for await (const entry of this.#iterateEntries(ids.filter((runId) => !indexedIds.has(runId)))) {
      // `#tryLockRun` saves the record.
      if (this.#sanitizedRecords.has(entry)) (await this.#tryLockRun(getRunId(entry)))?.release();
      await this.#addToIndex(entry);
    }
  }

  async #listRunIds(): Promise<string[]> {
    return sortNewestFirst(await listDirectory(this.#runsDirectory));
  }

  async *#iterateEntries(ids: string[]): AsyncIterable<HistoryEntry> {
    for (let offset = 0; offset < ids.length; offset += READ_BATCH_SIZE)
      yield* await this.#readEntries(ids.slice(offset, offset + READ_BATCH_SIZE));
  }

  async #readEntries(ids: string[]): Promise<HistoryEntry[]> {
    const entries: HistoryEntry[] = [];
    for (const runId of ids) {
      try {
        const record = await this.#findRecord(runId);
        if (record) entries.push(record);
      } catch (error) {
        if (!(error instanceof ForagerError)) throw error;
        entries.push({ run: runId, error: error.record, reason: error.reason, backup: await this.readBackup(runId) });
      }
    }
    return entries.sort((a, b) => getStartTime(b) - getStartTime(a));
  }

  async #findRecord(runId: string): Promise<RunRecord | undefined> {
    const readRecord = () => readVersionedFile(this.getFilePath(runId, 'run.json'), runFormat);
    let record = await readRecord();
    if (record?.state.status === 'running' && !(await this.#isOwned(record))) {
      // The run may have completed or been resumed between the read and the ownership check.
      const generation = record.owner?.generation;
      record = await readRecord();
      if (record?.state.status === 'running' && record.owner?.generation === generation) {
        applyRunEvent(record, { type: 'stop', status: 'interrupted' });
      }
    }
    if (!record) return undefined;
    // The data directory may have been moved.
    record.progress.receipt.rejects = this.getFilePath(runId, 'rejects.jsonl');
    migrateRunDigests(record);
    const sanitized = sanitizeRunRecord(record);
    if (sanitized !== record) this.#sanitizedRecords.add(sanitized);
    return sanitized;
  }

  async #isOwned({ owner, state, progress: { receipt } }: RunRecord): Promise<boolean> {
    const getSaveTime = async () =>
      state.status === 'running' ? (await stat(this.getFilePath(receipt.run, 'run.json'))).mtimeMs : 0;
    return owner !== undefined && isOwnerAlive(owner, getSaveTime);
  }
}

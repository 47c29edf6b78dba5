import { join } from 'node:path';
import type { Message } from '#shared/i18n/message.ts';
import { createKeyCollisionMessage } from '#shared/mapping/implicit-key.ts';
import { ForagerError } from '#shared/model/errors.ts';
import { GuardError } from '#electron/connectors/api/guards.ts';
import type { PreparedRun } from '../executors/run-executor.ts';
import type { RunSession } from '../run/run-session.ts';
import type { RecordKeys } from '../verify/record-keys.ts';
import { RowDiffer } from '../verify/row-differ.ts';
import { Spill } from '../verify/spill.ts';
import type { ChangedRows } from './changed-rows.ts';
import { createComparisonCallbacks } from './comparison-callbacks.ts';
import type { Spool, SpoolRange } from './spool.ts';

const KEYS_PER_CHUNK = 5000;
const MAX_KEY_LENGTH = 200;
/** An extra record. `readId` is not the id of any read, so a restart of the second read does not drop the entry. */
const CANDIDATE_ENTRY = {
  isStored: true,
  destinationHash: 0,
  valueHashes: new Uint32Array(0),
  tag: 0,
  readId: 0x7fff_ffff,
};

/** The keys of the records to delete, in chunks on disk. */
export interface Deletions {
  keyCount: number;
  keys: RecordKeys;
  listChunks(): Iterable<string[]>;
}

interface SyncFiles {
  directory: string;
  changedRows: ChangedRows;
  keySpool: Spool<string[]>;
}

/**
 * Compares the whole source with the target, marks the rows to write in `changedRows`, and returns the records to
 * delete. It modifies no record, so an error that it throws leaves the target unchanged.
 */
export async function findChanges(
  session: RunSession,
  { openTransfer, mapping, checkpoint }: PreparedRun,
  { directory, changedRows, keySpool }: SyncFiles,
): Promise<Deletions> {
  const { task, context, tracker, fail } = session;
  const { job, confirmations } = task;
  const { receipt } = tracker;
  const { onProgress, listener } = createComparisonCallbacks(session, changedRows);
  const addWarning = (message: Message) => receipt.warnings.push({ severity: 'warning', message });
  const differ = new RowDiffer({
    ...context,
    job,
    openTransfer,
    mapping,
    splits: checkpoint.splits.map(({ split }) => split),
    directory,
    hashesFields: false,
    fail,
    onProgress,
  });
  const formatId = (key: string) => differ.keys.parseKey(key).id.slice(0, MAX_KEY_LENGTH);
  const candidates = new Spill(join(directory, 'extra'));
  const conflicts = { total: 0, key: '' };
  let candidateCount = 0;

  for await (const matchers of differ.listMatchers(listener)) {
    for (const matcher of matchers) {
      const { key, rowCount, recordCount } = matcher;
      const [mismatch] = matcher.listMismatches();
      if (key === '' && mismatch?.kind === 'extra') throw new ForagerError('fatal', 'sync.keylessRecords');
      // A write or a delete addresses every record with its key, including one outside the delete scope.
      if (rowCount > 0 ? recordCount > 1 : mismatch && matcher.outOfScopeCount > 0)
        throw new ForagerError('fatal', 'sync.duplicateRecords', { key: formatId(key) });
      if (rowCount > 1 && mapping.implicitKey) {
        const { code, params } = createKeyCollisionMessage(mapping, formatId(key));
        throw new GuardError('fatal', code, params);
      }
      if (matcher.hasConflictingRows && conflicts.total++ === 0) conflicts.key = formatId(key);
      if (mismatch?.kind === 'extra') {
        candidateCount++;
        for (let index = 0; index < recordCount; index++) candidates.add({ ...CANDIDATE_ENTRY, key });
      } else if (mismatch) changedRows.markRow(matcher.rowOrdinal, mismatch.kind === 'missing' ? 'inserts' : 'updates');
    }
  }
  receipt.read = differ.progress.sourceRows;
  // The plan's row count omits the records that were not yet searchable.
  checkpoint.targetHadRows ||= differ.progress.targetRows > 0;
  if (candidateCount > 0 && confirmations.forbidDestructive && !receipt.dryRun)
    throw new GuardError('fatal', 'plan.targetGainedRows', { name: receipt.to.name });
  if (conflicts.total > 0) addWarning({ code: 'sync.conflictingRows', params: conflicts });

  const chunkRanges: SpoolRange[] = [];
  let [keyCount, recordCount] = [0, 0];
  if (candidateCount > 0 && !differ.hasKeylessRows) {
    const chunk: string[] = [];
    for await (const matchers of differ.confirmExtraKeys(candidates)) {
      for (const matcher of matchers) {
        const [mismatch] = matcher.listMismatches();
        if (!mismatch) continue;
        keyCount++;
        recordCount += matcher.recordCount;
        if (chunk.push(matcher.key) === KEYS_PER_CHUNK) chunkRanges.push(keySpool.appendItem(chunk.splice(0)));
      }
    }
    if (chunk.length > 0) chunkRanges.push(keySpool.appendItem(chunk));
  }
  if (candidateCount > 0 && differ.hasKeylessRows) {
    addWarning({ code: 'sync.deletesSuspended', params: { total: candidateCount } });
    return { keyCount: 0, keys: differ.keys, listChunks: () => [] };
  }
  if (recordCount * 2 > differ.scopeRecordCount && !job.to.allowShrink) {
    const params = { deleted: recordCount, total: differ.scopeRecordCount };
    if (!receipt.dryRun) throw new GuardError('fatal', 'sync.wouldShrink', params);
    addWarning({ code: 'sync.wouldShrink', params });
  }
  return {
    keyCount,
    keys: differ.keys,
    listChunks: () => chunkRanges.values().map((range) => keySpool.readItem(range)),
  };
}

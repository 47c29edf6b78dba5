import { ForagerError } from '#shared/model/errors.ts';
import type { CheckCounts, RowCounts } from '#shared/model/run.ts';
import type { CommitResult, Writer } from '#electron/connectors/api/connector.ts';
import { compileFingerprinter } from '../fingerprints.ts';
import { withRetry } from '../retry.ts';
import { hasRecordIds } from '../write-rules.ts';
import type { ActiveRun } from './active-run.ts';

const MAX_KEY_LENGTH = 200;

/**
 * Compares `counts` with `targetRowCount`, which is null for a shared target, and returns them with `overwritten`
 * resolved. Throws `check.count` on a mismatch.
 */
export function reconcileCounts(
  { job, rules, checkpoint }: ActiveRun,
  counts: RowCounts,
  targetRowCount: number | null,
): RowCounts {
  const { written, skipped } = counts;
  const upsertsByKey = rules.idStrategy === 'key';
  const reportedOverwriteCount = upsertsByKey && checkpoint.mayHaveResent ? null : counts.overwritten;
  if (targetRowCount === null)
    return { ...counts, overwritten: job.to.mode === 'create' && upsertsByKey ? 0 : reportedOverwriteCount };

  const createMismatchError = () =>
    new ForagerError('fatal', 'check.count', {
      held: targetRowCount,
      written: written - (reportedOverwriteCount ?? 0),
    });
  if (!upsertsByKey) {
    if (targetRowCount !== written) throw createMismatchError();
    return counts;
  }
  if (job.to.mode === 'create' && checkpoint.mayHaveResent) {
    // A row whose first response was lost is reported as skipped on the retry, although this run created it.
    if (targetRowCount < written || targetRowCount > written + skipped) throw createMismatchError();
    return { ...counts, written: targetRowCount, skipped: written + skipped - targetRowCount, overwritten: 0 };
  }
  if (
    reportedOverwriteCount === null
      ? targetRowCount > written || (targetRowCount === 0 && written > 0)
      : targetRowCount !== written - reportedOverwriteCount
  )
    throw createMismatchError();
  return { ...counts, overwritten: written - targetRowCount };
}

/**
 * Throws `check.keyCount` if `targetRowCount` is below the number of distinct keys written, so that a lost row is
 * never reported as overwritten. The keys are counted only if the target has fewer rows than were sent.
 */
export async function checkDistinctKeys(
  run: ActiveRun,
  counts: RowCounts,
  targetRowCount: number | null,
): Promise<void> {
  if (!run.writtenKeyLog || targetRowCount === null || targetRowCount >= counts.written + counts.skipped) return;
  const keyCount = await run.writtenKeyLog.countDistinctKeys(run.signal);
  if (targetRowCount < keyCount)
    throw new ForagerError('fatal', 'check.keyCount', { keyCount, rowCount: targetRowCount });
}

/**
 * Returns `counts` adjusted by the result of a commit that writes the rows itself. Throws `check.count` on a mismatch.
 */
export function applyCommitResult(
  counts: RowCounts,
  { publishedCount, skipped = 0, overwritten }: CommitResult,
): RowCounts {
  const written = counts.written - skipped;
  // Rows with the same key were merged into one record, and the store may count them as one row or as several.
  if (publishedCount !== undefined && (publishedCount > written || publishedCount + (overwritten ?? 0) < written)) {
    throw new ForagerError('fatal', 'check.count', { held: publishedCount, written });
  }
  return { ...counts, written, skipped: counts.skipped + skipped, overwritten: overwritten ?? counts.overwritten };
}

/**
 * Fetches the sampled rows of every request from the target, and compares them by value. `skippedCount` is the number
 * of rows that the commit skipped, which may be in the sample. Returns undefined if a store that alters records has
 * none of the rows.
 */
export async function verifyReadBackSample(
  run: ActiveRun<Writer>,
  skippedCount: number,
): Promise<Omit<CheckCounts, 'targetRowCount'> | undefined> {
  const { job, mapping, rules, writer, checkpoint } = run;
  const fingerprinter = compileFingerprinter(mapping.writeSchema, rules, {
    matchesById: hasRecordIds(rules),
    isLenient: true,
    ignoredFields: checkpoint.uncomparableFields,
  });
  const checks = { lookupCount: 0, comparedCount: 0 };
  const mismatches = {
    missing: createMismatchCounter(),
    different: createMismatchCounter(),
    undeleted: createMismatchCounter(),
  };

  for await (const { batch, superseded } of run.readBackSample.readBatches()) {
    const rows = Uint32Array.from({ length: batch.rowCount }, (_, row) => row);
    const writtenFingerprints = fingerprinter.fingerprintWritten(batch);
    const recordsByKey = new Map([...rows].map((row) => [writtenFingerprints.getKey(row), [] as Uint32Array[]]));
    for (const records of await withRetry(run, () => writer.fetchRecords(batch, rows))) {
      const storedFingerprints = fingerprinter.fingerprintStored(records);
      for (let row = 0; row < records.rowCount; row++)
        recordsByKey.get(storedFingerprints.getKey(row))?.push(storedFingerprints.getValueHashes(row));
    }
    for (const row of rows) {
      // A store without ids finds a row by its values, which a later row with the same key has overwritten.
      if (superseded[row] && !hasRecordIds(rules)) continue;
      const key = writtenFingerprints.getKey(row);
      const records = recordsByKey.get(key)!;
      checks.lookupCount++;
      if (job.to.mode === 'delete') {
        if (records.length > 0) mismatches.undeleted.add(key);
      } else if (records.length === 0) mismatches.missing.add(key);
      else if (!superseded[row] && !checkpoint.altersRecords) {
        checks.comparedCount++;
        const differences = records.map((record) =>
          fingerprinter.listDifferentFields(writtenFingerprints.getValueHashes(row), record),
        );
        if (differences.every((fields) => fields.length > 0)) mismatches.different.add(key, differences[0]);
      }
    }
  }

  if (checkpoint.altersRecords && checks.lookupCount > 0 && mismatches.missing.summary.count === checks.lookupCount)
    return undefined;
  const kinds = ['missing', 'different', 'undeleted'] as const;
  const mismatchKind = kinds.find((kind) => mismatches[kind].summary.count > skippedCount);
  if (mismatchKind)
    throw new ForagerError('fatal', `check.${mismatchKind}`, {
      ...mismatches[mismatchKind].summary,
      lookedUp: checks.lookupCount,
    });
  return checks;
}

function createMismatchCounter() {
  const summary = { count: 0, key: '', fields: '' };
  const add = (key: string, fields: string[] = []) => {
    if (summary.count++ === 0) Object.assign(summary, { key: key.slice(0, MAX_KEY_LENGTH), fields: fields.join(', ') });
  };
  return { summary, add };
}

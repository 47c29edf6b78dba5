import { ForagerError, isTransientError } from '#shared/model/errors.ts';
import type { WriteResult } from '#electron/connectors/api/connector.ts';
import { Backoff } from '../retry.ts';
import type { ActiveRun } from '../run/active-run.ts';
import { mergesRowsByKey } from '../write-rules.ts';
import type { AdaptiveLimiter } from './adaptive-limiter.ts';
import { KeyHashSet } from './key-hash-set.ts';
import type { PendingBatch } from './pending-batch.ts';

/**
 * Returns the prefix of `rows` for the next request. Rows are divided evenly, so that the last request is not much
 * smaller than the other requests.
 */
export function selectRequestRows(
  { rowBytes }: PendingBatch,
  rows: Uint32Array,
  limits: { maxRows: number; maxBytes: number },
) {
  const targetRowCount = Math.ceil(rows.length / Math.ceil(rows.length / Math.min(limits.maxRows, rows.length)));
  let byteCount = rowBytes[rows[0]!]!;
  let rowCount = 1;
  for (; rowCount < targetRowCount && byteCount + rowBytes[rows[rowCount]!]! <= limits.maxBytes; rowCount++)
    byteCount += rowBytes[rows[rowCount]!]!;
  return { rows: rows.subarray(0, rowCount), byteCount };
}

/** Sends `rows` until each is written, skipped or rejected. Rows with the same key are applied in source order. */
export async function writeRows(
  run: ActiveRun,
  limiter: AdaptiveLimiter,
  pendingBatch: PendingBatch,
  rows: Uint32Array,
): Promise<void> {
  const { keyHashes } = pendingBatch;
  if (!keyHashes || run.job.to.mode !== 'create') return writeWithRetry(run, limiter, pendingBatch, rows);
  // In `create` mode the first row with a key takes precedence, and a resend cannot change the stored record, so
  // duplicates are sent afterwards.
  const seenKeys = new KeyHashSet(rows.length);
  const duplicateRows: number[] = [];
  const firstRows = rows.filter((row) => seenKeys.add(keyHashes[row]!) || !duplicateRows.push(row));
  await writeWithRetry(run, limiter, pendingBatch, firstRows);
  await writeWithRetry(run, limiter, pendingBatch, Uint32Array.from(duplicateRows));
}

async function writeWithRetry(
  run: ActiveRun,
  limiter: AdaptiveLimiter,
  pendingBatch: PendingBatch,
  allRows: Uint32Array,
): Promise<void> {
  const backoff = new Backoff(run);
  for (let remainingRows = allRows; remainingRows.length > 0;) {
    if (run.throttle.paused) backoff.resetTimeout();
    await run.throttle.acquireRows(0, run.signal);
    run.signal.throwIfAborted();
    const { rows, byteCount } = selectRequestRows(pendingBatch, remainingRows, limiter);
    const startedAt = performance.now();
    let result: WriteResult;
    try {
      result = await run.writer.write(pendingBatch.batch, rows, pendingBatch.splitId);
    } catch (error) {
      const errorRecord = error instanceof ForagerError ? error.record : undefined;
      if (errorRecord?.class === 'too-large' && rows.length === 1) {
        const reason = { code: 'run.rowRefusedAsLarge', params: { bytes: byteCount } } as const;
        await run.rejectLog.add(pendingBatch, [{ row: rows[0]!, reason, detail: errorRecord.detail }]);
        remainingRows = remainingRows.subarray(1);
      } else if (errorRecord?.class === 'too-large') {
        limiter.recordTooLarge(byteCount);
        run.onRetry?.(errorRecord);
      } else {
        // A write can be partly applied before it is refused, for example if it consists of several requests.
        if (isTransientError(error)) run.checkpoint.mayHaveResent = true;
        // A gateway may reject a large request by closing the connection, so connection errors reduce the limits too.
        limiter.recordThrottling(startedAt, performance.now());
        await backoff.waitOrThrow(error);
      }
      continue;
    }

    const rowsToResend = await recordWriteResult(run, pendingBatch, rows, result);
    remainingRows =
      rowsToResend.length > 0
        ? Uint32Array.from([...rowsToResend, ...remainingRows.subarray(rows.length)])
        : remainingRows.subarray(rows.length);
    if (rowsToResend.length < rows.length) backoff.reset();
    if (rowsToResend.length === 0) limiter.recordSuccess(rows.length, startedAt, performance.now());
    else {
      limiter.recordThrottling(startedAt, performance.now());
      const { code, params } = result.deferralCause ?? {
        code: 'run.pushedBack',
        params: { count: rowsToResend.length },
      };
      await backoff.waitOrThrow(new ForagerError('overloaded', code, params));
    }
  }
}

/** Updates the counts and logs from `result`, and returns the rows to resend. */
async function recordWriteResult(
  run: ActiveRun,
  pendingBatch: PendingBatch,
  rows: Uint32Array,
  result: WriteResult,
): Promise<Uint32Array> {
  const rowsToResend = findRowsToResend(pendingBatch, rows, result.deferred);
  if (rowsToResend.size > result.deferred.length || result.deferralCause) run.checkpoint.mayHaveResent = true;
  const rejected = result.rejected.filter(({ row }) => !rowsToResend.has(row));
  // Generated ids are unique to this run, so an existing record was written by a request whose response was lost.
  const areSkipsOwnWrites =
    run.rules.idStrategy === 'generated' &&
    !run.writer.skipsAllRows &&
    run.job.to.mode === 'create' &&
    run.checkpoint.mayHaveResent;
  const skipped = areSkipsOwnWrites ? [] : result.skipped.filter((row) => !rowsToResend.has(row));
  const failedRows = new Set([...rowsToResend, ...rejected.map(({ row }) => row)]);
  const written = omitRows(omitRows(rows, failedRows), new Set(skipped));
  // A row that was skipped because its key exists has a record too.
  for (const [partName, partRows] of result.rowsByPart ?? [['', rows] as const])
    run.writtenKeyLog?.add(pendingBatch, omitRows(partRows, failedRows), partName);
  await Promise.all([run.rejectLog.add(pendingBatch, rejected), run.readBackSample.sampleRows(pendingBatch, written)]);
  const overwritten = mergesRowsByKey(run.rules) ? result.overwritten : 0;
  pendingBatch.addCounts({ written: written.length, skipped: skipped.length, overwritten });
  return Uint32Array.from(rowsToResend).sort();
}

function omitRows<Rows extends ArrayLike<number>>(rows: Rows, omittedRows: Set<number>): Rows | Uint32Array {
  return omittedRows.size === 0 ? rows : Uint32Array.from(rows).filter((row) => !omittedRows.has(row));
}

/** Returns the `deferred` rows and all later rows with the same keys, which a resent row would otherwise overwrite. */
function findRowsToResend({ keyHashes }: PendingBatch, rows: Uint32Array, deferred: number[]): Set<number> {
  const rowsToResend = new Set(deferred);
  if (!keyHashes || rowsToResend.size === 0) return rowsToResend;
  const deferredKeys = new KeyHashSet(rowsToResend.size);
  for (const row of rows) {
    if (rowsToResend.has(row)) deferredKeys.add(keyHashes[row]!);
    else if (deferredKeys.has(keyHashes[row]!)) rowsToResend.add(row);
  }
  return rowsToResend;
}

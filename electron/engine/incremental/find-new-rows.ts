import { join } from 'node:path';
import { buildSourceRequest } from '#shared/mapping/id-leaks.ts';
import { createKeyCollisionMessage } from '#shared/mapping/implicit-key.ts';
import { getCellText, type RowProblem } from '#shared/model/batch.ts';
import type { ReadBatch, Split } from '#electron/connectors/api/connector.ts';
import { GuardError } from '#electron/connectors/api/guards.ts';
import type { PreparedRun } from '../executors/run-executor.ts';
import { compileFingerprinter } from '../fingerprints.ts';
import { compareDigests } from '../row-digest.ts';
import type { RunSession } from '../run/run-session.ts';
import { ChangedRows } from '../sync/changed-rows.ts';
import { createComparisonCallbacks } from '../sync/comparison-callbacks.ts';
import { ComparisonReader } from '../verify/comparison-reader.ts';
import type { SpillEntry } from '../verify/entry-buffer.ts';
import { type Aggregator, Spill } from '../verify/spill.ts';

/** With more rows than this, their keys are not retained in memory, and the whole target is scanned. */
const MAX_LOOKUP_KEYS = 100_000;

/** Serves the new rows, and rejects the rows that would be updates, which a store without ids cannot apply. */
export class NewRows extends ChangedRows {
  override async *read(split: Split): AsyncIterable<ReadBatch> {
    const isUpdate = (split.definition as { kind: string }).kind === 'updates';
    for await (const batch of super.read(split)) {
      const problems = Array.from({ length: isUpdate ? batch.rowCount : 0 }, (_, row): RowProblem => ({
        row,
        reason: { code: 'incremental.changedRow' },
        isRuleViolation: true,
      }));
      yield { ...batch, problems: [...(batch.problems ?? []), ...problems] };
    }
  }
}

/** The source rows and the records of one key. */
class KeyVersions implements Aggregator {
  readonly key: string;
  readonly rows: SpillEntry[] = [];
  readonly records: SpillEntry[] = [];

  constructor(key: string) {
    this.key = key;
  }

  add(entry: SpillEntry): void {
    if (!entry.isStored) this.rows.push(entry);
    else if (this.rows.length > 0) this.records.push(entry);
  }
}

/**
 * Reads the source into `newRows`, and marks each row: a row with a new key is an insert, a row that differs from every
 * record of its key is an update, and any other row is unchanged. It modifies no record.
 */
export async function findNewRows(
  session: RunSession,
  { openTransfer: { source, target, targetSchema, sourceClient }, mapping, checkpoint }: PreparedRun,
  newRows: NewRows,
  directory: string,
): Promise<void> {
  const { writeSchema } = mapping;
  const { context, tracker, rules } = session;
  const { onProgress, listener } = createComparisonCallbacks(session, newRows);
  const reader = new ComparisonReader(
    { ...context, mapping, splits: checkpoint.splits.map(({ split }) => split), onProgress },
    compileFingerprinter(writeSchema, rules!, { matchesById: false, isLenient: false }),
  );
  const spill = new Spill(join(directory, 'keys'), { omitsEqualPairs: true });
  let keyValues: Set<string>[] | undefined = writeSchema.key.map(() => new Set());

  await reader.readSource(spill, {
    source,
    // The rows of a replay have only the fields that the original run read.
    request: sourceClient ? { ...buildSourceRequest(mapping), exactNumbers: true } : mapping.readRequest,
    addRows({ batch, fingerprints, firstOrdinal, readId }) {
      const entries = { isStored: false, readId, keys: fingerprints.keys, getTag: (row: number) => firstOrdinal + row };
      spill.addBatch({ ...entries, ...fingerprints.getDigests() }, batch.rows);
      if (firstOrdinal + batch.rowCount > MAX_LOOKUP_KEYS) keyValues = undefined;
      for (const [partIndex, values] of keyValues?.entries() ?? [])
        for (const row of batch.rows) values.add(getCellText(batch.keyParts[partIndex]!, row)!);
    },
    listener,
  });
  tracker.receipt.read = reader.progress.sourceRows;

  if (targetSchema.exists && keyValues?.[0]!.size !== 0)
    await reader.readTarget(spill, {
      scanRecords: () => target.scanRecordsByKey?.(writeSchema, keyValues) ?? target.scanRecords(writeSchema),
      addRecords(fingerprints, rowCount, readId) {
        const entries = { isStored: true, readId, keys: fingerprints.keys, getTag: () => 0 };
        const rows = new Uint32Array(rowCount).map((_, row) => row);
        spill.addBatch({ ...entries, ...fingerprints.getDigests() }, rows);
      },
    });

  for await (const groups of spill.aggregateGroups(({ key }) => new KeyVersions(key))) {
    context.signal.throwIfAborted();
    for (const { key, rows, records } of groups) {
      if (rows.length > 1 && mapping.implicitKey) {
        const { code, params } = createKeyCollisionMessage(mapping, key);
        throw new GuardError('fatal', code, params);
      }
      for (const row of rows) {
        if (records.some((record) => compareDigests(row.valueHashes, record.valueHashes) === 0)) continue;
        newRows.markRow(row.tag, records.length > 0 ? 'updates' : 'inserts');
        if (records.length === 0) records.push(row);
      }
    }
  }
}

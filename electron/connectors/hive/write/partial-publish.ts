import { ForagerError, hasReason, toErrorRecord } from '#shared/model/errors.ts';
import { formatQualifiedPartitionName, type PartitionValues } from './partition-list.ts';
import { findChangedPartitions } from './replace-baseline.ts';
import { countPartitionRows } from './row-counts.ts';
import type { WriteContext } from './write-context.ts';
import type { StagingStats } from './writer-state.ts';

// Hive moves the files of a table that is not transactional one partition at a time, and does not undo the moves after
// a failure. A `replace` also empties partitions with separate statements.

const MAX_LISTED_PARTITIONS = 24;

/**
 * Returns an error that names the partitions that changed before publishing failed with `error`. Returns undefined if
 * none changed, or if the server does not report them.
 */
export async function createPartialPublishError(
  context: WriteContext,
  stagingStats: StagingStats,
  error: unknown,
): Promise<ForagerError | undefined> {
  if (!hasReason(error, 'execution-failed', 'execution-aborted')) return undefined;
  const partitions = await listChangedPartitions(context, stagingStats).catch(() => []);
  if (partitions.length === 0) return undefined;
  const names = partitions.map((values) => formatQualifiedPartitionName(context.destination, values)).sort();
  const { code, params, detail } = toErrorRecord(error);
  return new ForagerError(
    'fatal',
    'hive.write.partly-published',
    {
      total: names.length,
      names: names.slice(0, MAX_LISTED_PARTITIONS).join(', ') + (names.length > MAX_LISTED_PARTITIONS ? ', …' : ''),
      reason: params?.reason ?? code,
    },
    [...names, detail].join('\n'),
  );
}

async function listChangedPartitions(
  context: WriteContext,
  { affectedPartitions, partitionsToEmpty, previousPartitionRowCounts }: StagingStats,
): Promise<PartitionValues[]> {
  const { destination, state } = context;
  const isTransactional = destination.transactionMode !== 'none';
  if (partitionsToEmpty && state.baseline && (!isTransactional || partitionsToEmpty.length > 0))
    return findChangedPartitions(context, state.baseline, [...affectedPartitions, ...partitionsToEmpty]);
  if (isTransactional || !previousPartitionRowCounts) return [];
  const rowCounts = await countPartitionRows(context, affectedPartitions);
  return affectedPartitions.filter(
    (values, index) => (rowCounts.get(JSON.stringify(values)) ?? 0) !== previousPartitionRowCounts[index],
  );
}

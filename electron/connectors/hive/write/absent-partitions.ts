import { ForagerError } from '#shared/model/errors.ts';
import type { LogicalType } from '#shared/model/logical-type.ts';
import { type HiveSession, ignoreServerError } from '../client/session.ts';
import type { Destination } from './destination.ts';
import { formatQualifiedPartitionName, listMatchingPartitions, type PartitionValues } from './partition-list.ts';

/** Returns whether DESCRIBE looks up a partition by the unmodified text of a value of `type`. */
const isLookedUpVerbatim = (type: LogicalType): boolean =>
  type.kind === 'string' ? !type.padded : type.kind === 'integer' || type.kind === 'date';

/**
 * Throws a transient error if the metastore lists one of `partitions`, which DESCRIBE reported as missing. Hive's
 * `PartitionUtils.getPartition` reports every metastore error as "Partition not found", and a missing partition skips
 * the guards of a write.
 */
export async function assertPartitionsAbsent(
  session: HiveSession,
  destination: Destination,
  partitions: PartitionValues[],
): Promise<void> {
  const { partitionColumns } = destination;
  const [firstValues] = partitions;
  if (!firstValues?.length || session.server.sqlEngine !== 'hive') return;
  if (!partitionColumns.every(({ type }) => isLookedUpVerbatim(type))) return;
  const commonValues = partitionColumns
    .map((targetColumn, index) => ({ targetColumn, value: firstValues[index] ?? null }))
    .filter(({ value }, index) => partitions.every((values) => values[index] === value));
  // Hive rejects the listing if it exceeds `hive.metastore.limit.partition.request`.
  const listedPartitions = await ignoreServerError(listMatchingPartitions(session, destination, commonValues), []);
  const listedKeys = new Set(listedPartitions.map((values) => JSON.stringify(values)));
  const existingValues = partitions.find((values) => listedKeys.has(JSON.stringify(values)));
  if (!existingValues) return;
  const name = formatQualifiedPartitionName(destination, existingValues);
  throw new ForagerError('overloaded', 'hive.write.partition-lookup', { name });
}

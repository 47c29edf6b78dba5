import type { PreparedCommit } from '#electron/connectors/api/connector.ts';
import { isDynamicOverwrite, isKeyedMode } from './destination.ts';
import type { StatementSettings } from './job-session-pool.ts';
import { computeMergeStats } from './merge.ts';
import { formatQualifiedPartitionName } from './partition-list.ts';
import { buildStaticPartitionConditions } from './partition-scope.ts';
import {
  countMatchingRows,
  countPartitionRows,
  countStagedRows,
  parsePartitionKey,
  sumRowCounts,
} from './row-counts.ts';
import { inspectPartitions } from './stale-partitions.ts';
import { countUnregisteredRows } from './unregistered-partitions.ts';
import type { WriteContext } from './write-context.ts';
import type { StagingStats } from './writer-state.ts';

/** Counts the staged rows, and the rows of an existing table that publishing affects. It modifies no rows. */
export async function computeStagingStats(
  context: WriteContext,
  stagedSubquery: string,
  settings: StatementSettings,
): Promise<StagingStats & Pick<PreparedCommit, 'replacements'> & { rowCount: number }> {
  const { spec, destination, staticValues } = context;
  if (isKeyedMode(spec))
    return {
      ...(await computeMergeStats(context, stagedSubquery, settings)),
      affectedPartitions: [],
      replacements: [],
    };

  const stagedCounts = await countStagedRows(context, stagedSubquery, settings);
  const affectedPartitions = [...stagedCounts.keys()].map(parsePartitionKey);
  const { unregisteredPartitions, tableLocation } = await inspectPartitions(context, affectedPartitions);
  // A transactional table gets a new delta or base directory, and loses no files.
  const unregisteredCounts =
    unregisteredPartitions.length > 0 && tableLocation && destination.transactionMode === 'none'
      ? await countUnregisteredRows(context, tableLocation, unregisteredPartitions)
      : undefined;
  // A partition value that is neither a string nor a date may be registered in a non-canonical form, such as `01` for
  // 1, which only a scan finds.
  const hasCanonicalNames = destination.partitionColumns.every(
    ({ type }) => type.kind === 'string' || type.kind === 'date',
  );
  const excludedPartitions = new Set(hasCanonicalNames ? unregisteredPartitions : []);
  const registeredPartitions = affectedPartitions.filter((values) => !excludedPartitions.has(values));
  const registeredCounts = await (spec.mode === 'append' || isDynamicOverwrite(spec)
    ? countPartitionRows(context, registeredPartitions)
    : countMatchingRows(context, buildStaticPartitionConditions(staticValues)));
  const existingCounts = new Map([...(unregisteredCounts ?? []), ...registeredCounts]);

  const commonStats = {
    rowCount: sumRowCounts(stagedCounts),
    affectedPartitions,
    unregisteredPartitions: unregisteredCounts && unregisteredPartitions,
  };
  if (spec.mode === 'append')
    return {
      ...commonStats,
      previousRowCount: sumRowCounts(existingCounts),
      previousPartitionRowCounts: [...stagedCounts.keys()].map((key) => existingCounts.get(key) ?? 0),
      replacements: [],
    };
  const replaces = [...new Set([...existingCounts.keys(), ...stagedCounts.keys()])].map((key) => ({
    name: formatQualifiedPartitionName(destination, parsePartitionKey(key)),
    before: existingCounts.get(key) ?? 0,
    after: stagedCounts.get(key) ?? 0,
  }));
  return {
    ...commonStats,
    replacements: replaces,
    partitionsToEmpty: [...existingCounts.keys()].filter((key) => !stagedCounts.has(key)).map(parsePartitionKey),
  };
}

import { connectorDefinitions } from '#shared/connectors/registry.ts';
import { getSetting } from '#shared/connectors/spec-settings.ts';
import { getCellText } from '#shared/model/batch.ts';
import { createFinding, type Finding } from '#shared/model/finding.ts';
import type { TargetSpec } from '#shared/model/job.ts';
import { formatPath } from '#shared/model/path.ts';
import type { TargetSchema } from '#shared/model/schema.ts';
import type { ConvertedBatch } from '../converter.ts';
import type { Mapping } from '../mapping.ts';

/** The count from which partitions of at most two sampled rows, on average, are a warning. */
const MIN_EXCESSIVE_PARTITIONS = 50;

/** Returns the names of the columns that partition the target, which a job can choose only for a new target. */
export function listPartitionColumns(spec: TargetSpec, { exists, partitionColumns }: TargetSchema): string[] {
  if (exists) return partitionColumns ?? [];
  const { partitionColumnsKey } = connectorDefinitions[spec.store].target;
  return (getSetting(spec, partitionColumnsKey) as string[] | undefined) ?? [];
}

/** States how many partitions the sampled rows fall into, unless every partition column is a constant. */
export function checkPartitionCount(
  batches: ConvertedBatch[],
  mapping: Mapping,
  partitionColumns: string[],
): Finding[] {
  const fieldNames = mapping.writeSchema.fields.map(({ path }) => formatPath(path));
  const columnIndices = partitionColumns.map((name) => fieldNames.indexOf(name.toLowerCase()));
  if (columnIndices.includes(-1) || !columnIndices.some((index) => mapping.columnPlans.fields[index]!.source))
    return [];
  const partitionKeys = batches.flatMap(({ rows, columns }) =>
    [...rows].map((row) => JSON.stringify(columnIndices.map((index) => getCellText(columns[index]!, row)))),
  );
  const params = {
    count: new Set(partitionKeys).size,
    sampled: partitionKeys.length,
    names: partitionColumns.join(', '),
  };
  if (params.count >= Math.max(MIN_EXCESSIVE_PARTITIONS, params.sampled / 2))
    return [createFinding('warning', 'mapping.many-partitions', params)];
  return params.count > 0 ? [createFinding('note', 'mapping.partition-count', params)] : [];
}

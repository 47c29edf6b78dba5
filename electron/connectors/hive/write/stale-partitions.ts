import { isDeepStrictEqual } from 'node:util';
import { ForagerError } from '#shared/model/errors.ts';
import { describePartition, describeTable, type TableDescription } from '../describe-table.ts';
import { assertPartitionsAbsent } from './absent-partitions.ts';
import { findTableTextFormat } from './destination.ts';
import { formatPartitionSpec } from './partition-list.ts';
import type { WriteContext } from './write-context.ts';

/**
 * Returns the elements of `affectedPartitions` that the metastore does not list, and throws if a partition's format or
 * columns differ from the table's. A partition retains the schema that the table had at its creation. Hive writes with
 * the table's schema and reads with the partition's schema, so a mismatch returns NULL or corrupted values.
 */
export async function inspectPartitions(
  context: WriteContext,
  affectedPartitions: string[][],
): Promise<{ unregisteredPartitions: string[][]; tableLocation?: string }> {
  const { jobSessions, destination, server } = context;
  const unregisteredPartitions: string[][] = [];
  if (destination.partitionColumns.length === 0) return { unregisteredPartitions };
  return jobSessions.withSession(async (session) => {
    const table = await describeTable(session, destination.name);
    // Delta and Iceberg list their files themselves, and have no partitions in the metastore.
    if (!table || /^(delta|iceberg)$/i.test(table.provider ?? '')) return { unregisteredPartitions };
    for (const values of affectedPartitions) {
      const partitionSpec = formatPartitionSpec(destination.partitionColumns, values);
      const partitionDescription = await describePartition(session, destination.name, partitionSpec);
      if (!partitionDescription) unregisteredPartitions.push(values);
      if (!partitionDescription || server.sqlEngine !== 'hive') continue;
      const params = { table: destination.label, partition: partitionSpec };
      if (!hasSameFormat(partitionDescription, table))
        throw new ForagerError('fatal', 'hive.write.partition-format', params);
      const columns = listMismatchedColumns(context, partitionDescription, table).join(', ');
      if (columns) throw new ForagerError('fatal', 'hive.write.partition-columns', { ...params, columns });
    }
    await assertPartitionsAbsent(session, destination, unregisteredPartitions);
    return { unregisteredPartitions, tableLocation: table.location };
  });
}

function hasSameFormat(partitionDescription: TableDescription, table: TableDescription): boolean {
  const partitionTextFormat = findTableTextFormat({ ...partitionDescription, properties: table.properties });
  return (
    partitionDescription.serde === table.serde &&
    partitionDescription.inputFormat === table.inputFormat &&
    isDeepStrictEqual(partitionTextFormat, findTableTextFormat(table))
  );
}

/** Returns the names of the mapped columns that the partition lacks or declares with another type. */
function listMismatchedColumns(
  { destination, server }: WriteContext,
  partitionDescription: TableDescription,
  table: TableDescription,
): string[] {
  const { storage, columns, addedColumns } = destination;
  const usesTableSchema = storage === 'orc' ? server.major >= 2 : /avro/i.test(table.serde ?? '');
  // ADD COLUMNS with CASCADE applies the table's columns to every partition.
  if (usesTableSchema || addedColumns.length > 0) return [];
  return table.columns
    .filter(({ name, type }, index) => {
      const matchingColumn =
        storage === 'parquet'
          ? partitionDescription.columns.find((column) => column.name === name)
          : partitionDescription.columns[index];
      return columns[index]?.fieldIndex !== undefined && matchingColumn?.type !== type;
    })
    .map(({ name }) => name);
}

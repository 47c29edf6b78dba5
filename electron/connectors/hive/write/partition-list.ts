import { quoteIdentifier, quoteLiteral, NULL_PARTITION } from '#shared/connectors/hive/sql.ts';
import type { HiveSession } from '../client/session.ts';
import type { Destination } from './destination.ts';
import type { StaticPartitionValue } from './partition-scope.ts';

/** The values of a partition, in partition column order. An unpartitioned table has one partition, `[]`. */
export type PartitionValues = (string | null)[];

/** Returns the text between the parentheses of a PARTITION clause. */
export const formatPartitionSpec = (columns: { name: string }[], values: PartitionValues): string =>
  columns
    .map(({ name }, index) => `${quoteIdentifier(name)} = ${quoteLiteral(values[index] ?? NULL_PARTITION)}`)
    .join(', ');

/** Returns a name such as `dt=a/hr=1`, for messages. */
export const formatPartitionName = ({ partitionColumns }: Destination, values: PartitionValues): string =>
  values.map((value, index) => `${partitionColumns[index]!.name}=${value}`).join('/');

/** Returns a name such as `logs/dt=a`, or the table's name if it is unpartitioned. */
export const formatQualifiedPartitionName = (destination: Destination, values: PartitionValues): string =>
  [destination.label, formatPartitionName(destination, values)].filter(Boolean).join('/');

/** Parses a line of SHOW PARTITIONS, in which Hive escapes some ASCII characters as `%XX`. */
export const parsePartitionName = (name: string): string[] =>
  name
    .split('/')
    .map((part) =>
      part
        .slice(part.indexOf('=') + 1)
        .replace(/%([\dA-F]{2})/g, (_, code: string) => String.fromCharCode(parseInt(code, 16))),
    );

/** Lists the registered partitions that match `staticValues`. */
export async function listMatchingPartitions(
  session: HiveSession,
  { quotedName, partitionColumns }: Destination,
  staticValues: StaticPartitionValue[],
): Promise<PartitionValues[]> {
  if (partitionColumns.length === 0) return [[]];
  const filter = formatPartitionSpec(
    staticValues.map(({ targetColumn }) => targetColumn),
    staticValues.map(({ value }) => value),
  );
  const rows = await session.queryRows(`SHOW PARTITIONS ${quotedName}${filter && ` PARTITION (${filter})`}`);
  return rows
    .map(([name]) => name ?? '')
    .sort()
    .map(parsePartitionName);
}

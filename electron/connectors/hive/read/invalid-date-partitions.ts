import { formatTableName, quoteIdentifier, quoteLiteral } from '#shared/connectors/hive/sql.ts';
import { createLossFinding } from '#shared/model/accepted-losses.ts';
import type { Finding } from '#shared/model/finding.ts';
import { isValidDate } from '#shared/values/calendar.ts';
import { isHiveBefore } from '../client/server-kind.ts';
import type { HiveSession } from '../client/session.ts';
import { type DeclaredColumn, describeTable } from '../describe-table.ts';
import type { Dependencies } from './dependencies.ts';
import type { Partition } from './partitions.ts';

// Before version 4, Hive parses a DATE partition's name leniently: `2024-02-30` is read as 2024-03-01, and `0000-00-00`
// as 0002-11-30. Hive 4 reads NULL, as it does for any malformed value.

/** A BOOLEAN column of the relation that is true in the rows whose partition column `column` was misread. */
export interface InvalidDateCheck {
  column: string;
  alias: string;
  predicate: string;
}

function isInvalidDate(value = ''): boolean {
  const [, year, month = 0, day = 0] = /^(\d+)-(\d+)-(\d+)/.exec(value)?.map(Number) ?? [];
  return year !== undefined && (year === 0 || !isValidDate(year, month, day));
}

/**
 * Returns the values of the partition column `column`. Unlike `listPartitions`, it tolerates mis-encoded text in other
 * columns.
 */
async function listColumnValues(session: HiveSession, quotedTable: string, column: string): Promise<string[]> {
  const parts = (await session.queryRows(`SHOW PARTITIONS ${quotedTable}`)).flatMap(([name]) => name?.split('/') ?? []);
  return parts.filter((part) => part.startsWith(`${column}=`)).map((part) => part.slice(column.length + 1));
}

/**
 * Returns a check for each DATE partition column with invalid values. `partitions` is empty if they could not be
 * listed, as before Hive 2.3.
 */
export async function buildInvalidDateChecks(
  session: HiveSession,
  quotedTable: string,
  partitionColumns: DeclaredColumn[],
  partitions: Partition[],
): Promise<InvalidDateCheck[]> {
  if (!isHiveBefore(session.server, 4, 0)) return [];
  const checks: InvalidDateCheck[] = [];
  for (const [index, { name, type }] of partitionColumns.entries()) {
    if (type !== 'date') continue;
    const values =
      partitions.length > 0
        ? partitions.map((partition) => partition[index]!)
        : await listColumnValues(session, quotedTable, name);
    const invalidValues = [...new Set(values)].filter(isInvalidDate);
    if (invalidValues.length === 0) continue;
    const castExpression = `CAST(${quoteIdentifier(name)} AS STRING)`;
    const misreadExpressions = invalidValues.map((value) => `CAST(CAST(${quoteLiteral(value)} AS DATE) AS STRING)`);
    // A valid partition may have the same date. The valid partition's directory is named after that date.
    const isOtherDirectory = `instr(INPUT__FILE__NAME, concat(${quoteLiteral(`/${name}=`)}, ${castExpression}, '/')) = 0`;
    const predicate = `(${castExpression} IN (${misreadExpressions.join(', ')}) AND ${isOtherDirectory})`;
    checks.push({ column: name, alias: `forager_invalid_date${index}`, predicate });
  }
  return checks;
}

/**
 * Returns a loss finding for each table whose invalid DATE partition a query or view reads, because result rows cannot
 * be traced to partitions.
 */
export async function findInvalidDatePartitions(
  session: HiveSession,
  { partitions }: Dependencies,
): Promise<Finding[]> {
  if (!isHiveBefore(session.server, 4, 0)) return [];
  const invalidParts = partitions.flatMap((partition) =>
    partition.name.split('/').flatMap((part) => {
      const [column, value] = part.split('=');
      return isInvalidDate(value) ? [{ ...partition, column, part }] : [];
    }),
  );
  const findings: Finding[] = [];
  for (const [table, parts] of Map.groupBy(invalidParts, formatTableName)) {
    const { partitionColumns = [] } = (await describeTable(session, parts[0]!)) ?? {};
    const misreadPart = parts.find(({ column }) =>
      partitionColumns.some(({ name, type }) => name === column && type === 'date'),
    );
    if (misreadPart)
      findings.push(createLossFinding('hive.read.invalidDateInQuery', { table, partition: misreadPart.part }));
  }
  return findings;
}

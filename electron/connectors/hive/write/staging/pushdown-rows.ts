import { buildAlteredTimePredicate, NULL_PARTITION, quoteLiteral } from '#shared/connectors/hive/sql.ts';
import { formatHiveType } from '#shared/connectors/hive/types.ts';
import { ForagerError } from '#shared/model/errors.ts';
import { isTime } from '#shared/model/logical-type.ts';
import { type TargetColumn, listAllColumns } from '../destination.ts';
import { buildInCondition } from '../statements.ts';
import { findNonNullFieldIndices } from '../value-guards.ts';
import type { WriteContext } from '../write-context.ts';

/** Unlike text and ORC, this format stores every value of every type losslessly. */
const STORAGE_CLAUSE =
  "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazybinary.LazyBinarySerDe' STORED AS SEQUENCEFILE";

/** The vectorized reader fails on rows that end before the table's last column. */
export const PUSHDOWN_READ_SETTINGS = { 'hive.vectorized.execution.enabled': 'false' };

const formatColumnDeclarations = (columns: TargetColumn[]) =>
  columns.map(({ stagingName, type }) => `${stagingName} ${formatHiveType(type)}`);

/**
 * Returns the SQL equivalents of the row guards: conditions for a missing or wrong partition value, a forbidden NULL,
 * and a time that the table would alter.
 */
function buildRejectionConditions({
  destination,
  staticValues,
  writeSchema,
  conversionZone,
}: WriteContext): [TargetColumn, string][] {
  const partitionChecks = destination.partitionColumns.map((column): [TargetColumn, string] => {
    const staticValue = staticValues.find((candidate) => candidate.targetColumn === column);
    const missingValueCondition = `${column.stagingName} IS NULL OR CAST(${column.stagingName} AS STRING) IN ('', '${NULL_PARTITION}')`;
    return [
      column,
      staticValue
        ? `${missingValueCondition} OR NOT ${buildInCondition({ ...column, name: column.stagingName }, [staticValue.value])}`
        : missingValueCondition,
    ];
  });
  const alteredTimeChecks = listAllColumns(destination)
    .filter(({ type }) => isTime(type))
    .map((column): [TargetColumn, string] => [
      column,
      buildAlteredTimePredicate(column.stagingName, destination.storage === 'orc'),
    ]);
  const nonNullIndices = findNonNullFieldIndices(writeSchema);
  const nullChecks = destination.columns
    .filter(({ fieldIndex }) => nonNullIndices.includes(fieldIndex ?? -1))
    .map((column): [TargetColumn, string] => [column, `${column.stagingName} IS NULL`]);
  // A local time in a daylight-saving gap is changed by the conversion to UTC and back.
  const zone = quoteLiteral(conversionZone ?? '');
  const gapChecks = destination.columns
    .filter(({ type }) => conversionZone !== undefined && type.kind === 'timestamp')
    .map((column): [TargetColumn, string] => [
      column,
      `from_utc_timestamp(to_utc_timestamp(${column.stagingName}, ${zone}), ${zone}) <> ${column.stagingName}`,
    ]);
  return [...partitionChecks, ...alteredTimeChecks, ...nullChecks, ...gapChecks].filter(
    ([{ fieldIndex }]) => fieldIndex !== undefined,
  );
}

/**
 * Creates `quotedTable` with one column per write schema field, calls `populateTable` to insert the rows, and returns
 * the row count. Throws if a row fails a check.
 */
export async function stagePushdownRows(
  context: WriteContext,
  quotedTable: string,
  populateTable: (quotedTable: string) => Promise<number>,
): Promise<number> {
  const { jobSessions, destination } = context;
  const columns = listAllColumns(destination);
  const mappedColumns = columns
    .filter(({ fieldIndex }) => fieldIndex !== undefined)
    .sort((left, right) => left.fieldIndex! - right.fieldIndex!);
  await jobSessions.dropTable(quotedTable, 'purge');
  await jobSessions.execute(
    `CREATE TABLE ${quotedTable} (${formatColumnDeclarations(mappedColumns).join(', ')}) ${STORAGE_CLAUSE}`,
  );
  const rowCount = await populateTable(quotedTable);
  // Columns that are added afterward read as NULL, which has no SQL literal for a nested type.
  const extraDeclarations = [
    ...formatColumnDeclarations(columns.filter((column) => !mappedColumns.includes(column))),
    'parcel STRING',
  ];
  await jobSessions.execute(`ALTER TABLE ${quotedTable} ADD COLUMNS (${extraDeclarations.join(', ')})`);

  const checks = buildRejectionConditions(context);
  if (checks.length === 0) return rowCount;
  const sums = checks.map(([, condition]) => `sum(IF(${condition}, 1, 0))`);
  const [counts = []] = await jobSessions.queryRows(
    `SELECT ${sums.join(', ')} FROM ${quotedTable}`,
    PUSHDOWN_READ_SETTINGS,
  );
  const failedCheckIndex = counts.findIndex((count) => Number(count) > 0);
  if (failedCheckIndex < 0) return rowCount;
  throw new ForagerError('fatal', 'cluster.unfit-rows', {
    count: Number(counts[failedCheckIndex]),
    column: checks[failedCheckIndex]![0].name,
  });
}

export const buildPushdownSubquery = ({ destination }: WriteContext, quotedTable: string): string =>
  `(SELECT coalesce(parcel, '-') AS parcel, ${listAllColumns(destination)
    .map(({ stagingName }) => stagingName)
    .join(', ')} FROM ${quotedTable})`;

import { quoteIdentifier } from '#shared/connectors/hive/sql.ts';
import { ForagerError } from '#shared/model/errors.ts';
import { FULL_SCAN_SETTINGS } from '../client/session.ts';
import { type TargetColumn, listAllColumns } from './destination.ts';
import type { StatementSettings } from './job-session-pool.ts';
import { getDeleteScope } from './partition-scope.ts';
import { buildInsertValues } from './statements.ts';
import type { WriteContext } from './write-context.ts';
import type { StagingStats } from './writer-state.ts';

/**
 * Disables map joins, which fail if the size estimate is wrong. A text staging table has no statistics for that
 * estimate. Strict mode is disabled from the first attempt, because Hive 4.0 recompiles a MERGE that strict mode refuses
 * without the optimizer, and then reports only "Ambiguous column reference".
 */
export const MERGE_SETTINGS: StatementSettings = { 'hive.auto.convert.join': 'false', ...FULL_SCAN_SETTINGS };

const quoteColumn = ({ name }: TargetColumn): string => quoteIdentifier(name);
const buildKeyJoinCondition = (context: WriteContext): string =>
  [...new Set([...context.destination.keyColumns, ...getDeleteScope(context).map(({ targetColumn }) => targetColumn)])]
    .map((column) => `t.${quoteColumn(column)} = s.${column.stagingName}`)
    .join(' AND ');
const formatKeyList = (keyColumns: TargetColumn[]): string =>
  keyColumns.map(({ stagingName }) => `s.${stagingName}`).join(', ');

/**
 * Counts the staged rows, and the staged rows that the write mode will skip or overwrite. Rows with the same key are
 * applied in order.
 */
export async function computeMergeStats(
  context: WriteContext,
  stagedSubquery: string,
  settings: StatementSettings,
): Promise<{ rowCount: number; merge: StagingStats['merge'] }> {
  const { jobSessions, destination } = context;
  const { mode } = context.spec;
  const { keyColumns, quotedName, label } = destination;
  const mappedImmutableColumns =
    mode === 'update' || mode === 'upsert'
      ? destination.immutableColumns.filter(({ fieldIndex }) => fieldIndex !== undefined)
      : [];
  const matchCondition = `t.${quoteColumn(keyColumns[0]!)} IS NOT NULL`;
  const changeCondition =
    mappedImmutableColumns.map((column) => `NOT (t.${quoteColumn(column)} <=> s.${column.stagingName})`).join(' OR ') ||
    'false';
  const perKeyQuery = `SELECT count(DISTINCT s.ordinal) AS row_count, max(IF(${matchCondition}, 1, 0)) AS is_matched,
    max(IF(${matchCondition} AND (${changeCondition}), 1, 0)) AS is_moved
    FROM ${stagedSubquery} s LEFT OUTER JOIN ${quotedName} t ON ${buildKeyJoinCondition(context)} GROUP BY ${formatKeyList(keyColumns)}`;
  const [totals = []] = await jobSessions.queryRows(
    `SELECT sum(row_count), count(*), sum(row_count * is_matched), sum(is_matched), sum(is_moved) FROM (${perKeyQuery}) k`,
    { ...settings, ...MERGE_SETTINGS },
  );
  const [rowCount = 0, keyCount = 0, matchedRowCount = 0, matchedKeyCount = 0, movedKeyCount = 0] = totals.map(Number);
  if (movedKeyCount > 0) {
    const columns = mappedImmutableColumns.map(({ name }) => name).join(', ');
    throw new ForagerError('fatal', 'hive.write.would-move', { count: movedKeyCount, table: label, columns });
  }
  const newKeyCount = keyCount - matchedKeyCount;
  const modeCounts = {
    create: { skippedCount: rowCount - newKeyCount, overwrittenCount: 0 },
    update: { skippedCount: rowCount - matchedRowCount, overwrittenCount: matchedRowCount },
    upsert: { skippedCount: 0, overwrittenCount: rowCount - newKeyCount },
    delete: { skippedCount: rowCount - matchedKeyCount, overwrittenCount: 0 },
  }[mode as 'create' | 'update' | 'upsert' | 'delete'];
  return { rowCount, merge: { hasDuplicateKeys: keyCount < rowCount, ...modeCounts } };
}

/** Returns the MERGE statement for the write mode, or undefined if there are no columns to change. */
export function buildMergeStatement(
  context: WriteContext,
  stagedSubquery: string,
  hasDuplicateKeys: boolean,
): string | undefined {
  const { mode } = context.spec;
  const { quotedName, keyColumns, immutableColumns, columns } = context.destination;
  const updatableColumns = columns.filter(
    (column) => column.fieldIndex !== undefined && !keyColumns.includes(column) && !immutableColumns.includes(column),
  );
  const assignments = updatableColumns.map((column) => {
    const value = shouldPreserveOnNull(context, column)
      ? `IF(s.${column.stagingName} IS NULL, t.${quoteColumn(column)}, s.${column.stagingName})`
      : `s.${column.stagingName}`;
    return `${quoteColumn(column)} = ${value}`;
  });
  const clauses = [
    mode === 'delete' && 'WHEN MATCHED THEN DELETE',
    (mode === 'update' || mode === 'upsert') &&
      updatableColumns.length > 0 &&
      `WHEN MATCHED THEN UPDATE SET ${assignments.join(', ')}`,
    (mode === 'create' || mode === 'upsert') &&
      `WHEN NOT MATCHED THEN INSERT VALUES (${buildInsertValues(context.destination)})`,
  ].filter(Boolean);
  if (clauses.length === 0) return undefined;
  const source = hasDuplicateKeys ? buildDeduplicationQuery(context, stagedSubquery) : stagedSubquery;
  return `MERGE INTO ${quotedName} t USING ${source} s ON ${buildKeyJoinCondition(context)} ${clauses.join(' ')}`;
}

const shouldPreserveOnNull = ({ writeSchema }: WriteContext, { fieldIndex }: TargetColumn): boolean =>
  fieldIndex !== undefined && writeSchema.fields[fieldIndex]!.nulls === 'omit';

/**
 * Returns a subquery with one row per key, because MERGE fails on duplicates. `create` retains the first row, and other
 * modes retain the last row.
 */
function buildDeduplicationQuery(context: WriteContext, stagedSubquery: string): string {
  const shouldKeepFirst = context.spec.mode === 'create';
  const windowSpec = `PARTITION BY ${formatKeyList(context.destination.keyColumns)} ORDER BY s.ordinal${shouldKeepFirst ? '' : ' DESC'}`;
  const selectItems = listAllColumns(context.destination).map((column) =>
    shouldPreserveOnNull(context, column) && !shouldKeepFirst
      ? `first_value(s.${column.stagingName}, true) OVER (${windowSpec} ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) AS ${column.stagingName}`
      : `s.${column.stagingName}`,
  );
  return `(SELECT * FROM (SELECT ${selectItems.join(', ')}, row_number() OVER (${windowSpec}) AS row_rank FROM ${stagedSubquery} s) ranked WHERE row_rank = 1)`;
}

import { formatTableName, NULL_PARTITION, quoteTable, type TableName } from '#shared/connectors/hive/sql.ts';
import { createLossFinding } from '#shared/model/accepted-losses.ts';
import type { Finding } from '#shared/model/finding.ts';
import { isColumnReference, type SqlTerm, listSqlTerms } from '#shared/sql/terms.ts';
import { type HiveSession, ignoreServerError } from '../client/session.ts';
import { describeTable } from '../describe-table.ts';
import type { Dependencies } from './dependencies.ts';
import { mayMisreadNull } from './null-partitions.ts';
import { listPartitions } from './partitions.ts';

// A NULL partition value can be restored in a result column, but not in an expression that Hive computed from that
// value inside a query.

/** The lower-case names of the columns that SQL text uses other than as a plain SELECT or GROUP BY item. */
export interface ColumnUsage {
  computedColumns: Set<string>;
  /** The columns in a predicate that may be true for NULL. Hive prunes the NULL partition from such a scan. */
  nullTestedColumns: Set<string>;
}

const LIST_ITEM_STARTS = new Set(['SELECT', 'DISTINCT', 'BY', ',']);
const LIST_ITEM_ENDS = new Set(['', ',', ')', 'AS', 'FROM', 'HAVING', 'ORDER', 'UNION']);
const NULL_FUNCTIONS = new Set(['COALESCE', 'NVL', 'IFNULL', 'ISNULL']);
const NULL_OPERATOR = /^(IS NULL|IS (NOT )?DISTINCT|IS NOT (TRUE|FALSE)|< = >)/;
const QUERY_STARTS = new Set(['SELECT', 'WITH', 'FROM']);

function isTestedForNull(terms: SqlTerm[], index: number, enclosingFunction = ''): boolean {
  const nextTerms = terms.slice(index + 1, index + 4).map(({ text }) => text);
  return NULL_OPERATOR.test(nextTerms.join(' ')) || NULL_FUNCTIONS.has(enclosingFunction);
}

/**
 * Analyzes `sql` lexically. It does not resolve scopes, so it may attribute a use to another column of the same name.
 */
export function analyzeColumnUsage(sql: string): ColumnUsage {
  const terms = listSqlTerms(sql);
  const usage: ColumnUsage = { computedColumns: new Set(), nullTestedColumns: new Set() };
  const aliases: [column: string, alias: string][] = [];
  /** The term before each open parenthesis, or undefined if the parenthesis opens a subquery. */
  const parenthesisStack: (string | undefined)[] = [];
  for (const [index, { text, nameParts }] of terms.entries()) {
    const [previous = '', next = ''] = [terms[index - 1]?.text, terms[index + 1]?.text];
    if (text === '(') parenthesisStack.push(QUERY_STARTS.has(next) ? undefined : previous);
    if (text === ')') parenthesisStack.pop();
    const name = nameParts.at(-1);
    if (name === undefined || !isColumnReference(terms, index)) continue;
    if (parenthesisStack.at(-1) === undefined && LIST_ITEM_STARTS.has(previous) && LIST_ITEM_ENDS.has(next)) {
      const alias = next === 'AS' ? terms[index + 2]?.nameParts[0] : undefined;
      if (alias) aliases.push([name, alias]);
      continue;
    }
    usage.computedColumns.add(name);
    if (isTestedForNull(terms, index, parenthesisStack.at(-1))) usage.nullTestedColumns.add(name);
  }
  // A use of an alias counts as a use of its column. Set iteration also visits names that are added during the loop.
  for (const names of [usage.computedColumns, usage.nullTestedColumns])
    for (const name of names) for (const [column, alias] of aliases) if (alias === name) names.add(column);
  return usage;
}

async function readViewText(session: HiveSession, view: TableName): Promise<string> {
  const rows = await ignoreServerError(session.queryRows(`SHOW CREATE TABLE ${quoteTable(view)}`), []);
  return rows.flat().join('\n');
}

/**
 * Returns a loss finding for each partition column whose NULL value is used in an expression in `sql` or in a view that
 * it reads.
 */
export async function findComputedNulls(
  session: HiveSession,
  sql: string,
  { tables, partitions }: Dependencies,
): Promise<Finding[]> {
  const sqlTexts = [sql];
  for (const view of tables.filter(({ isView }) => isView)) sqlTexts.push(await readViewText(session, view));
  const allSql = sqlTexts.join('\n, ');
  const { computedColumns, nullTestedColumns } = analyzeColumnUsage(allSql);
  const findings: Finding[] = [];
  for (const name of tables.filter(({ isView }) => !isView)) {
    const table = formatTableName(name);
    const scannedPartitions = partitions.filter((partition) => formatTableName(partition) === table);
    const isNullScanned = (column: string) =>
      scannedPartitions.some((partition) => partition.name.split('/').includes(`${column}=${NULL_PARTITION}`));
    if (nullTestedColumns.size === 0 && ![...computedColumns].some(isNullScanned)) continue;
    const description = await ignoreServerError(describeTable(session, name), undefined);
    const partitionColumns = description?.properties.storage_handler ? [] : (description?.partitionColumns ?? []);
    for (const [index, { name: column, type }] of partitionColumns.entries()) {
      if (!mayMisreadNull(allSql, type) || !computedColumns.has(column)) continue;
      const hasNullPartition = async () =>
        (await listPartitions(session, quoteTable(name), partitionColumns)).some(
          (values) => values[index] === NULL_PARTITION,
        );
      if (isNullScanned(column) || (nullTestedColumns.has(column) && (await hasNullPartition())))
        findings.push(createLossFinding('hive.read.computedNull', { table, column }));
    }
  }
  return findings;
}

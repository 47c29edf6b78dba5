import { formatTableName, NULL_PARTITION, quoteIdentifier, quoteLiteral } from '#shared/connectors/hive/sql.ts';
import { NULL, type SourceBatch, VALUE } from '#shared/model/batch.ts';
import type { Finding } from '#shared/model/finding.ts';
import { encodeText, isSpanEqual } from '#shared/values/bytes.ts';
import { applyReplacements, isColumnReference, listSqlTerms } from '#shared/sql/terms.ts';
import type { HiveSession } from '../client/session.ts';
import { type DeclaredColumn, describeTable, type TableDescription } from '../describe-table.ts';
import { type Dependencies, findDependencies } from './dependencies.ts';
import type { Partition } from './partitions.ts';
import { type Relation, buildSelect } from './relation.ts';
import { createSkippableFinding } from './source-fields.ts';

// Hive reads a NULL partition value by casting the partition name. The result is NULL for numeric and time types, the
// possibly truncated name for text types, and true for BOOLEAN.

const NULL_PARTITION_BYTES = encodeText(NULL_PARTITION);
const FILE_NAME_COLUMN = 'INPUT__FILE__NAME';

/** Returns the value that Hive reads for NULL in a partition column of `type`, or undefined if Hive reads NULL. */
function getMisreadNullValue(type: string): string | undefined {
  const [, kind, length = Infinity] = /^(string|varchar|char|boolean)(?:\((\d+)\))?$/i.exec(type) ?? [];
  return kind && (kind.toLowerCase() === 'boolean' ? 'true' : NULL_PARTITION.slice(0, Number(length)));
}

/**
 * Returns whether `sql` may misread a NULL in a partition column of `type`. SQL that contains `NULL_PARTITION` is
 * assumed to handle it.
 */
export function mayMisreadNull(sql: string, type: string): boolean {
  const value = getMisreadNullValue(type);
  return value !== undefined && !(value === NULL_PARTITION && sql.includes(NULL_PARTITION));
}

/** Returns whether the value that Hive reads for NULL in this column could also be a stored value. */
const hasAmbiguousNull = ({ type }: DeclaredColumn) => (getMisreadNullValue(type) ?? NULL_PARTITION) !== NULL_PARTITION;

function buildNullPredicate(column: DeclaredColumn): string | undefined {
  const { name, type } = column;
  if (hasAmbiguousNull(column)) return `instr(${FILE_NAME_COLUMN}, ${quoteLiteral(`/${name}=${NULL_PARTITION}/`)}) > 0`;
  return getMisreadNullValue(type) && `CAST(${quoteIdentifier(name)} AS STRING) = '${NULL_PARTITION}'`;
}

/** Returns the SQL predicate for NULL of each partition column that Hive may misread, by column name. */
export function buildNullPredicates(
  { partitionColumns }: TableDescription,
  partitions: Partition[],
): Map<string, string> {
  const nullPredicates = new Map<string, string>();
  for (const [index, column] of partitionColumns.entries()) {
    // If the partitions cannot be listed, any partition value may be NULL.
    const mayBeNull = partitions.length === 0 || partitions.some((values) => values[index] === NULL_PARTITION);
    const predicate = mayBeNull && buildNullPredicate(column);
    if (predicate) nullPredicates.set(column.name, predicate);
  }
  return nullPredicates;
}

const buildRestoredColumn = (name: string, nullPredicate: string) =>
  `if(${nullPredicate}, NULL, ${quoteIdentifier(name)})`;

/**
 * Returns a select list in which the table's NULL partition values are NULL, or undefined if no column needs restoring.
 */
export function buildNullRestoringSelectList(
  table: TableDescription,
  nullPredicates: Map<string, string>,
): string[] | undefined {
  if (nullPredicates.size === 0) return undefined;
  return [...table.columns, ...table.partitionColumns].map(({ name }) => {
    const nullPredicate = nullPredicates.get(name);
    return (nullPredicate ? `${buildRestoredColumn(name, nullPredicate)} AS ` : '') + quoteIdentifier(name);
  });
}

/** Rewrites `filter`, which has no subquery, so that it evaluates a NULL partition value of `tableName` as NULL. */
export function restoreNullsInFilter(filter: string, tableName: string, nullPredicates: Map<string, string>): string {
  const usedPredicates = new Set<string>();
  const replacements = listSqlTerms(filter).flatMap(({ nameParts, start, end }, index, terms) => {
    const [name = '', qualifier = tableName.toLowerCase()] = nameParts.toReversed();
    const nullPredicate = nullPredicates.get(name);
    if (!nullPredicate || qualifier !== tableName.toLowerCase() || !isColumnReference(terms, index)) return [];
    // A filter that contains `NULL_PARTITION` compares with that name, which a sufficiently wide text column returns in
    // full.
    if (filter.includes(NULL_PARTITION) && !nullPredicate.includes(FILE_NAME_COLUMN)) return [];
    usedPredicates.add(nullPredicate);
    return [{ start, end, text: buildRestoredColumn(name, nullPredicate) }];
  });
  if (replacements.length === 0) return filter;
  // Hive 3 does not prune partitions through `if`, so the other partitions use the original filter.
  const nullCondition = `(${[...usedPredicates].join(' OR ')})`;
  return `(NOT ${nullCondition} AND ${filter} OR ${nullCondition} AND ${applyReplacements(filter, replacements)})`;
}

const listNullPartitions = (dependencies?: Dependencies) =>
  dependencies?.partitions.filter(({ name }) => name.includes(`=${NULL_PARTITION}`));

/**
 * Returns whether `relation` scans a NULL partition. Returns true if the server reports no dependencies, because real
 * data rarely equals `NULL_PARTITION`.
 */
export async function isNullPartitionScanned(session: HiveSession, relation: Relation): Promise<boolean> {
  return listNullPartitions(await findDependencies(session, relation))?.length !== 0;
}

/**
 * Returns a blocking finding for each column of a query or view in which a NULL partition value is indistinguishable
 * from a stored value.
 */
export async function findMisreadNulls(
  session: HiveSession,
  relation: Relation,
  columns: DeclaredColumn[],
  fields: { name: string }[],
  dependencies: Dependencies,
): Promise<Finding[]> {
  const partitions = (columns.some(hasAmbiguousNull) && listNullPartitions(dependencies)) || [];
  if (partitions.length === 0) return [];
  const plan = (await session.queryRows(`EXPLAIN FORMATTED ${buildSelect(relation, {})}`)).flat().join('');
  const findings = new Map<string, Finding>();
  for (const [table, tablePartitions] of Map.groupBy(partitions, formatTableName)) {
    const { columns: dataColumns = [], partitionColumns = [] } =
      (await describeTable(session, tablePartitions[0]!)) ?? {};
    for (const { name: column, type } of partitionColumns.filter(hasAmbiguousNull)) {
      const hasNullValue = tablePartitions.some(({ name }) => name.split('/').includes(`${column}=${NULL_PARTITION}`));
      if (!hasNullValue || ![' ', '"'].some((prefix) => plan.includes(`${prefix}${column} (type: ${type})`))) continue;
      // The column may have an alias, so only the names of the table's other columns can be excluded.
      const otherColumnNames = new Set(
        [...dataColumns, ...partitionColumns].flatMap(({ name }) => (name === column ? [] : name)),
      );
      columns.forEach((resultColumn, index) => {
        if (resultColumn.type !== type || otherColumnNames.has(resultColumn.name)) return;
        const field = fields[index]!.name;
        const params = { field, table, column, value: getMisreadNullValue(type)! };
        findings.set(field, createSkippableFinding(field, { code: 'hive.read.misreadNull', params }));
      });
    }
  }
  return [...findings.values()];
}

/**
 * Replaces cells that equal `NULL_PARTITION` with NULL. Every column is searched, because a query or view does not
 * identify its partition columns.
 */
export async function* restoreNulls(
  batches: AsyncIterable<SourceBatch>,
  shouldRestoreNulls: () => Promise<boolean>,
): AsyncGenerator<SourceBatch> {
  for await (const batch of batches) {
    const cells = findNullPartitionCells(batch);
    if (cells.length > 0 && (await shouldRestoreNulls())) for (const [states, row] of cells) states[row] = NULL;
    yield batch;
  }
}

function findNullPartitionCells({ rowCount, columns }: SourceBatch): [states: Uint8Array, row: number][] {
  const cells: [Uint8Array, number][] = [];
  for (const { data, starts, ends, states } of columns.values()) {
    for (let row = 0; row < rowCount; row++) {
      if (states[row] === VALUE && isSpanEqual(data, starts[row]!, ends[row]!, NULL_PARTITION_BYTES))
        cells.push([states, row]);
    }
  }
  return cells;
}

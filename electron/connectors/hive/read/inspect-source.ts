import { formatTableName, parseTableName, quoteTable } from '#shared/connectors/hive/sql.ts';
import { ForagerError } from '#shared/model/errors.ts';
import type { Finding } from '#shared/model/finding.ts';
import type { SourceSpec } from '#shared/model/job.ts';
import { hasSubquery } from '#shared/sql/terms.ts';
import type { HiveSessionPool } from '../client/session-pool.ts';
import { type HiveSession, ignoreServerError } from '../client/session.ts';
import { type DeclaredColumn, describeTable, isTransactionalTable } from '../describe-table.ts';
import { decodeOriginProperties } from '../origins-properties.ts';
import { type Dependencies, findDependencies } from './dependencies.ts';
import { describeQuery } from './describe-query.ts';
import { buildInvalidDateChecks, findInvalidDatePartitions, type InvalidDateCheck } from './invalid-date-partitions.ts';
import { createMissingTableError } from './missing-table-error.ts';
import { findComputedNulls } from './null-partition-usage.ts';
import {
  findMisreadNulls,
  buildNullPredicates,
  restoreNullsInFilter,
  buildNullRestoringSelectList,
} from './null-partitions.ts';
import { listPartitions, type Partition } from './partitions.ts';
import { type Relation, buildSelect } from './relation.ts';
import { type SourceFields, buildSourceFields } from './source-fields.ts';
import { parseFilter, parseQuery } from './user-sql.ts';
import { isRepeatableFilter, pinCurrentTime } from './volatile-filter.ts';

/** The metadata of a source that is available before any row is read. */
export interface SourceInspection extends SourceFields {
  relation: Relation;
  /** True for a query whose columns cannot be selected by name, so it must run unmodified. */
  hasDuplicateNames?: boolean;
  /** True for a query or a view, whose columns may be another table's partition columns. */
  isDerived: boolean;
  /** True for a base table with no filter, whose read has a low startup cost. */
  isUnfiltered: boolean;
  /** True for a base table whose filter selects the same rows in every statement, so it can be split and counted. */
  isRepeatable: boolean;
  /** True if `relation` reads a transactional table. */
  isTransactional: boolean;
  /** The filter of `relation`, if calls for the current time in it were replaced with their values. */
  pinnedFilter?: string;
  /** The row count from table statistics, or 0 if it is unknown. */
  estimatedRowCount: number;
  partitionColumns: DeclaredColumn[];
  invalidDateChecks?: InvalidDateCheck[];
  /** The partitions that match the filter. It is computed on first use. */
  prunedPartitions?: Partition[];
}

export function inspectSource(sessions: HiveSessionPool, spec: SourceSpec<'hive'>): Promise<SourceInspection> {
  const { query } = spec;
  return sessions.withSession((session) =>
    query === undefined ? inspectTable(session, spec) : inspectQuery(session, { query: parseQuery(query) }, spec),
  );
}

async function inspectQuery(
  session: HiveSession,
  relation: Relation,
  spec: SourceSpec<'hive'>,
): Promise<SourceInspection> {
  const { columns, hasDuplicateNames } = await describeQuery(session, relation);
  const fields = buildSourceFields(columns, spec.columns);
  const dependencies = await findDependencies(session, relation);
  fields.schema.findings.push(...(await checkPartitionValues(session, relation, dependencies, columns, fields)));
  return {
    relation,
    hasDuplicateNames,
    ...fields,
    isDerived: true,
    isUnfiltered: false,
    isRepeatable: false,
    isTransactional: await readsTransactionalTable(session, dependencies),
    estimatedRowCount: 0,
    partitionColumns: [],
  };
}

/**
 * Checks the partition values that a query, a view or a filter's subquery reads. `columns` are the source's derived
 * columns.
 */
async function checkPartitionValues(
  session: HiveSession,
  relation: Relation,
  dependencies: Dependencies | undefined,
  columns: DeclaredColumn[],
  { schema }: SourceFields,
): Promise<Finding[]> {
  if (!dependencies) return [];
  return [
    ...(await findMisreadNulls(session, relation, columns, schema.fields, dependencies)),
    ...(await findComputedNulls(session, buildSelect(relation, {}), dependencies)),
    ...(await findInvalidDatePartitions(session, dependencies)),
  ];
}

/** Returns false for a query of several tables, which always runs as a job and so needs no special handling. */
async function readsTransactionalTable(session: HiveSession, dependencies?: Dependencies): Promise<boolean> {
  const [table, ...otherTables] = dependencies?.tables.filter(({ isView }) => !isView) ?? [];
  if (!table || otherTables.length > 0) return false;
  const description = await ignoreServerError(describeTable(session, table), undefined);
  return isTransactionalTable(description?.properties ?? {});
}

async function inspectTable(session: HiveSession, spec: SourceSpec<'hive'>): Promise<SourceInspection> {
  const { table: tableText = '', where = '' } = spec;
  const name = parseTableName(tableText);
  if (!name) throw new ForagerError('usage', 'hive.read.badTableName', { table: tableText });
  let filter = parseFilter(where);
  const description = await describeTable(session, name);
  if (!description) throw await createMissingTableError(session, name);

  const { columns, partitionColumns, properties, tableType } = description;
  const quotedTable = quoteTable(name);
  const isBaseTable = tableType !== 'VIRTUAL_VIEW';
  const fields = buildSourceFields([...columns, ...partitionColumns], spec.columns);
  if (!spec.columns) fields.schema.origins = decodeOriginProperties(properties, formatTableName(name));
  // A storage handler such as Iceberg's names partitions by transformed values, and writes NULL as ordinary text.
  const isPartitioned = isBaseTable && partitionColumns.length > 0 && !properties.storage_handler;
  fields.schema.datasetId = description.datasetId;
  if (description.datasetId) fields.schema.creationIds = [description.datasetId];
  const isSimpleFilter = filter !== undefined && !hasSubquery(filter);
  let isTransactional = isTransactionalTable(properties);
  if (!isBaseTable || (filter && !isSimpleFilter)) {
    const relation = { table: quotedTable, conditions: filter ? [filter] : [] };
    const dependencies = await findDependencies(session, relation);
    fields.schema.findings.push(
      ...(await checkPartitionValues(session, relation, dependencies, isBaseTable ? [] : columns, fields)),
    );
    if (!isBaseTable) isTransactional = await readsTransactionalTable(session, dependencies);
  }
  let nullPredicates = new Map<string, string>();
  let invalidDateChecks: InvalidDateCheck[] = [];
  if (isPartitioned) {
    const partitions = await listPartitions(session, quotedTable, partitionColumns);
    fields.schema.partitions = { columns: partitionColumns.map((column) => column.name), values: partitions };
    if (session.server.sqlEngine === 'hive') nullPredicates = buildNullPredicates(description, partitions);
    invalidDateChecks = await buildInvalidDateChecks(session, quotedTable, partitionColumns, partitions);
  }
  if (filter && isSimpleFilter) filter = restoreNullsInFilter(filter, name.table, nullPredicates);
  const isRepeatable = isBaseTable && isRepeatableFilter(filter ?? '');
  const pinnedFilter = filter && isRepeatable ? await pinCurrentTime(session, filter) : undefined;
  const conditions = filter ? [pinnedFilter ?? filter] : [];
  const selectList = buildNullRestoringSelectList(description, nullPredicates);
  const checkColumns = invalidDateChecks.map(({ predicate, alias }) => `${predicate} AS ${alias}`);
  return {
    ...fields,
    relation: {
      table: quotedTable,
      conditions,
      columns: checkColumns.length > 0 ? [...(selectList ?? ['*']), ...checkColumns] : selectList,
    },
    invalidDateChecks,
    isRepeatable,
    isTransactional,
    pinnedFilter,
    isDerived: !isBaseTable,
    isUnfiltered: isBaseTable && !filter,
    estimatedRowCount: Number(properties.numRows) || 0,
    partitionColumns: isPartitioned ? partitionColumns : [],
  };
}

import { ROW_KEY } from '#shared/connectors/hbase/field-names.ts';
import { quoteIdentifier, quoteLiteral } from '#shared/connectors/hive/sql.ts';
import { formatHiveType, SCALARS } from '#shared/connectors/hive/types.ts';
import type { Member } from '#shared/model/logical-type.ts';
import type { ProbeCell } from '#electron/connectors/api/sql-pushdown.ts';
import type { HandlerPlan } from './handler-direction.ts';
import type { HandlerTablePlan } from './handler-table-plan.ts';
import { CHECK_COLUMN } from './time-expressions.ts';

const formatList = (lines: string[]) => `(\n  ${lines.join(',\n  ')}\n)`;

const formatProperties = (properties: Record<string, string>) =>
  formatList(Object.entries(properties).map(([name, value]) => `${quoteLiteral(name)} = ${quoteLiteral(value)}`));

export const formatColumnList = (columns: Member[]): string =>
  formatList(columns.map(({ name, type }) => `${quoteIdentifier(name)} ${formatHiveType(type)}`));

interface TableOptions {
  /** The dataset name that overrides the job's index or table name. */
  datasetName?: string;
  temporary?: boolean;
  /** Whether to include the columns that only row checks read. */
  includesCheckColumns?: boolean;
  properties?: Record<string, string>;
}

export function buildHandlerTableDdl(
  table: string,
  { tablePlan, handler }: HandlerPlan,
  options: TableOptions = {},
): string {
  const columns = tablePlan.columns.filter(({ isCheckOnly }) => options.includesCheckColumns || !isCheckOnly);
  const { serde, table: properties } = handler.buildProperties(columns, options.datasetName);
  return formatCreateTable(table, columns, handler.className, {
    ...options,
    serde,
    properties: { ...properties, ...options.properties },
  });
}

/** Returns the DDL of the table that `HandlerTablePlan.documentChecks` read. */
export function buildDocumentTableDdl(table: string, { handler }: HandlerPlan, temporary = false): string {
  const columns = [{ name: CHECK_COLUMN, type: SCALARS.STRING }];
  return formatCreateTable(table, columns, handler.className, { temporary, properties: handler.documentProperties });
}

/** Returns the DDL of a table whose columns `probe_key` and `probe_value` map the row key and the column of `probe`. */
export function buildProbeTableDdl(table: string, { handler }: HandlerPlan, probe: ProbeCell): string {
  const columns = [
    { name: 'probe_key', type: SCALARS.STRING, field: ROW_KEY },
    { name: 'probe_value', type: SCALARS.STRING, field: probe.column },
  ];
  const { serde, table: properties } = handler.buildProperties(columns, probe.table);
  return formatCreateTable(table, columns, handler.className, { serde, properties });
}

/**
 * Returns a CREATE EXTERNAL TABLE statement. It disables purging regardless of the server's default, so dropping the
 * table deletes no data.
 */
function formatCreateTable(
  table: string,
  columns: Member[],
  className: string,
  { temporary, serde, properties }: TableOptions & { serde?: Record<string, string> },
): string {
  return [
    `CREATE ${temporary ? 'TEMPORARY ' : ''}EXTERNAL TABLE ${table} ${formatColumnList(columns)}`,
    `STORED BY ${quoteLiteral(className)}`,
    ...(serde ? [`WITH SERDEPROPERTIES ${formatProperties(serde)}`] : []),
    `TBLPROPERTIES ${formatProperties({ ...properties, 'external.table.purge': 'false' })}`,
  ].join('\n');
}

/** Returns an aggregate that counts the rows which meet `condition`. It is NULL if there are no rows. */
export const buildConditionalCount = (condition: string): string => `sum(IF(${condition}, 1, 0))`;

/** Returns an aggregate that counts the rows which meet one of `sparseRowTests`. */
export const buildSparseRowCount = ({ sparseRowTests }: HandlerTablePlan): string =>
  buildConditionalCount(sparseRowTests.join(' OR ') || 'false');

/**
 * Returns a SELECT of `values`, preceded by `insertClause`. It reads the source relation if the source is Hive, and
 * `table` otherwise.
 */
export function buildSelectStatement(
  tablePlan: HandlerTablePlan,
  table: string,
  values: string[],
  insertClause = '',
): string {
  const { conditions, context } = tablePlan;
  const whereClause = conditions.length > 0 ? `\nWHERE ${conditions.join(' AND ')}` : '';
  const { withClause, fromClause } = context.relation ?? { withClause: '', fromClause: table + whereClause };
  return `${withClause}${insertClause && `${insertClause}\n`}SELECT\n  ${values.join(',\n  ')}\nFROM ${fromClause}`;
}

import { quoteTable, type TableName } from '#shared/connectors/hive/sql.ts';
import { toErrorRecord } from '#shared/model/errors.ts';
import type { TextRow } from './client/operation.ts';
import { isNotFoundError, isServerError } from './client/server-error.ts';
import type { HiveSession, StatementOptions } from './client/session.ts';

export interface DeclaredColumn {
  name: string;
  /** The type name as the server prints it. */
  type: string;
}

export interface TableDescription {
  /** The data columns, excluding the partition columns. */
  columns: DeclaredColumn[];
  partitionColumns: DeclaredColumn[];
  properties: Record<string, string>;
  serde?: string;
  inputFormat?: string;
  outputFormat?: string;
  /** Identifies the table independently of the server's host name. It changes if the table is dropped and recreated. */
  datasetId?: string;
  /** The data source of a table that Spark describes, such as `hive` or `parquet`. */
  provider?: string;
  /** When the metastore last recorded a change or an INSERT, in seconds since 1970. */
  lastDdlTime?: number;
  serdeProperties: Record<string, string>;
  location?: string;
  /** The Hive table type: `MANAGED_TABLE`, `EXTERNAL_TABLE`, `VIRTUAL_VIEW` or `MATERIALIZED_VIEW`. */
  tableType: string;
  bucketColumns: string[];
  /** The DEFAULT expression of each column, by column name. */
  defaults: Map<string, string>;
  /** The columns with a NOT NULL constraint. The server does not report whether it enforces the constraint. */
  notNullColumns: string[];
}

const SPARK_TABLE_TYPES: Record<string, string> = {
  MANAGED: 'MANAGED_TABLE',
  EXTERNAL: 'EXTERNAL_TABLE',
  VIEW: 'VIRTUAL_VIEW',
};
const PARTITION_NOT_FOUND = /Partition not found|NoSuchPartition|PARTITIONS_NOT_FOUND/i;
const COLUMN_LABEL = 'Column Name:';
const ESCAPES: Record<string, string> = { b: '\b', t: '\t', n: '\n', f: '\f', r: '\r' };

export const isTransactionalTable = (properties: Record<string, unknown>): boolean =>
  String(properties.transactional).toLowerCase() === 'true';

/** Returns the parsed DESCRIBE FORMATTED output of the table `name`, or undefined if the table does not exist. */
export async function describeTable(
  session: HiveSession,
  name: TableName,
  options?: StatementOptions,
): Promise<TableDescription | undefined> {
  try {
    const table = parseDescription(await session.queryRows(`DESCRIBE FORMATTED ${quoteTable(name)}`, options));
    if (session.server.sqlEngine !== 'spark') return table;
    // Spark's DESCRIBE concatenates all properties in one cell, so they are read separately.
    for (const [key, value] of await session.queryRows(`SHOW TBLPROPERTIES ${quoteTable(name)}`, options)) {
      if (key?.startsWith('option.')) table.serdeProperties[key.slice('option.'.length)] = value ?? '';
      else if (key) table.properties[key] = value ?? '';
    }
    return table;
  } catch (error) {
    if (isNotFoundError(error)) return undefined;
    throw error;
  }
}

/**
 * Returns the description of a partition, or undefined if the partition does not exist. `partitionSpec` is the text
 * inside a PARTITION clause's parentheses.
 */
export async function describePartition(
  session: HiveSession,
  name: TableName,
  partitionSpec: string,
): Promise<TableDescription | undefined> {
  const statement = `DESCRIBE FORMATTED ${quoteTable(name)} PARTITION (${partitionSpec})`;
  return session.queryRows(statement).then(parseDescription, (error: unknown) => {
    if (isServerError(error) && PARTITION_NOT_FOUND.test(toErrorRecord(error).detail ?? '')) return undefined;
    throw error;
  });
}

/**
 * Parses DESCRIBE FORMATTED output, in which `#` starts a section and a row with an empty first cell continues a list.
 */
function parseDescription(rows: TextRow[]): TableDescription {
  const columns: DeclaredColumn[] = [];
  const partitionColumns: DeclaredColumn[] = [];
  const properties: Record<string, string> = {};
  const serdeProperties: Record<string, string> = {};
  const propertyLists = new Map([
    ['table parameters', properties],
    ['storage desc params', serdeProperties],
  ]);
  const attributes = new Map<string, string>();
  const defaults = new Map<string, string>();
  const notNullColumns: string[] = [];
  let section = '';
  let currentColumns: DeclaredColumn[] | undefined = columns;
  let currentProperties: Record<string, string> | undefined;

  for (const row of rows) {
    const [firstCell = '', secondCell = '', thirdCell = ''] = row.map((cell) => cell?.trimEnd() ?? '');
    if (firstCell === '# col_name') continue;
    if (firstCell.startsWith('# ') && !secondCell) {
      section = firstCell;
      currentColumns = firstCell === '# Partition Information' ? partitionColumns : undefined;
    } else if (currentColumns) {
      if (firstCell && secondCell) currentColumns.push({ name: firstCell, type: secondCell });
    } else if (section === '# Default Constraints' && firstCell.startsWith(COLUMN_LABEL)) {
      defaults.set(firstCell.slice(COLUMN_LABEL.length), secondCell.slice('Default Value:'.length));
    } else if (section === '# Column Default Values' && firstCell) {
      // This section is Spark's equivalent of `# Default Constraints`.
      defaults.set(firstCell, thirdCell);
    } else if (section === '# Not Null Constraints' && firstCell === COLUMN_LABEL) {
      notNullColumns.push(secondCell);
    } else if (firstCell) {
      const label = firstCell.replace(/:$/, '').toLowerCase();
      currentProperties = propertyLists.get(label);
      // Retains the first value of each label, because a view's SQL text comes last and may contain lines that resemble
      // attributes.
      if (secondCell && secondCell !== 'null' && !attributes.has(label)) attributes.set(label, secondCell);
    } else if (currentProperties && secondCell) {
      // Values are padded with spaces, so an empty delimiter value means that the delimiter is a space.
      currentProperties[secondCell] = unescapeJava(thirdCell) || (secondCell.endsWith('.delim') ? ' ' : '');
    }
  }

  const partitionNames = new Set(partitionColumns.map(({ name }) => name));
  const tableType = attributes.get('table type') ?? SPARK_TABLE_TYPES[attributes.get('type') ?? ''] ?? 'MANAGED_TABLE';
  const sparkRowCount = /(\d+) rows/.exec(attributes.get('statistics') ?? '')?.[1];
  return {
    columns: columns.filter(({ name }) => !partitionNames.has(name)),
    partitionColumns,
    properties: sparkRowCount ? { ...properties, numRows: sparkRowCount } : properties,
    serde: attributes.get('serde library'),
    inputFormat: attributes.get('inputformat'),
    outputFormat: attributes.get('outputformat'),
    datasetId: createDatasetId(attributes),
    provider: attributes.get('provider'),
    lastDdlTime: findLastDdlTime(rows),
    serdeProperties,
    location: attributes.get('location'),
    tableType,
    bucketColumns: attributes.get('bucket columns')?.match(/[^[\]`,\s][^[\]`,]*/g) ?? [],
    defaults,
    notNullColumns,
  };
}

/**
 * Returns the table's dataset id, or undefined for a view, which has no location. Spark labels the creation time
 * `Created Time`.
 */
function createDatasetId(attributes: Map<string, string>): string | undefined {
  const location = attributes.get('location');
  const createTime = attributes.get('createtime') ?? attributes.get('created time');
  return location && createTime && `hive:${location}@${createTime}`;
}

/** Returns the last DDL time. Hive prints that parameter on its own row, and Spark inside a list of parameters. */
function findLastDdlTime(rows: TextRow[]): number | undefined {
  const seconds = /transient_lastDdlTime[\s=,]+(\d+)/.exec(rows.join('\n'))?.[1];
  return seconds === undefined ? undefined : Number(seconds);
}

function unescapeJava(text: string): string {
  return text.replace(/\\(?:u([\da-f]{4})|(.))/gi, (_, code?: string, letter: string = '') =>
    code ? String.fromCharCode(parseInt(code, 16)) : (ESCAPES[letter] ?? letter),
  );
}

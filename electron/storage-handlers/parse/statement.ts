import type { TableName } from '#shared/connectors/hive/sql.ts';
import type { Token } from './tokens.ts';

export interface ColumnDefinition {
  /** The name as written in the script. Hive converts it to lower case. */
  name: string;
  /** The type in the format that Hive prints. */
  type: string;
}

export interface Property {
  name: string;
  value: string;
  offset: number;
}

export interface CreateTable {
  kind: 'create';
  table: TableName;
  /** The words between CREATE and TABLE, in lower case, such as `external`. */
  modifiers: string[];
  ifNotExists: boolean;
  columns: ColumnDefinition[];
  partitionColumns: ColumnDefinition[];
  /** The storage handler's class name. */
  storedBy?: string;
  /** The file format's name or its input format class. */
  storedAs?: string;
  outputFormat?: string;
  location?: string;
  /** The class in ROW FORMAT SERDE. */
  serde?: string;
  /** The keywords of the clauses that no job can reproduce in a Hive table, such as `CLUSTERED BY`. */
  unsupportedClauses: string[];
  /** The SerDe properties, including those that ROW FORMAT DELIMITED sets, and the table properties. */
  properties: Property[];
  query?: Token[];
  like?: TableName;
}

/** The entries of a PARTITION clause. A column without `value` is a dynamic partition column. */
export type PartitionSpec = { name: string; value?: string }[];

export interface Insert {
  kind: 'insert';
  table: TableName;
  overwrite: boolean;
  /** True for IF NOT EXISTS, with which Hive skips the statement if the partition exists. */
  ifNotExists: boolean;
  partition: PartitionSpec;
  columns?: string[];
  query: Token[];
}

/** TRUNCATE, DELETE or DROP PARTITION, as given in `keywords`. */
export interface Delete {
  kind: 'delete';
  table: TableName;
  keywords: string;
  /** The deleted partition, which is empty for the whole table. Undefined for any other selection of rows. */
  scope?: PartitionSpec;
}

/** A statement that no job can express. It affects every later job, unless `tables` restricts that. */
export interface UnsupportedStatement {
  kind: 'unsupported';
  keywords: string;
  /** The only tables that the statement changes. */
  tables?: TableName[];
  /** The function or macro that the statement defines. */
  functionName?: string;
}

export type Statement = { offset: number } & (
  | CreateTable
  | Insert
  | Delete
  | UnsupportedStatement
  | { kind: 'drop'; table: TableName }
  | { kind: 'view'; table: TableName; query: Token[] }
  /** A handler table definition that could not be parsed. */
  | { kind: 'unparsable'; table: TableName }
  | { kind: 'alter'; table: TableName; properties: Property[] }
  /** A statement that Hive would not execute, because it is the operand of `keywords`. */
  | { kind: 'non-executable'; keywords: string }
  | { kind: 'use'; database: string }
  | { kind: 'set'; name: string; value: string }
  /** A statement that is known to change no data. `keywords` are its leading words. */
  | { kind: 'harmless'; keywords: string }
);

export interface TableName {
  /** The database name. The default is the session's database. */
  database?: string;
  table: string;
}

export const quoteIdentifier = (name: string): string => `\`${name.replaceAll('`', '``')}\``;

/**
 * Quotes `text` as a string literal. Quotes are escaped with a backslash, because Hive concatenates adjacent literals.
 * A dollar sign is escaped by its character code, because Hive substitutes `${...}` in the raw statement. A trailing
 * backslash is also escaped by its code, because otherwise Hive's comment scanner would miss the closing quote. Codes
 * are octal, because Hive 1 misparses `\u`.
 */
export function quoteLiteral(text: string): string {
  const escaped = text.replace(/['\\$]|[^ -\u{10ffff}]/gu, (character, offset: number) =>
    character === "'" || (character === '\\' && offset < text.length - 1)
      ? `\\${character}`
      : `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`,
  );
  return `'${escaped}'`;
}

const NAME_PART = '(?:`((?:[^`]|``)+)`|([^.`\\s]+))';
const TABLE_NAME = new RegExp(`^\\s*(?:${NAME_PART}\\.)?${NAME_PART}\\s*$`);

/** Parses a name such as `logs`, `web.logs` or `` `web`.`logs` ``. Returns undefined if `text` is invalid. */
export function parseTableName(text: string): TableName | undefined {
  const match = TABLE_NAME.exec(text);
  if (!match) return undefined;
  const getNamePart = (groupIndex: number) => match[groupIndex]?.replaceAll('``', '`') ?? match[groupIndex + 1];
  return { database: getNamePart(1), table: getNamePart(3)! };
}

export const quoteTable = ({ database, table }: TableName): string =>
  database === undefined ? quoteIdentifier(table) : `${quoteIdentifier(database)}.${quoteIdentifier(table)}`;

/** Formats the table name without quotes, for messages. */
export const formatTableName = ({ database, table }: TableName): string =>
  database === undefined ? table : `${database}.${table}`;

/** The partition value that Hive uses for NULL and the empty string. */
export const NULL_PARTITION = '__HIVE_DEFAULT_PARTITION__';

/** Returns a condition that is true if a table would return the DATE or TIMESTAMP `expression` as another value. */
export const buildAlteredTimePredicate = (expression: string, isOrc: boolean): string =>
  `CAST(${expression} AS STRING) RLIKE '^1582-10-(0[5-9]|1[0-4])${isOrc ? '|^1969-12-31 23:59:59[.]' : ''}'`;

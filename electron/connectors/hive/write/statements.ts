import { quoteIdentifier, quoteLiteral } from '#shared/connectors/hive/sql.ts';
import { formatHiveType } from '#shared/connectors/hive/types.ts';
import type { TargetSpec } from '#shared/model/job.ts';
import type { LogicalType, Member } from '#shared/model/logical-type.ts';
import type { Origins } from '#shared/model/origins.ts';
import type { HiveServer } from '../client/server-kind.ts';
import { encodeOriginProperties } from '../origins-properties.ts';
import { type Destination, type TargetColumn, listAllColumns } from './destination.ts';
import { ESCAPED_TEXT_PROPERTIES, LAZY_SIMPLE_SERDE } from '#shared/connectors/hive/text-format.ts';

const formatColumnDeclaration = ({ name, type }: Member): string => `${quoteIdentifier(name)} ${formatHiveType(type)}`;

const formatPropertyPairs = (properties: Record<string, string | number | boolean>): string[] =>
  Object.entries(properties).map(([name, value]) => `${quoteLiteral(name)} = ${quoteLiteral(String(value))}`);

const formatParenthesizedList = (lines: string[]): string => `(\n  ${lines.join(',\n  ')}\n)`;

const buildTextSerdeClause = (properties: Record<string, string>): string =>
  `'${LAZY_SIMPLE_SERDE}' WITH SERDEPROPERTIES (${formatPropertyPairs(properties).join(', ')})`;

export const buildEscapedSerdeClause = (extraProperties: Record<string, string> = {}): string =>
  buildTextSerdeClause({ ...ESCAPED_TEXT_PROPERTIES, ...extraProperties });

const buildStorageClause = ({ storage }: Destination, { serdeProperties }: TargetSpec<'hive'>): string =>
  storage === 'text'
    ? `ROW FORMAT SERDE ${buildTextSerdeClause(serdeProperties ?? ESCAPED_TEXT_PROPERTIES)}\nSTORED AS TEXTFILE`
    : `STORED AS ${storage.toUpperCase()}`;

/** If the table property `PURGE_PROPERTY` is true, DROP also deletes an external table's files. */
export const PURGE_PROPERTY = 'external.table.purge';

/** Overrides `hive.isExternal.table.purge.default` for a table that must not own its directory. */
export const NO_PURGE_CLAUSE = `TBLPROPERTIES ('${PURGE_PROPERTY}' = 'false')`;

export const buildPartitionClause = (columns: Member[]): string =>
  `PARTITIONED BY (${columns.map(formatColumnDeclaration).join(', ')})`;

/** Builds the CREATE TABLE statement for `destination`. `foragerProperties` are added to the job's table properties. */
export function buildCreateTableStatement(
  destination: Destination,
  spec: TargetSpec<'hive'>,
  { isExternal, foragerProperties }: { isExternal: boolean; foragerProperties?: Record<string, string> },
): string {
  const { quotedName, columns, partitionColumns } = destination;
  const properties = {
    ...(isExternal && !spec.location && { [PURGE_PROPERTY]: true }),
    ...spec.settings,
    ...foragerProperties,
  };
  return [
    `CREATE ${isExternal ? 'EXTERNAL ' : ''}TABLE ${quotedName} ${formatParenthesizedList(columns.map(formatColumnDeclaration))}`,
    partitionColumns.length > 0 && buildPartitionClause(partitionColumns),
    buildStorageClause(destination, spec),
    spec.location && `LOCATION ${quoteLiteral(spec.location)}`,
    Object.keys(properties).length > 0 && `TBLPROPERTIES ${formatParenthesizedList(formatPropertyPairs(properties))}`,
  ]
    .filter(Boolean)
    .join('\n');
}

/**
 * Builds the ADD COLUMNS statement. Without CASCADE, an existing partition would read NULL in the new columns, even for
 * new rows.
 */
export function buildAddColumnsStatement(
  { quotedName, partitionColumns }: Destination,
  addedColumns: TargetColumn[],
  server: HiveServer,
): string {
  const cascade = partitionColumns.length > 0 && server.sqlEngine === 'hive' ? ' CASCADE' : '';
  return `ALTER TABLE ${quotedName} ADD COLUMNS ${formatParenthesizedList(addedColumns.map(formatColumnDeclaration))}${cascade}`;
}

export const buildSetPropertiesStatement = (quotedName: string, properties: Record<string, string>): string =>
  `ALTER TABLE ${quotedName} SET TBLPROPERTIES (${formatPropertyPairs(properties).join(', ')})`;

export const buildSetOriginsStatement = ({ quotedName }: Destination, origins: Origins): string =>
  buildSetPropertiesStatement(quotedName, encodeOriginProperties(origins));

/** Builds the INSERT clause of a dynamic partition insert, without its SELECT. */
export function buildInsertClause(
  { quotedName, partitionColumns }: Destination,
  insertMode: 'INTO' | 'OVERWRITE',
): string {
  const names = partitionColumns.map(({ name }) => quoteIdentifier(name));
  return `INSERT ${insertMode} TABLE ${quotedName}${names.length > 0 ? ` PARTITION (${names.join(', ')})` : ''}`;
}

/**
 * Builds the value list of a new row from the staged row `s`. Defaults are explicit, because INSERT OVERWRITE accepts
 * no column list.
 */
export const buildInsertValues = (destination: Destination): string =>
  listAllColumns(destination)
    .map(({ stagingName, defaultExpression }) => defaultExpression ?? `s.${stagingName}`)
    .join(', ');

/** Converts the canonical `text` of a scalar to a SQL expression of `type`. */
function buildTypedLiteral(type: LogicalType, text: string): string {
  if (type.kind === 'string') return quoteLiteral(text);
  if (type.kind === 'binary') return `unbase64(${quoteLiteral(text)})`;
  if (type.kind === 'boolean') return text === 'true' ? 'true' : 'false';
  return `CAST(${quoteLiteral(text)} AS ${formatHiveType(type)})`;
}

/** Matches characters that are invalid in XML, to which MapReduce serializes a scan's condition. */
const INVALID_XML_CHARACTER = /[\p{Cc}\ufffe\uffff]/u;

/** Builds a condition that is true if the column equals one of `values`, which may include null. */
export function buildInCondition({ name, type }: Member, values: Iterable<string | null>): string {
  const distinctValues = [...new Set(values)];
  const texts = distinctValues.filter((value) => value !== null);
  const column = quoteIdentifier(name);
  const shouldCompareAsHex = texts.some((text) => INVALID_XML_CHARACTER.test(text));
  const literals = texts.map((text) =>
    shouldCompareAsHex ? `'${Buffer.from(text).toString('hex').toUpperCase()}'` : buildTypedLiteral(type, text),
  );
  const conditions = [
    ...(literals.length > 0
      ? [`${shouldCompareAsHex ? `hex(CAST(${column} AS STRING))` : column} IN (${literals.join(', ')})`]
      : []),
    ...(literals.length < distinctValues.length ? [`${column} IS NULL`] : []),
  ];
  return `(${conditions.join(' OR ') || 'false'})`;
}

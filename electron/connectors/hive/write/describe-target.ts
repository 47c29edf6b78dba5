import { parseHiveType } from '#shared/connectors/hive/types.ts';
import type { MessageCode, MessageParams } from '#shared/i18n/message.ts';
import type { Finding, Fix } from '#shared/model/finding.ts';
import type { TargetSpec } from '#shared/model/job.ts';
import type { Member } from '#shared/model/logical-type.ts';
import type { TargetSchema } from '#shared/model/schema.ts';
import type { DeclaredColumn, TableDescription } from '../describe-table.ts';
import { decodeOriginProperties } from '../origins-properties.ts';
import { applySerdeLimits } from './serde-limits.ts';

export const createBlockingFinding = (
  code: MessageCode,
  params?: MessageParams,
  extraFields?: { field?: string; fix?: Fix },
): Finding => ({
  severity: 'blocked',
  message: { code, params },
  ...extraFields,
});

const SKIP_LINE_PROPERTIES = ['skip.header.line.count', 'skip.footer.line.count'];

export function describeTarget(
  spec: TargetSpec<'hive'>,
  label: string,
  table: TableDescription | undefined,
): TargetSchema {
  if (!table) return { store: 'hive', exists: false, fields: [], addsFields: true, findings: [] };
  const findings = checkTable(label, table);
  const parseColumn = ({ name, type: typeText }: DeclaredColumn): Member[] => {
    const type = parseHiveType(typeText);
    if (!type) findings.push(createBlockingFinding('hive.target.unknown-type', { column: name, type: typeText }));
    return type ? [{ name, type }] : [];
  };
  const columns = table.columns
    .flatMap(parseColumn)
    .map(({ name, type }) => ({ name, type: applySerdeLimits(type, table) }));
  return {
    store: 'hive',
    exists: true,
    fields: [...columns, ...table.partitionColumns.flatMap(parseColumn)],
    partitionColumns: table.partitionColumns.map(({ name }) => name),
    addsFields: spec.addColumns === true,
    origins: decodeOriginProperties(table.properties, label),
    datasetId: table.datasetId,
    findings,
  };
}

/** Returns a blocking finding for a table whose reads would not return the inserted rows unchanged. */
function checkTable(tableName: string, { tableType, ...description }: TableDescription): Finding[] {
  const properties = { ...description.serdeProperties, ...description.properties };
  const skipProperty = SKIP_LINE_PROPERTIES.find((name) => Number(properties[name]) > 0);
  const encoding = properties['serialization.encoding'];
  if (tableType.endsWith('VIEW')) return [createBlockingFinding('hive.target.view', { table: tableName })];
  if (skipProperty)
    return [createBlockingFinding('hive.target.skips-lines', { table: tableName, property: skipProperty })];
  if (encoding && !/^utf-?8$/i.test(encoding))
    return [createBlockingFinding('hive.target.encoding', { table: tableName, encoding })];
  return [];
}

import { parseIndexPattern } from '#shared/connectors/elasticsearch/index-pattern.ts';
import { quoteLiteral } from '#shared/connectors/hive/sql.ts';
import { SCALARS } from '#shared/connectors/hive/types.ts';
import type { ColumnPlan } from '#shared/mapping/mapping.ts';
import type { TargetSpec } from '#shared/model/job.ts';
import { isNested, isTime, type LogicalType } from '#shared/model/logical-type.ts';
import { type Path, toPathKey } from '#shared/model/path.ts';
import { FieldAliases, createEsHadoopHandler } from './es-table.ts';
import {
  reportUnsupportedConversion,
  checkKeyPart,
  buildConversion,
  DOUBLE_DIGITS,
  buildSourceExpression,
} from './expressions.ts';
import type { HandlerTablePlan, StorageHandler, SqlExpression } from './handler-table-plan.ts';
import { checkDaylightSavingGap } from './time-checks.ts';
import { TIME_EXPRESSIONS } from './time-expressions.ts';

const PASS_THROUGH_KINDS = ['boolean', 'integer', 'float', 'string', 'binary'];
const ID_KINDS = ['string', 'integer', 'boolean', 'date'];

/**
 * Whether the handler serializes a nested value to the same JSON as a local run. Also adds the struct members to
 * `aliases`.
 */
function isSerializedExactly(
  columnPlan: ColumnPlan,
  aliases: FieldAliases,
  sourceType: LogicalType,
  targetType: LogicalType,
  memberPath: Path,
): boolean {
  if (sourceType.kind === 'array')
    return (
      targetType.kind === 'array' &&
      isSerializedExactly(columnPlan, aliases, sourceType.element, targetType.element, memberPath)
    );
  if (sourceType.kind !== 'struct' || targetType.kind !== 'struct')
    return sourceType.kind === targetType.kind && PASS_THROUGH_KINDS.includes(sourceType.kind);
  return sourceType.members
    .map(({ name, type }) => {
      const mappedName = columnPlan.memberNames?.[toPathKey([...memberPath, name])];
      const targetMember = targetType.members.find(
        (member) => member.name === (mappedName === undefined ? name : mappedName),
      );
      if (targetMember) aliases.addAlias(columnPlan.from, name.toLowerCase(), targetMember.name);
      return (
        targetMember !== undefined &&
        isSerializedExactly(columnPlan, aliases, type, targetMember.type, [...memberPath, name])
      );
    })
    .every(Boolean);
}

function buildFieldExpression(
  tablePlan: HandlerTablePlan,
  aliases: FieldAliases,
  columnPlan: ColumnPlan,
): SqlExpression {
  const value = buildSourceExpression(tablePlan, columnPlan);
  const { sql, type: sourceType } = value;
  const { type: targetType } = columnPlan;
  const { timezone } = tablePlan.context.mapping.writeSchema;
  if (sourceType.kind === 'map') tablePlan.addUnsupportedFeature(columnPlan.from, 'handler.gap.map-keys');
  else if (isNested(sourceType) || isNested(targetType)) {
    if (!isSerializedExactly(columnPlan, aliases, sourceType, targetType, []))
      reportUnsupportedConversion(tablePlan, columnPlan);
  } else if (isTime(targetType)) {
    if (!targetType.formats && sourceType.kind === 'date' && targetType.kind === 'date')
      return { sql: TIME_EXPRESSIONS.dateToText.toSql(sql), type: SCALARS.STRING };
    if (targetType.formats || sourceType.kind !== 'timestamp' || targetType.kind !== 'instant')
      reportUnsupportedConversion(tablePlan, columnPlan);
    if (sourceType.kind !== 'timestamp') return value;
    if (timezone !== 'UTC') tablePlan.addRowCheck(columnPlan.from, 'handler.doubt.early', `year(${sql}) <= 1900`);
    checkDaylightSavingGap(tablePlan, columnPlan, sql);
    return { sql: TIME_EXPRESSIONS.timestampToText.toSql(sql, timezone), type: SCALARS.STRING };
  } else if (sourceType.kind === 'decimal' && (targetType.kind === 'decimal' || targetType.kind === 'float')) {
    if (sourceType.precision <= DOUBLE_DIGITS) return { sql: `CAST(${sql} AS DOUBLE)`, type: SCALARS.DOUBLE };
    tablePlan.addUnsupportedFeature(columnPlan.from, 'handler.gap.decimal');
  } else if (sourceType.kind === 'float' && targetType.kind === 'float') {
    tablePlan.addRowCheck(
      columnPlan.from,
      'handler.doubt.not-finite',
      `CAST(${sql} AS STRING) IN ('NaN', 'Infinity', '-Infinity')`,
    );
  } else if (sourceType.kind !== 'string' || targetType.kind !== 'string')
    return buildConversion(tablePlan, columnPlan, value, targetType);
  return value;
}

/** Returns the expression for the document id in the format of `joinKeyParts`, or undefined if the job has no key. */
function buildIdExpression(tablePlan: HandlerTablePlan): SqlExpression | undefined {
  const parts = tablePlan.context.mapping.columnPlans.key.map((columnPlan) => {
    const value = buildSourceExpression(tablePlan, columnPlan);
    if (!ID_KINDS.includes(value.type.kind)) tablePlan.addUnsupportedFeature(columnPlan.from, 'handler.gap.key');
    checkKeyPart(tablePlan, columnPlan, value);
    return value;
  });
  const castToString = ({ sql, type }: SqlExpression) => (type === SCALARS.STRING ? sql : `CAST(${sql} AS STRING)`);
  const escapeKeyPart = (part: SqlExpression) =>
    part.type.kind === 'string'
      ? `regexp_replace(${castToString(part)}, ${quoteLiteral('([|\\\\])')}, ${quoteLiteral('\\\\$1')})`
      : castToString(part);
  const [firstPart, secondPart] = parts;
  if (secondPart) return { sql: `concat_ws('|', ${parts.map(escapeKeyPart).join(', ')})`, type: SCALARS.STRING };
  return firstPart?.type.kind === 'date' ? { sql: castToString(firstPart), type: SCALARS.STRING } : firstPart;
}

export function planEsHadoopWrite(tablePlan: HandlerTablePlan): StorageHandler {
  const { job, mapping, isTargetEmpty, readsBeforeWrite } = tablePlan.context;
  const { writeSchema, columnPlans } = mapping;
  const { index, mode, pipeline } = job.to as TargetSpec<'elasticsearch'>;
  const aliases = new FieldAliases(tablePlan);
  const targetFields = writeSchema.fields.map((field, fieldIndex) => ({
    field,
    columnPlan: columnPlans.fields[fieldIndex]!,
  }));
  const documentFields = targetFields
    .filter(({ field }) => !field.metadata)
    .map((entry) => ({ ...entry, ...buildFieldExpression(tablePlan, aliases, entry.columnPlan) }));
  for (const { field, sql, type } of documentFields) {
    if (field.path.length > 1) tablePlan.addUnsupportedFeature(field.from, 'handler.gap.dotted');
    if (field.nulls === 'omit' && mode === 'upsert' && !isTargetEmpty)
      tablePlan.addRowCheck(field.from, 'handler.doubt.null-sent', `${sql} IS NULL`);
    aliases.declareColumn(field.from, field.from || field.path.join('_'), { type, field: field.path.join('.') });
    tablePlan.values.push((tablePlan.fieldValues[writeSchema.fields.indexOf(field)] = sql));
  }

  // The handler reads the id, routing and version from Hive columns that the table properties name.
  const excludedColumns: string[] = [];
  const getOrDeclareColumn = (preferredName: string, { sql, type }: SqlExpression) => {
    if (!tablePlan.values.includes(sql)) {
      tablePlan.declareColumn(
        preferredName,
        { type },
        (name) => aliases.isAvailable(name, '') && !documentFields.some(({ field }) => field.path[0] === name),
      );
      tablePlan.values.push(sql);
      excludedColumns.push(tablePlan.columns.at(-1)!.name);
    }
    return tablePlan.columns[tablePlan.values.indexOf(sql)]!.name;
  };
  const resolveMetadataColumn = (name: string) => {
    const columnPlan =
      columnPlans.inputs[writeSchema.inputs.findIndex((input) => input.name === name)] ??
      targetFields.find(({ field }) => field.metadata && field.path[0] === name)?.columnPlan;
    return (
      columnPlan &&
      getOrDeclareColumn(
        columnPlan.from,
        documentFields.find(({ field }) => field.from === columnPlan.from) ??
          buildSourceExpression(tablePlan, columnPlan),
      )
    );
  };
  const id = buildIdExpression(tablePlan);
  const properties = {
    'es.mapping.names': aliases.propertyValue,
    'es.mapping.id': id && getOrDeclareColumn(columnPlans.key.length > 1 ? 'doc_id' : columnPlans.key[0]!.from, id),
    'es.mapping.routing': resolveMetadataColumn('_routing'),
    'es.mapping.version': resolveMetadataColumn('_version'),
    'es.write.operation': mode === 'append' || mode === 'replace' ? undefined : mode,
    'es.ingest.pipeline': pipeline,
  };
  const resource = parseIndexPattern(index).map((part) =>
    typeof part === 'string' ? part : `{${resolveMetadataColumn(part.text)}${part.format ? `|${part.format}` : ''}}`,
  );

  if (resource.join('').includes('{'))
    tablePlan.addUnsupportedFeature(undefined, 'handler.gap.setting', { setting: 'index' });
  if (!isTargetEmpty && (mode === 'update' || mode === 'upsert'))
    tablePlan.addUnsupportedFeature(undefined, 'handler.gap.server-update', { mode });
  if (readsBeforeWrite) tablePlan.addUnsupportedFeature(undefined, 'handler.gap.stored-documents', { index });
  if (properties['es.mapping.version'])
    tablePlan.addUnsupportedFeature(undefined, 'handler.gap.setting', { setting: 'version' });
  for (const { field, columnPlan } of targetFields)
    if (field.metadata && field.path[0] === '_source') reportUnsupportedConversion(tablePlan, columnPlan);
  return createEsHadoopHandler(tablePlan, resource.join(''), {
    ...properties,
    'es.mapping.exclude': mode === 'delete' ? undefined : excludedColumns.join(),
  });
}

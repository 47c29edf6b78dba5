import { quoteIdentifier, quoteLiteral } from '#shared/connectors/hive/sql.ts';
import {
  createDecimalType,
  createNestedType,
  parseHiveType,
  formatHiveType,
  SCALARS,
} from '#shared/connectors/hive/types.ts';
import type { ColumnPlan } from '#shared/mapping/mapping.ts';
import { isNested, type LogicalType, formatTypeName } from '#shared/model/logical-type.ts';
import type { HandlerTablePlan, SqlExpression } from './handler-table-plan.ts';
import { checkTimePrecision } from './time-checks.ts';

/** A double represents every decimal with at most this many digits without loss. */
export const DOUBLE_DIGITS = 15;

const INTEGER_TYPES = { 8: SCALARS.TINYINT, 16: SCALARS.SMALLINT, 32: SCALARS.INT, 64: SCALARS.BIGINT };
const SIMPLE_TYPES: Partial<Record<LogicalType['kind'], LogicalType>> = {
  boolean: SCALARS.BOOLEAN,
  binary: SCALARS.BINARY,
  date: SCALARS.DATE,
  timestamp: SCALARS.TIMESTAMP,
  instant: parseHiveType('TIMESTAMP WITH LOCAL TIME ZONE'),
};

/** Returns the Hive type that represents the values of `type`. */
export function toHiveColumnType(type: LogicalType): LogicalType {
  switch (type.kind) {
    case 'integer':
      return type.unsigned ? SCALARS.BIGINT : INTEGER_TYPES[type.bits];
    case 'float':
      return type.bits === 32 ? SCALARS.FLOAT : SCALARS.DOUBLE;
    case 'decimal':
      return createDecimalType(type.precision, type.scale);
    case 'string':
      return (type.maxChars && parseHiveType(`${type.padded ? '' : 'VAR'}CHAR(${type.maxChars})`)) || SCALARS.STRING;
    case 'array':
      return createNestedType({ kind: 'array', element: toHiveColumnType(type.element) });
    case 'map':
      return createNestedType({ kind: 'map', key: toHiveColumnType(type.key), value: toHiveColumnType(type.value) });
    case 'struct':
      return createNestedType({
        kind: 'struct',
        members: type.members.map(({ name, type }) => ({ name, type: toHiveColumnType(type) })),
      });
    default:
      return SIMPLE_TYPES[type.kind] ?? SCALARS.STRING;
  }
}

const buildCast = (sql: string, type: LogicalType) => `CAST(${sql} AS ${formatHiveType(type)})`;

export function reportUnsupportedConversion(tablePlan: HandlerTablePlan, { from, source, type }: ColumnPlan): void {
  tablePlan.addUnsupportedFeature(from, 'handler.gap.type', {
    from: formatTypeName(source?.type ?? type),
    to: formatTypeName(type),
  });
}

/** Whether a round-trip cast detects every value that the cast from `sourceType` to `targetType` would alter. */
function isCheckable(sourceType: LogicalType, targetType: LogicalType): boolean {
  const areBothKinds = (...kinds: string[]) => kinds.includes(sourceType.kind) && kinds.includes(targetType.kind);
  if (sourceType.kind === 'float' && targetType.kind === 'decimal')
    return sourceType.bits === 64 && targetType.precision <= DOUBLE_DIGITS;
  if (sourceType.kind === 'integer' && targetType.kind === 'float') return true;
  return areBothKinds('integer', 'string') || areBothKinds('integer', 'decimal') || areBothKinds('date', 'string');
}

/**
 * Returns the expression converted to `targetType`. Hive's casts silently truncate, overflow or return NULL, so a lossy
 * cast adds a row check or is reported as unsupported.
 */
export function buildConversion(
  tablePlan: HandlerTablePlan,
  columnPlan: ColumnPlan,
  { sql, type: sourceType }: SqlExpression,
  targetType: LogicalType,
): SqlExpression {
  const type = toHiveColumnType(targetType);
  if (formatHiveType(sourceType).toLowerCase() === formatHiveType(type).toLowerCase()) return { sql, type };
  if (isNested(sourceType) || isNested(type)) {
    reportUnsupportedConversion(tablePlan, columnPlan);
    return { sql, type: sourceType };
  }
  if (sourceType.kind === 'float' && sourceType.bits === 32 && type.kind === 'float')
    return { sql: buildCast(buildCast(sql, SCALARS.STRING), type), type };
  const isWidening =
    (sourceType.kind === 'integer' && type.kind === 'integer' && sourceType.bits < type.bits) ||
    (type === SCALARS.STRING && ['string', 'integer', 'boolean', 'date', 'timestamp'].includes(sourceType.kind));
  if (!isWidening && !isCheckable(sourceType, type)) reportUnsupportedConversion(tablePlan, columnPlan);
  else if (!isWidening)
    tablePlan.addRowCheck(
      columnPlan.from,
      'handler.doubt.cast',
      `NOT (${buildCast(buildCast(sql, type), sourceType)} <=> ${sql})`,
    );
  return { sql: buildCast(sql, type), type };
}

/** Returns the string literal of a field whose only transform is `constant`, or undefined for any other field. */
function findConstantExpression({
  source,
  transforms: [firstTransform, secondTransform],
}: ColumnPlan): SqlExpression | undefined {
  const isConstant = !source && !secondTransform && typeof firstTransform === 'object' && 'constant' in firstTransform;
  return isConstant ? { sql: quoteLiteral(firstTransform.constant), type: SCALARS.STRING } : undefined;
}

/** Reports an unsupported feature if the column plan reshapes or transforms the value. */
function checkNoReshaping(
  tablePlan: HandlerTablePlan,
  { from, source, shape, transforms, memberTransforms, parts, omittedPaths, omittedPatterns }: ColumnPlan,
): void {
  if (
    shape ||
    memberTransforms ||
    parts ||
    omittedPaths ||
    omittedPatterns ||
    transforms.length > 0 ||
    source?.exploded
  )
    tablePlan.addUnsupportedFeature(from, 'handler.gap.reshaped');
}

/** Returns the expression that reads the source value of `columnPlan` from Hive, before conversion. */
export function buildSourceExpression(tablePlan: HandlerTablePlan, columnPlan: ColumnPlan): SqlExpression {
  const constant = findConstantExpression(columnPlan);
  if (constant) return constant;
  checkNoReshaping(tablePlan, columnPlan);
  if (!columnPlan.source) return { sql: 'CAST(NULL AS STRING)', type: SCALARS.STRING };
  const [field = '', ...members] = columnPlan.source.path;
  const column = tablePlan.context.relation!.columns.get(field);
  if (column === undefined) tablePlan.addUnsupportedFeature(columnPlan.from, 'handler.gap.ambiguous');
  return {
    sql: [column ?? field, ...members].map(quoteIdentifier).join('.'),
    type: toHiveColumnType(columnPlan.source.type),
  };
}

export function checkKeyPart(tablePlan: HandlerTablePlan, columnPlan: ColumnPlan, { sql, type }: SqlExpression): void {
  tablePlan.keyParts.push(sql);
  tablePlan.addRowCheck(
    columnPlan.from,
    'handler.doubt.no-key',
    `${sql} IS NULL${type.kind === 'string' ? ` OR ${sql} = ''` : ''}`,
  );
}

/**
 * Adds one expression to `tablePlan.values` for each write schema field. `declareField` declares the handler column and
 * returns its expression.
 */
export function planFieldReads(
  tablePlan: HandlerTablePlan,
  declareField: (columnPlan: ColumnPlan, name: string) => SqlExpression,
): void {
  const { writeSchema, columnPlans } = tablePlan.context.mapping;
  columnPlans.fields.forEach((columnPlan, index) => {
    const { path, type } = writeSchema.fields[index]!;
    const constant = findConstantExpression(columnPlan);
    if (!constant) checkNoReshaping(tablePlan, columnPlan);
    // The mapping has already validated the constant, so its cast needs no row check.
    if (constant)
      return void tablePlan.values.push(type.kind === 'string' ? constant.sql : buildCast(constant.sql, type));
    if (!columnPlan.source) return void tablePlan.values.push('NULL');
    const value = declareField(columnPlan, path[0]!);
    checkTimePrecision(tablePlan, columnPlan, value.sql);
    const isJoined = columnPlan.shape === 'join' && formatHiveType(value.type) === 'ARRAY<STRING>';
    tablePlan.values.push(
      isJoined
        ? `concat_ws(${quoteLiteral(columnPlan.separator ?? ',')}, ${value.sql})`
        : buildConversion(tablePlan, columnPlan, value, type).sql,
    );
  });
}

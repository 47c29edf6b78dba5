import { getQualifierEncoding, getValueEncoding } from '#shared/connectors/hbase/family-map.ts';
import { CELL_TIMESTAMP, isMapField, ROW_KEY } from '#shared/connectors/hbase/field-names.ts';
import { quoteIdentifier, quoteLiteral } from '#shared/connectors/hive/sql.ts';
import { createNestedType, SCALARS } from '#shared/connectors/hive/types.ts';
import type { ColumnPlan } from '#shared/mapping/mapping.ts';
import type { Encoding, SourceSpec, TargetSpec } from '#shared/model/job.ts';
import { isNested, type LogicalType } from '#shared/model/logical-type.ts';
import {
  reportUnsupportedConversion,
  checkKeyPart,
  buildConversion,
  toHiveColumnType,
  planFieldReads,
  buildSourceExpression,
} from './expressions.ts';
import type { HandlerTablePlan, StorageHandler, SqlExpression } from './handler-table-plan.ts';
import { buildNullItemTest, checkNestedItems, checkNullText, checkSharedQualifiers } from './hbase-cell-checks.ts';
import { checkUnknownQualifiers } from './source-checks.ts';
import { CHECK_COLUMN } from './time-expressions.ts';

/** A pattern that matches the bytes that separate the items of a nested value. */
const SEPARATOR_PATTERN = quoteLiteral('[\\x02-\\x08]');
/** The handler truncates the time of a DATE cell, and may ignore the offset of a TIMESTAMP cell. */
const EXACT_TIME_PATTERNS = {
  date: '^.{10}([T ]00:00:00([.]0*)?)?$',
  timestamp: '^.{10}([T ][0-9:]{8}([.][0-9]{1,9})?)?$',
};
const BINARY_ENCODABLE_KINDS = ['boolean', 'integer', 'float', 'binary'];

function createHBaseHandler(table: string): StorageHandler {
  return {
    className: 'org.apache.hadoop.hive.hbase.HBaseStorageHandler',
    label: 'hive-hbase-handler',
    buildProperties: (columns, datasetName = table) => ({
      serde: { 'hbase.columns.mapping': columns.map(({ field }) => field).join() },
      table: { 'hbase.table.name': datasetName },
    }),
    cluster: { supportsTemporaryTable: false, buildSettings: () => ({ 'hive.hbase.wal.enabled': 'true' }) },
  };
}

/** Returns the entry of `hbase.columns.mapping` for `cell`. Strings and nested values always use the text encoding. */
function buildMappingEntry(
  tablePlan: HandlerTablePlan,
  columnPlan: ColumnPlan,
  cell: string,
  type: LogicalType,
  encoding?: Encoding,
): string {
  if (/[,#]|:.*:|^\s|\s$/.test(cell))
    tablePlan.addUnsupportedFeature(columnPlan.from, 'handler.gap.name', { name: cell });
  const parts = type.kind === 'map' && isMapField(cell) ? [type.key, type.value] : [type];
  const encodingCodes = parts.map((part, index) => {
    const partEncoding = index < parts.length - 1 ? getQualifierEncoding(part, encoding) : getValueEncoding(encoding);
    if (partEncoding !== 'binary' || part.kind === 'string' || isNested(part) || cell === CELL_TIMESTAMP) return 's';
    // The handler can write a binary DECIMAL, but cannot read one.
    if (part.kind === 'decimal' && !tablePlan.context.relation) reportUnsupportedConversion(tablePlan, columnPlan);
    return BINARY_ENCODABLE_KINDS.includes(part.kind) || part.kind === 'decimal' ? 'b' : 's';
  });
  return encodingCodes.includes('b') ? `${cell}#${encodingCodes.join(':')}` : cell;
}

/** Returns expressions for all strings inside a value, or undefined if SQL cannot address all of them. */
function listStringExpressions({ sql, type }: SqlExpression): string[] | undefined {
  const collectExpressions = (parts: SqlExpression[]) => {
    const expressions = parts.map(listStringExpressions);
    return expressions.every((text) => text !== undefined) ? expressions.flat() : undefined;
  };
  const createArrayExpression = (functionName: string, element: LogicalType): SqlExpression => ({
    sql: `${functionName}(${sql})`,
    type: { kind: 'array', element },
  });
  if (type.kind === 'map')
    return collectExpressions([
      createArrayExpression('map_keys', type.key),
      createArrayExpression('map_values', type.value),
    ]);
  if (type.kind === 'struct')
    return collectExpressions(type.members.map(({ name, type }) => ({ sql: `${sql}.${quoteIdentifier(name)}`, type })));
  if (type.kind !== 'array') return type.kind === 'string' ? [sql] : [];
  if (type.element.kind === 'string') return [sql];
  return listStringExpressions({ sql, type: type.element })?.length === 0 ? [] : undefined;
}

/**
 * Adds a row check for strings in `value` that contain a separator byte. The handler does not escape it, so the string
 * would be split.
 */
function checkSeparators(tablePlan: HandlerTablePlan, columnPlan: ColumnPlan, value: SqlExpression): void {
  const expressions = listStringExpressions(value);
  if (!expressions) tablePlan.addUnsupportedFeature(columnPlan.from, 'handler.gap.separators');
  else if (expressions.length > 0)
    tablePlan.addRowCheck(
      columnPlan.from,
      'handler.doubt.separator',
      `concat_ws('', ${expressions.join(', ')}) RLIKE ${SEPARATOR_PATTERN}`,
    );
}

function declareRowKey(tablePlan: HandlerTablePlan): void {
  const { writeSchema, columnPlans } = tablePlan.context.mapping;
  const parts = columnPlans.key.map((columnPlan) => {
    const value = buildConversion(tablePlan, columnPlan, buildSourceExpression(tablePlan, columnPlan), columnPlan.type);
    checkKeyPart(tablePlan, columnPlan, value);
    if (columnPlans.key.length > 1) checkSeparators(tablePlan, columnPlan, value);
    return { ...value, columnPlan };
  });
  const [firstPart, secondPart] = parts;
  if (!secondPart) {
    const { columnPlan, type, sql } = firstPart!;
    tablePlan.declareColumn(columnPlan.from, {
      type,
      field: buildMappingEntry(tablePlan, columnPlan, ROW_KEY, type, writeSchema.key[0]!.encoding),
    });
    return void tablePlan.values.push(sql);
  }
  const members = parts.map(({ type }, index) => ({ name: `part${index + 1}`, type }));
  tablePlan.declareColumn('row_key', { type: createNestedType({ kind: 'struct', members }), field: ROW_KEY });
  tablePlan.values.push(
    `named_struct(${parts.map(({ sql }, index) => `'${members[index]!.name}', ${sql}`).join(', ')})`,
  );
}

export function planHBaseWrite(tablePlan: HandlerTablePlan): StorageHandler {
  const { job, mapping, isTargetEmpty } = tablePlan.context;
  const { writeSchema, columnPlans } = mapping;
  const { table, mode } = job.to as TargetSpec<'hbase'>;
  declareRowKey(tablePlan);
  const familyMaps: { from: string; cell: string; value: SqlExpression }[] = [];
  const cells = writeSchema.fields.flatMap(({ path: [cell = ''], from, nulls, encoding }, index) => {
    const columnPlan = columnPlans.fields[index]!;
    const isTimestampField = cell === CELL_TIMESTAMP;
    const value = buildConversion(
      tablePlan,
      columnPlan,
      buildSourceExpression(tablePlan, columnPlan),
      isTimestampField ? SCALARS.BIGINT : columnPlan.type,
    );
    tablePlan.declareColumn(from || cell, {
      type: value.type,
      field: buildMappingEntry(tablePlan, columnPlan, cell, value.type, encoding),
    });
    tablePlan.values.push((tablePlan.fieldValues[index] = value.sql));
    // A newer cell or a delete marker can hide a put with an explicit timestamp. Only a local run detects a hidden put,
    // by reading the cell back.
    if (isTimestampField && !isTargetEmpty)
      tablePlan.addUnsupportedFeature(from, 'handler.gap.setting', { setting: CELL_TIMESTAMP });
    // The handler replaces a negative timestamp with the server's clock.
    if (isTimestampField) tablePlan.addRowCheck(from, 'handler.doubt.cast', `coalesce(${value.sql}, -1) < 0`);
    if (isTimestampField) return [];
    const isSingleCell = !isMapField(cell) || (value.type.kind === 'map' && isNested(value.type.value));
    if (isNested(value.type) && isSingleCell) {
      checkSeparators(tablePlan, columnPlan, value);
      checkNestedItems(tablePlan, from, value);
    }
    if (isMapField(cell)) familyMaps.push({ from, cell, value });
    if (nulls !== 'omit') {
      const nullTest = isSingleCell ? `${value.sql} IS NULL` : buildNullItemTest(`map_values(${value.sql})`);
      tablePlan.sparseRowTests.push(nullTest);
      if (!isTargetEmpty) tablePlan.addRowCheck(from, 'handler.doubt.null-kept', nullTest);
    }
    return [value.sql];
  });
  for (const { from, cell, value } of familyMaps) checkSharedQualifiers(tablePlan, from, cell, value);
  tablePlan.addRowCheck(
    columnPlans.key[0]!.from,
    'handler.doubt.no-cells',
    cells.map((cell) => `${cell} IS NULL`).join(' AND ') || 'true',
  );
  // The handler supports only puts, which implement both `append` and `upsert`.
  if (!['append', 'upsert', 'replace'].includes(mode))
    tablePlan.addUnsupportedFeature(undefined, 'handler.gap.only-puts', { mode });
  return createHBaseHandler(table);
}

/** Returns a condition that is true if the handler rounded `text` to produce the FLOAT or DOUBLE `value`. */
function buildRoundingTest(text: string, value: string, bits: number): string {
  const getDigits = (sql: string) => `regexp_replace(regexp_replace(${sql}, '[eE].*|[^0-9]', ''), '^0+|0+$', '')`;
  const test = `${getDigits(text)} <> ${getDigits(`CAST(${value} AS STRING)`)}`;
  return bits === 32 ? `(${test} AND CAST(${value} AS DOUBLE) <> CAST(${text} AS DOUBLE))` : test;
}

/**
 * Adds a row check that compares the parsed value with the raw `cell`. The handler reads an unparsable cell as NULL and
 * truncates excess precision.
 */
function checkCellParsing(
  tablePlan: HandlerTablePlan,
  columnPlan: ColumnPlan,
  cell: string,
  { sql, type }: SqlExpression,
  { isBinary, isRecorded }: { isBinary: boolean; isRecorded: boolean },
): void {
  if (type === SCALARS.STRING || (isBinary && type.kind === 'binary')) return;
  if (cell === ROW_KEY) return tablePlan.addRowCheck(columnPlan.from, 'handler.doubt.cast', `${sql} IS NULL`);
  if (cell === CELL_TIMESTAMP || isMapField(cell)) return;
  const checkColumn = {
    type: isBinary ? SCALARS.BINARY : SCALARS.STRING,
    field: isBinary ? `${cell}#b` : cell,
    isCheckOnly: true,
  };
  const rawCellSql = tablePlan.declareColumn(CHECK_COLUMN, checkColumn);
  const buildMatchTest = (pattern: string) => `${rawCellSql} RLIKE ${quoteLiteral(pattern)}`;
  const lossConditions = [
    `${sql} IS NULL`,
    isBinary && `length(${rawCellSql}) <> ${'bits' in type ? type.bits / 8 : 1}`,
    !isBinary && type.kind === 'integer' && buildMatchTest('[.]0*[1-9]'),
    type.kind === 'decimal' && buildMatchTest(`[.][0-9]{${type.scale},}[1-9]|[eE]-`),
    !isBinary && !isRecorded && type.kind === 'float' && buildRoundingTest(rawCellSql, sql, type.bits),
    type.kind === 'string' && `length(rtrim(${rawCellSql})) > ${type.maxChars}`,
    (type.kind === 'date' || type.kind === 'timestamp') &&
      `substr(${rawCellSql}, 1, 10) <> substr(CAST(${sql} AS STRING), 1, 10) OR NOT (${buildMatchTest(EXACT_TIME_PATTERNS[type.kind])})`,
  ];
  tablePlan.addRowCheck(
    columnPlan.from,
    'handler.doubt.cast',
    `length(${rawCellSql}) > 0 AND (${lossConditions.filter(Boolean).join(' OR ')})`,
  );
}

/** Whether every cell parses as `type`. The handler reads any other item as NULL, and drops a struct's extra items. */
function containsOnlyStrings(type: LogicalType): boolean {
  if (type.kind === 'array') return containsOnlyStrings(type.element);
  if (type.kind === 'map') return containsOnlyStrings(type.key) && containsOnlyStrings(type.value);
  return type.kind === 'string' && !type.maxChars;
}

/** Whether a value of `type` can be a cell of zero bytes. */
const mayBeEmpty = (type: LogicalType): boolean => type.kind === 'string' || type.kind === 'binary' || isNested(type);

function addKeyRangeConditions(
  tablePlan: HandlerTablePlan,
  { startRow, stopRow, prefix, versions = 1 }: SourceSpec<'hbase'>,
): void {
  const keyColumn = tablePlan.columns.find(({ field }) => field?.startsWith(ROW_KEY))!;
  const bounds = [
    ['startRow', startRow, (text: string) => `${quoteIdentifier(keyColumn.name)} >= ${text}`],
    ['stopRow', stopRow, (text: string) => `${quoteIdentifier(keyColumn.name)} < ${text}`],
    ['prefix', prefix, (text: string) => `instr(${quoteIdentifier(keyColumn.name)}, ${text}) = 1`],
  ] as const;
  for (const [setting, text, buildCondition] of bounds) {
    if (!text) continue;
    if (keyColumn.type === SCALARS.STRING && !text.includes('\\'))
      tablePlan.conditions.push(buildCondition(quoteLiteral(text)));
    else tablePlan.addUnsupportedFeature(undefined, 'handler.gap.setting', { setting });
  }
  if (versions > 1) tablePlan.addUnsupportedFeature(undefined, 'handler.gap.setting', { setting: 'versions' });
}

export function planHBaseRead(tablePlan: HandlerTablePlan): StorageHandler {
  const spec = tablePlan.context.job.from as SourceSpec<'hbase'>;
  const declaredCells = new Map<string, SqlExpression>();
  planFieldReads(tablePlan, (columnPlan, name) => {
    const {
      path: [cell = '', ...members],
      type: sourceType,
      encoding,
    } = columnPlan.source!;
    const cellValueType =
      members.length > 0
        ? tablePlan.context.mapping.source.fields.find((field) => field.name === cell)!.type
        : sourceType;
    const type = cell === CELL_TIMESTAMP ? SCALARS.BIGINT : toHiveColumnType(cellValueType);
    // `hbase.columns.mapping` may contain the row key only once.
    let value = cell === ROW_KEY || members.length > 0 ? declaredCells.get(cell) : undefined;
    if (!value) {
      const field = buildMappingEntry(tablePlan, columnPlan, cell, type, encoding);
      declaredCells.set(cell, (value = { sql: tablePlan.declareColumn(name, { type, field }), type }));
      const isRecorded = tablePlan.context.mapping.source.fields.some(
        (sourceField) => sourceField.name === cell && sourceField.untyped?.isRecorded,
      );
      checkCellParsing(tablePlan, columnPlan, cell, value, { isBinary: field.endsWith('#b'), isRecorded });
      if (type.kind === 'string') checkNullText(tablePlan, columnPlan.from, cell, value);
      if (isMapField(cell) && type.kind === 'map' && mayBeEmpty(type.value))
        tablePlan.addUnsupportedFeature(columnPlan.from, 'handler.gap.empty-cells');
      if (isNested(type) && !isRecorded && !containsOnlyStrings(type))
        tablePlan.addUnsupportedFeature(columnPlan.from, 'handler.gap.nested-cell');
    }
    return members.length === 0
      ? value
      : { sql: [value.sql, ...members.map(quoteIdentifier)].join('.'), type: toHiveColumnType(sourceType) };
  });
  if (!declaredCells.has(ROW_KEY)) tablePlan.declareColumn('row_key', { type: SCALARS.STRING, field: ROW_KEY });
  if (tablePlan.columns.length === 1) tablePlan.addUnsupportedFeature(undefined, 'handler.gap.only-key');
  addKeyRangeConditions(tablePlan, spec);
  checkUnknownQualifiers(tablePlan);
  return createHBaseHandler(spec.table);
}

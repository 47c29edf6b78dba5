import { quoteIdentifier } from '#shared/connectors/hive/sql.ts';
import { isNested, type LogicalType, type Member } from '#shared/model/logical-type.ts';
import type { HiveServer } from '../client/server-kind.ts';
import { listChildTypes } from '../nested-types.ts';
import { buildRepeatedHourPredicate } from './repeated-hour.ts';

/*
 * Builds select lists that return every value losslessly. Most fields are selected directly, but Hive's text format
 * loses:
 * - the bytes of a nested BINARY, and the offset of a TIMESTAMP WITH LOCAL TIME ZONE in a repeated daylight-saving
 * hour;
 * - single-element values in a result that a job writes to a file: [''] is read as [], and [NULL] as NULL.
 * Such a value is selected as several columns. Hive cannot map over a collection, so a collection of such values is
 * unrolled: the row is repeated once per element.
 */

/** Describes how a value is assembled from result columns, which are identified by index. */
export type ValuePlan =
  | { kind: 'direct'; type: LogicalType; columnIndex: number }
  | { kind: 'instant'; type: LogicalType; columnIndex: number; epochMsColumnIndex: number }
  | {
      kind: 'struct';
      type: LogicalType;
      nullFlagColumnIndex: number;
      members: { name: string; valuePlan: ValuePlan }[];
    }
  | { kind: 'sized-array'; type: LogicalType; columnIndex: number; sizeColumnIndex: number }
  | { kind: 'unrolled'; type: LogicalType; sizeColumnIndex: number; depth: number; key?: ValuePlan; value: ValuePlan };

export interface SelectedField extends Member {
  /** The name of the source column, if it differs from `name`. */
  sourceColumn?: string;
}

export interface Projection {
  expressions: string[];
  views: string[];
  fields: { name: string; valuePlan: ValuePlan }[];
  /**
   * Set if rows are repeated. The column is 0 in the first result row of a source row, and otherwise the depth whose
   * index advanced.
   */
  levelColumnIndex?: number;
  /** Each `columnIndex` refers to a BOOLEAN column that is true if the value of `field` is rejected with `code`. */
  valueChecks?: { field: string; code: ValueCheck['code']; columnIndex: number }[];
}

export interface ValueCheck {
  field: string;
  predicate: string;
  /** The rejection code, which is also the `accept` code that allows the value. */
  code: 'hive.read.repeatedHour' | 'hive.read.invalidDate';
}

type ExecutionMode = 'fetch' | 'job';

const quoteSourceColumn = ({ name, sourceColumn = name }: SelectedField) => quoteIdentifier(sourceColumn);

/** Returns whether a value of `type` is lossless in Hive's text format for nested values. */
function isLosslessAsText(type: LogicalType, executionMode: ExecutionMode): boolean {
  if (type.kind === 'binary' || type.kind === 'instant') return false;
  const mayHaveSingleChild = type.kind === 'array' || (type.kind === 'struct' && type.members.length === 1);
  return (
    !(mayHaveSingleChild && executionMode === 'job') &&
    listChildTypes(type).every((childType) => isLosslessAsText(childType, executionMode))
  );
}

/**
 * Returns whether every value of `type` can be read losslessly. The members of a UNIONTYPE cannot be selected
 * separately.
 */
export function isReadable(type: LogicalType, executionMode: ExecutionMode = 'fetch'): boolean {
  if (type.kind === 'map' && isNested(type.key)) return false;
  return type.kind === 'json'
    ? isLosslessAsText(type, executionMode)
    : listChildTypes(type).every((childType) => isReadable(childType, executionMode));
}

export function buildHiveProjection(members: SelectedField[], executionMode: ExecutionMode): Projection {
  const columns: { expression: string; depth: number }[] = [];
  /**
   * The size expressions of the collections that are unrolled at each depth. Collections at one depth share result
   * rows.
   */
  const sizeExpressions: string[][] = [];
  const getIndexAlias = (depth: number) => `forager_index${depth}`;

  function planValue(expression: string, type: LogicalType, depth: number): ValuePlan {
    const addColumn = (columnExpression = expression) => columns.push({ expression: columnExpression, depth }) - 1;
    if (type.kind === 'instant') {
      return {
        kind: 'instant',
        type,
        columnIndex: addColumn(),
        epochMsColumnIndex: addColumn(`to_epoch_milli(${expression})`),
      };
    }
    if (type.kind === 'struct' && !isLosslessAsText(type, executionMode)) {
      const memberPlans = type.members.map(({ name, type }) => ({
        name,
        valuePlan: planValue(`${expression}.${quoteIdentifier(name)}`, type, depth),
      }));
      return { kind: 'struct', type, nullFlagColumnIndex: addColumn(`${expression} IS NULL`), members: memberPlans };
    }
    if ((type.kind !== 'array' && type.kind !== 'map') || isLosslessAsText(type, executionMode)) {
      return { kind: 'direct', type, columnIndex: addColumn() };
    }
    const sizeColumnIndex = addColumn(`size(${expression})`);
    if (type.kind === 'array' && isLosslessAsText(type.element, executionMode))
      return { kind: 'sized-array', type, columnIndex: addColumn(), sizeColumnIndex };

    (sizeExpressions[depth] ??= []).push(`size(${expression})`);
    const indexAlias = getIndexAlias(depth + 1);
    const unrolledPlan = { kind: 'unrolled', type, sizeColumnIndex, depth: depth + 1 } as const;
    if (type.kind === 'array')
      return { ...unrolledPlan, value: planValue(`${expression}[${indexAlias}]`, type.element, depth + 1) };
    // Hive 1 fails on `map_keys` of a NULL map.
    const planMapPart = (part: string, partType: LogicalType) =>
      planValue(
        `if(size(${expression}) > ${indexAlias}, map_${part}(${expression})[${indexAlias}], NULL)`,
        partType,
        depth + 1,
      );
    return { ...unrolledPlan, key: planMapPart('keys', type.key), value: planMapPart('values', type.value) };
  }

  const fields = members.map((field) => ({
    name: field.name,
    valuePlan: planValue(quoteSourceColumn(field), field.type, 0),
  }));
  if (sizeExpressions.length === 0)
    return { expressions: columns.map(({ expression }) => expression), views: [], fields };

  const depths = sizeExpressions.map((_, index) => index + 1);
  const views = depths.map((depth) => {
    const rowGenerator = `split(space(greatest(1, ${sizeExpressions[depth - 1]!.join(', ')}) - 1), ' ')`;
    return `LATERAL VIEW posexplode(${rowGenerator}) forager_slots${depth} AS ${getIndexAlias(depth)}, forager_slot${depth}`;
  });
  // Selects a value only in the first of its repeated rows.
  const restrictToFirstRow = ({ expression, depth }: (typeof columns)[number]) =>
    depth === depths.length
      ? expression
      : `if(${depths.slice(depth).map(getIndexAlias).join(' + ')} = 0, ${expression}, NULL)`;
  const levelCases = depths.toReversed().map((depth) => `WHEN ${getIndexAlias(depth)} > 0 THEN ${depth}`);
  const expressions = [...columns.map(restrictToFirstRow), `CASE ${levelCases.join(' ')} ELSE 0 END`];
  return { expressions, views, fields, levelColumnIndex: columns.length };
}

const SPARK_TIMESTAMP_FORMAT = "'yyyy-MM-dd HH:mm:ss.SSSSSS'";
const SPARK_JSON_OPTIONS = `map('ignoreNullFields', 'false', 'timestampFormat', ${SPARK_TIMESTAMP_FORMAT}, 'timestampNTZFormat', ${SPARK_TIMESTAMP_FORMAT})`;

/** Selects nested values as JSON, because Spark prints nested strings without escaping them. */
export function buildSparkProjection(members: SelectedField[]): Projection {
  const expressions = members.map((field) =>
    isNested(field.type)
      ? `to_json(${castKeysToText(quoteSourceColumn(field), field.type, 0)}, ${SPARK_JSON_OPTIONS})`
      : quoteSourceColumn(field),
  );
  return { ...buildIdentityProjection(members), expressions };
}

/** Returns a check for each of `members` that contains a Spark TIMESTAMP. */
export function buildRepeatedHourChecks(members: SelectedField[], server: HiveServer): ValueCheck[] {
  return members.flatMap((member) => {
    const predicate = buildRepeatedHourPredicate(server, quoteSourceColumn(member), member.type);
    return predicate ? [{ field: member.name, predicate, code: 'hive.read.repeatedHour' as const }] : [];
  });
}

/** Appends a column to `projection` for each of `checks`. */
export function addValueChecks(projection: Projection, checks: ValueCheck[]): Projection {
  const expressions = [...projection.expressions];
  const valueChecks = checks.map(({ field, code, predicate }) => ({
    field,
    code,
    columnIndex: expressions.push(predicate) - 1,
  }));
  return { ...projection, expressions, valueChecks };
}

/** Returns a projection that selects each of `members` unchanged. */
export function buildIdentityProjection(members: SelectedField[]): Projection {
  return {
    expressions: members.map(quoteSourceColumn),
    views: [],
    fields: members.map(({ name, type }, columnIndex) => ({ name, valuePlan: { kind: 'direct', type, columnIndex } })),
  };
}

/**
 * Returns whether `type` has a map key that to_json serializes in its internal representation, such as a day count for
 * DATE.
 */
const hasInternalFormatKey = (type: LogicalType): boolean =>
  (type.kind === 'map' && ['date', 'timestamp', 'binary'].includes(type.key.kind)) ||
  listChildTypes(type).some(hasInternalFormatKey);

function castKeysToText(expression: string, type: LogicalType, depth: number): string {
  const [key, value] = [`forager_key${depth}`, `forager_value${depth}`];
  if (!hasInternalFormatKey(type)) return expression;
  if (type.kind === 'array')
    return `transform(${expression}, ${value} -> ${castKeysToText(value, type.element, depth + 1)})`;
  if (type.kind === 'map') {
    const text = type.key.kind === 'binary' ? `translate(base64(${key}), '\\r\\n', '')` : `CAST(${key} AS STRING)`;
    const values = `transform_values(${expression}, (${key}, ${value}) -> ${castKeysToText(value, type.value, depth + 1)})`;
    return `transform_keys(${values}, (${key}, ${value}) -> ${text})`;
  }
  const members = (type.kind === 'struct' ? type.members : []).map(
    ({ name, type }) =>
      `${castKeysToText(`${expression}.${quoteIdentifier(name)}`, type, depth + 1)} AS ${quoteIdentifier(name)}`,
  );
  return `if(${expression} IS NULL, NULL, struct(${members.join(', ')}))`;
}

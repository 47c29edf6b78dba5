import { NULL_TEXT } from '#shared/connectors/hbase/cell-types.ts';
import { parseCellName } from '#shared/connectors/hbase/field-names.ts';
import { quoteIdentifier, quoteLiteral } from '#shared/connectors/hive/sql.ts';
import { isNested, type LogicalType } from '#shared/model/logical-type.ts';
import type { HandlerTablePlan, SqlExpression } from './handler-table-plan.ts';
import { declareFamilyMap } from './source-checks.ts';

// SQL conditions that find the values which Hive's HBase handler would change without an error.

/** Returns a condition that is true if `array` contains NULL. `sort_array` orders NULL first. */
export const buildNullItemTest = (array: string): string => `(size(${array}) > 0 AND sort_array(${array})[0] IS NULL)`;

/** Returns conditions that find a nested item which is read back as another value, or undefined if SQL cannot reach every item. */
function buildItemTests({ sql, type }: SqlExpression): string[] | undefined {
  const buildArrayTests = (array: string, element: LogicalType) =>
    isNested(element)
      ? undefined
      : [
          buildNullItemTest(array),
          ...(element.kind === 'string' ? [`array_contains(${array}, ${quoteLiteral(NULL_TEXT)})`] : []),
        ];
  if (type.kind === 'map') return buildArrayTests(`map_values(${sql})`, type.value);
  if (type.kind === 'array') {
    const emptyItemTests = type.element.kind === 'string' ? [`(size(${sql}) = 1 AND ${sql}[0] = '')`] : [];
    return buildArrayTests(sql, type.element)?.concat(emptyItemTests);
  }
  if (type.kind !== 'struct') return type.kind === 'string' ? [`${sql} = ${quoteLiteral(NULL_TEXT)}`] : [];
  const tests = type.members.map((member) => {
    const memberSql = `${sql}.${quoteIdentifier(member.name)}`;
    return buildItemTests({ sql: memberSql, type: member.type })?.concat(
      `(${sql} IS NOT NULL AND ${memberSql} IS NULL)`,
    );
  });
  return tests.every((memberTests) => memberTests !== undefined) ? tests.flat() : undefined;
}

/**
 * Adds a row check for the items of the nested `value`. The handler writes a NULL item as zero bytes, which is read
 * back as an empty string or array.
 */
export function checkNestedItems(tablePlan: HandlerTablePlan, field: string, value: SqlExpression): void {
  const tests = buildItemTests(value);
  if (tests) tablePlan.addRowCheck(field, 'handler.doubt.nested-item', tests.join(' OR '));
  else tablePlan.addUnsupportedFeature(field, 'handler.gap.nested-null');
}

/**
 * Adds a row check for entries of the family map `cell` that would overwrite the cell of another field with the same
 * qualifier.
 */
export function checkSharedQualifiers(
  tablePlan: HandlerTablePlan,
  field: string,
  cell: string,
  { sql, type }: SqlExpression,
): void {
  if (type.kind !== 'map' || type.key.kind !== 'string') return;
  const { family } = parseCellName(cell)!;
  const { fields } = tablePlan.context.mapping.writeSchema;
  const tests = fields.flatMap(({ path, type: fieldType }, index) => {
    const name = parseCellName(path[0]!);
    if (name?.family !== family || name.isMap) return [];
    const entry = `${sql}[${quoteLiteral(name.qualifier)}]`;
    if (isNested(type.value) || isNested(fieldType)) return `${entry} IS NOT NULL`;
    return `(${entry} IS NOT NULL AND NOT (CAST(${entry} AS STRING) <=> CAST(${tablePlan.fieldValues[index]} AS STRING)))`;
  });
  if (tests.length > 0) tablePlan.addRowCheck(field, 'handler.doubt.shared-qualifier', tests.join(' OR '));
}

/**
 * Adds a row check for `NULL_TEXT` in `cell`, which the handler reads as NULL although the family map contains the
 * qualifier.
 */
export function checkNullText(tablePlan: HandlerTablePlan, field: string, cell: string, { sql }: SqlExpression): void {
  const name = parseCellName(cell);
  if (!name) return;
  const qualifiers = `map_keys(${declareFamilyMap(tablePlan, `${name.family}:`)})`;
  tablePlan.addRowCheck(
    field,
    'handler.doubt.null-text',
    `${sql} IS NULL AND array_contains(${qualifiers}, ${quoteLiteral(name.qualifier)})`,
  );
}

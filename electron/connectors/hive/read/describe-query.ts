import { quoteIdentifier } from '#shared/connectors/hive/sql.ts';
import { parseHiveType } from '#shared/connectors/hive/types.ts';
import { ForagerError } from '#shared/model/errors.ts';
import { isNested } from '#shared/model/logical-type.ts';
import type { ResultColumn } from '../client/operation.ts';
import { type HiveSession, ignoreServerError } from '../client/session.ts';
import type { DeclaredColumn } from '../describe-table.ts';
import { type Relation, buildSelect } from './relation.ts';

/** Type names by TTypeId. Nested types are omitted, because result metadata does not include their element types. */
const TYPE_NAMES: Record<number, string> = {
  ...['boolean', 'tinyint', 'smallint', 'int', 'bigint', 'float', 'double', 'string', 'timestamp', 'binary'],
  15: 'decimal',
  16: 'void',
  17: 'date',
  18: 'varchar',
  19: 'char',
  20: 'interval_year_month',
  21: 'interval_day_time',
  22: 'timestamp with local time zone',
};

interface QueryDescription {
  columns: DeclaredColumn[];
  /** True if two result columns have the same name, so they can be identified only by position. */
  hasDuplicateNames: boolean;
}

/**
 * Returns a query's columns with their full types. No job runs, because Hive evaluates `LIMIT 0` from the query plan.
 */
export async function describeQuery(session: HiveSession, relation: Relation): Promise<QueryDescription> {
  const columns = await getResultColumns(session, relation);
  const name = await findDuplicateName(session, relation, columns);
  if (name === undefined) await resolveNestedTypes(session, relation, columns);
  else if (columns.some(requiresSelectByName)) throw new ForagerError('usage', 'hive.read.sameName', { name });
  return { columns, hasDuplicateNames: name !== undefined };
}

/** Returns whether an exact read of `column` requires expressions that reference it by name. */
function requiresSelectByName(column: DeclaredColumn): boolean {
  const type = parseHiveType(column.type);
  return !type || isNested(type) || type.kind === 'instant';
}

/**
 * Returns a column name that occurs twice in the query, or undefined. Hive renames a second `id` to `id0` or `id_1` in
 * the result, but not in an enclosing statement. There, `id` is rejected or, on Hive 3, resolves to the last column of
 * that name.
 */
async function findDuplicateName(session: HiveSession, relation: Relation, columns: DeclaredColumn[]) {
  const names = columns.map(({ name }) => name.toLowerCase());
  const duplicateName = names.find((name, index) => names.indexOf(name) < index);
  if (duplicateName !== undefined) return duplicateName;
  const numberedNames = names.filter((name) => /\d$/.test(name));
  const baseName = names.find((name) =>
    numberedNames.some(
      (numberedName) => numberedName.startsWith(name) && /^_?\d+$/.test(numberedName.slice(name.length)),
    ),
  );
  if (baseName === undefined) return undefined;
  const selectByName = buildSelect(relation, { expressions: columns.map(({ name }) => quoteIdentifier(name)) });
  return (await ignoreServerError(session.queryRows(`EXPLAIN ${selectByName}`), undefined)) ? undefined : baseName;
}

/** Returns the result columns of `relation`. On Hive, `type` is empty for a nested column. */
async function getResultColumns(session: HiveSession, relation: Relation): Promise<DeclaredColumn[]> {
  if (session.server.sqlEngine === 'spark' && session.server.major >= 3) {
    const rows = await session.queryRows(`DESCRIBE QUERY ${buildSelect(relation, {})}`);
    return rows.map(([name, type]) => ({ name: name ?? '', type: type ?? '' }));
  }
  const operation = await session.startQuery(buildSelect(relation, { limit: 0 }));
  const result = await operation.getColumns().finally(() => void operation.close());
  const hasTablePrefix = (await session.rejectedSettings).includes('hive.resultset.use.unique.column.names');
  return result.map((column) => ({
    name: hasTablePrefix ? column.name.replace(/^[^.]*\./, '') : column.name,
    type: formatScalarType(column),
  }));
}

async function resolveNestedTypes(session: HiveSession, relation: Relation, columns: DeclaredColumn[]): Promise<void> {
  const nestedColumns = columns.filter(({ type }) => !type);
  if (nestedColumns.length === 0) return;

  // The query plan includes the type of each expression. The `forager_N` member names identify these expressions in the
  // plan.
  const expressions = nestedColumns.map(
    ({ name }, index) => `named_struct('forager_${index}', ${quoteIdentifier(name)})`,
  );
  const plan = (await session.queryRows(`EXPLAIN FORMATTED ${buildSelect(relation, { expressions })}`)).flat().join('');
  const types = new Map(
    [...plan.matchAll(/\(type: struct<forager_(\d+):((?:(?!>\)).)+)>\)/g)].map(([, index, type]) => [
      Number(index),
      type,
    ]),
  );
  nestedColumns.forEach((column, index) => {
    const type = types.get(index);
    if (!type) throw new ForagerError('usage', 'hive.read.unknownNestedType', { field: column.name });
    column.type = type;
  });
}

function formatScalarType({ type }: ResultColumn): string {
  const name = (type && TYPE_NAMES[type.type]) ?? '';
  const { precision, scale, characterMaximumLength: length } = type?.typeQualifiers?.qualifiers ?? {};
  if (name === 'decimal') return `decimal(${precision?.i32Value ?? 38},${scale?.i32Value ?? 18})`;
  if (name === 'char' || name === 'varchar') return length?.i32Value ? `${name}(${length.i32Value})` : 'string';
  return name;
}

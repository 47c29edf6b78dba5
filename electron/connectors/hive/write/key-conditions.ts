import { quoteIdentifier } from '#shared/connectors/hive/sql.ts';
import type { TargetColumn } from './destination.ts';
import { isComparable } from './read-back.ts';
import { buildInCondition } from './statements.ts';

/** Hive's compile time grows quickly with the number of literals. */
const MAX_LIST_LENGTH = 1000;
const MAX_LIST_CHARS = 100_000;
/** Integers of this length are valid BIGINT literals. */
const MAX_INTEGER_CHARS = 18;

/** Returns SQL conditions that hold for every row whose `keyColumns` have values in `keyValues`. */
export const buildKeyConditions = (keyColumns: TargetColumn[], keyValues: ReadonlySet<string>[]): string[] =>
  keyColumns.flatMap((column, index) => {
    const { name, type } = column;
    const values = [...keyValues[index]!];
    const isText = type.kind === 'string' && isComparable(type);
    if (!isText && type.kind !== 'integer') return [];
    if (values.length <= MAX_LIST_LENGTH && values.join().length <= MAX_LIST_CHARS)
      return buildInCondition(column, values);
    if (isText || values.some(({ length }) => length > MAX_INTEGER_CHARS)) return [];
    const integers = BigInt64Array.from(values, (value) => BigInt(value)).sort();
    return `${quoteIdentifier(name)} BETWEEN ${integers[0]} AND ${integers.at(-1)}`;
  });

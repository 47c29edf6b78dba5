import { NULL_PARTITION } from '#shared/connectors/hive/sql.ts';
import { getCellText, VALUE } from '#shared/model/batch.ts';
import type { TargetSpec } from '#shared/model/job.ts';
import { TEXT } from '#shared/model/logical-type.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import { ByteWriter, decodeText, encodeText, isSpanEqual } from '#shared/values/bytes.ts';
import { InvalidValueError } from '#shared/values/cast.ts';
import { compileCast } from '#shared/values/compile-cast.ts';
import { type Destination, listPartitionSpecEntries, type TargetColumn } from './destination.ts';
import { buildInCondition } from './statements.ts';
import { createCellProblem, type RowGuard } from './value-guards.ts';

/** A partition column with the value that the job specifies for it. */
export interface StaticPartitionValue {
  targetColumn: TargetColumn;
  /** The value in the canonical text of the column's type, or null if it is invalid for that type. */
  value: string | null;
}

/** Hive stores NULL and the empty string under this partition name, and reads the name as NULL. */
const NULL_PARTITION_BYTES = encodeText(NULL_PARTITION);
/** The maximum length of a directory name. */
const MAX_DIRECTORY_NAME_BYTES = 255;
const ESCAPED_IN_PATHS = /[\p{Cc}"#%'*/:=?\\{[\]^]/gu;
const MAX_UNCHECKED_VALUE_BYTES = 40;

export function getStaticPartitionValues(
  spec: TargetSpec<'hive'>,
  { partitionColumns }: Destination,
  timezone: string,
): StaticPartitionValue[] {
  return listPartitionSpecEntries(spec).flatMap(([name, text]) => {
    const targetColumn = partitionColumns.find((column) => column.name === name);
    return targetColumn && text !== '*' ? [{ targetColumn, value: toCanonicalText(targetColumn, text, timezone) }] : [];
  });
}

function toCanonicalText({ type }: TargetColumn, text: string, timezone: string): string | null {
  const [bytes, out] = [encodeText(text), new ByteWriter()];
  try {
    const cast = compileCast(TEXT, type, { form: 'text', timezone });
    return (cast(bytes, 0, bytes.length, out) && decodeText(out.getBytes())) || null;
  } catch (error) {
    if (error instanceof InvalidValueError) return null;
    throw error;
  }
}

export const buildStaticPartitionConditions = (staticValues: StaticPartitionValue[]): string[] =>
  staticValues.map(({ targetColumn, value }) => buildInCondition(targetColumn, [value]));

/**
 * Returns the static partition values that restrict a `delete`, because the same key may also exist in other
 * partitions.
 */
export const getDeleteScope = ({
  spec,
  staticValues,
}: {
  spec: TargetSpec<'hive'>;
  staticValues: StaticPartitionValue[];
}): StaticPartitionValue[] => (spec.mode === 'delete' ? staticValues : []);

/** Compiles a guard that rejects rows whose partition value is missing, too long, or different from `staticValues`. */
export function compilePartitionGuard(
  { fields }: WriteSchema,
  partitionColumns: TargetColumn[],
  staticValues: StaticPartitionValue[],
): RowGuard {
  const checks = partitionColumns.flatMap(({ name, fieldIndex }) => {
    const value = staticValues.find(({ targetColumn }) => targetColumn.name === name)?.value;
    return fieldIndex === undefined
      ? []
      : [{ name, fieldIndex, value, expectedBytes: value ? encodeText(value) : undefined }];
  });
  return (columns, row) => {
    for (const { name, fieldIndex, value, expectedBytes } of checks) {
      const column = columns[fieldIndex]!;
      const [start, end] = [column.starts[row]!, column.ends[row]!];
      if (column.states[row] !== VALUE || start === end || isSpanEqual(column.data, start, end, NULL_PARTITION_BYTES)) {
        return { row, field: fields[fieldIndex]!.from, reason: { code: 'hive.value.no-partition', params: { name } } };
      }
      if (expectedBytes && !isSpanEqual(column.data, start, end, expectedBytes)) {
        const params = { name, value: getCellText(column, row)!, wanted: value! };
        return { row, field: fields[fieldIndex]!.from, reason: { code: 'hive.value.outside-partition', params } };
      }
      if (
        end - start > MAX_UNCHECKED_VALUE_BYTES &&
        getDirectoryNameByteLength(name, getCellText(column, row)!) > MAX_DIRECTORY_NAME_BYTES
      ) {
        return createCellProblem('hive.value.long-partition', fields[fieldIndex]!, column, row);
      }
    }
    return undefined;
  };
}

const getDirectoryNameByteLength = (name: string, value: string): number =>
  Buffer.byteLength(`${name}=${value.replace(ESCAPED_IN_PATHS, '%00')}`);

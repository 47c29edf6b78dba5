import { getFieldMapping, type FieldMapping, toLogicalType } from '#shared/connectors/elasticsearch/field-types.ts';
import type { Message } from '#shared/i18n/message.ts';
import { type RowProblem, type TargetBatch, VALUE } from '#shared/model/batch.ts';
import type { TargetSpec } from '#shared/model/job.ts';
import { isNested, isNumeric, isTime, type LogicalType } from '#shared/model/logical-type.ts';
import { formatPath } from '#shared/model/path.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import { isIsoFormat, startsWithFormats } from '#shared/values/time-format.ts';
import type { IndexBody } from '../index-info.ts';
import type { BulkEncoder } from './bulk-encoder.ts';
import { compileIndexedValueCheck } from './indexed-values.ts';
import { forEachCellScalar } from './json-document.ts';
import { findMapping, listWrittenFields, type WrittenField } from './mapped-fields.ts';

/** Returns the rows that may be sent, and appends a problem to `rejected` for each other row. */
export type IndexCheck = (batch: TargetBatch, rows: Iterable<number>, rejected: RowProblem[]) => number[];

/** A field that an index would interpret differently than the `WriteSchema` encodes it. */
export interface MappingConflict extends WrittenField {
  params: Message['params'];
}

const formatMapping = ({ type = 'object', format }: FieldMapping) => (format ? `${type}(${format})` : type);

/** Returns whether a field of type `actual` either indexes a value of type `planned` correctly, or rejects it. */
function isCompatibleType(planned: LogicalType, actual: LogicalType): boolean {
  if (isTime(actual)) {
    if (!isTime(planned)) return false;
    // A time is written in the first of its formats that represents it, or in ISO 8601 if its type has no formats.
    // A preserved value may have any of the formats.
    const writtenFormats = planned.preservesSourceJson ? planned.formats : planned.formats?.slice(0, 1);
    if (!writtenFormats || writtenFormats.every(isIsoFormat))
      return actual.formats!.some(isIsoFormat) || (planned.kind === 'date' && actual.formats![0]!.endsWith('date'));
    // An index whose formats are a prefix of the planned formats rejects a value in any other planned format.
    return startsWithFormats(actual.formats!, planned.formats!) || startsWithFormats(planned.formats!, actual.formats!);
  }
  if (actual.kind === 'integer') return planned.kind === 'integer';
  if (isNumeric(actual)) return isNumeric(planned);
  return actual.kind === 'string' || isNested(actual) || actual.kind === planned.kind;
}

/**
 * Compares each written field with its mapping in one index. The mappings can differ among the indices of a pattern.
 */
export function findMappingConflicts(writeSchema: WriteSchema, { mappings }: IndexBody): MappingConflict[] {
  return listWrittenFields(writeSchema).flatMap((writtenField) => {
    const mapping = findMapping(mappings.properties, writtenField.name);
    const definition = getFieldMapping(writtenField.type);
    if (!mapping || !definition) return [];
    const [planned, actual] = [formatMapping(definition), formatMapping(mapping)];
    if (planned === actual || isCompatibleType(writtenField.type, toLogicalType(mapping))) return [];
    return { ...writtenField, params: { field: writtenField.name, planned, actual } };
  });
}

function hasValue(batch: TargetBatch, { name, column, field }: WrittenField, row: number): boolean {
  if (batch.columns[column]!.states[row] !== VALUE) return false;
  if (name === formatPath(field.path)) return true;
  let isFound = false;
  forEachCellScalar(batch.columns[column]!, row, formatPath(field.path), (member, json) => {
    isFound ||= json !== 'null' && `${member}.`.startsWith(`${name}.`);
  });
  return isFound;
}

/** Compiles the checks that precede a request to one index. A dry run applies the same checks. */
export function compileIndexCheck(
  { mode }: TargetSpec<'elasticsearch'>,
  writeSchema: WriteSchema,
  encoder: BulkEncoder,
  body: IndexBody & { name: string },
): IndexCheck {
  const conflicts = mode === 'delete' ? [] : findMappingConflicts(writeSchema, body);
  const checkValues = mode === 'delete' ? undefined : compileIndexedValueCheck(writeSchema, body);
  const findConflict = (batch: TargetBatch, row: number): RowProblem | undefined => {
    const conflict = conflicts.find((candidate) => hasValue(batch, candidate, row));
    const params = { ...conflict?.params, index: body.name };
    return conflict && { row, field: conflict.field.from, reason: { code: 'es.row.mappingConflict', params } };
  };
  return (batch, rows, rejected) => {
    const checkRow = encoder.compileRowCheck(batch);
    const validRows: number[] = [];
    for (const row of rows) {
      const problem =
        checkRow(row) ?? (conflicts.length > 0 ? findConflict(batch, row) : undefined) ?? checkValues?.(batch, row);
      if (problem) rejected.push(problem);
      else validRows.push(row);
    }
    return validRows;
  };
}

import { dialects } from '#shared/connectors/dialects.ts';
import type { FieldName, Transform } from '#shared/model/job.ts';
import { isNested, isTime, type LogicalType, TEXT } from '#shared/model/logical-type.ts';
import { isRowLoss } from '#shared/values/row-losses.ts';
import { buildStructType } from '../convert/assemble-struct.ts';
import { getTypeAfterMemberTransforms } from '../convert/transform-members.ts';
import { getTypeAfterTransform, getTypeAfterShape } from '../convert/transforms.ts';
import type { StructPart, ColumnPlan, SourceValue } from '../mapping.ts';
import { formatFieldName } from '../source-tree.ts';
import { listTransformedMembers } from './check-transforms.ts';
import { type FieldResolution, hasSplitTransform, reportFinding } from './field-resolution.ts';
import type { MappingContext } from './mapping-context.ts';
import { isRequestedByType } from './requested-losses.ts';
import { parseRequestedType } from './resolve-type.ts';

/** Whether an array was written as JSON text to a store without nested types. */
export const containsJsonArray = (type: LogicalType, originalType?: LogicalType): boolean =>
  originalType?.kind === 'array' && type.kind === 'string';

/** Returns the type that the target declares or the job requests, or undefined if the field has transforms. */
function findRequestedType(
  resolution: FieldResolution,
  guessedType: LogicalType,
  context: MappingContext,
): LogicalType | undefined {
  if (resolution.options.transforms?.length) return undefined;
  return resolution.declaredType ?? parseRequestedType(resolution, guessedType, context);
}

/**
 * Returns the source value of `resolution`. Untyped cells are read as their recorded type, or else as their target
 * type.
 */
function resolveSourceValue(resolution: FieldResolution, context: MappingContext): SourceValue {
  const value = resolution.value!;
  const { field, parent } = resolution.node!;
  const { untyped } = field;
  if (!untyped || parent) return value;
  const encoding = resolution.options.encoding ?? untyped.encoding;
  const isSourceEncoding = encoding === untyped.encoding;
  if (untyped.isRecorded && isSourceEncoding) return { ...value, encoding };
  // Text has the same bytes in both encodings, and a cell that is not valid text is rejected.
  const guessedType = isSourceEncoding || isNested(value.type) ? value.type : TEXT;
  const requestedType = findRequestedType(resolution, guessedType, context) ?? guessedType;
  // Text with a date, point or JSON target is parsed in a later step, which accepts any of their formats.
  const isParsedLater = isTime(requestedType) || requestedType.kind === 'point' || requestedType.kind === 'json';
  const isFormattedLater = requestedType.kind === 'string' && (encoding === 'binary' || isNested(guessedType));
  const type = isParsedLater || isFormattedLater ? guessedType : requestedType;
  const allowsBlankText =
    isRequestedByType('judge.empty-text', resolution, TEXT, context) ||
    context.job.accept?.includes('judge.empty-text');
  const rejectsBlankText = (type === resolution.declaredType && !allowsBlankText) || undefined;
  if (resolution.options.encoding) return { ...value, encoding, type, rejectsBlankText };
  const blocker = dialects[context.job.from.store].checkGuessedEncoding?.(field, type);
  if (blocker) resolution.row.findings.push({ ...blocker, field: resolution.row.from });
  return { ...value, encoding, type, rejectsBlankText, isEncodingGuessed: true };
}

function createStructPlan({ row }: FieldResolution, members: FieldResolution[], context: MappingContext): ColumnPlan {
  const operands = members.map((member) => resolveSourceValue(member, context));
  const parts = members.map(({ original }, index): StructPart => {
    const { type } = operands[index]!;
    return {
      path: original!.link.from.slice(1),
      type: containsJsonArray(type, original!.type) ? { kind: 'json' } : type,
    };
  });
  return { from: row.from, transforms: [], operands, parts, type: buildStructType(parts) };
}

const listOperandNames = (transform: Transform): FieldName[] =>
  typeof transform === 'object' && 'concat' in transform ? transform.concat : [];

function resolveOperands(resolution: FieldResolution, transforms: Transform[], context: MappingContext): SourceValue[] {
  const operands: SourceValue[] = [];
  for (const transform of transforms) {
    for (const name of listOperandNames(transform)) {
      const operandResolution = context.resolutionsByNode.get(context.tree.findByName(name));
      if (operandResolution) operands.push(resolveSourceValue(operandResolution, context));
      else reportFinding(resolution, 'blocked', 'mapping.no-such-operand', { name: formatFieldName(name) });
    }
  }
  return operands;
}

/**
 * Creates a column plan with every step before the final cast: the source value, shape and transforms. Its `type` is
 * the result type of those steps.
 */
export function createColumnPlan(resolution: FieldResolution, context: MappingContext): ColumnPlan {
  const allowedLosses = context.job.accept?.filter(isRowLoss) ?? [];
  if (resolution.parts) return { ...createStructPlan(resolution, resolution.parts, context), allowedLosses };
  const { row } = resolution;
  const { transforms = [], separator } = resolution.options;
  const source = resolution.value && resolveSourceValue(resolution, context);
  const shape = row.shape === 'join' || row.shape === 'first' ? row.shape : undefined;
  const operands = resolveOperands(resolution, transforms, context);
  const members = listTransformedMembers(resolution).map((member) => ({
    path: member.row.path.slice(row.path.length),
    type: member.value!.type,
    transforms: member.options.transforms!,
  }));
  const memberTransforms = members.length > 0 ? members : undefined;
  const sourceType = getTypeAfterMemberTransforms(source?.type ?? TEXT, memberTransforms);
  // An array that is joined and then split again is intended to be an array.
  const isReshapedAfterSplit = shape === 'first' || (shape === 'join' && sourceType.kind !== 'array');
  const reshapesResult = (isReshapedAfterSplit && hasSplitTransform(resolution)) || undefined;
  const resultType = transforms.reduce(getTypeAfterTransform, getTypeAfterShape(sourceType, shape));
  return {
    from: row.from,
    source,
    memberTransforms,
    shape,
    reshapesResult,
    separator,
    transforms,
    perElement: transforms.length + members.length > 0 || undefined,
    operands,
    type: reshapesResult ? getTypeAfterShape(resultType, shape) : resultType,
    allowedLosses,
  };
}

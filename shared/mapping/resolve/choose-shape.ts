import { ARRAY_SHAPES, OBJECT_SHAPES, type Shape } from '#shared/model/job.ts';
import { isNested, type LogicalType, formatTypeName } from '#shared/model/logical-type.ts';
import { formatPath } from '#shared/model/path.ts';
import { formatFieldName, type SourceNode } from '../source-tree.ts';
import { type FieldResolution, hasSplitTransform, reportFinding } from './field-resolution.ts';
import { type MappingContext, usesLiteralDots } from './mapping-context.ts';
import type { MatchedEntries } from './match-entries.ts';
import { findNullsOverride } from './member-nulls.ts';

const NO_SHAPES: readonly Shape[] = [];
const UNFLATTENED_SHAPES: readonly Shape[] = ['struct', 'json'];

const SPLIT_SHAPES = ARRAY_SHAPES.filter((shape) => shape !== 'explode');

const toArrayType = (type: LogicalType): LogicalType =>
  type.kind === 'array' ? type : { kind: 'array', element: type };

/**
 * Returns the shapes that are valid for `type`. A member of an unflattened struct cannot become a separate column or
 * row.
 */
export function listAvailableShapes(type: LogicalType, isMember: boolean): readonly Shape[] {
  switch (type.kind) {
    case 'array':
      if (isMember) return ['array', 'json'];
      return isNested(type.element) ? ARRAY_SHAPES.filter((shape) => shape !== 'join') : ARRAY_SHAPES;
    case 'struct':
      return isMember ? OBJECT_SHAPES.filter((shape) => shape !== 'flatten') : OBJECT_SHAPES;
    case 'point':
      return isMember ? UNFLATTENED_SHAPES : ['flatten', ...UNFLATTENED_SHAPES];
    case 'map':
      return ['map', 'json'];
    default:
      return NO_SHAPES;
  }
}

/** Whether the job maps a member of `node` to a path outside `prefix`, the object's own target path. */
function movesMembersOut(node: SourceNode, prefix: string, entries: MatchedEntries, context: MappingContext): boolean {
  const targetsOutsidePrefix = (entryIndex: number) => {
    const { to } = context.job.fields![entryIndex]!;
    return to !== undefined && !formatFieldName(to).startsWith(prefix);
  };
  return node.children.some(
    (child) =>
      entries.indicesByNode.get(child)?.some(targetsOutsidePrefix) ||
      (child.type.kind === 'struct' && movesMembersOut(child, prefix, entries, context)),
  );
}

/** Whether an object without an explicit shape is flattened into one field per member. */
function shouldFlatten(
  resolution: FieldResolution,
  node: SourceNode,
  type: LogicalType,
  entries: MatchedEntries,
  context: MappingContext,
): boolean {
  const { options, namePath, original } = resolution;
  const { dialect, existingFields, reverseMapping, job } = context;
  if (type.kind !== 'struct' && type.kind !== 'point') return false;
  if (original || options.type || options.transforms?.length) return false;
  if (type.kind === 'struct' && usesLiteralDots(context)) return true;
  const targetPath = options.to === undefined ? namePath : dialect.parsePath(formatFieldName(options.to), job.to);
  const previousMapping = existingFields.findPreviousMapping(node.path);
  const flatteningPreservesPaths =
    dialect.capabilities.supportsNestedPaths &&
    type.kind === 'struct' &&
    formatPath(previousMapping?.link.to ?? targetPath) === formatPath(targetPath);
  if (flatteningPreservesPaths && findNullsOverride(resolution, entries, context)) return true;
  if (previousMapping) return false;
  if (reverseMapping.wasFlattened(node.path)) return true;
  if (dialect.capabilities.supportsNestedPaths)
    return movesMembersOut(node, `${formatPath(targetPath)}.`, entries, context);
  if (existingFields.findExact(targetPath) ?? existingFields.listSimilar(targetPath)[0]) return false;
  const isFlattenedInTarget = (child: SourceNode) =>
    existingFields.listSimilar([...targetPath, child.path.at(-1)!]).length > 0;
  if (existingFields.fields.length > 0 && node.children.some(isFlattenedInTarget)) return true;
  return dialect.shouldFlatten(
    type.kind === 'point' ? { kind: 'struct', members: [], native: type.native } : type,
    job.to,
  );
}

/**
 * Returns the job's shape if it is valid for the field. A scalar field of a document can contain arrays that were not
 * in the sample.
 */
function getRequestedShape(
  resolution: FieldResolution,
  { type }: SourceNode,
  { source }: MappingContext,
): Shape | undefined {
  const { row } = resolution;
  const { shape } = resolution.options;
  if (shape === undefined || row.shapes.includes(shape)) return shape;
  const mayBeArray =
    source.document !== undefined &&
    row.shapes !== SPLIT_SHAPES &&
    listAvailableShapes(toArrayType(type), false).includes(shape);
  if (shape === 'json' || mayBeArray) {
    row.shapes = [shape];
    return shape;
  }
  if (row.included) reportFinding(resolution, 'blocked', 'mapping.wrong-shape', { shape, type: formatTypeName(type) });
  return undefined;
}

/**
 * Sets the row's shape. Returns the type of one value after any explode, and whether its members become separate
 * fields.
 */
export function chooseFieldShape(
  resolution: FieldResolution,
  node: SourceNode,
  { isMember, isFirstCopy }: { isMember: boolean; isFirstCopy: boolean },
  entries: MatchedEntries,
  context: MappingContext,
): { type: LogicalType; isFlattened: boolean } {
  const { row } = resolution;
  const isSplit = !isMember && !isNested(node.type) && hasSplitTransform(resolution);
  if (isSplit) row.shapes = SPLIT_SHAPES;
  const requestedShape = getRequestedShape(resolution, node, context);
  let { type } = node;
  if (requestedShape === 'array' && !isSplit) type = toArrayType(type);
  else if (requestedShape === 'explode' && type.kind === 'array') type = type.element;
  const canAutoFlatten = !isMember && (requestedShape === undefined || requestedShape === 'explode');
  const isFlattened =
    isFirstCopy &&
    (requestedShape === 'flatten' || (canAutoFlatten && shouldFlatten(resolution, node, type, entries, context)));
  row.shape = requestedShape ?? (isFlattened ? 'flatten' : row.shapes.find((shape) => shape !== 'flatten'));
  return { type, isFlattened };
}

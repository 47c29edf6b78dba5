import { isNested, isTime, type LogicalType } from '#shared/model/logical-type.ts';
import { type Mapping, type ColumnPlan, listSourceValues } from '../mapping.ts';
import type { SourceNode } from '../source-tree.ts';
import type { FieldResolution } from './field-resolution.ts';
import type { MappingContext } from './mapping-context.ts';

/**
 * Whether converting `from` to `to` needs a number's exact digits. A parsed double suffices only if the target is also
 * a float.
 */
function needsExactDigits(from: LogicalType, to: LogicalType): boolean {
  if (from.kind === 'float') return to.kind !== 'float' || to.preservesDigits === true;
  if (from.kind === 'array') return needsExactDigits(from.element, to.kind === 'array' ? to.element : to);
  return isNested(from) || (from.kind !== to.kind && !isTime(to));
}

function needsExactNumbers({ source, transforms, memberTransforms, operands, type }: ColumnPlan): boolean {
  if (operands.length > 0) return true;
  return (
    source !== undefined &&
    (transforms.length > 0 || memberTransforms !== undefined || needsExactDigits(source.type, type))
  );
}

/** Returns the outermost skipped fields: top-level fields, and members of objects that are partly read. */
function listOutermostSkipped(resolutions: FieldResolution[], requestedNodes: Set<SourceNode>): FieldResolution[] {
  const skipped = resolutions.filter(({ node, role }) => node && role === 'skipped');
  if (skipped.length === 0) return [];
  const usedNodes = new Set<SourceNode>();
  for (const node of requestedNodes)
    for (let ancestor: SourceNode | undefined = node; ancestor && !usedNodes.has(ancestor); ancestor = ancestor.parent)
      usedNodes.add(ancestor);
  const flattenedNodes = new Set(resolutions.filter(({ role }) => role === 'flattened').map(({ node }) => node));
  const isTraversed = (object?: SourceNode) => !object || usedNodes.has(object) || flattenedNodes.has(object);
  return skipped.filter(({ node }) => !usedNodes.has(node!) && isTraversed(node!.parent));
}

/** Builds the source request, which includes only the fields that `columnPlans` use. */
export function buildReadRequest(
  resolutions: FieldResolution[],
  columnPlans: ColumnPlan[],
  { job, source, tree }: MappingContext,
): Mapping['readRequest'] {
  const requestedNodes = new Set<SourceNode>();
  for (const columnPlan of columnPlans)
    for (const { path } of listSourceValues(columnPlan)) requestedNodes.add(tree.findByPath(path)!);
  const readsWholeDocument = source.document !== undefined && requestedNodes.has(tree.findByPath([source.document])!);
  return {
    fields: [...requestedNodes].map((node) => node.path),
    skipped: readsWholeDocument ? [] : listOutermostSkipped(resolutions, requestedNodes).map(({ row }) => row.path),
    includesUnknownFields: job.otherFields !== 'skip' && job.to.mode !== 'delete' && !readsWholeDocument,
    exactNumbers: columnPlans.some(needsExactNumbers),
  };
}

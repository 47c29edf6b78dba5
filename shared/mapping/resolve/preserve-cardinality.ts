import { getInnermostElementType, isNested, type LogicalType } from '#shared/model/logical-type.ts';
import type { FieldResolution } from './field-resolution.ts';
import type { MappingContext } from './mapping-context.ts';

function toScalarOrArrayType(
  { options, children, row }: FieldResolution,
  type: LogicalType,
  context: MappingContext,
): LogicalType {
  const { dialect, target } = context;
  const [from, to] = [getInnermostElementType(row.sourceType!), getInnermostElementType(type)];
  if (options.shape !== undefined || options.transforms?.length) return type;
  // JSON accepts any shape unchanged, and an array that is converted to a point or text is a single value.
  const isSameCategory = from.kind === to.kind ? to.kind !== 'json' : !isNested(from) && !isNested(to);
  if (!isSameCategory || (to.kind === 'string' && to.isJsonText)) return type;

  const arrayType = { kind: 'array', allowsSingleValue: true, native: type.native } as const;
  if (to.kind !== 'struct') {
    const element = {
      ...to,
      ...(dialect.coercesEqually?.(from, to, target) && { preservesCoercedValues: true }),
      ...(dialect.storesSourceJson?.(from, to, target) && { preservesSourceJson: true }),
    };
    return { ...arrayType, element };
  }
  const childrenByName = new Map(
    children.map((child) => [child.role === 'member' && child.row.target?.path.at(-1), child]),
  );
  const members = to.members.map((member) => {
    const child = childrenByName.get(member.name);
    return child ? { ...member, type: toScalarOrArrayType(child, member.type, context) } : member;
  });
  return { ...arrayType, element: { ...to, members } };
}

/**
 * Returns the type with which a column is written. If any field of a store can contain an array, a sample cannot
 * determine which fields contain arrays, so a copy within that store preserves scalars as scalars and arrays as arrays.
 */
export function getWrittenType(resolution: FieldResolution, context: MappingContext): LogicalType {
  const { dialect, source } = context;
  const { node, row } = resolution;
  const { type, metadata } = row.target!;
  const isCopy = source.store === dialect.store && node !== undefined && !row.isMetadata && !metadata;
  return isCopy && dialect.capabilities.hasImplicitArrays ? toScalarOrArrayType(resolution, type, context) : type;
}

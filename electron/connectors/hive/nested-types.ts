import { parseHiveType } from '#shared/connectors/hive/types.ts';
import type { LogicalType } from '#shared/model/logical-type.ts';

/** Returns the alternative types of a UNIONTYPE, indexed by tag. */
export function listUnionAlternatives(union: LogicalType): LogicalType[] {
  const typeList = union.native?.name.slice('UNIONTYPE<'.length, -1) ?? '';
  const alternatives: LogicalType[] = [];
  let text = '';
  // A comma separates two types only if the text before it parses as a complete type.
  for (const segment of typeList.split(',')) {
    const type = parseHiveType((text += segment));
    if (type) alternatives.push(type);
    text = type ? '' : `${text},`;
  }
  return alternatives;
}

export function listChildTypes(type: LogicalType): LogicalType[] {
  if (type.kind === 'array') return [type.element];
  if (type.kind === 'map') return [type.key, type.value];
  if (type.kind === 'struct') return type.members.map((member) => member.type);
  return type.kind === 'json' ? listUnionAlternatives(type) : [];
}

/** Returns whether `type`, or a type nested in it at any depth, satisfies `predicate`. */
export const containsType = (type: LogicalType, predicate: (type: LogicalType) => boolean): boolean =>
  predicate(type) || listChildTypes(type).some((childType) => containsType(childType, predicate));

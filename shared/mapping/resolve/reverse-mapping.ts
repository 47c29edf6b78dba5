import { getInnermostElementType, type LogicalType, type Member } from '#shared/model/logical-type.ts';
import type { OriginLink, Origins } from '#shared/model/origins.ts';
import { type Path, toPathKey, startsWithPath } from '#shared/model/path.ts';
import type { SourceField, SourceSchema } from '#shared/model/schema.ts';
import type { StoreKind } from '#shared/model/store-kind.ts';

/** The original definition of a source field in the store that it is copied back to. */
export interface OriginalField {
  link: OriginLink;
  /** The original top-level field that was or contained the source field. */
  field?: SourceField;
  /** The field's original type. Undefined if the first transfer changed the values. */
  type?: LogicalType;
}

export interface ReverseMapping {
  /** Whether the source was copied from the target's store type. */
  isActive: boolean;
  /** The source fields that were the key. */
  key: Path[];
  findOriginal(path: Path): OriginalField | undefined;
  /** Whether the members of the object at `path` were originally separate fields. */
  wasFlattened(path: Path): boolean;
  /**
   * Returns the field's original position, because a store may have reordered the fields. Returns Infinity for a new
   * field.
   */
  getOriginalIndex(original: OriginalField | undefined): number;
  /** Returns the type at `path` in the original store. */
  findOriginalType(path: Path): LogicalType | undefined;
}

/** Returns the types of `members` and their descendants, keyed by `toPathKey`. */
export function indexTypesByPath(
  members: Member[],
  typesByPath = new Map<string, LogicalType>(),
  parentPath: Path = [],
): Map<string, LogicalType> {
  for (const { name, type } of members) {
    typesByPath.set(toPathKey([...parentPath, name]), type);
    const element = getInnermostElementType(type);
    if (element.kind === 'struct') indexTypesByPath(element.members, typesByPath, [...parentPath, name]);
  }
  return typesByPath;
}

export function createReverseMapping(origins: Origins | undefined, targetStore: StoreKind): ReverseMapping {
  const { fields = [], links = [], key = [] } = origins?.store === targetStore ? origins : {};
  const types = indexTypesByPath(fields);
  const indicesByPath = new Map([...types.keys()].map((path, fieldIndex) => [path, fieldIndex]));
  const roots = new Map(fields.map((field) => [field.name, field]));
  const linksByTarget = new Map(links.map((link) => [toPathKey(link.to), link]));
  const flattenedKeys = new Set(
    links.flatMap(({ to }) => to.slice(1).map((_, depth) => toPathKey(to.slice(0, depth + 1)))),
  );
  const keyLinks = key.map((path) => links.find((link) => !link.derived && toPathKey(link.from) === toPathKey(path)));
  return {
    isActive: origins?.store === targetStore,
    key: keyLinks.every((link) => link !== undefined) ? keyLinks.map((link) => link.to) : [],
    findOriginal(path) {
      const link = linksByTarget.get(toPathKey(path));
      return (
        link && {
          link,
          field: roots.get(link.from[0] ?? ''),
          type: link.changed ? undefined : types.get(toPathKey(link.from)),
        }
      );
    },
    getOriginalIndex: (original) => indicesByPath.get(toPathKey(original?.link.from ?? [])) ?? Infinity,
    wasFlattened: (path) => flattenedKeys.has(toPathKey(path)),
    findOriginalType: (path) => types.get(toPathKey(path)),
  };
}

/**
 * Applies the recorded types to the untyped fields of `schema`, so that cells written by Forager need no type
 * inference. A composite key is read as a struct.
 */
export function withStoredTypes(schema: SourceSchema): SourceSchema {
  const links = schema.origins?.links.filter((link) => link.cellFormat) ?? [];
  if (links.length === 0) return schema;
  const fields = schema.fields.map((field): SourceField => {
    const fieldLinks = field.untyped ? links.filter((link) => startsWithPath(link.to, [field.name])) : [];
    if (!fieldLinks[0]?.cellFormat) return field;
    const members = fieldLinks.map((link) => ({ name: link.to[1] ?? '', type: link.cellFormat!.type }));
    const type: LogicalType =
      fieldLinks[0].to.length === 1 ? fieldLinks[0].cellFormat.type : { kind: 'struct', members };
    return { ...field, type, untyped: { encoding: fieldLinks[0].cellFormat.encoding ?? 'text', isRecorded: true } };
  });
  return { ...schema, fields };
}

import type { TypeContext } from '#shared/connectors/dialect.ts';
import {
  getInnermostElementType,
  isNested,
  isNumeric,
  type LogicalType,
  type OfKind,
  TEXT,
} from '#shared/model/logical-type.ts';
import { formatPath, type Path, toPathKey } from '#shared/model/path.ts';
import type { TargetField } from '#shared/model/write-schema.ts';
import type { ColumnPlan } from '../mapping.ts';
import { createUniqueName, normalizeName, applyNameStyle } from '../names.ts';
import { formatFieldName } from '../source-tree.ts';
import { type FieldResolution, hasOnlyDates, reportFinding } from './field-resolution.ts';
import type { MappingContext } from './mapping-context.ts';

/** The position at which a type is resolved: a column, or a member at any depth inside one. */
export interface TypeScope {
  /** The resolution at this position. Undefined for an array element and a map value, which have no row. */
  resolution?: FieldResolution;
  /** The resolutions of the value's members. */
  children: FieldResolution[];
  typeContext: TypeContext;
  /** The path relative to the column's source value. */
  memberPath: Path;
  /** The type that the target or the recorded origin declares at this position. */
  declaredType?: LogicalType;
  /** The plan of the enclosing column, which collects the member names. */
  columnPlan: ColumnPlan;
  /** The original member names in the target's store, keyed by the `toPathKey` of `memberPath`. */
  originalNames?: Map<string, string>;
}

export function createTypeContext(resolution: FieldResolution, path: Path, { job }: MappingContext): TypeContext {
  const { row, options } = resolution;
  const isProse = options.analyzer !== undefined || (row.keyPartIndex === undefined && row.profile?.isProse === true);
  const maxByteLength = row.profile?.maxByteLength ?? 0;
  return {
    spec: job.to,
    path,
    isFullText: isProse,
    maxValueBytes: maxByteLength,
    isDateOnly: hasOnlyDates(resolution),
    encoding: options.encoding,
  };
}

/**
 * Returns the target type that the job's `type` denotes for values of `sourceType`, or undefined if `type` is missing
 * or invalid.
 */
export function parseRequestedType(
  resolution: FieldResolution,
  sourceType: LogicalType,
  context: MappingContext,
): LogicalType | undefined {
  const { options, path = [] } = resolution;
  if (options.type === undefined) return undefined;
  const { dialect } = context;
  const typeContext = createTypeContext(resolution, path, context);
  return dialect.parseType(options.type, dialect.proposeType(sourceType, typeContext), typeContext);
}

export function createTargetField(
  { row, options }: FieldResolution,
  path: Path,
  type: LogicalType,
  exists: boolean,
): TargetField {
  const { nulls = 'auto', analyzer, encoding } = options;
  return { path, type, from: row.from, nulls, exists, ...(analyzer && { analyzer }), ...(encoding && { encoding }) };
}

const getDeclaredMembers = ({ declaredType }: TypeScope) =>
  declaredType?.kind === 'struct' ? declaredType.members : [];
const indexChildrenByName = ({ children }: TypeScope) =>
  new Map(children.map((child) => [child.row.path.at(-1)!, child]));

/** Returns the target name of each included member. Exact matches take precedence, as they do for columns. */
function assignMemberNames(
  struct: OfKind<'struct'>,
  scope: TypeScope,
  { dialect }: MappingContext,
): Map<string, string> {
  const declaredNames = getDeclaredMembers(scope).map((member) => member.name);
  const childrenByName = indexChildrenByName(scope);
  const includedNames = struct.members
    .map((member) => member.name)
    .filter((name) => childrenByName.get(name)?.row.included !== false);
  const names = new Map<string, string>();
  const usedNames = new Set<string>();
  const isTaken = (name: string) => usedNames.has(dialect.foldName(name));
  const declaredNameSet = new Set(declaredNames);
  const assignNames = (findName: (name: string) => string | undefined) => {
    for (const name of includedNames) {
      const targetName = names.has(name) ? undefined : findName(name);
      if (targetName === undefined || isTaken(targetName)) continue;
      names.set(name, targetName);
      usedNames.add(dialect.foldName(targetName));
    }
  };
  const proposedType = (name: string) =>
    dialect.proposeMemberName(applyNameStyle(name, childrenByName.get(name)?.options.names));

  assignNames((name) => {
    const to = childrenByName.get(name)?.options.to;
    return to === undefined ? undefined : dialect.proposeMemberName(formatFieldName(to).split('.').at(-1)!);
  });
  assignNames((name) => scope.originalNames?.get(toPathKey([...scope.memberPath, name])));
  assignNames((name) =>
    declaredNameSet.has(name) || (declaredNames.length === 0 && proposedType(name) === name) ? name : undefined,
  );
  assignNames((name) =>
    declaredNames.find((declaredName) => !isTaken(declaredName) && normalizeName(declaredName) === normalizeName(name)),
  );
  assignNames((name) => createUniqueName(proposedType(name), isTaken));
  return names;
}

function proposeStruct(struct: OfKind<'struct'>, scope: TypeScope, context: MappingContext): LogicalType {
  const names = assignMemberNames(struct, scope, context);
  const childrenByName = indexChildrenByName(scope);
  const declaredTypes = new Map(getDeclaredMembers(scope).map(({ name, type }) => [name, type]));
  // The object has no prototype, so a member can be named `constructor` or `__proto__`.
  const memberNames = (scope.columnPlan.memberNames ??= Object.create(null) as Record<string, string | null>);
  const members = struct.members.flatMap((member) => {
    const memberPath = [...scope.memberPath, member.name];
    const name = names.get(member.name);
    if (name !== member.name) memberNames[toPathKey(memberPath)] = name ?? null;
    if (name === undefined) return [];
    const resolution = childrenByName.get(member.name);
    const path = [...scope.typeContext.path, name];
    const typeContext = resolution ? createTypeContext(resolution, path, context) : { ...scope.typeContext, path };
    const type = resolveType(
      member.type,
      {
        ...scope,
        resolution,
        children: resolution?.children ?? [],
        typeContext,
        memberPath,
        declaredType: declaredTypes.get(name),
      },
      context,
    );
    if (resolution) resolution.row.target = createTargetField(resolution, path, type, declaredTypes.has(name));
    return [{ name, type }];
  });
  return { ...struct, members };
}

/**
 * Converts a struct type to a map type. A map has one value type, so members of different or nested types become text.
 */
function toMapType({ members }: OfKind<'struct'>): OfKind<'map'> {
  const [first] = members;
  const hasUniformType =
    first && !isNested(first.type) && members.every(({ type }) => JSON.stringify(type) === JSON.stringify(first.type));
  return { kind: 'map', key: TEXT, value: hasUniformType ? first.type : TEXT };
}

/** Returns the scope of an array element or map value, which has no row and shares its container's path. */
const createElementScope = (
  scope: TypeScope,
  declaredType: LogicalType | undefined,
  children: FieldResolution[],
): TypeScope => ({
  ...scope,
  resolution: undefined,
  children,
  declaredType,
});

function getDeclaredElementType(declaredType: LogicalType | undefined, element: LogicalType): LogicalType | undefined {
  if (declaredType?.kind === 'array') return declaredType.element;
  // For a declared point, an array of numbers is one point, not a list of points.
  return declaredType?.kind === 'point' && isNumeric(element) ? undefined : declaredType;
}

/** Returns `source` with its nested types resolved, as a dialect's `proposeType` expects. */
function resolveNestedTypes(source: LogicalType, scope: TypeScope, context: MappingContext): LogicalType {
  const { declaredType, typeContext, children } = scope;
  const shape = scope.resolution?.row.shape;
  if (shape === 'json') return TEXT;
  if (source.kind === 'struct') return shape === 'map' ? toMapType(source) : proposeStruct(source, scope, context);
  if (source.kind === 'array') {
    const elementScope = createElementScope(scope, getDeclaredElementType(declaredType, source.element), children);
    return { ...source, element: resolveType(source.element, elementScope, context) };
  }
  if (source.kind !== 'map') return source;
  const valueScope = createElementScope(scope, declaredType?.kind === 'map' ? declaredType.value : undefined, []);
  const key = context.dialect.proposeType(source.key, typeContext);
  return { ...source, key, value: resolveType(source.value, valueScope, context) };
}

/** Matches the members again, against the members that the job's `type` declares. */
function rematchMembers(
  source: LogicalType,
  requestedType: LogicalType,
  scope: TypeScope,
  context: MappingContext,
): void {
  for (const name of indexChildrenByName(scope).keys())
    delete scope.columnPlan.memberNames?.[toPathKey([...scope.memberPath, name])];
  resolveNestedTypes(source, { ...scope, declaredType: requestedType }, context);
}

/** Returns the type that the target declares, or else the job's type, or else `proposedType`. */
function decideType(
  source: LogicalType,
  proposedType: LogicalType,
  scope: TypeScope,
  context: MappingContext,
): LogicalType {
  const { dialect } = context;
  const { resolution, declaredType, typeContext } = scope;
  const type = declaredType
    ? (dialect.fitType?.(declaredType, proposedType, typeContext) ?? declaredType)
    : proposedType;
  if (resolution?.options.type === undefined) return type;

  const requestedTypeName = resolution.options.type;
  const requestedType = dialect.parseType(requestedTypeName, proposedType, typeContext);
  if (requestedType && !declaredType) {
    if (getInnermostElementType(requestedType).kind === 'struct') rematchMembers(source, requestedType, scope, context);
    return requestedType;
  }
  if (!requestedType)
    reportFinding(resolution, 'blocked', 'mapping.unknown-type', { type: requestedTypeName, store: dialect.label });
  else if (requestedType.native?.name !== type.native?.name) {
    const params = {
      name: formatPath(typeContext.path),
      type: type.native?.name ?? type.kind,
      asked: requestedTypeName,
    };
    reportFinding(resolution, 'warning', 'mapping.type-is-decided', params);
  }
  return type;
}

/**
 * Returns the target type for a value, which is lossless by default. An array is serialized into a text target as JSON
 * if the store has no nested types or the source is typed. In a document, an array can be an outlier among scalars, so
 * it must have exactly one element.
 */
export function resolveType(source: LogicalType, scope: TypeScope, context: MappingContext): LogicalType {
  const proposedType = context.dialect.proposeType(resolveNestedTypes(source, scope, context), scope.typeContext);
  const type = decideType(source, proposedType, scope, context);
  if (source.kind !== 'array' || type.kind !== 'string') return type;
  const isSerializedAsJson =
    proposedType.kind === 'string' || isNested(source.element) || context.source.document === undefined;
  return isSerializedAsJson ? { ...type, isJsonText: true } : type;
}

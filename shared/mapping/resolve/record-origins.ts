import { type LogicalType, type Member, TEXT } from '#shared/model/logical-type.ts';
import { type OriginLink, type Origins, ORIGINS_VERSION } from '#shared/model/origins.ts';
import type { Path } from '#shared/model/path.ts';
import type { SourceField } from '#shared/model/schema.ts';
import type { TargetField } from '#shared/model/write-schema.ts';
import { findHashTransform } from '../hashing.ts';
import type { MappedField } from '../mapping.ts';
import type { KeyPart } from './choose-key.ts';
import type { FieldResolution } from './field-resolution.ts';
import type { MappingContext } from './mapping-context.ts';

/** Returns the source type, restricted to the included members. */
function getIncludedType(type: LogicalType, children: FieldResolution[]): LogicalType {
  if (type.kind === 'array') return { ...type, element: getIncludedType(type.element, children) };
  if (type.kind !== 'struct' || children.length === 0) return type;
  return { ...type, members: listIncludedMembers(children) };
}

/** A hashed field is recorded as text, because its member names and native definition can contain its values. */
const getRecordedType = ({ row, options, children }: FieldResolution): LogicalType =>
  findHashTransform(options.transforms) && row.shape !== 'flatten' ? TEXT : getIncludedType(row.sourceType!, children);

function listIncludedMembers(resolutions: FieldResolution[]): Member[] {
  return resolutions
    .filter(({ row }) => row.included)
    .map((resolution) => ({ name: resolution.row.path.at(-1)!, type: getRecordedType(resolution) }));
}

/** Returns each included top-level field, as defined by its first included row. */
function listIncludedFields(resolutions: FieldResolution[]): SourceField[] {
  const fields = new Map<SourceField, SourceField>();
  for (const resolution of resolutions) {
    const { node, row, columnPlan } = resolution;
    if (!node || node.parent || !row.included || fields.has(node.field)) continue;
    const { name, metadata, untyped } = node.field;
    const field: SourceField = { name, type: getRecordedType(resolution) };
    if (metadata) field.metadata = true;
    if (untyped) field.untyped = { encoding: columnPlan?.source?.encoding ?? untyped.encoding };
    fields.set(node.field, field);
  }
  return [...fields.values()];
}

/**
 * Returns each member that has a different name in the target, as its path relative to the column and its source name.
 */
function listRenamedMembers({ children }: FieldResolution, depth: number): [Path, string][] {
  const names: [Path, string][] = [];
  for (const child of children) {
    const { target, path } = child.row;
    if (!target || child.role !== 'member') continue;
    if (target.path.at(-1) !== path.at(-1)) names.push([target.path.slice(depth), path.at(-1)!]);
    names.push(...listRenamedMembers(child, depth));
  }
  return names;
}

function changesValues({ row, options, columnPlan }: FieldResolution, type: LogicalType): boolean {
  const isReshaped = row.shape === 'join' || row.shape === 'first' || row.shape === 'explode';
  return (
    isReshaped ||
    (row.verdict === 'lossy' && type.kind === 'date') ||
    Boolean(options.transforms?.length || columnPlan?.memberTransforms)
  );
}

/** Builds the metadata that a later job needs to restore each field's original name, path and type. */
export function buildOrigins(
  resolutions: FieldResolution[],
  keyParts: KeyPart[],
  { dialect, source, explicitTimezone }: MappingContext,
): Origins {
  const { fieldOptions, storesKeyAsField } = dialect.capabilities;
  const storesTypes = !fieldOptions.includes('encoding');
  const linkedNodes = new Set<FieldResolution['node']>();

  function createLink(resolution: FieldResolution, { path, type, encoding }: TargetField): OriginLink {
    const link: OriginLink = { from: resolution.row.path, to: path };
    const renamed = listRenamedMembers(resolution, path.length);
    if (changesValues(resolution, type)) link.changed = true;
    if (!resolution.node || linkedNodes.has(resolution.node)) link.derived = true;
    if (renamed.length > 0) link.renamed = renamed;
    if (!storesTypes) link.cellFormat = { type, encoding };
    linkedNodes.add(resolution.node);
    return link;
  }

  // The first linked copy of a field represents the field, so lossy copies, and transformed copies with their
  // own name, are linked last.
  const columns = resolutions.filter((resolution) => resolution.role === 'column');
  const hasCopies = (row: MappedField) => columns.some((other) => other.row !== row && other.row.from === row.from);
  const isLossy = ({ row, options }: FieldResolution) =>
    row.verdict === 'lossy' || (options.to !== undefined && Boolean(options.transforms?.length) && hasCopies(row));
  const losslessFirst = [...columns.filter((resolution) => !isLossy(resolution)), ...columns.filter(isLossy)];
  const keyLinks = storesKeyAsField ? [] : keyParts.map(({ resolution, field }) => createLink(resolution, field));
  return {
    version: ORIGINS_VERSION,
    store: source.store,
    fields: listIncludedFields(resolutions),
    key: keyParts.map(({ resolution }) => resolution.row.path),
    links: [...keyLinks, ...losslessFirst.map((resolution) => createLink(resolution, resolution.row.target!))],
    definitions: source.store === dialect.store ? undefined : source.definitions,
    timezone: explicitTimezone,
  };
}

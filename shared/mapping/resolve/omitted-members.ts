import { dialects } from '#shared/connectors/dialects.ts';
import type { Fix } from '#shared/model/finding.ts';
import type { Rule } from '#shared/model/job.ts';
import { getInnermostElementType, type LogicalType, findMemberType } from '#shared/model/logical-type.ts';
import { formatPath, type Path, toPathKey } from '#shared/model/path.ts';
import { findHashTransform } from '../hashing.ts';
import type { ColumnPlan } from '../mapping.ts';
import { matchesWildcard } from '../names.ts';
import type { SourceNode } from '../source-tree.ts';
import { isSkippedOrHashed, listRulePatterns, skipsEveryField } from './apply-rules.ts';
import { type FieldResolution, escalateVerdict, reportFinding } from './field-resolution.ts';
import type { MappingContext } from './mapping-context.ts';

const MAX_LISTED_MEMBERS = 12;

/**
 * Returns the paths of the skipped and hashed members of an object. With `isExplicitOnly`, a skip counts only if an
 * entry or a rule specifies it: other members may be excluded only from another column, or exist only because the job
 * extracts a value inside them.
 */
function listOmittedPaths({ children }: FieldResolution, isExplicitOnly: boolean): Path[] {
  return children.flatMap((child) => {
    const { row, options, node } = child;
    const requiresExplicitSkip = isExplicitOnly || node!.isExtracted === true;
    const isOmitted = row.included
      ? !options.skip && isSkippedOrHashed(options)
      : isSkippedOrHashed(options) || !requiresExplicitSkip;
    return isOmitted ? [row.path] : listOmittedPaths(child, requiresExplicitSkip);
  });
}

/**
 * Whether the column's cast converts structs member by member down to `path`, and therefore drops that member itself.
 */
function isDroppedByCast(path: Path, { type, memberNames }: ColumnPlan): boolean {
  let parentType: LogicalType | undefined = getInnermostElementType(type);
  for (let depth = 1; depth < path.length && parentType?.kind === 'struct'; depth++) {
    const childType = findMemberType(parentType, memberNames?.[toPathKey(path.slice(0, depth))] ?? path[depth - 1]!);
    parentType = childType && getInnermostElementType(childType);
  }
  return parentType?.kind === 'struct' && memberNames?.[toPathKey(path)] === null;
}

const isHashedInPlace = (path: Path, { memberTransforms = [] }: ColumnPlan): boolean =>
  memberTransforms.some((member) => toPathKey(member.path) === toPathKey(path) && findHashTransform(member.transforms));

function omitFromObject(
  resolution: FieldResolution,
  columnPlan: ColumnPlan,
  { resolutionsByNode, tree }: MappingContext,
): void {
  const { node } = resolution;
  if (!node?.children.length || getInnermostElementType(node.type).kind === 'point') return;
  // Only the first resolution of a field has children for its members.
  const firstResolution = resolutionsByNode.get(node)!;
  // A hash of the whole value already masks a hashed member, and must still depend on that member's value.
  const isCoveredByHash = (path: Path) =>
    findHashTransform(columnPlan.transforms) && resolutionsByNode.get(tree.findByPath(path))!.row.included;
  const paths = listOmittedPaths(firstResolution, firstResolution !== resolution)
    .filter((path) => !isCoveredByHash(path))
    .map((path) => path.slice(node.path.length))
    .filter((path) => !isDroppedByCast(path, columnPlan) && !isHashedInPlace(path, columnPlan));
  if (paths.length > 0) columnPlan.omittedPaths = [...(columnPlan.omittedPaths ?? []), ...paths];
}

/**
 * A field that duplicates other fields: a whole document, or the map of a column family. The names of those fields
 * start with `prefix`.
 */
interface Container {
  prefix: string;
  fields: FieldResolution[];
}

function findContainer(
  { name, type, parent }: SourceNode,
  { source, tree, resolutionsByNode }: MappingContext,
): Container | undefined {
  if (parent) return undefined;
  const family = type.kind === 'map' ? dialects[source.store].splitFamily?.(name) : undefined;
  if (!family && name !== source.document) return undefined;
  const prefix = family ? name.slice(0, family.family.length + 1) : '';
  const isContained = (node: SourceNode) =>
    !node.field.metadata && node.name.startsWith(prefix) && !(family && node.type.kind === 'map');
  return { prefix, fields: tree.roots.filter(isContained).flatMap((node) => resolutionsByNode.get(node) ?? []) };
}

/**
 * Returns a fix that maps only the document, which a GUI user requests by deselecting every column. Returns undefined
 * if a rule causes any of the skipped columns, because the fix does not edit rules.
 */
function createWholeDocumentFix(
  fields: FieldResolution[],
  { job, resolutionsByNode }: MappingContext,
): Fix | undefined {
  const indicesToRemove = fields.flatMap(({ row: { entryIndex } }) =>
    entryIndex !== undefined && job.fields![entryIndex]!.skip ? entryIndex : [],
  );
  if (indicesToRemove.length < fields.length) return undefined;
  // Metadata such as the id is included implicitly only while other fields are included, so the fix lists it
  // explicitly.
  const unlisted = [...resolutionsByNode.values()].filter(
    ({ row }) => row.included && row.entryIndex === undefined && row.isMetadata,
  );
  const entriesToAdd = unlisted.map(({ row }) => ({ from: row.from }));
  return {
    label: { code: 'mapping.fix.whole-document' },
    entries: { remove: indicesToRemove, add: entriesToAdd },
    setting: { path: ['otherFields'], value: 'skip' },
  };
}

/** Returns the patterns of skip and hash rules that can match a name starting with `prefix`. */
function listSkipAndHashPatterns(prefix: string, { job: { rules = [] } }: MappingContext): string[] {
  return rules
    .filter((rule) => isSkippedOrHashed(rule) && !rule.ofType && !skipsEveryField(rule, prefix))
    .flatMap(listRulePatterns)
    .filter(
      (pattern) => pattern.startsWith(prefix) || (pattern.includes('*') && prefix.startsWith(pattern.split('*')[0]!)),
    );
}

/** Omits the members that match `patterns`, except known fields, which are controlled by their own rows. */
function omitByPattern(
  columnPlan: ColumnPlan,
  prefix: string,
  patterns: string[],
  { resolutionsByNode }: MappingContext,
): void {
  const knownNames = [...resolutionsByNode.values()].map(({ row }) => row.from);
  const exemptNames = knownNames.filter((name) => patterns.some((pattern) => matchesWildcard(pattern, name)));
  columnPlan.omittedPaths ??= [];
  columnPlan.omittedPatterns = { prefix, patterns, exemptNames };
}

/** Applies skip and hash rules to the members of a map or JSON value, which have no rows for a rule to match. */
function omitUnlistedMembers(
  resolution: FieldResolution,
  node: SourceNode,
  columnPlan: ColumnPlan,
  context: MappingContext,
): void {
  const { rules = [] } = context.job;
  if (!rules.some(isSkippedOrHashed) || findHashTransform(columnPlan.transforms)) return;
  const prefix = `${node.name}.`;
  const { type } = columnPlan.source!;
  const isJsonText = type.kind === 'string' && context.source.document === undefined && !node.field.untyped;
  if (!isJsonText && !mayHoldUnlistedMembers(type, columnPlan.type, context)) return;
  // A text column is parsed as JSON only if a pattern names one of its members. A pattern that also matches the column
  // itself was overridden by the column's entry or a later rule.
  const patterns = listSkipAndHashPatterns(prefix, context).filter((pattern) =>
    isJsonText ? pattern.startsWith(prefix) : !matchesWildcard(pattern, node.name),
  );
  if (patterns.length === 0) return;
  omitByPattern(columnPlan, prefix, patterns, context);
  reportFinding(resolution, 'note', 'mapping.written-without', { names: patterns.join(', ') });
  escalateVerdict(resolution.row, 'converted');
}

/**
 * Whether a cast can output members that the schema does not list. A cast between structs rejects or drops such
 * members.
 */
function mayHoldUnlistedMembers(from: LogicalType, to: LogicalType, context: MappingContext): boolean {
  const [source, target] = [getInnermostElementType(from), getInnermostElementType(to)];
  if (source.kind !== 'struct') return source.kind === 'map' || source.kind === 'json';
  if (target.kind !== 'struct' && context.source.document !== undefined) return true;
  return source.members.some(({ name, type }) =>
    mayHoldUnlistedMembers(type, findMemberType(target, name) ?? type, context),
  );
}

/** Returns the resolutions of the fields whose values are part of the value of `node`. */
export function listContainedFields(node: SourceNode, context: MappingContext): FieldResolution[] {
  return findContainer(node, context)?.fields ?? context.resolutionsByNode.get(node)?.children ?? [];
}

/** Omits the fields that the job skips or hashes from a container that duplicates those fields. */
function omitFromContainer(
  resolution: FieldResolution,
  columnPlan: ColumnPlan,
  { prefix, fields }: Container,
  context: MappingContext,
): void {
  const { job } = context;
  const skipsAll = (rule: Rule) => skipsEveryField(rule, prefix);
  const { rules = [] } = job;
  const listSkippedOrHashedPaths = (resolutions: FieldResolution[]): Path[] =>
    resolutions.flatMap(({ row, options, children }) => {
      const matchingRules = row.ruleIndices.map((ruleIndex) => rules[ruleIndex]!).filter(isSkippedOrHashed);
      const isSkippedByCatchAll =
        row.entryIndex === undefined && matchingRules.length > 0 && matchingRules.every(skipsAll);
      return isSkippedOrHashed(options) && !isSkippedByCatchAll ? [row.path] : listSkippedOrHashedPaths(children);
    });
  const paths = listSkippedOrHashedPaths(fields);
  const patterns = listSkipAndHashPatterns(prefix, context);
  if (paths.length + patterns.length === 0) return;

  columnPlan.omittedPaths = paths.map(([name, ...memberPath]) => [name!.slice(prefix.length), ...memberPath]);
  if (patterns.length > 0) omitByPattern(columnPlan, prefix, patterns, context);
  const omittedNames = paths.length > 0 ? paths.map(formatPath) : patterns;
  const names =
    omittedNames.slice(0, MAX_LISTED_MEMBERS).join(', ') + (omittedNames.length > MAX_LISTED_MEMBERS ? ', …' : '');
  const readType = columnPlan.source!.type;
  // Names are matched as text, so they cannot match non-text or binary map keys.
  const isOpaque =
    readType.kind === 'map' && (readType.key.kind !== 'string' || omittedNames.some((name) => name.includes('\\x')));
  const isEmptied =
    !prefix && paths.length === fields.length && fields.every(({ options }) => options.skip) && fields.length > 0;
  if (isOpaque) reportFinding(resolution, 'blocked', 'mapping.cannot-leave-out', { names });
  else if (isEmptied)
    reportFinding(
      resolution,
      'blocked',
      'mapping.document-emptied',
      undefined,
      createWholeDocumentFix(fields, context),
    );
  else reportFinding(resolution, 'warning', 'mapping.written-without', { names });
  escalateVerdict(resolution.row, 'converted');
}

/**
 * Records in `columnPlan` the skipped and hashed members that would otherwise be written inside a column's JSON text or
 * map.
 */
export function omitSkippedAndHashedMembers(
  resolution: FieldResolution,
  columnPlan: ColumnPlan,
  context: MappingContext,
): void {
  const { node, row } = resolution;
  if (!node || !row.included) return;
  const container = findContainer(node, context);
  if (container) omitFromContainer(resolution, columnPlan, container, context);
  else omitUnlistedMembers(resolution, node, columnPlan, context);
  omitFromObject(resolution, columnPlan, context);
}

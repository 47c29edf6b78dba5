import type { TypeContext } from '#shared/connectors/dialect.ts';
import type { Encoding } from '#shared/model/job.ts';
import { getInnermostElementType, isNested, type LogicalType, mapLeaves } from '#shared/model/logical-type.ts';
import { toPathKey } from '#shared/model/path.ts';
import { masksInput } from '../hashing.ts';
import type { ColumnPlan } from '../mapping.ts';
import { classifyTransforms } from './check-transforms.ts';
import { classifyConversion, type ConversionNote } from './classify-conversion.ts';
import { containsJsonArray, createColumnPlan } from './create-column-plan.ts';
import {
  type FieldResolution,
  JSON_FIX,
  type PendingLoss,
  escalateVerdict,
  reportFinding,
} from './field-resolution.ts';
import { findMetadataField, type MappingContext } from './mapping-context.ts';
import { omitSkippedAndHashedMembers } from './omitted-members.ts';
import { isLossRequested } from './requested-losses.ts';
import { createTypeContext, resolveType, createTargetField } from './resolve-type.ts';

/**
 * Returns the job's encoding, or else the encoding of the target's existing cells, or else the encoding of the source's
 * cells.
 */
function getTargetEncoding(
  { options, original, node, path }: FieldResolution,
  { dialect, existingFields }: MappingContext,
): Encoding | undefined {
  if (!dialect.capabilities.fieldOptions.includes('encoding')) return undefined;
  const field = original?.field ?? node?.field;
  return options.encoding ?? existingFields.findLinkByTarget(path!)?.cellFormat?.encoding ?? field?.untyped?.encoding;
}

/** Returns the value's original type in the target's store, or the type that the job declares for the value. */
function findOriginalType(
  resolution: FieldResolution,
  typeContext: TypeContext,
  { dialect }: MappingContext,
): LogicalType | undefined {
  const { original, node, options } = resolution;
  const type = original?.type ?? (node?.parent ? undefined : node?.field.declaredAs);
  return type && options.type === undefined ? dialect.proposeType(type, typeContext) : undefined;
}

/**
 * Reads instants as dates. A store without a date type stores a date as midnight UTC, which a time zone conversion must
 * not shift to the previous day.
 */
function readAsDates(columnPlan: ColumnPlan): void {
  columnPlan.type = mapLeaves(columnPlan.type, (leaf) => (leaf.kind === 'instant' ? { ...leaf, kind: 'date' } : leaf));
  columnPlan.source &&= { ...columnPlan.source, type: columnPlan.type };
}

/**
 * Whether a previous run wrote arrays to the column. Returns undefined if no run wrote this field to the column
 * unchanged.
 */
function wasWrittenAsArray({ node }: FieldResolution, { existingFields }: MappingContext): boolean | undefined {
  const previousMapping = node && existingFields.findPreviousMapping(node.path);
  return previousMapping?.type && !previousMapping.link.changed ? previousMapping.type.kind === 'array' : undefined;
}

/**
 * Reads the source as an array, so that a column that contains arrays receives arrays regardless of the current sample.
 */
function readAsArray(columnPlan: ColumnPlan): void {
  if (!columnPlan.source || columnPlan.type.kind === 'array') return;
  columnPlan.type = { kind: 'array', element: columnPlan.type };
  columnPlan.source = { ...columnPlan.source, type: columnPlan.type };
}

/** Returns the column's target type, and stores the names of its members in `columnPlan`. */
function chooseType(resolution: FieldResolution, columnPlan: ColumnPlan, context: MappingContext): LogicalType {
  const { options, original } = resolution;
  const { existingFields } = context;
  const path = resolution.path!;
  const typeContext = createTypeContext(resolution, path, context);
  const isUntransformed =
    columnPlan.transforms.length === 0 &&
    !columnPlan.memberTransforms &&
    !columnPlan.shape &&
    options.shape === undefined;
  const originalType = isUntransformed ? findOriginalType(resolution, typeContext, context) : undefined;
  const wasArray = isUntransformed ? wasWrittenAsArray(resolution, context) : undefined;
  if (wasArray) readAsArray(columnPlan);
  if (originalType && getInnermostElementType(originalType).kind === 'date') readAsDates(columnPlan);
  if (containsJsonArray(columnPlan.type, originalType)) {
    columnPlan.transforms = [{ cast: 'json' }];
    columnPlan.type = { kind: 'json' };
  }

  const from = columnPlan.type;
  let { declaredType } = resolution;
  if (options.type === undefined)
    declaredType ??=
      existingFields.findPatternType(path, getInnermostElementType(from).kind) ??
      existingFields.findLinkByTarget(path)?.cellFormat?.type ??
      originalType;
  const renamed = original?.link.renamed;
  const originalNames = renamed && new Map(renamed.map(([memberPath, name]) => [toPathKey(memberPath), name]));
  const children = columnPlan.transforms.length > 0 ? [] : resolution.children;
  const scope = { resolution, children, typeContext, memberPath: [], declaredType, columnPlan, originalNames };
  const type = resolveType(from.kind === 'json' && originalType ? originalType : from, scope, context);
  return type.kind === 'string' && from.kind === 'array' && wasArray !== undefined
    ? { ...type, isJsonText: wasArray }
    : type;
}

function classifyReshaping({ row, options }: FieldResolution, { job }: MappingContext): ConversionNote[] {
  const notes: ConversionNote[] = [];
  if (row.shape === 'first') notes.push({ verdict: 'lossy', code: 'judge.first' });
  if (row.shape === 'join') {
    const params = { separator: options.separator ?? ',' };
    const isAccepted = job.accept?.includes('judge.ambiguous-join');
    if (isAccepted) notes.push({ verdict: 'lossy', code: 'judge.ambiguous-join', params });
    else notes.push({ verdict: 'converted', code: 'judge.join', params });
  }
  return notes;
}

const hasListedMember = ({ children }: FieldResolution, name: unknown): boolean =>
  children.some(
    (child) =>
      (child.row.included && child.row.entryIndex !== undefined && child.row.path.at(-1) === name) ||
      hasListedMember(child, name),
  );

/** Marks each member of an unflattened object whose value is converted. The findings remain on the object's column. */
function markConvertedMembers({ children }: FieldResolution, timezone: string): void {
  for (const child of children) {
    const { sourceType, target } = child.row;
    if (child.role !== 'member' || !sourceType || !target) continue;
    if (child.children.length > 0) markConvertedMembers(child, timezone);
    else if (classifyConversion(sourceType, target.type, timezone, undefined).length > 0)
      escalateVerdict(child.row, 'converted');
  }
}

function assignVerdict(
  resolution: FieldResolution,
  columnPlan: ColumnPlan,
  to: LogicalType,
  context: MappingContext,
): void {
  const { type: from, memberNames, textIsBase64, binaryIsUtf8 } = columnPlan;
  const notes = [
    ...classifyReshaping(resolution, context),
    ...classifyTransforms(resolution, context.timezone),
    ...classifyConversion(from, to, context.timezone, memberNames),
  ];
  // Like a `cast`, a `type` requests NULL for blank text.
  if (isLossRequested('judge.empty-text', resolution, from, context))
    columnPlan.allowedLosses!.push('judge.empty-text');
  else if (context.job.accept?.includes('judge.empty-text') && notes.some(({ parsesText }) => parsesText))
    notes.push({ verdict: 'lossy', code: 'judge.empty-text' });
  resolution.losses = undefined;
  if (columnPlan.memberTransforms) escalateVerdict(resolution.row, 'converted');
  if (notes.length === 0) return;
  markConvertedMembers(resolution, context.timezone);
  const fix = isNested(from) && !resolution.declaredType ? JSON_FIX : undefined;
  const distinctNotes = new Map(notes.map((note) => [JSON.stringify(note), note]));
  const losses: PendingLoss[] = (resolution.losses = []);
  for (const { verdict, code, params, rejection } of distinctNotes.values()) {
    if (
      code === 'judge.no-member' &&
      context.job.otherFields === 'skip' &&
      !hasListedMember(resolution, params!.name)
    ) {
      losses.push({ message: { code: 'judge.member-left-out', params }, isRequested: true });
    } else if (verdict === 'lossy') {
      const isRequested = code === 'judge.first' || isLossRequested(code, resolution, from, context);
      losses.push({ message: { code, params }, rejection, isRequested });
    } else {
      const isDecoded = (code === 'judge.utf8' && textIsBase64) || (code === 'judge.base64' && binaryIsUtf8);
      if (verdict === 'blocked') reportFinding(resolution, 'blocked', code, params, fix);
      else reportFinding(resolution, 'note', isDecoded ? 'judge.decoded' : code, params);
      escalateVerdict(resolution.row, verdict);
    }
  }
}

/** On a round trip, reverses the first job's conversion of binary values to base64 text, or of text to UTF-8 bytes. */
function restoreBinaryEncoding(
  { original, declaredType, options }: FieldResolution,
  columnPlan: ColumnPlan,
  { reverseMapping }: MappingContext,
): void {
  const originalType = original && reverseMapping.findOriginalType(original.link.from);
  if (!originalType || masksInput(columnPlan.transforms)) return;
  const leafKinds = new Set<LogicalType['kind']>();
  mapLeaves(originalType, (leaf) => (leafKinds.add(leaf.kind), leaf));
  if (leafKinds.has('binary')) columnPlan.textIsBase64 = true;
  // If the target or the job determines the type, an original binary member may be intended as base64 text.
  const isAmbiguous = leafKinds.has('binary') && (declaredType !== undefined || options.type !== undefined);
  if (leafKinds.has('string') && !isAmbiguous) columnPlan.binaryIsUtf8 = true;
}

/** Sets a column's type, column plan and verdict. The caller must pass `resolution` to `resolveLosses` afterwards. */
export function resolveColumn(resolution: FieldResolution, context: MappingContext): void {
  const { row, node } = resolution;
  const path = resolution.path!;
  // Until the next assignment, the encoding option describes the source's cells. Afterwards it describes the target's
  // cells.
  const columnPlan = createColumnPlan(resolution, context);
  resolution.options.encoding = getTargetEncoding(resolution, context);
  const type = chooseType(resolution, columnPlan, context);
  restoreBinaryEncoding(resolution, columnPlan, context);
  assignVerdict(resolution, columnPlan, type, context);

  const isJsonText =
    type.kind === 'string' && isNested(columnPlan.type) && (columnPlan.type.kind !== 'array' || type.isJsonText);
  if (isJsonText && row.shapes.includes('json')) row.shape = 'json';
  if (columnPlan.source && node?.field.untyped && !node.parent) row.sourceType = columnPlan.source.type;
  columnPlan.type = type;
  omitSkippedAndHashedMembers(resolution, columnPlan, context);
  resolution.columnPlan = columnPlan;
  row.target = createTargetField(resolution, path, type, resolution.declaredType !== undefined);
  if (findMetadataField(path, context)) row.target.metadata = true;
}

import { dialects } from '#shared/connectors/dialects.ts';
import { type Column, createEmptyColumn, selectRows, type SourceBatch, VALUE } from '#shared/model/batch.ts';
import { isNested, type LogicalType } from '#shared/model/logical-type.ts';
import { type Path, toPathKey, startsWithPath } from '#shared/model/path.ts';
import { InvalidValueError } from '#shared/values/cast.ts';
import type { Mapping, SourceValue } from '../mapping.ts';
import { SourceTree } from '../source-tree.ts';
import { applyCast, type ColumnStep, compileColumnCast, type RejectValue } from './cast-column.ts';
import { explodeArrays, type ExplodedRows } from './explode.ts';
import { compileCachedShredder } from './shred-cache.ts';

/** Returns the callback that rejects values of the source field at the path `field`. */
export type RejecterFactory = (field: Path) => RejectValue;

export const createNoopRejecter: RejecterFactory = () => () => undefined;

export interface ExtractedValues {
  /** The number of rows after any explode. */
  rowCount: number;
  columns: Map<SourceValue, Column>;
  exploded?: ExplodedRows;
}

/** `getSourceRowRejecter` reports problems by source row index, and `getRowRejecter` by row index after the explode. */
export type Extractor = (
  batch: SourceBatch,
  getSourceRowRejecter: RejecterFactory,
  getRowRejecter: RejecterFactory,
) => ExtractedValues;

/** Adds the values that `column` is or contains to `results`. */
type Stage = (column: Column, getRejecter: RejecterFactory, results: ExtractedValues['columns']) => void;

interface ExtractionContext extends Pick<Mapping, 'source' | 'readRequest'> {
  tree: SourceTree;
  timezone: string;
}

/**
 * Returns the path at which the shredder extracts a value from the objects at `basePath`. A point has several formats,
 * so it is extracted as one value.
 */
function getExtractionPath({ path }: SourceValue, basePath: Path, tree: SourceTree): Path {
  const parentPath = path.slice(0, -1);
  return parentPath.length > basePath.length && tree.findByPath(parentPath)?.type.kind === 'point' ? parentPath : path;
}

/**
 * Compiles a step that converts a point or JSON text to a plain object before shredding. Returns undefined for other
 * types.
 */
function compileObjectParser(type: LogicalType | undefined, timezone: string): ColumnStep | undefined {
  if (type?.kind === 'point') return compileColumnCast(type, type, { timezone });
  return type?.kind === 'string' ? compileColumnCast(type, { kind: 'json' }, { timezone }) : undefined;
}

/**
 * Compiles a stage that extracts `requestedValues` from the column at `basePath`. `type` is undefined for whole
 * documents.
 */
function compileStage(
  basePath: Path,
  type: LogicalType | undefined,
  requestedValues: SourceValue[],
  context: ExtractionContext,
): Stage {
  const { source, readRequest, tree, timezone } = context;
  const baseValues = requestedValues.filter((value) => value.path.length === basePath.length);
  const nestedValues = requestedValues.filter((value) => value.path.length > basePath.length);
  const storeBaseValues: Stage = (column, _getRejecter, results) =>
    baseValues.forEach((value) => results.set(value, column));
  if (type && nestedValues.length === 0) return storeBaseValues;

  const branches = [
    ...Map.groupBy(nestedValues, (value) => toPathKey(getExtractionPath(value, basePath, tree))).values(),
  ].map((values) => {
    const path = getExtractionPath(values[0]!, basePath, tree);
    const branchType = tree.findByPath(path)?.type ?? values[0]!.type;
    return { path, nested: isNested(branchType), stage: compileStage(path, branchType, values, context) };
  });
  const ignored = type ? [] : (source.ignoredMembers ?? []).map((name) => [name]);
  const skipped = [...ignored, ...readRequest.skipped.filter((path) => startsWithPath(path, basePath))];
  const isDocumentPart = source.document !== undefined && (!type || type.kind === 'struct');
  const parseObjects = compileObjectParser(type, timezone);
  const shredObjects = compileCachedShredder({
    requested: branches.map(({ path, nested }) => ({ path: path.slice(basePath.length), nested })),
    skippedPaths: skipped.map((path) => path.slice(basePath.length)),
    strict: readRequest.includesUnknownFields && baseValues.length === 0 && isDocumentPart,
  });
  return (column, getRejecter, results) => {
    storeBaseValues(column, getRejecter, results);
    const rejectValue = getRejecter(basePath);
    const members = shredObjects(parseObjects?.(column, rejectValue) ?? column, rejectValue);
    branches.forEach(({ stage }, index) => stage(members[index]!, getRejecter, results));
  };
}

/** Compiles the stage for one top-level column of a batch. The stage first decodes untyped cells. */
function compileRoot(values: SourceValue[], context: ExtractionContext): { name: string; stage: Stage } {
  const { source, tree, timezone } = context;
  const { path, encoding, type: readType, isEncodingGuessed } = values[0]!;
  const { field } = tree.findByPath(path.slice(0, 1))!;
  const { name, untyped } = field;
  const type = encoding ? readType : field.type;
  const stage = compileStage([name], type, values, context);
  const rejectsBlankText = values.some((value) => value.rejectsBlankText);
  const options = { isEncodingGuessed, rejectsBlankText };
  const decode =
    untyped && dialects[source.store].createDecoder?.(field, type, encoding ?? untyped.encoding, timezone, options);
  if (!decode) return { name, stage };
  const decodingStage: Stage = (column, getRejecter, results) =>
    stage(column.form === 'bytes' ? applyCast(column, decode, getRejecter([name])) : column, getRejecter, results);
  return { name, stage: decodingStage };
}

/**
 * Returns the key by which values share a root. An untyped cell can be read as several types, so each combination of
 * encoding and type is a separate root.
 */
const getRootKey = ({ path, encoding, type }: SourceValue) =>
  toPathKey(encoding ? [path[0]!, encoding, JSON.stringify(type)] : [path[0]!]);

function compileRoots(values: SourceValue[], context: ExtractionContext): { name: string; stage: Stage }[] {
  const { source, tree } = context;
  const isInDocument = ({ path }: SourceValue) =>
    source.document !== undefined && !tree.findByPath(path.slice(0, 1))?.field.metadata;
  const columnValues = values.filter((value) => !isInDocument(value));
  const roots = [...Map.groupBy(columnValues, getRootKey).values()].map((group) => compileRoot(group, context));
  if (source.document === undefined) return roots;
  return [
    { name: source.document, stage: compileStage([], undefined, values.filter(isInDocument), context) },
    ...roots,
  ];
}

function rejectUnknownColumns(
  { columns }: SourceBatch,
  knownNames: Set<string | undefined>,
  getRejecter: RejecterFactory,
): void {
  for (const [name, { states }] of columns) {
    if (knownNames.has(name)) continue;
    const rejectValue = getRejecter([name]);
    states.forEach((state, row) => state === VALUE && rejectValue(row, new InvalidValueError('value.unknown-field')));
  }
}

/**
 * Compiles a function that extracts `values` from a batch. A value is a whole column, or a path inside documents,
 * structs, points or exploded elements.
 */
export function compileExtractor(
  { source, readRequest, explode: explodedArray }: Pick<Mapping, 'source' | 'readRequest' | 'explode'>,
  values: SourceValue[],
  timezone: string,
): Extractor {
  const context = { source, readRequest, timezone, tree: new SourceTree(source) };
  const roots = compileRoots(
    explodedArray ? [...values.filter((value) => !value.exploded), explodedArray] : values,
    context,
  );
  const knownNames = new Set([...source.fields.map((field) => field.name), source.document]);

  const extractRoots = (batch: SourceBatch, getRejecter: RejecterFactory): ExtractedValues => {
    const columns = new Map<SourceValue, Column>();
    const absentColumn = createEmptyColumn(batch.rowCount, 'text');
    for (const { name, stage } of roots) stage(batch.columns.get(name) ?? absentColumn, getRejecter, columns);
    if (readRequest.includesUnknownFields) rejectUnknownColumns(batch, knownNames, getRejecter);
    return { rowCount: batch.rowCount, columns };
  };
  if (!explodedArray) return extractRoots;

  const elementType = explodedArray.type.kind === 'array' ? explodedArray.type.element : explodedArray.type;
  const elementValues = values.filter((value) => value.exploded);
  const elementStage = compileStage(explodedArray.path, elementType, elementValues, context);
  return (batch, getSourceRowRejecter, getRowRejecter) => {
    const { columns } = extractRoots(batch, getSourceRowRejecter);
    const { elements, exploded } = explodeArrays(columns.get(explodedArray)!, elementType);
    for (const [value, sourceColumn] of columns) columns.set(value, selectRows(sourceColumn, exploded.sourceRows));
    elementStage(elements, getRowRejecter, columns);
    return { rowCount: exploded.sourceRows.length, columns, exploded };
  };
}

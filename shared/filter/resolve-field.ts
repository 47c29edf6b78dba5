import { dialects } from '../connectors/dialects.ts';
import { matchesRule } from '../mapping/resolve/apply-rules.ts';
import { formatFieldName, type SourceNode, SourceTree } from '../mapping/source-tree.ts';
import { getCellText } from '../model/batch.ts';
import { ForagerError } from '../model/errors.ts';
import type { FieldEntry, FieldName, Job } from '../model/job.ts';
import { getInnermostElementType, isNested, isTime, type LogicalType, TEXT } from '../model/logical-type.ts';
import type { Sample } from '../model/sample.ts';
import type { SourceField, SourceSchema } from '../model/schema.ts';
import { JSON_NUMBER } from '../values/numbers.ts';
import type { FilterField } from './resolved-filter.ts';
import { parseIsoTime } from './time-values.ts';

export interface FieldContext {
  schema: SourceSchema;
  /** The job that declares fields and the types of untyped cells. Undefined while a source is browsed. */
  job?: Pick<Job, 'to' | 'fields' | 'rules'>;
  /** Unfiltered rows, from which the types of untyped cells are inferred. */
  sample?: Sample;
}

const ANY_NUMBER: LogicalType = { kind: 'float', bits: 64, preservesDigits: true };
const LOCAL_TIME: LogicalType = { kind: 'timestamp' };

/** Returns whether `name` cannot be resolved from `schema` alone, because it is unlisted or its cells are untyped. */
export function needsSample(name: FieldName, schema: SourceSchema): boolean {
  const field = new SourceTree({ ...schema, patterns: undefined }).findByName(name)?.field;
  return field ? field.untyped !== undefined && !field.untyped.isRecorded : schema.document !== undefined;
}

const findEntries = (name: string, { job }: FieldContext): FieldEntry[] =>
  job?.fields?.filter(({ from }) => from !== undefined && formatFieldName(from) === name) ?? [];

function findNode(fieldName: FieldName, context: FieldContext): SourceNode {
  const { schema } = context;
  const name = formatFieldName(fieldName);
  // A pattern matches a misspelt name too, so it applies only to a field that the job lists, or to an empty dataset.
  const isAssumed =
    findEntries(name, context).length > 0 || schema.fields.every(({ metadata, optional }) => metadata ?? optional);
  const tree = new SourceTree(isAssumed ? schema : { ...schema, patterns: undefined });
  const node = tree.findByName(fieldName) ?? (isAssumed ? tree.assumeField(fieldName) : undefined);
  if (node) return node;
  const suggestion = tree.suggestName(name) ?? tree.roots.find((root) => root.name.endsWith(`:${name}`))?.name;
  throw suggestion === undefined
    ? new ForagerError('usage', 'filter.unknownField', { field: name })
    : new ForagerError('usage', 'filter.misspeltField', { field: name, suggestion });
}

/** Infers whether the text cells of `field` are numbers or times. A row key is ordered by its bytes, so it is text. */
function inferCellType({ name, metadata }: SourceField, sample?: Sample): LogicalType {
  const texts = (metadata ? [] : (sample?.batches ?? [])).flatMap(({ columns }) => {
    const column = columns.get(name);
    return column ? [...column.states.keys()].flatMap((row) => getCellText(column, row) || []) : [];
  });
  if (texts.length === 0) return TEXT;
  // A number with a leading zero is an identifier, so it remains text.
  if (texts.every((text) => JSON_NUMBER.test(text))) return ANY_NUMBER;
  return texts.every(parseIsoTime) ? LOCAL_TIME : TEXT;
}

/** Returns the formats of an untyped top-level field: its recorded type, the job's `type`, or an inferred type. */
function resolveUntypedField(node: SourceNode, context: FieldContext): Pick<FilterField, 'type' | 'cellFormat'> {
  const { job, sample } = context;
  const { field, path } = node;
  const untyped = field.untyped!;
  const options = [
    ...(job?.rules?.filter((rule) => matchesRule(rule, node)) ?? []),
    ...findEntries(node.name, context),
  ];
  const encoding = options.findLast((option) => option.encoding)?.encoding ?? untyped.encoding;
  const isSourceEncoding = encoding === untyped.encoding;
  const sourceType = isSourceEncoding || isNested(field.type) ? field.type : TEXT;
  if (untyped.isRecorded && isSourceEncoding) return { type: sourceType, cellFormat: { type: sourceType, encoding } };

  // With transforms, `type` describes their result and not the cell.
  const typeName = options.findLast((option) => option.type && !option.transforms?.length)?.type;
  const requestedType =
    job && typeName
      ? dialects[job.to.store].parseType(typeName, TEXT, { spec: job.to, path, isFullText: false, maxValueBytes: 0 })
      : undefined;
  const type = requestedType ?? (sourceType.kind === 'string' ? inferCellType(field, sample) : sourceType);
  if (sourceType.kind === 'string' && encoding === 'text' && !isNested(type))
    return { type: isTime(type) ? LOCAL_TIME : type, cellFormat: { type: TEXT, encoding } };
  const cellType = requestedType && requestedType.kind !== 'string' ? requestedType : sourceType;
  return { type: cellType, cellFormat: { type: cellType, encoding } };
}

/** Finds the source field `name`. Throws a `usage` error if it is unknown, or if its values cannot be read. */
export function resolveField(name: FieldName, context: FieldContext): FilterField {
  const node = findNode(name, context);
  const { path, field: root, parent } = node;
  const isUnreadable = context.schema.findings.some(
    ({ severity, field }) => severity === 'blocked' && (field === node.name || field === root.name),
  );
  if (isUnreadable || node.type.writeOnly || parent?.type.kind === 'point')
    throw new ForagerError('usage', 'filter.unreadableField', { field: node.name });
  if (root.untyped && !parent) {
    const { type, cellFormat } = resolveUntypedField(node, context);
    return { path, root, type: getInnermostElementType(type), cellFormat };
  }
  let ancestor = node;
  while (ancestor.parent && !ancestor.isExtracted) ancestor = ancestor.parent;
  const isFreeFormJson = ancestor.isExtracted && ancestor.parent!.type.kind !== 'map';
  return {
    path,
    root,
    type: isFreeFormJson ? { kind: 'json' } : getInnermostElementType((!parent && root.declaredAs) || node.type),
    cellFormat: root.untyped && { type: root.type, encoding: root.untyped.encoding },
  };
}

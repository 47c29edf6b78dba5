import { type CellState, type Column, ColumnBuilder, type SourceBatch, VALUE } from '#shared/model/batch.ts';
import { getInnermostElementType, isNested, isTime, type LogicalType } from '#shared/model/logical-type.ts';
import { formatPath } from '#shared/model/path.ts';
import type { Sample } from '#shared/model/sample.ts';
import type { SourceSchema } from '#shared/model/schema.ts';
import { compileColumnCast } from '../convert/cast-column.ts';
import { compileExtractor, type RejecterFactory } from '../convert/extract.ts';
import { compileConverter } from '../converter.ts';
import { isProblemInField, isWrittenField, type Mapping } from '../mapping.ts';
import { withStoredTypes } from '../resolve/reverse-mapping.ts';
import { type SourceNode, SourceTree } from '../source-tree.ts';
import { formatCell } from './format-cell.ts';
import { packTable, type SampleTable, type TablePart, type TableProblem } from './sample-table.ts';

/** Returns the nodes that become columns. An object is flattened, and an array, a map or a point is one column. */
const listLeafNodes = (nodes: SourceNode[]): SourceNode[] =>
  nodes.flatMap((node) =>
    node.type.kind === 'struct' && node.children.length > 0 ? listLeafNodes(node.children) : node,
  );

/** Returns `column`, with the text from `original` in each row where a cast or a decoder produced no value. */
function restoreInvalidCells(column: Column, original: Column | undefined, isJson: boolean): Column {
  const isInvalid = (row: number) => column.states[row] !== VALUE && original?.states[row] === VALUE;
  if (!column.states.some((_, row) => isInvalid(row))) return column;
  const builder = new ColumnBuilder(column.states.length);
  column.states.forEach((state, row) => {
    if (state === VALUE) builder.out.writeBytes(column.data, column.starts[row], column.ends[row]);
    else if (isInvalid(row)) {
      const text = formatCell(original, row)!;
      builder.out.writeText(isJson ? JSON.stringify(text) : text);
    } else return builder.finishCell(row, state as CellState);
    builder.finishCell(row);
  });
  return builder.build(column.form);
}

/** Compiles a step that gives times their canonical format, because a store may have epoch numbers or any pattern. */
function compileTimeNormalizer(type: LogicalType, timezone: string): ((column: Column) => Column) | undefined {
  const element = getInnermostElementType(type);
  if (!isTime(element)) return undefined;
  const isArray = type.kind === 'array';
  const canonicalType: LogicalType = isArray
    ? { kind: 'array', element: { kind: element.kind }, allowsSingleValue: true }
    : { kind: element.kind };
  const castColumn = compileColumnCast(type, canonicalType, { timezone });
  return (column) =>
    restoreInvalidCells(
      castColumn(column, () => undefined),
      column,
      isArray,
    );
}

/** Returns the source's values. It needs no job and no target. `profiledSchema` is the schema from `profileSample`. */
export function buildSourceTable(profiledSchema: SourceSchema, sample: Sample, timezone: string): SampleTable {
  const source = withStoredTypes(profiledSchema);
  const nodes = listLeafNodes(new SourceTree(source).roots.filter(({ field }) => !field.optional));
  const values = nodes.map(({ path, type }) => ({ path, type }));
  const readRequest = { fields: [], skipped: [], includesUnknownFields: false, exactNumbers: true };
  const extractValues = compileExtractor({ source, readRequest }, values, timezone);
  const normalizers = nodes.map(({ type }) => compileTimeNormalizer(type, timezone));
  const columnIndicesByName = new Map(nodes.map(({ name }, columnIndex) => [name, columnIndex]));

  function buildPart(batch: SourceBatch): TablePart {
    const problems: TableProblem[] = (batch.problems ?? []).map(({ row, field = '', reason }) => ({
      row,
      columnIndex: columnIndicesByName.get(field),
      reason,
    }));
    const getRejecter: RejecterFactory = (path) => (row, error) => {
      const columnIndex = columnIndicesByName.get(formatPath([...path, ...error.memberPath]));
      problems.push({ row, columnIndex, reason: error.reason });
    };
    const extractedColumns = extractValues(batch, getRejecter, getRejecter).columns;
    const columns = nodes.map(({ field, parent, type }, columnIndex) => {
      const column = extractedColumns.get(values[columnIndex]!)!;
      if (!field.untyped || parent) return normalizers[columnIndex]?.(column) ?? column;
      return restoreInvalidCells(column, batch.columns.get(field.name), isNested(type));
    });
    return { rowCount: batch.rowCount, columns, problems };
  }

  const definitions = nodes.map(({ id, name, path, type }) => ({ id, name, path, type }));
  return packTable(definitions, sample.batches.map(buildPart), timezone);
}

/** Returns the values that a run would write, with a problem for each value that it would reject. */
export function buildConvertedTable(mapping: Mapping, sample: Sample): SampleTable {
  const { writeSchema } = mapping;
  const fields = mapping.fields
    .filter(isWrittenField)
    .sort((left, right) => (left.columnIndex ?? -1) - (right.columnIndex ?? -1));
  const convertBatch = compileConverter(mapping);

  function buildPart(batch: SourceBatch): TablePart {
    const { rowCount, columns, keyParts, problems } = convertBatch(batch);
    return {
      rowCount,
      columns: fields.map(({ columnIndex, keyPartIndex }) =>
        columnIndex === undefined ? keyParts[keyPartIndex!]! : columns[columnIndex]!,
      ),
      problems: problems.map((problem) => {
        const columnIndex = fields.findIndex((field) => isProblemInField(field, problem));
        return { row: problem.row, columnIndex: columnIndex < 0 ? undefined : columnIndex, reason: problem.reason };
      }),
    };
  }

  const definitions = fields.map(({ id, from, target, columnIndex, keyPartIndex }) => ({
    id,
    name: target ? formatPath(target.path) : from,
    type: (columnIndex === undefined ? writeSchema.key[keyPartIndex!]! : writeSchema.fields[columnIndex]!).type,
  }));
  return packTable(definitions, sample.batches.map(buildPart), writeSchema.timezone);
}

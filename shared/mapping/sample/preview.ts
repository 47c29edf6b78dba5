import type { Message } from '#shared/i18n/message.ts';
import { selectRows, type RowProblem, type SourceBatch } from '#shared/model/batch.ts';
import type { Sample } from '#shared/model/sample.ts';
import { compileExtractor, createNoopRejecter } from '../convert/extract.ts';
import { compileConverter, type ConvertedBatch } from '../converter.ts';
import { isProblemInField, type MappedField, type Mapping, type SourceValue } from '../mapping.ts';
import { listDisplayRows } from './display-rows.ts';
import { formatCell } from './format-cell.ts';

/** In `source` and `target`, null means NULL and undefined means that the record does not have the field. */
export interface PreviewCell {
  source: string | null | undefined;
  target: string | null | undefined;
  problem?: Message;
}

export interface PreviewRow {
  key?: string;
  /** The cells, keyed by the `id` of the mapping row. */
  cells: Map<string, PreviewCell>;
  problems: RowProblem[];
}

interface PreviewOptions {
  maxRows: number;
  /** If true, the rows that would be rejected come first. */
  problemsFirst?: boolean;
}

const getSourceRow = ({ exploded }: ConvertedBatch, row: number) => exploded?.sourceRows[row] ?? row;

function selectBatchRows({ columns, problems }: SourceBatch, rows: number[]): SourceBatch {
  return {
    rowCount: rows.length,
    columns: new Map([...columns].map(([name, column]) => [name, selectRows(column, rows)])),
    problems: problems
      ?.filter(({ row }) => rows.includes(row))
      .map((problem) => ({ ...problem, row: rows.indexOf(problem.row) })),
  };
}

/** Yields the rows to preview as small batches, in display order. */
function* chooseRows(
  { batches }: Sample,
  convertBatch: (batch: SourceBatch) => ConvertedBatch,
  { maxRows, problemsFirst }: PreviewOptions,
): Generator<SourceBatch> {
  const problemRowsByBatch = new Map<SourceBatch, number[]>();
  for (const batch of problemsFirst ? batches : []) {
    const converted = convertBatch(batch);
    const problemRows = [...new Set(converted.problems.map(({ row }) => getSourceRow(converted, row)))].slice(
      0,
      maxRows,
    );
    problemRowsByBatch.set(batch, problemRows);
    if (problemRows.length > 0) yield selectBatchRows(batch, problemRows);
  }
  for (const batch of batches) {
    const leadingRows = Array.from({ length: Math.min(batch.rowCount, maxRows) }, (_, row) => row);
    const remainingRows = leadingRows.filter((row) => !problemRowsByBatch.get(batch)?.includes(row));
    if (remainingRows.length > 0) yield selectBatchRows(batch, remainingRows);
  }
}

/**
 * Returns the source value of each field that has one typed value per row. Array members, untyped cells and flattened
 * objects are excluded.
 */
function getPreviewValues({ fields, source }: Mapping): Map<MappedField, SourceValue> {
  const untypedNames = new Set(source.fields.filter((field) => field.untyped).map((field) => field.name));
  // The sets contain row ids. An object precedes its members, which inherit its membership.
  const arrayRowIds = new Set<string | undefined>();
  const explodedRowIds = new Set<string | undefined>();
  const values = new Map<MappedField, SourceValue>();
  for (const field of fields) {
    const { id, parentId, path, shape, sourceType: type } = field;
    const exploded = explodedRowIds.has(parentId) || (field.included && shape === 'explode');
    if (exploded) explodedRowIds.add(id);
    if (arrayRowIds.has(parentId) || (type?.kind === 'array' && shape !== 'explode')) arrayRowIds.add(id);
    const isUntyped = field.depth === 0 && untypedNames.has(field.from);
    const isFlattened = field.hasChildren && shape === 'flatten';
    if (type && !arrayRowIds.has(parentId) && !isUntyped && !isFlattened) values.set(field, { path, type, exploded });
  }
  return values;
}

/** Returns the source and target values of the first rows of `sample`. */
export function previewSample(mapping: Mapping, sample: Sample, options: PreviewOptions): PreviewRow[] {
  const convertBatch = compileConverter(mapping);
  const values = getPreviewValues(mapping);
  // The preview includes skipped fields, and reports only the rejects of the converter.
  const readRequest = { ...mapping.readRequest, skipped: [], includesUnknownFields: false };
  const extractValues = compileExtractor(
    { ...mapping, readRequest },
    [...values.values()],
    mapping.writeSchema.timezone,
  );

  function previewBatch(batch: SourceBatch, maxRows: number): PreviewRow[] {
    const converted = convertBatch(batch);
    const { columns } = extractValues(batch, createNoopRejecter, createNoopRejecter);
    const formatSourceCell = (field: MappedField, row: number) => {
      const value = values.get(field);
      if (value) return formatCell(columns.get(value), row);
      return field.depth === 0 ? formatCell(batch.columns.get(field.from), getSourceRow(converted, row)) : undefined;
    };

    return listDisplayRows(converted, mapping.writeSchema, maxRows, formatCell).map(
      ({ key, values: targetValues, problems }, row) => {
        const cells = new Map<string, PreviewCell>();
        for (const field of mapping.fields) {
          const { columnIndex, keyPartIndex = -1 } = field;
          const target =
            columnIndex === undefined ? formatCell(converted.keyParts[keyPartIndex], row) : targetValues[columnIndex];
          const problem = problems.find((candidate) => isProblemInField(field, candidate))?.reason;
          cells.set(field.id, { source: formatSourceCell(field, row), target, problem });
        }
        return { key, cells, problems };
      },
    );
  }

  const preview: PreviewRow[] = [];
  for (const batch of chooseRows(sample, convertBatch, options)) {
    preview.push(...previewBatch(batch, options.maxRows - preview.length));
    if (preview.length >= options.maxRows) break;
  }
  return preview;
}

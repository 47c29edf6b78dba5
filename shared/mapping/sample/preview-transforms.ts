import type { Message } from '#shared/i18n/message.ts';
import { type Column, createColumn, getCellText, VALUE } from '#shared/model/batch.ts';
import type { Transform } from '#shared/model/job.ts';
import { type LogicalType, TEXT } from '#shared/model/logical-type.ts';
import { toPathKey } from '#shared/model/path.ts';
import type { Sample } from '#shared/model/sample.ts';
import { proposeDatePatterns } from '#shared/values/date-patterns.ts';
import { compileColumnPlan } from '../convert/compile-column-plan.ts';
import { compileExtractor, createNoopRejecter, type ExtractedValues } from '../convert/extract.ts';
import { collectMemberValues } from '../convert/transform-members.ts';
import { compileTransform, getTypeAfterShape, getTypeAfterTransform, SERIALIZED_TEXT } from '../convert/transforms.ts';
import { type ColumnPlan, listSourceValues, type MappedField, type Mapping } from '../mapping.ts';
import { formatCell } from './format-cell.ts';

/** The effect of one transform on one sampled value. Null means NULL. */
export interface TransformExample {
  before: string | null;
  after: string | null;
  problem?: Message;
}

/** The effect of one transform on the sample. Values that an earlier transform rejects are not counted. */
export interface TransformPreview {
  inputType: LogicalType;
  examples: TransformExample[];
  valueCount: number;
  changedCount: number;
  rejectedCount: number;
  /** The first distinct input values. */
  inputs: string[];
  /** For `parseDate`, the patterns that fit the most input values. */
  datePatterns?: string[];
}

const MAX_EXAMPLES = 3;
const MAX_LISTED_INPUTS = 20;

/** Returns the plan that applies the transforms of `field`, and its input values in each batch of `sample`. */
function extractInputs(
  mapping: Mapping,
  sample: Sample,
  field: MappedField,
): [ColumnPlan, ExtractedValues[]] | undefined {
  const { fields, key } = mapping.columnPlans;
  const ownPlan = fields[field.columnIndex ?? -1] ?? key[field.keyPartIndex ?? -1];
  const findMember = ({ source, memberTransforms }: ColumnPlan) =>
    memberTransforms?.find(({ path }) => toPathKey([...source!.path, ...path]) === toPathKey(field.path));
  const columnPlan = ownPlan ?? fields.find(findMember);
  if (!columnPlan) return undefined;
  const readRequest = { ...mapping.readRequest, skipped: [], includesUnknownFields: false };
  const extractValues = compileExtractor(
    { ...mapping, readRequest },
    listSourceValues(columnPlan),
    mapping.writeSchema.timezone,
  );
  const batches = sample.batches.map((batch) => extractValues(batch, createNoopRejecter, createNoopRejecter));
  if (ownPlan) return [ownPlan, batches];

  const { path, type, transforms } = findMember(columnPlan)!;
  const source = { path: field.path, type };
  const memberBatches = batches.map(({ columns }) => {
    const { values, rows } = collectMemberValues(columns.get(columnPlan.source!)!, path, () => {});
    return { rowCount: rows.length, columns: new Map([[source, values]]) };
  });
  return [{ from: field.from, source, transforms, perElement: true, operands: [], type }, memberBatches];
}

/** Returns the scalar texts of `column`, with each element of a JSON array as a separate text. */
function listTexts(column: Column): string[] {
  return [...column.states.keys()].flatMap((row) => {
    const text = column.states[row] === VALUE ? getCellText(column, row)! : undefined;
    if (!text?.startsWith('[')) return text ?? [];
    return text.match(/(?<=[[,]")[^"]*(?="[,\]])|(?<=[[,])\d+(?=[,\]])/g) ?? [];
  });
}

interface StepOutput {
  column: Column;
  problemsByRow: Map<number, Message>;
}

function compareOutputs(
  transform: Transform,
  inputs: StepOutput[],
  outputs: StepOutput[],
): Omit<TransformPreview, 'inputType'> {
  const results = inputs.flatMap((input, batchIndex) => {
    const { column, problemsByRow } = outputs[batchIndex]!;
    const rows = [...column.states.keys()].filter((row) => !input.problemsByRow.has(row));
    return rows.map((row): TransformExample => ({
      before: formatCell(input.column, row) ?? null,
      after: formatCell(column, row) ?? null,
      problem: problemsByRow.get(row),
    }));
  });
  const distinctResults = [...new Map(results.map((result) => [result.before, result])).values()];
  const isChanged = ({ before, after, problem }: TransformExample) => !problem && before !== after;
  // The examples show one of each outcome that occurs, and then further changed values.
  const examples = new Set([
    distinctResults.find((result) => isChanged(result) && result.after !== null),
    distinctResults.find(({ problem }) => problem),
    distinctResults.find((result) => isChanged(result) && result.after === null),
    ...distinctResults.filter(isChanged),
    ...distinctResults.filter(({ before }) => before !== null),
  ]);
  const inputTexts = new Set(inputs.flatMap(({ column }) => listTexts(column)));
  const parsesDates = typeof transform === 'object' && 'parseDate' in transform;
  return {
    examples: [...examples].filter((example) => example !== undefined).slice(0, MAX_EXAMPLES),
    valueCount: results.length,
    changedCount: results.filter(isChanged).length,
    rejectedCount: results.filter(({ problem }) => problem).length,
    inputs: [...inputTexts].slice(0, MAX_LISTED_INPUTS),
    datePatterns: parsesDates ? proposeDatePatterns(inputTexts) : undefined,
  };
}

/**
 * Returns the effect on `sample` of each transform of `field`, computed by the converter's own steps.
 * `replacedTransforms` must have the same `concat` operands as the field's own transforms.
 */
export function previewTransforms(
  mapping: Mapping,
  sample: Sample,
  field: MappedField,
  replacedTransforms?: Transform[],
): TransformPreview[] {
  const [columnPlan, batches] = extractInputs(mapping, sample, field) ?? [];
  if (!columnPlan || !batches) return [];
  const transforms = replacedTransforms ?? columnPlan.transforms;
  const sourceType = columnPlan.source?.type ?? TEXT;
  const shape = columnPlan.reshapesResult && sourceType.kind !== 'array' ? undefined : columnPlan.shape;
  const partialPlan = { ...columnPlan, shape, reshapesResult: false, perElement: true, type: SERIALIZED_TEXT };
  const runTransforms = (transformCount: number): StepOutput[] => {
    const convertColumn = compileColumnPlan(
      { ...partialPlan, transforms: transforms.slice(0, transformCount) },
      mapping,
    );
    return batches.map((batch) => {
      const problemsByRow = new Map<number, Message>();
      return {
        column: convertColumn(
          batch,
          () =>
            (row, { reason }) =>
              void problemsByRow.set(row, reason),
        ),
        problemsByRow,
      };
    });
  };
  let inputs = runTransforms(0);
  return transforms.map((transform, index) => {
    const outputs = runTransforms(index + 1);
    const inputType = transforms.slice(0, index).reduce(getTypeAfterTransform, getTypeAfterShape(sourceType, shape));
    const preview = { ...compareOutputs(transform, inputs, outputs), inputType };
    inputs = outputs;
    return preview;
  });
}

/**
 * Applies `draft`, which has no operands, to the examples of `preview`. A value that was truncated for display is
 * omitted.
 */
export function previewDraftTransform(
  { examples, inputType }: TransformPreview,
  draft: Transform,
  timezone: string,
): TransformExample[] {
  const inputs = examples.map(({ before }) => before).filter((before) => !before?.endsWith('…'));
  const problemsByRow = new Map<number, Message>();
  const applyDraft = compileTransform(inputType, draft, { timezone, perElement: true });
  const column = applyDraft(createColumn(inputs), (row, { reason }) => problemsByRow.set(row, reason), []);
  return inputs.map((before, row) => ({
    before,
    after: formatCell(column, row) ?? null,
    problem: problemsByRow.get(row),
  }));
}

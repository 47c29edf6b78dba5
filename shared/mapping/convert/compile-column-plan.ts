import { type Column, createEmptyColumn } from '#shared/model/batch.ts';
import { TEXT } from '#shared/model/logical-type.ts';
import { compileOmitMembersCast } from '#shared/values/omit-members.ts';
import type { Mapping, ColumnPlan } from '../mapping.ts';
import { matchesWildcard } from '../names.ts';
import { assembleStruct, buildStructType } from './assemble-struct.ts';
import { applyCast, type ColumnStep, compileColumnCast } from './cast-column.ts';
import { isTextTransform } from './element-casts.ts';
import type { ExtractedValues, RejecterFactory } from './extract.ts';
import { compileMemberTransforms, getTypeAfterMemberTransforms } from './transform-members.ts';
import {
  compileArrayReducer,
  compileTransform,
  type TransformStep,
  getTypeAfterTransform,
  getTypeAfterShape,
  SERIALIZED_TEXT,
} from './transforms.ts';

function compileOmission(
  { source, omittedPaths = [], omittedPatterns: patternFilter }: ColumnPlan,
  mapping: Mapping,
): ColumnStep {
  const matchesPatterns = (name: string) =>
    patternFilter!.patterns.some((pattern) => matchesWildcard(pattern, name)) &&
    !patternFilter!.exemptNames.includes(name);
  const isOmittedByPattern = patternFilter && ((name: string) => matchesPatterns(patternFilter.prefix + name));
  const omitCast = compileOmitMembersCast(omittedPaths, {
    splitsDottedKeys: mapping.source.document !== undefined,
    shouldOmit: isOmittedByPattern,
  });
  const { timezone } = mapping.writeSchema;
  // Members cannot be removed from text that is not valid JSON, so the row is rejected.
  const parseJson =
    source!.type.kind === 'string' ? compileColumnCast(TEXT, { kind: 'json' }, { timezone }) : undefined;
  return (column, rejectValue) => ({
    ...applyCast(parseJson?.(column, rejectValue) ?? column, omitCast, rejectValue),
    form: column.form,
  });
}

/**
 * Returns the steps in execution order: removal of skipped members, the transforms of members, the shape, each
 * transform, the shape of a split value, and the cast to the target type.
 */
function compileSteps(columnPlan: ColumnPlan, mapping: Mapping, isLabel: boolean): TransformStep[] {
  const { timezone } = mapping.writeSchema;
  const { source, parts, omittedPaths, shape, separator = ',', transforms, memberNames } = columnPlan;
  const { allowedLosses, textIsBase64, binaryIsUtf8, memberTransforms = [], reshapesResult, perElement } = columnPlan;
  const options = { timezone, allowedLosses, perElement };
  const steps: TransformStep[] = omittedPaths ? [compileOmission(columnPlan, mapping)] : [];
  let type = source?.type ?? (parts ? buildStructType(parts) : TEXT);
  steps.push(...memberTransforms.map((member) => compileMemberTransforms(member, options)));
  type = getTypeAfterMemberTransforms(type, memberTransforms);
  function addShapeStep(): void {
    if (shape) steps.push(compileArrayReducer(type, shape, separator, options));
    type = getTypeAfterShape(type, shape);
  }
  if (!reshapesResult || type.kind === 'array') addShapeStep();
  for (const transform of transforms) {
    if (type.kind === 'array' && isTextTransform(transform) && !perElement) {
      steps.push(compileColumnCast(type, SERIALIZED_TEXT, options));
      type = TEXT;
    }
    steps.push(compileTransform(type, transform, options));
    type = getTypeAfterTransform(type, transform);
  }
  if (reshapesResult) addShapeStep();
  const dropsUnknown = !mapping.readRequest.includesUnknownFields && type.kind !== 'map';
  const castOptions = {
    ...options,
    memberNames,
    dropsUnknownMembers: dropsUnknown,
    isPeriodLabel: isLabel,
    textIsBase64,
    binaryIsUtf8,
  };
  return [...steps, compileColumnCast(type, columnPlan.type, castOptions)];
}

/**
 * Compiles a function that builds one target column from the extracted source values. With the `label` option, a time
 * value only identifies a period.
 */
export function compileColumnPlan(
  columnPlan: ColumnPlan,
  mapping: Mapping,
  { label: isLabel = false } = {},
): (extracted: ExtractedValues, getRejecter: RejecterFactory) => Column {
  const { from, source, parts } = columnPlan;
  const { timezone } = mapping.writeSchema;
  const steps = compileSteps(columnPlan, mapping, isLabel);
  const operandCasts = columnPlan.operands.map((operand, index) =>
    compileColumnCast(operand.type, parts?.[index]!.type ?? SERIALIZED_TEXT, { timezone }),
  );

  function getInputColumn({ rowCount, columns }: ExtractedValues, operands: Column[]): Column {
    if (source) return columns.get(source)!;
    if (parts) return assembleStruct(parts.map((part, index) => ({ ...part, column: operands[index]! })));
    return createEmptyColumn(rowCount, 'text');
  }

  return (extracted, getRejecter) => {
    const rejectValue = getRejecter([from]);
    const operands = columnPlan.operands.map((operand, index) =>
      operandCasts[index]!(extracted.columns.get(operand)!, getRejecter(operand.path)),
    );
    return steps.reduce((column, step) => step(column, rejectValue, operands), getInputColumn(extracted, operands));
  };
}

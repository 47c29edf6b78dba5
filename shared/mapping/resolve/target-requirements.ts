import type { MappingRequirements, WriterInput } from '#shared/connectors/dialect.ts';
import type { ColumnPlan } from '../mapping.ts';
import { assignTargetPaths } from './assign-target-paths.ts';
import { findReferencedField } from './choose-key.ts';
import { classifyConversion } from './classify-conversion.ts';
import { createColumnPlan } from './create-column-plan.ts';
import { type FieldResolution, reportFinding } from './field-resolution.ts';
import type { MappingContext } from './mapping-context.ts';
import { createSourcelessResolution } from './match-entries.ts';

// Resolves the values that a target's settings require, such as a partition value or a part of an index pattern.

/** Adds a column for each of `constants` whose target field no other column writes. */
export function addConstantColumns(
  resolutions: FieldResolution[],
  constants: NonNullable<MappingRequirements['constants']>,
  context: MappingContext,
): FieldResolution[] {
  const { existingFields } = context;
  const result = [...resolutions];
  for (const { name, value } of constants) {
    const identity = existingFields.getIdentity([name]);
    if (result.some(({ role, path }) => role === 'column' && existingFields.getIdentity(path!) === identity)) continue;
    const constant = createSourcelessResolution({ to: name, transforms: [{ constant: value }] }, undefined, context);
    assignTargetPaths([constant], context);
    result.push(constant);
  }
  return result;
}

export function resolveWriterInput({ name, from, type, required }: WriterInput, context: MappingContext): ColumnPlan {
  const requirement = { type, required: required ? 'input' : undefined } as const;
  const resolution = findReferencedField(from, name, context);
  if (!resolution) return { from, transforms: [], operands: [], ...requirement };
  const columnPlan = createColumnPlan(resolution, context);
  const blocker = classifyConversion(columnPlan.type, type, context.timezone, undefined).find(
    ({ verdict }) => verdict === 'blocked',
  );
  if (blocker) reportFinding(resolution, 'blocked', blocker.code, blocker.params);
  return { ...columnPlan, ...requirement };
}

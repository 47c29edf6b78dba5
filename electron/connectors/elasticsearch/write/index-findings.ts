import { createLossFinding } from '#shared/model/accepted-losses.ts';
import { type Finding, createFinding } from '#shared/model/finding.ts';
import type { TargetSpec } from '#shared/model/job.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import type { PlannedIndex } from './altered-fields.ts';
import { isMergingMode } from './bulk-outcomes.ts';
import { findMetadataColumnIndex } from './document-encoder.ts';
import { formatNameList, isCoveredBy, listMappedFields, listWrittenFields } from './mapped-fields.ts';
import { reprocessesField } from './pipelines.ts';
import { checkWriteSchema } from './plan-checks.ts';
import { checkPrunedSource } from './pruned-source.ts';
import { findMappingConflicts } from './row-check.ts';
import { listUnsupportedFeatures } from './supported-features.ts';
import { checkSyntheticSource } from './synthetic-source.ts';

type Spec = TargetSpec<'elasticsearch'>;

function checkPipelines({ mode, pipeline }: Spec, writeSchema: WriteSchema, plannedIndex: PlannedIndex): Finding[] {
  const { name: index, mappings, settings, effects } = plannedIndex;
  const defaultPipeline = (settings['index.default_pipeline'] ?? '_none') as string;
  if (pipeline !== undefined && defaultPipeline !== '_none' && !effects.ids.includes(defaultPipeline))
    return [createLossFinding('es.plan.pipelineBypassed', { index, pipeline, defaultPipeline })];
  if (!isMergingMode(mode) || effects.ids.length === 0 || findMetadataColumnIndex(writeSchema, '_source') >= 0)
    return [];
  const writtenNames = new Set(listWrittenFields(writeSchema).map(({ name }) => name));
  const reprocessed = listMappedFields(mappings.properties)
    .map(({ name }) => name)
    .filter((name) => !isCoveredBy(writtenNames, name) && reprocessesField(effects, name));
  if (reprocessed.length === 0) return [];
  const params = { index, mode, pipelines: effects.ids.join(', '), fields: formatNameList(reprocessed) };
  return [createLossFinding('es.plan.pipelineReprocesses', params)];
}

function checkIndex(
  spec: Spec,
  writeSchema: WriteSchema,
  plannedIndex: PlannedIndex,
  isDataStream: boolean,
): Finding[] {
  const { name: index } = plannedIndex;
  const findings = checkWriteSchema({ ...spec, index }, writeSchema, plannedIndex, isDataStream);
  const features = listUnsupportedFeatures(spec.mode, writeSchema, plannedIndex);
  if (features.length > 0)
    findings.push(createLossFinding('es.plan.unsupportedFeatures', { index, features: formatNameList(features) }));
  if (spec.mode === 'delete') return findings;

  findings.push(...checkPipelines(spec, writeSchema, plannedIndex));
  for (const { field, params } of findMappingConflicts(writeSchema, plannedIndex))
    findings.push({ ...createFinding('warning', 'es.plan.mappingConflict', { ...params, index }), field: field.from });
  findings.push(...checkSyntheticSource(writeSchema, plannedIndex), ...checkPrunedSource(writeSchema, plannedIndex));
  return findings;
}

/** Checks the job against each index that it may write to. Indices with an equal finding are reported together. */
export function checkTargetIndices(
  spec: Spec,
  writeSchema: WriteSchema,
  indices: PlannedIndex[],
  isDataStream: boolean,
): Finding[] {
  const findings = indices.flatMap((plannedIndex) => checkIndex(spec, writeSchema, plannedIndex, isDataStream));
  const groups = Map.groupBy(findings, ({ message }) =>
    JSON.stringify([message.code, { ...message.params, index: '' }]),
  );
  return [...groups.values()].map((group) => {
    const { message, ...attributes } = group[0]!;
    const index = formatNameList([
      ...new Set(group.map((groupFinding) => groupFinding.message.params!.index as string)),
    ]);
    return { ...attributes, message: { ...message, params: { ...message.params, index } } };
  });
}

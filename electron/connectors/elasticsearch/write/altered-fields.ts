import { getFieldMapping } from '#shared/connectors/elasticsearch/field-types.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import type { WritePlan } from '#electron/connectors/api/connector.ts';
import { type IndexBody, hasSyntheticSource } from '../index-info.ts';
import { findMetadataColumnIndex } from './document-encoder.ts';
import { listWrittenFields, areNamesOverlapping, type WrittenField } from './mapped-fields.ts';
import type { PipelineEffects } from './pipelines.ts';
import { isExcludedFromSource } from './unstored-fields.ts';

export interface PlannedIndex extends IndexBody {
  name: string;
  effects: PipelineEffects;
}

export const prunesSource = ({ mappings: { _source: { enabled, includes, excludes } = {} } }: IndexBody): boolean =>
  enabled === false || Boolean(includes?.length || excludes?.length);

/**
 * Returns whether a synthetic `_source` returns the field unchanged. A synthetic `_source` sorts arrays, and rounds
 * fractions and times.
 */
function isPreservedBySyntheticSource({ field: { type } }: WrittenField): boolean {
  return (
    ['integer', 'boolean'].includes(type.kind) ||
    (getFieldMapping(type)?.type === 'keyword' && type.kind === 'string' && !getFieldMapping(type)?.normalizer)
  );
}

function altersField(index: PlannedIndex, writtenField: WrittenField): boolean {
  const { mappings, settings, effects } = index;
  if (effects.changedFields.some((name) => areNamesOverlapping(name, writtenField.name))) return true;
  if (hasSyntheticSource(mappings, settings) && !isPreservedBySyntheticSource(writtenField)) return true;
  // A rule may also match members inside a map or a JSON value.
  const hasDynamicMembers = writtenField.type.kind === 'map' || writtenField.type.kind === 'json';
  return isExcludedFromSource(mappings, writtenField.name) || (hasDynamicMembers && prunesSource(index));
}

/** Determines which fields the indices change or do not return, so that checks still compare all other fields. */
export function findAlteredFields(
  writeSchema: WriteSchema,
  indices: PlannedIndex[],
): Pick<WritePlan, 'altersRecords' | 'uncomparableFields'> {
  if (indices.some(({ effects, mappings }) => effects.isOpaque || mappings._source?.enabled === false))
    return { altersRecords: true };
  const alteringIndices = indices.filter(
    (index) =>
      index.effects.changedFields.length > 0 ||
      prunesSource(index) ||
      hasSyntheticSource(index.mappings, index.settings),
  );
  if (alteringIndices.length === 0) return {};
  const isAltered = (writtenField: WrittenField) => alteringIndices.some((index) => altersField(index, writtenField));
  const columns = listWrittenFields(writeSchema).flatMap((writtenField) =>
    isAltered(writtenField) ? writtenField.column : [],
  );
  const documentColumn = findMetadataColumnIndex(writeSchema, '_source');
  return { uncomparableFields: [...new Set(documentColumn < 0 ? columns : [...columns, documentColumn])] };
}

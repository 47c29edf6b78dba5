import { createLossFinding } from '#shared/model/accepted-losses.ts';
import { type Finding, createFinding } from '#shared/model/finding.ts';
import { type LogicalType, getSingleValueType } from '#shared/model/logical-type.ts';
import { formatPath } from '#shared/model/path.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import { type IndexBody, hasSyntheticSource } from '../index-info.ts';
import { findMapping, formatNameList } from './mapped-fields.ts';

type NamedIndex = IndexBody & { name: string };

/** The field types for which the server preserves the order of an array. */
const ORDERED_TYPES = ['dense_vector', 'knn_vector', 'nested', 'geo_point'];

/** Returns the `synthetic_source_keep` that applies to the field `name`: `all`, `arrays` or `none`. */
export function getSyntheticSourceKeep(body: IndexBody, name: string): unknown {
  const { mappings, settings } = body;
  if (name === '')
    return settings['index.mapping.synthetic_source_keep'] ?? (settings['index.mode'] === 'logsdb' ? 'arrays' : 'none');
  const mapping = findMapping(mappings.properties, name);
  const inherited = getSyntheticSourceKeep(body, name.slice(0, Math.max(0, name.lastIndexOf('.'))));
  return inherited === 'all' || mapping?.enabled === false ? 'all' : (mapping?.synthetic_source_keep ?? inherited);
}

export const reordersArray = (body: IndexBody, name: string): boolean =>
  getSyntheticSourceKeep(body, name) === 'none' &&
  !ORDERED_TYPES.includes(findMapping(body.mappings.properties, name)?.type ?? '');

/** Returns the names of the arrays and decimals in a field of `declaredType` that the index would return changed. */
function listLossyNames(body: IndexBody, name: string, declaredType: LogicalType): string[] {
  const type = getSingleValueType(declaredType);
  if (type.kind === 'decimal') return getSyntheticSourceKeep(body, name) === 'all' ? [] : [name];
  if (type.kind === 'struct')
    return type.members.flatMap((member) => listLossyNames(body, `${name}.${member.name}`, member.type));
  if (type.kind !== 'array' || getSyntheticSourceKeep(body, name) !== 'none') return [];
  return reordersArray(body, name) ? [name] : listLossyNames(body, name, type.element);
}

/** Blocks a write of arrays or decimals that an index with synthetic `_source` would return changed. */
export function checkSyntheticSource({ fields, acceptedLosses }: WriteSchema, body: NamedIndex): Finding[] {
  if (!hasSyntheticSource(body.mappings, body.settings)) return [];
  const names = fields.flatMap(({ path, type, metadata }) =>
    metadata ? [] : listLossyNames(body, formatPath(path), type),
  );
  const index = body.name;
  const code = 'es.plan.syntheticSourceLoss';
  if (names.length > 0) return [createLossFinding(code, { index, fields: formatNameList(names) })];
  return acceptedLosses?.includes(code) ? [] : [createFinding('note', 'es.plan.syntheticSource', { index })];
}

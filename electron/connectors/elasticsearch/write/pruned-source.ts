import { getFieldMapping } from '#shared/connectors/elasticsearch/field-types.ts';
import { createLossFinding } from '#shared/model/accepted-losses.ts';
import type { Finding } from '#shared/model/finding.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import type { IndexBody, Mappings } from '../index-info.ts';
import { hasExactCopy } from '../read/external-fields.ts';
import { prunesSource } from './altered-fields.ts';
import { findMetadataColumnIndex } from './document-encoder.ts';
import { formatNameList, listMappedFields, listWrittenFields, type WrittenField } from './mapped-fields.ts';
import { isExcludedFromSource } from './unstored-fields.ts';

/** Returns whether a rule in `_source.excludes` can match a member of the map or JSON value `name`. */
function mayExcludeMember({ _source }: Mappings, name: string): boolean {
  return (_source?.excludes ?? []).some(
    (rule) => rule.startsWith(`${name}.`) || (rule.includes('*') && `${name}.`.startsWith(rule.split('*')[0]!)),
  );
}

/** Blocks a write of values that the index stores neither in `_source` nor in an exact stored field or doc values. */
export function checkPrunedSource(writeSchema: WriteSchema, body: IndexBody & { name: string }): Finding[] {
  if (!prunesSource(body)) return [];
  const { mappings, name: index } = body;
  const mappedFields = new Map(listMappedFields(mappings.properties).map((field) => [field.name, field]));
  const isUnrecoverable = ({ name, type }: WrittenField) => {
    if (!isExcludedFromSource(mappings, name))
      return ['map', 'json'].includes(type.kind) && mayExcludeMember(mappings, name);
    const { mapping = getFieldMapping(type) ?? {}, parents = [] } = mappedFields.get(name) ?? {};
    const isInNested = parents.some((parent) => parent.type === 'nested');
    return mapping.type !== 'constant_keyword' && !hasExactCopy({ mapping, isInNested });
  };
  const names = listWrittenFields(writeSchema)
    .filter(isUnrecoverable)
    .map(({ name }) => name);
  if (findMetadataColumnIndex(writeSchema, '_source') >= 0) names.push('_source');
  const params = { index, rule: JSON.stringify(mappings._source), fields: formatNameList(names) };
  return names.length > 0 ? [createLossFinding('es.plan.prunedSource', params)] : [];
}

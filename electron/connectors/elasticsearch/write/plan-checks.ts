import { getFieldMapping } from '#shared/connectors/elasticsearch/field-types.ts';
import type { Message } from '#shared/i18n/message.ts';
import type { Finding } from '#shared/model/finding.ts';
import type { TargetSpec } from '#shared/model/job.ts';
import { getInnermostElementType, type LogicalType } from '#shared/model/logical-type.ts';
import { formatPath } from '#shared/model/path.ts';
import type { WriteSchema, TargetField } from '#shared/model/write-schema.ts';
import type { IndexBody, Settings } from '../index-info.ts';
import { findMetadataColumnIndex } from './document-encoder.ts';
import type { ExistingTarget } from './inspect-target.ts';
import { getOverwrittenNames, isCoveredBy } from './mapped-fields.ts';
import { getPipelineIds } from './pipelines.ts';
import { listUnstoredFields } from './unstored-fields.ts';

type Spec = TargetSpec<'elasticsearch'>;

export const ROLLOVER_SETTINGS = [
  'index.lifecycle.rollover_alias',
  'index.plugins.index_state_management.rollover_alias',
  'index.opendistro.index_state_management.rollover_alias',
];
const WRITE_BLOCKS = ['index.blocks.write', 'index.blocks.read_only', 'index.blocks.read_only_allow_delete'];

export const runsPipeline = (spec: Spec, settings: Settings): boolean => getPipelineIds(spec, settings).length > 0;

export const isWriteBlocked = (settings: Settings): boolean => WRITE_BLOCKS.some((block) => settings[block] === 'true');

export function checkDataStreamMode({ mode, index }: Spec): Message[] {
  return mode === 'append' || mode === 'create' ? [] : [{ code: 'es.plan.streamMode', params: { index, mode } }];
}

/** Returns the reasons why `spec.mode` is not supported on an existing target. */
export function listModeBlockers(
  spec: Spec,
  { name: index, kind, indices, writeIndex, aliases, settings }: ExistingTarget,
): Message[] {
  const { mode } = spec;
  const params = { index, mode };
  if (isWriteBlocked(settings)) return [{ code: 'es.plan.readOnly', params }];
  if (kind === 'stream') return checkDataStreamMode(spec);
  if (writeIndex === undefined) return [{ code: 'es.plan.noWriteIndex', params }];
  if (indices.length > 1 && mode !== 'append' && mode !== 'create') return [{ code: 'es.plan.aliasMode', params }];
  if (mode !== 'replace') return [];
  // The server can roll over only an index whose name ends in a number.
  if (kind === 'alias' && ROLLOVER_SETTINGS.some((name) => settings[name] === index))
    return [{ code: 'es.plan.rolloverAlias', params }];
  return aliases[index]?.filter ? [{ code: 'es.plan.filteredAlias', params }] : [];
}

function containsDecimal(type: LogicalType): boolean {
  const element = getInnermostElementType(type);
  if (element.kind === 'map') return containsDecimal(element.value);
  if (element.kind === 'struct') return element.members.some((member) => containsDecimal(member.type));
  return element.kind === 'decimal';
}

export function checkTargetField({ from: field, path, type, exists, analyzer }: TargetField, spec: Spec): Finding[] {
  const name = formatPath(path);
  const native = getFieldMapping(type);
  const findings: Finding[] = [];
  const addFinding = (severity: Finding['severity'], code: Message['code']) =>
    findings.push({ severity, field, message: { code, params: { field: name } } });
  if (spec.mode === 'delete') return findings;
  if (containsDecimal(type)) {
    addFinding('note', 'es.plan.decimal');
    if (spec.mode === 'update' || spec.mode === 'upsert' || spec.pipeline) addFinding('note', 'es.plan.decimalAsText');
  }
  if (!exists && native?.type === 'flattened' && getInnermostElementType(type).kind === 'map')
    addFinding('note', 'es.plan.map');
  if (analyzer && exists && analyzer !== native?.analyzer) addFinding('warning', 'es.plan.analyzerKept');
  else if (analyzer && !/text$|^search_as_you_type$|^completion$/.test(native?.type ?? ''))
    addFinding('blocked', 'es.plan.analyzerNeedsText');
  return findings;
}

/** An update reindexes a document from its `_source` and the sent values, so it erases every other field. */
function listFieldsErasedByUpdate(writeSchema: WriteSchema, { mappings }: IndexBody): string[] {
  if (mappings._source?.enabled === false) return [];
  const overwrittenNames = getOverwrittenNames(writeSchema);
  return listUnstoredFields(mappings).filter((name) => !isCoveredBy(overwrittenNames, name));
}

/** Returns a blocker for each job option that the server would reject or would apply with a different meaning. */
export function checkWriteSchema(
  spec: Spec,
  writeSchema: WriteSchema,
  base: IndexBody,
  isDataStream: boolean,
): Finding[] {
  const { mode, index } = spec;
  const hasMetadataField = (name: string) => findMetadataColumnIndex(writeSchema, name) >= 0;
  const isUpdate = mode === 'update' || mode === 'upsert';
  const blockers: Message[] = [];
  const addBlocker = (code: Message['code']) => blockers.push({ code, params: { index, mode } });
  if ((spec.version || hasMetadataField('_version')) && (isUpdate || mode === 'create' || isDataStream))
    addBlocker('es.plan.versionMode');
  if (spec.pipeline && (isUpdate || mode === 'delete')) addBlocker('es.plan.pipelineMode');
  const isRouted =
    spec.routing !== undefined || hasMetadataField('_routing') || base.aliases[index]?.index_routing !== undefined;
  if (base.mappings._routing?.required && !isRouted) addBlocker('es.plan.needsRouting');
  if (isUpdate && base.mappings._source?.enabled === false) addBlocker('es.plan.updateNeedsSource');
  const erased = isUpdate && !hasMetadataField('_source') ? listFieldsErasedByUpdate(writeSchema, base).join(', ') : '';
  if (erased) blockers.push({ code: 'es.plan.updateErases', params: { index, mode, fields: erased } });
  if (hasMetadataField('_source') && writeSchema.fields.some(({ path }) => path.length > 1))
    addBlocker('es.plan.dottedBesideDocument');
  const hasTimestamp = hasMetadataField('_source') || writeSchema.tree.some(({ name }) => name === '@timestamp');
  if (isDataStream && !hasTimestamp && !runsPipeline(spec, base.settings)) addBlocker('es.plan.needsTimestamp');
  return blockers.map((message) => ({ severity: 'blocked', message }));
}

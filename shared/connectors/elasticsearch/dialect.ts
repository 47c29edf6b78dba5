import { createLossFinding } from '#shared/model/accepted-losses.ts';
import type { Finding } from '#shared/model/finding.ts';
import { type TargetSpec, WRITE_MODES } from '#shared/model/job.ts';
import { type LogicalType, TEXT } from '#shared/model/logical-type.ts';
import { formatPath } from '#shared/model/path.ts';
import { checkTimeFormat } from '#shared/values/time-format.ts';
import type { MappingRequirements, Dialect, WriterInput } from '../dialect.ts';
import { coercesEqually, fitType, parseType, proposeType, storesSourceJson } from './choose-type.ts';
import { getFieldMapping, toLogicalType } from './field-types.ts';
import { checkIndexName, replacePatternPlaceholders, listPlaceholders } from './index-pattern.ts';
import { checkQuery } from './query.ts';

const VERSION = toLogicalType({ type: 'long' });
const KEYWORD = toLogicalType({ type: 'keyword' });

/** The server reserves these top-level field names. */
const RESERVED_NAMES = new Set(
  '_id _index _routing _type _version _source _uid _parent _all _field_names _ignored _ignored_source _seq_no _primary_term _doc_count _tier _nested_path _feature _data_stream_timestamp'.split(
    ' ',
  ),
);

/** Splits `name` at dots, which denote object nesting, and drops blank segments. */
function splitFieldName(name: string): string[] {
  const segments = name.split('.').filter((segment) => segment.trim() !== '');
  return segments.length > 0 ? segments : ['field'];
}

function getMappingRequirements({ index, routing, version }: TargetSpec<'elasticsearch'>): MappingRequirements {
  const inputs = new Map<string, WriterInput>();
  const findings: Finding[] = [];
  const nameError = checkIndexName(replacePatternPlaceholders(index, 'x'), index);
  if (nameError) findings.push({ severity: 'blocked', message: nameError });
  for (const { text, field, format } of listPlaceholders(index)) {
    const problem = format === undefined ? undefined : checkTimeFormat(format);
    if (problem) findings.push({ severity: 'blocked', message: problem });
    else if (format?.includes('Y') && !format.includes('w')) {
      findings.push({
        ...createLossFinding('es.index.weekYear', { format }),
        fix: {
          label: { code: 'es.fix.calendarYear' },
          setting: { path: ['to', 'index'], value: index.replace(format, () => format.replaceAll('Y', 'y')) },
        },
      });
    }
    const type: LogicalType = format === undefined || problem ? TEXT : { kind: 'timestamp', formats: [format] };
    inputs.set(text, { name: text, from: field, type, required: true });
  }
  if (routing) inputs.set('_routing', { name: '_routing', from: routing, type: TEXT, required: false });
  if (version) inputs.set('_version', { name: '_version', from: version, type: VERSION, required: true });
  return { inputs: [...inputs.values()], findings };
}

export const elasticsearchDialect: Dialect<'elasticsearch'> = {
  store: 'elasticsearch',
  label: 'Elasticsearch',
  capabilities: {
    modes: WRITE_MODES,
    idStrategy: 'optional',
    storesKeyAsField: true,
    supportsNestedPaths: true,
    hasImplicitArrays: true,
    fieldOptions: ['nulls', 'analyzer'],
    queryLanguage: 'lucene',
  },
  metadata: {
    _id: 'key',
    _routing: KEYWORD,
    _version: VERSION,
    _source: toLogicalType({ type: 'object' }),
  },
  typeNames: [
    ...['keyword', 'text', 'long', 'integer', 'short', 'byte', 'unsigned_long', 'double', 'float', 'half_float'],
    ...['scaled_float', 'boolean', 'date', 'date_nanos', 'binary', 'ip', 'geo_point', 'geo_shape', 'object'],
    ...['nested', 'flattened', 'wildcard', 'completion'],
  ],
  alternativeTypes: {
    nested: 'nested',
    // The sub-field keeps exact filters, sorting and aggregations.
    searchableText: {
      type: '{"type":"text","fields":{"keyword":{"type":"keyword","ignore_above":256}}}',
      nativeName: 'text',
      replacedName: 'keyword',
    },
  },

  shouldFlatten: () => false,
  proposePath(source) {
    const [first = '', ...otherSegments] = source.flatMap(splitFieldName);
    return [RESERVED_NAMES.has(first) ? `doc${first}` : first, ...otherSegments];
  },
  proposeMemberName: (name) => splitFieldName(name).join('.'),
  parsePath: (text) => text.split('.'),
  checkPath(path) {
    const params = { name: formatPath(path) };
    if (params.name.split('.').some((segment) => segment.trim() === '')) return { code: 'es.name.blank', params };
    return RESERVED_NAMES.has(path[0]!) ? { code: 'es.name.reserved', params } : undefined;
  },
  foldName: (name) => name,

  proposeType,
  parseType,
  fitType,
  coercesEqually,
  storesSourceJson,
  listSubFields: (type) => Object.keys(getFieldMapping(type)?.fields ?? {}),
  getMappingRequirements,
  checkSource: ({ query }) => checkQuery(query),
};

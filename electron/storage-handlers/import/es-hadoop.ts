import { HIT_FIELD } from '#shared/connectors/elasticsearch/field-types.ts';
import { parseHiveType } from '#shared/connectors/hive/types.ts';
import { matchesWildcard } from '#shared/mapping/names.ts';
import type { FieldEntry, WriteMode } from '#shared/model/job.ts';
import { LIMITS } from '#shared/model/limits.ts';
import type { ColumnDefinition } from '../parse/statement.ts';
import { listAliasedMembers, parseAliases } from './es-hadoop-aliases.ts';
import { parseResource, type Resource, type ScriptResources } from './es-hadoop-resources.ts';
import { UNSUPPORTED_WRITE_SETTINGS } from './es-hadoop-settings.ts';
import {
  type HandlerImporter,
  type HandlerTable,
  parseList,
  type HandlerSettings,
  stripCredentials,
} from './handler-table.ts';

const MODES: Record<string, WriteMode> = {
  index: 'append',
  create: 'create',
  update: 'update',
  upsert: 'upsert',
  delete: 'delete',
};
const ALIASES_PROPERTY = 'es.mapping.names';
const TIME_FIELD = '@timestamp';
const METADATA_FIELDS = ['_id', '_index', '_type', '_score', '_routing', '_version'];

function buildNodeUrl(settings: HandlerSettings, node: string): string {
  const [, scheme, host, port, path = ''] = /^(?:(https?):\/\/)?(\[.*\]|[^:/]*)(?::([^/]*))?(.*)$/is.exec(
    stripCredentials(node),
  )!;
  const [defaultPort, isSecure] = [
    settings.consumeValue('elasticsearch', 'es.port') ?? '9200',
    settings.consumeFlag('elasticsearch', 'es.net.ssl'),
  ];
  const prefix = `${path}/${settings.consumeValue('elasticsearch', 'es.nodes.path.prefix') ?? ''}`
    .split('/')
    .filter(Boolean);
  return [`${scheme?.toLowerCase() ?? (isSecure ? 'https' : 'http')}://${host}:${port ?? defaultPort}`, ...prefix].join(
    '/',
  );
}

function buildServerUrl(settings: HandlerSettings): string {
  const nodes = parseList(stripCredentials(settings.consumeValue('elasticsearch', 'es.nodes', 'es.host') ?? ''));
  const urls = (nodes.length > 0 ? nodes.slice(0, LIMITS.nodes) : ['localhost']).map((node) =>
    buildNodeUrl(settings, node),
  );
  return [...new Set(urls)].join();
}

/**
 * Returns the resource in `property` or else `es.resource`, and the `unsupported` entries for one that is missing or has
 * more than an index and a type.
 */
function consumeResource(
  settings: HandlerSettings,
  property: string,
  resources: ScriptResources,
): Resource & { unsupported: string[] } {
  const resource = parseResource(settings.consumeValue('index', property, 'es.resource'));
  const { index, type } = resource;
  if (/[/?]/.test(type.replace(/\{[^}]*\}/g, '')))
    return { index, type: '', unsupported: settings.markUnsupported(property, 'es.resource') };
  if (!/^(_?doc)?$/.test(type) && !resources.hasSeveralTypes(resource))
    settings.addFinding(`${index}/${type}`, 'used', 'script.type-omitted');
  return { ...resource, unsupported: [] };
}

/** Returns the index and the query that select the documents of the table's resource. */
function importSelection(
  settings: HandlerSettings,
  resources: ScriptResources,
): { index: string; query?: string; unsupported: string[] } {
  const resource = consumeResource(settings, 'es.resource.read', resources);
  const { query, unsupported } = importQuery(settings);
  unsupported.push(...resource.unsupported);
  const typeIndices = resources.findTypeIndices(resource);
  const index = (typeIndices ?? resource.index).replace(/(?<!\$)\{[^}]*\}/g, '*');
  if (typeIndices !== undefined || !resource.type || !resources.hasSeveralTypes(resource))
    return { index, query, unsupported };
  if (/^[?{]/.test(query ?? '') || /(?<!\$)\{/.test(resource.type))
    return {
      index,
      query,
      unsupported: [...unsupported, ...settings.markUnsupported('es.resource.read', 'es.resource')],
    };
  const typeQuery = `_type:(${resource.type.replace(/[^,]+/g, '"$&"').replaceAll(',', ' OR ')})`;
  return { index, query: query === undefined ? typeQuery : `(${query}) AND ${typeQuery}`, unsupported };
}

/** Returns the job's `query`, and the names of the document filter settings that a job cannot express. */
function importQuery(settings: HandlerSettings): { query?: string; unsupported: string[] } {
  const query = settings.consumeValue('query', 'es.query');
  const isFile = query !== undefined && !/^[?{]/.test(query);
  const hasOptions =
    query?.startsWith('?') &&
    [...new URLSearchParams(query).keys()].some((name) => !['q', 'df', 'default_operator'].includes(name));
  const hasScrollLimit = settings.getValue('es.scroll.limit')?.startsWith('-') === false;
  const unsupported = settings.markUnsupported(
    'es.read.field.include',
    'es.read.field.exclude',
    'es.read.source.filter',
    ...(isFile || hasOptions ? ['es.query'] : []),
    ...(settings.getValue('es.read.shard.preference')?.includes('_shards') ? ['es.read.shard.preference'] : []),
    ...(hasScrollLimit ? ['es.scroll.limit'] : []),
  );
  if (isFile) return { unsupported };
  const isPlainText = query?.startsWith('?q=') && !/[&%+]/.test(query);
  return { query: isPlainText ? query!.slice(3) : query, unsupported };
}

function importSource(
  columns: ColumnDefinition[],
  settings: HandlerSettings,
  connection: string,
  resources: ScriptResources,
): ReturnType<HandlerTable['buildSource']> {
  // ES-Hadoop ignores the misspelled `es.mapping.name` and returns NULL for its columns, so applying those aliases can
  // only add values.
  const aliases = parseAliases(
    settings,
    columns,
    settings.consumeValue('fields', ALIASES_PROPERTY) ? ALIASES_PROPERTY : 'es.mapping.name',
  );
  const hasMetadata = settings.consumeFlag('fields', 'es.read.metadata');
  const metadataField = settings.consumeValue('fields', 'es.read.metadata.field') ?? '_metadata';
  const metadataPrefix = `${metadataField}.`;
  const documentColumn = settings.consumeFlag('_source', 'es.output.json')
    ? columns.find(({ type }) => type === 'STRING')
    : undefined;
  const { index, query, unsupported } = importSelection(settings, resources);
  const isMetadataColumn = ({ name }: ColumnDefinition) =>
    hasMetadata && (aliases.get(name.toLowerCase()) ?? name.toLowerCase()) === metadataField;
  if (columns.some(isMetadataColumn) && /^(true|yes|on|1)$/i.test(settings.getValue('es.read.metadata.version') ?? ''))
    unsupported.push(...settings.markUnsupported('es.read.metadata.version'));

  function listFieldEntries(column: ColumnDefinition): FieldEntry[] {
    if (isMetadataColumn(column)) return [{ from: HIT_FIELD }];
    const name = column.name.toLowerCase();
    const alias = aliases.get(name);
    let from = column === documentColumn ? '_source' : (alias ?? column.name);
    const isMetadata = from.startsWith(metadataPrefix) || METADATA_FIELDS.includes(from);
    if (isMetadata && !(hasMetadata && from.startsWith(metadataPrefix)))
      settings.addFinding(column.name, 'misspelt', 'script.null-metadata', { field: from });
    else if (from === column.name && from !== name)
      settings.addFinding(column.name, 'misspelt', 'script.null-capitals', { name });
    else if (alias === undefined && aliases.size > 0 && name.includes('_') && column !== documentColumn)
      settings.addFinding(column.name, 'used', 'script.not-in-mapping');
    if (from.startsWith(metadataPrefix)) from = from.slice(metadataPrefix.length);
    const members = listAliasedMembers(parseHiveType(column.type)!, name, from, aliases);
    return [{ from }, ...members.map(([hivePath, field]) => ({ from: field, to: hivePath.split('.').at(-1) }))];
  }
  return { from: { store: 'elasticsearch', connection, index, query }, listFieldEntries, unsupported };
}

/**
 * Returns the field entries for writing `columns`. With `isJsonInput`, a column contains the whole document as JSON.
 */
function listWrittenFields(
  columns: ColumnDefinition[],
  settings: HandlerSettings,
  aliases: Map<string, string>,
  isJsonInput: boolean,
): FieldEntry[] {
  const includePatterns = parseList(settings.consumeValue('fields', 'es.mapping.include'));
  const excludePatterns = parseList(settings.consumeValue('fields', 'es.mapping.exclude'));
  return columns.flatMap((column): FieldEntry[] => {
    const from = column.name.toLowerCase();
    const to = isJsonInput ? '_source' : (aliases.get(from) ?? from).replace(/^_metadata\./, '');
    const matchesColumn = (pattern: string) => matchesWildcard(pattern, from) || matchesWildcard(pattern, to);
    if (excludePatterns.some(matchesColumn) || (includePatterns.length > 0 && !includePatterns.some(matchesColumn)))
      return [{ from, skip: true }];
    const members = listAliasedMembers(parseHiveType(column.type)!, from, to, aliases);
    // The handler sends no mapping, so the server detects a date in this text.
    const typeOption = to === TIME_FIELD && column.type === 'STRING' ? { to, type: 'date' } : {};
    return [
      { from, ...(to !== from && { to }), ...typeOption },
      ...members.map(([hivePath, field]) => ({ from: hivePath, to: field })),
    ];
  });
}

/**
 * Returns the field filters with a pattern that may select members of a column. `listWrittenFields` skips only whole
 * columns.
 */
function listMemberFilters(
  columns: ColumnDefinition[],
  settings: HandlerSettings,
  aliases: Map<string, string>,
): string[] {
  const nestedNames = columns
    .filter(({ type }) => /STRUCT<|MAP</.test(type))
    .flatMap(({ name }) => [name.toLowerCase(), aliases.get(name.toLowerCase()) ?? []].flat());
  const maySelectMembers = (pattern: string, name: string) =>
    !matchesWildcard(pattern, name) &&
    (pattern.startsWith(`${name}.`) || (pattern.includes('*') && name.startsWith(pattern.split('*')[0]!)));
  return ['es.mapping.include', 'es.mapping.exclude'].filter((property) =>
    parseList(settings.getValue(property)).some((pattern) =>
      nestedNames.some((name) => maySelectMembers(pattern, name)),
    ),
  );
}

function importTarget(
  columns: ColumnDefinition[],
  settings: HandlerSettings,
  connection: string,
  resources: ScriptResources,
): ReturnType<HandlerTable['buildTarget']> {
  const aliases = parseAliases(
    settings,
    columns,
    settings.consumeValue('fields', ALIASES_PROPERTY) ? ALIASES_PROPERTY : '',
  );
  const documentColumnName = settings.consumeFlag('_source', 'es.input.json')
    ? columns[0]!.name.toLowerCase()
    : undefined;
  const unsupported = settings.markUnsupported(...UNSUPPORTED_WRITE_SETTINGS);
  const getColumnName = (field: string) =>
    [...aliases].find(([, alias]) => alias === field)?.[0] ?? field.toLowerCase();
  const getSourceField = (name: string) =>
    documentColumnName === undefined ? getColumnName(name) : `${documentColumnName}.${name}`;
  const consumeFieldSetting = (jobKey: string, property: string) => {
    const name = settings.consumeValue(jobKey, property);
    if (name?.startsWith('<')) unsupported.push(...settings.markUnsupported(property));
    return name === undefined || name.startsWith('<') ? undefined : getSourceField(name);
  };
  const [id, join] = [consumeFieldSetting('key', 'es.mapping.id'), consumeFieldSetting('routing', 'es.mapping.join')];
  const mode = MODES[settings.consumeValue('mode', 'es.write.operation')?.toLowerCase() ?? 'index'];
  if (!mode) unsupported.push(...settings.markUnsupported('es.write.operation'));
  if (!/^external(_gt)?$/i.test(settings.consumeValue('version', 'es.mapping.version.type') ?? 'external'))
    unsupported.push(...settings.markUnsupported('es.mapping.version.type'));
  const fields = listWrittenFields(columns, settings, aliases, documentColumnName !== undefined);
  unsupported.push(...settings.markUnsupported(...listMemberFilters(columns, settings, aliases)));
  const resource = consumeResource(settings, 'es.resource.write', resources);
  unsupported.push(...resource.unsupported);
  const hasOwnIndex = resource.type !== '' && resources.hasSeveralTypes(resource);
  const indexPattern = hasOwnIndex ? resources.assignTypeIndex(resource) : resource.index;
  if (hasOwnIndex)
    settings.addFinding(`${resource.index}/${resource.type}`, 'used', 'script.type-index', { index: indexPattern });
  // The server reads text without an offset as UTC. Time columns and index patterns use the Hive server's zone instead.
  const parsesOnlyText =
    fields.some(({ type }) => type === 'date') &&
    !indexPattern.includes('|') &&
    !columns.some(({ type }) => type.includes('TIMESTAMP'));
  const index = indexPattern.replace(
    /(?<!\$)\{([^|:}]*)[|:]?([^}]*)\}/g,
    (_, name: string, format: string) => `{${getSourceField(name.trim())}${format && '|'}${format}}`,
  );
  const routing = consumeFieldSetting('routing', 'es.mapping.routing') ?? (join && `${join}.parent`);
  const [version, pipeline] = [
    consumeFieldSetting('version', 'es.mapping.version'),
    settings.consumeValue('pipeline', 'es.ingest.pipeline'),
  ];
  return {
    to: { store: 'elasticsearch', connection, index, mode: mode ?? 'append', routing, version, pipeline },
    key: id === undefined ? undefined : [id],
    timezone: parsesOnlyText ? 'UTC' : undefined,
    unsupported,
    // The handler writes every NULL and matches names exactly.
    rules: [{ match: '*', names: 'keep', nulls: 'write' }],
    fields,
  };
}

export const importEsHadoopTable: HandlerImporter = ({ columns }, settings, address, resources) => {
  const connection = address ?? buildServerUrl(settings);
  if (settings.getValue('es.mapping.name')) settings.addFinding('es.mapping.name', 'misspelt', 'script.mapping-name');
  for (const setting of ['refresh_interval', 'number_of_replicas', 'number_of_shards']) {
    if (settings.getValue(`es.index.${setting}`))
      settings.addFinding(`es.index.${setting}`, 'misspelt', 'script.index-setting', { setting });
  }

  return {
    buildSource: () => importSource(columns, settings, connection, resources),
    buildTarget: () => importTarget(columns, settings, connection, resources),
  };
};

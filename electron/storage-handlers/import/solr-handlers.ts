import { parseHiveType } from '#shared/connectors/hive/types.ts';
import type { FieldEntry } from '#shared/model/job.ts';
import { getInnermostElementType } from '#shared/model/logical-type.ts';
import type { ColumnDefinition } from '../parse/statement.ts';
import {
  type HandlerImporter,
  type HandlerTable,
  type KnownSettings,
  parseList,
  prefixNames,
  stripCredentials,
} from './handler-table.ts';

export const SOLR_SETTINGS: KnownSettings = {
  reasons: {
    'script.blocks': ['fusion.*'],
    'script.exact-anyway': ['field.delim', 'line.delim', 'collection.delim', 'mapkey.delim'],
    'script.other-direction': [...prefixNames('solr.', 'column.mapping collection query'), 'enable.field.mapping'],
    'script.address-given': prefixNames('solr.', 'url server.url zkhost'),
    'script.self-tuning': [...prefixNames('solr.buffer.', 'input.rows output.rows'), 'lww.commit.on.close'],
    'script.login': prefixNames('lww.jaas.', 'file appname'),
  },
};

interface CollectionSettings {
  connection: string;
  collection: string;
  query?: string;
  unsupported: string[];
}

function createSolrTable(
  { connection, collection, query, unsupported }: CollectionSettings,
  fields: Map<ColumnDefinition, string | undefined>,
): HandlerTable {
  const keyColumn = [...fields].find(([, field]) => field === 'id')?.[0];
  return {
    buildSource: () => ({
      from: { store: 'solr', connection, collection, query: query === '*:*' ? undefined : query },
      listFieldEntries: (column) => (fields.get(column) === undefined ? [] : [{ from: fields.get(column) }]),
      unsupported,
    }),
    buildTarget: () => ({
      to: { store: 'solr', connection, collection, mode: 'append' },
      key: keyColumn && [keyColumn.name.toLowerCase()],
      unsupported,
      fields: [...fields].map(([{ name }, to]): FieldEntry =>
        to === undefined ? { from: name.toLowerCase(), skip: true } : { from: name.toLowerCase(), to },
      ),
    }),
  };
}

/**
 * Splits `url` into the server's base URL and the core name, which is its last path segment. Both handlers take a core
 * URL.
 */
function splitCoreUrl(url: string): { base: string; core?: string } {
  const [, base, core] =
    /^(.*?\/solr)(?:\/(?:#\/)?([^/]+))?\/*$/.exec(url) ?? /^(\w+:\/\/[^/]+(?:\/.+)?)\/([^/]+)\/*$/.exec(url) ?? [];
  return { base: stripCredentials(base ?? url), core };
}

export const importChimplerTable: HandlerImporter = ({ columns }, settings, address) => {
  const { base, core = 'collection1' } = splitCoreUrl(
    settings.consumeValue('solr, collection', 'solr.url') ?? 'http://localhost:8983/solr',
  );
  const names = parseList(settings.consumeValue('fields', 'solr.column.mapping'));
  const unsupported = names.length === columns.length ? [] : ['solr.column.mapping'];
  if (unsupported[0])
    settings.addFinding(columns[names.length]?.name ?? unsupported[0], 'unsupported', 'script.mapping-length', {
      entries: names.length,
      columns: columns.length,
    });
  names.forEach((name, index) => {
    const firstIndex = names.indexOf(name);
    if (firstIndex < index && columns[index])
      settings.addFinding(name, 'duplicate', 'script.mapped-twice', {
        first: columns[firstIndex]!.name,
        second: columns[index].name,
      });
  });
  return createSolrTable(
    { connection: address ?? base, collection: core, unsupported },
    new Map(columns.map((column, index) => [column, names[index]])),
  );
};

/** Returns the dynamic field suffix that `enable.field.mapping` appends for the type of `column`. */
function getDynamicSuffix(column: ColumnDefinition): string {
  const type = parseHiveType(column.type)!;
  const element = getInnermostElementType(type);
  const bits = 'bits' in element ? element.bits : 0;
  const suffixesByKind = {
    integer: bits === 64 ? 'l' : 'i',
    float: bits === 64 ? 'd' : 'f',
    boolean: 'b',
    date: 'dt',
    timestamp: 'dt',
  };
  return `_${suffixesByKind[element.kind as keyof typeof suffixesByKind] ?? 's'}${type.kind === 'array' ? 's' : ''}`;
}

export const importLucidworksTable: HandlerImporter = ({ columns }, settings, address) => {
  const url =
    address === undefined || !settings.getValue('solr.collection')
      ? settings.consumeValue('solr', 'solr.server.url')
      : undefined;
  const [host = 'localhost'] = parseList(settings.getValue('solr.zkhost'));
  const { base, core } = splitCoreUrl(url ?? `http://${host.replace(/[:/].*/, '')}:8983/solr`);
  if (address === undefined && url === undefined)
    settings.addFinding('solr.zkhost', 'unsupported', 'script.guessed-address', { address: base, option: '--solr' });
  const collection = settings.consumeValue('collection', 'solr.collection') ?? core ?? '';
  const addsSuffixes = settings.consumeFlag('fields', 'enable.field.mapping');
  const unsupported: string[] = [];
  for (const { name, type } of columns.filter((column) => column.type.startsWith('MAP'))) {
    settings.addFinding(name, 'unsupported', 'script.solr-map', { name: name.toLowerCase() });
    unsupported.push(`${name} ${type}`);
  }
  const getFieldName = (column: ColumnDefinition, name = column.name.toLowerCase()) =>
    addsSuffixes && name !== 'id' && !name.endsWith(getDynamicSuffix(column)) ? name + getDynamicSuffix(column) : name;
  const query = settings.consumeValue('query', 'solr.query');
  return createSolrTable(
    { connection: address ?? base, collection, query, unsupported },
    new Map(columns.map((column) => [column, getFieldName(column)])),
  );
};

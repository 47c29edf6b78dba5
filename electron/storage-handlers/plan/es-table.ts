import { listNodeUrls } from '#shared/connectors/node-list.ts';
import type { Connection } from '#shared/model/connection.ts';
import type { HandlerColumn, HandlerTablePlan, StorageHandler } from './handler-table-plan.ts';

const PASSWORD_PROPERTY = 'es.net.http.auth.pass';

/**
 * Builds `es.mapping.names`. ES-Hadoop has one alias table for all nesting levels, so a name maps to the same field at
 * every depth.
 */
export class FieldAliases {
  readonly #tablePlan: HandlerTablePlan;
  readonly #fieldsByName = new Map<string, string>();

  constructor(tablePlan: HandlerTablePlan) {
    this.#tablePlan = tablePlan;
  }

  isAvailable(name: string, field: string): boolean {
    return (this.#fieldsByName.get(name) ?? field) === field;
  }

  addAlias(sourceField: string, name: string, field: string): void {
    if (!this.isAvailable(name, field) || /,|^\s|\s$/.test(field))
      this.#tablePlan.addUnsupportedFeature(sourceField, 'handler.gap.name', { name: field });
    else this.#fieldsByName.set(name, field);
  }

  /**
   * Declares a column for `column.field` and returns its quoted name. Call it after all struct members have their
   * aliases.
   */
  declareColumn(
    sourceField: string,
    preferredName: string,
    column: Omit<HandlerColumn, 'name'> & { field: string },
  ): string {
    const sql = this.#tablePlan.declareColumn(preferredName, column, (name) => this.isAvailable(name, column.field));
    this.addAlias(sourceField, this.#tablePlan.columns.at(-1)!.name, column.field);
    return sql;
  }

  get propertyValue(): string {
    return [...this.#fieldsByName].flatMap(([name, field]) => (name === field ? [] : `${name}:${field}`)).join(', ');
  }
}

function getAddressProperties({ url, user }: Connection): Record<string, string | undefined> {
  const nodes = listNodeUrls(url).map((nodeUrl) => new URL(nodeUrl));
  const { protocol, hostname, port, pathname } = nodes[0]!;
  const isSecure = protocol === 'https:';
  const defaultPort = isSecure ? '443' : '80';
  return {
    'es.nodes':
      nodes.length === 1 ? hostname : nodes.map((node) => `${node.hostname}:${node.port || defaultPort}`).join(','),
    'es.port': port || defaultPort,
    'es.nodes.path.prefix': pathname.replace(/^\/|\/$/g, ''),
    'es.net.ssl': isSecure ? 'true' : undefined,
    'es.nodes.wan.only': 'true',
    'es.net.http.auth.user': user,
  };
}

/** Returns the ES-Hadoop handler for `index`. Empty and undefined properties are omitted. */
export function createEsHadoopHandler(
  tablePlan: HandlerTablePlan,
  index: string,
  extraProperties: Record<string, string | undefined>,
): StorageHandler {
  const addressProperties = getAddressProperties(tablePlan.context.connection);
  const listProperties = (resource: string, settings: typeof extraProperties) =>
    Object.fromEntries(
      Object.entries({ ...addressProperties, 'es.resource': resource, ...settings }).filter(
        (entry): entry is [string, string] => Boolean(entry[1]),
      ),
    );
  return {
    className: 'org.elasticsearch.hadoop.hive.EsStorageHandler',
    label: 'ES-Hadoop',
    buildProperties: (_columns, datasetName = index) => ({ table: listProperties(datasetName, extraProperties) }),
    documentProperties: listProperties(index, { 'es.query': extraProperties['es.query'], 'es.output.json': 'true' }),
    cluster: {
      supportsTemporaryTable: true,
      buildSettings: (password) => ({
        ...(password && { [PASSWORD_PROPERTY]: password, 'mapreduce.job.redacted-properties': PASSWORD_PROPERTY }),
      }),
      connectivityCheckProperties: {
        'es.index.read.missing.as.empty': 'true',
        'es.query': '{"query":{"bool":{"must_not":{"match_all":{}}}}}',
        'es.http.retries': '0',
        'es.http.timeout': '15s',
      },
    },
  };
}

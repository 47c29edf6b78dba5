import type { Translations } from '../i18n/define-messages.ts';
import type { StoreKind } from '../model/store-kind.ts';
import type { ConnectionDefinition, ConnectorDefinition } from './definition.ts';
import { elasticsearchDefinition } from './elasticsearch/definition.ts';
import { fileDefinition } from './file/definition.ts';
import { hbaseDefinition } from './hbase/definition.ts';
import { hiveDefinition } from './hive/definition.ts';
import { solrDefinition } from './solr/definition.ts';

/** The stores by their key in a job file, in display order. */
const registry = {
  hive: hiveDefinition,
  elasticsearch: elasticsearchDefinition,
  solr: solrDefinition,
  hbase: hbaseDefinition,
  file: fileDefinition,
};

type Registry = typeof registry;

declare module '../model/store-kind.ts' {
  // eslint-disable-next-line @typescript-eslint/no-empty-object-type
  interface RegisteredStores extends Registry {}
}

export const connectorDefinitions: Record<StoreKind, ConnectorDefinition> = registry;

export const STORE_KINDS = Object.keys(registry) as readonly StoreKind[];

/** The stores that have URLs and saved connections. */
export const SERVER_STORE_KINDS = STORE_KINDS.filter((store) => connectorDefinitions[store].connection);

/** Returns the connection definition of `store`. Throws if `store` is not in `SERVER_STORE_KINDS`. */
export function getConnectionDefinition(store: StoreKind): ConnectionDefinition {
  const { connection } = connectorDefinitions[store];
  if (!connection) throw new TypeError(`Store ${store} has no connection definition`);
  return connection;
}

type StoreMessageCode = { [Store in StoreKind]: keyof Registry[Store]['messages'] }[StoreKind];

export const storeMessages = Object.fromEntries(
  STORE_KINDS.flatMap((store) => Object.entries(connectorDefinitions[store].messages)),
) as Record<StoreMessageCode, Translations>;

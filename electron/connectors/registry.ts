import type { StoreKind } from '#shared/model/store-kind.ts';
import type { Connector } from './api/connector.ts';

const loaders: Record<StoreKind, () => Promise<Connector>> = {
  hive: async () => (await import('./hive/connector.ts')).hiveConnector,
  elasticsearch: async () => (await import('./elasticsearch/connector.ts')).elasticsearchConnector,
  solr: async () => (await import('./solr/connector.ts')).solrConnector,
  hbase: async () => (await import('./hbase/connector.ts')).hbaseConnector,
  file: async () => (await import('./file/connector.ts')).fileConnector,
};

/** Imports the connector for `store` lazily, so that unused client libraries do not slow the startup. */
export const loadConnector = (store: StoreKind): Promise<Connector> => loaders[store]();

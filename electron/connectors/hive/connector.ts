import type { Connector, Client } from '../api/connector.ts';
import type { SqlPushdown } from '../api/sql-pushdown.ts';
import { listCatalog } from './catalog.ts';
import { HiveSessionPool } from './client/session-pool.ts';
import { HiveSource } from './read/source.ts';
import { testHiveConnection } from './test-connection.ts';
import { HiveTarget } from './write/target.ts';

export const hiveConnector: Connector<'hive'> = {
  testConnection: testHiveConnection,
  async openClient(endpoint, context): Promise<Client<'hive'> & SqlPushdown> {
    const sessions = new HiveSessionPool(endpoint, context);
    // Reports an invalid address or invalid credentials early. The first statement reuses the session.
    await sessions.getServer();
    return {
      listCatalog: (parentPath) => listCatalog(sessions, parentPath),
      createSource: (spec) => new HiveSource(sessions, spec),
      createTarget: (spec) => new HiveTarget(sessions, spec),
      openSqlSession: (options) => sessions.open(options),
      close: () => sessions.close(),
    };
  },
};

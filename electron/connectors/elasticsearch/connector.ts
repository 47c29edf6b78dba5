import { FailoverClient } from '#electron/net/failover-client.ts';
import { testEachNode } from '#electron/net/test-nodes.ts';
import type { Connector } from '../api/connector.ts';
import { listCatalog } from './catalog.ts';
import { SearchServer } from './client/search-server.ts';
import { testSearchConnection } from './client/test-connection.ts';
import { CursorManager } from './read/cursor-manager.ts';
import { SearchSource } from './read/source.ts';
import { assertSupportedService } from './supported-services.ts';
import { SearchTarget } from './write/target.ts';

export const elasticsearchConnector: Connector<'elasticsearch'> = {
  async openClient(endpoint, { signal }) {
    assertSupportedService(endpoint);
    const http = new FailoverClient(endpoint);
    const server = new SearchServer(http, signal);
    const cursors = new CursorManager(server);
    return Promise.resolve({
      listCatalog: (parentPath) => listCatalog(server, parentPath),
      createSource: (spec, timezone) => new SearchSource(server, cursors, spec, timezone),
      createTarget: (spec) => new SearchTarget(server, cursors, spec),
      async close() {
        await cursors.releaseAll();
        await http.close();
      },
    });
  },
  testConnection: (endpoint, signal) => testEachNode(endpoint, (node) => testSearchConnection(node, signal)),
};

import type { Message } from '#shared/i18n/message.ts';
import type { ConnectionReport, Endpoint } from '#shared/model/connection.ts';
import { ForagerError } from '#shared/model/errors.ts';
import { formatAddress } from '#electron/net/address.ts';
import { FailoverClient } from '#electron/net/failover-client.ts';
import { testConnection } from '#electron/net/test-connection.ts';
import { listCatalog } from '../catalog.ts';
import { assertSupportedService } from '../supported-services.ts';
import { isResponseError, ignoreStatus } from './response-error.ts';
import { SearchServer } from './search-server.ts';

interface ServerInfo {
  version?: { number?: string; distribution?: string };
}

/** No transfer needs `GET /`, so the test passes even if a gateway or the account's privileges forbid that request. */
export async function testSearchConnection(endpoint: Endpoint, signal: AbortSignal): Promise<ConnectionReport> {
  let http: FailoverClient;
  let serverInfo: ServerInfo | undefined;
  let closeClient = () => Promise.resolve();
  try {
    return await testConnection(
      endpoint,
      {
        resolveAddress() {
          assertSupportedService(endpoint);
          http = new FailoverClient(endpoint);
          closeClient = () => http.close();
          return http.address;
        },
        async checkAuthentication(stepSignal) {
          serverInfo = await ignoreStatus(
            [400, 403, 404, 405, 410],
            new SearchServer(http, stepSignal).requestJson<ServerInfo>({ path: '/' }),
          );
          if (serverInfo && !serverInfo.version?.number) {
            throw new ForagerError('fatal', 'es.notSearchServer', { address: formatAddress(http.address) });
          }
        },
        getVersion() {
          const product = serverInfo?.version?.distribution === 'opensearch' ? 'OpenSearch' : 'Elasticsearch';
          return Promise.resolve(serverInfo && `${product} ${serverInfo.version?.number}`);
        },
        async checkPermissions(stepSignal): Promise<Message> {
          try {
            const { length: count } = await listCatalog(new SearchServer(http, stepSignal), []);
            return { code: 'es.test.listed', params: { count } };
          } catch (error) {
            if (isResponseError(error, 403)) return { code: 'es.test.cannotList' };
            throw error;
          }
        },
      },
      signal,
    );
  } finally {
    await closeClient();
  }
}

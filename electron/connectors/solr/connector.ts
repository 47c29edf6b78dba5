import type { CatalogEntry } from '#shared/model/catalog.ts';
import type { ConnectionReport, Endpoint } from '#shared/model/connection.ts';
import { FailoverClient } from '#electron/net/failover-client.ts';
import { testConnection } from '#electron/net/test-connection.ts';
import { testEachNode } from '#electron/net/test-nodes.ts';
import type { Connector } from '../api/connector.ts';
import { listCatalog } from './catalog.ts';
import { SolrApi, getErrorStatus } from './client/solr-api.ts';
import { readCluster } from './cluster.ts';
import { SolrSource } from './read/source.ts';
import { SolrTarget } from './write/target.ts';

/** A URL without a path defaults to `/solr`. A URL copied from the admin UI has a fragment, which is never sent. */
const createHttpClient = (endpoint: Endpoint) => new FailoverClient(endpoint, { defaultPath: '/solr' });

export const solrConnector: Connector<'solr'> = {
  // eslint-disable-next-line @typescript-eslint/require-await -- a bad URL must reject, not throw
  async openClient(endpoint, { signal }) {
    const http = createHttpClient(endpoint);
    const api = new SolrApi(http, signal);
    return {
      listCatalog: async (parentPath): Promise<CatalogEntry[]> =>
        parentPath.length > 0 ? [] : listCatalog(await readCluster(api)),
      createSource: (spec) => new SolrSource(api, spec),
      createTarget: (spec) => new SolrTarget(api, spec),
      close: () => http.close(),
    };
  },

  testConnection: (endpoint, signal) => testEachNode(endpoint, (node) => testSolrNode(node, signal)),
};

function testSolrNode(endpoint: Endpoint, signal: AbortSignal): Promise<ConnectionReport> {
  let http: FailoverClient | undefined;
  let entries: CatalogEntry[] | undefined;
  const checks = {
    resolveAddress: () => (http = createHttpClient(endpoint)).address,
    async checkAuthentication(signal: AbortSignal) {
      const cluster = await readCluster(new SolrApi(http!, signal));
      if (cluster.mode !== 'hidden') entries = listCatalog(cluster);
    },
    async getVersion(signal: AbortSignal) {
      try {
        type SystemInfoResponse = { mode?: string; lucene?: Record<string, string> };
        const { mode, lucene } = await new SolrApi(http!, signal).get<SystemInfoResponse>('/admin/info/system');
        return `${mode === 'solrcloud' ? 'SolrCloud' : 'Solr'} ${lucene?.['solr-spec-version'] ?? ''}`.trim();
      } catch (error) {
        if (getErrorStatus(error) === 403) return undefined;
        throw error;
      }
    },
    checkPermissions: () =>
      Promise.resolve(
        entries
          ? ({ code: 'solr.collectionsSeen', params: { count: entries.length } } as const)
          : ({ code: 'solr.cannotList' } as const),
      ),
  };
  return testConnection(endpoint, checks, signal).finally(() => http?.close());
}

import pLimit from 'p-limit';
import type { Endpoint } from '#shared/model/connection.ts';
import { ForagerError } from '#shared/model/errors.ts';
import { type SourceSpec, type TargetSpec, toWriterSpec } from '#shared/model/job.ts';
import type { Client } from '../connectors/api/connector.ts';
import { openFilteredSource } from '../engine/filter/apply-filter.ts';
import { SAMPLE_ROW_COUNT } from '../engine/plan/plan-transfer.ts';
import { type ServiceDependencies, withClientScope } from './service-dependencies.ts';
import type { CallContext, Service } from './service.ts';

type CatalogService = Pick<
  Service,
  | 'listCatalog'
  | 'listNamespaceEntries'
  | 'describeSource'
  | 'sampleSource'
  | 'countSource'
  | 'summarizeField'
  | 'describeTarget'
  | 'planWrite'
>;

const LISTING_CONCURRENCY = 3;

/** Creates the operations that query a single store while a job is being edited. */
export function createCatalogService(dependencies: ServiceDependencies): CatalogService {
  const { endpointResolver, sampleCache } = dependencies;
  const withClient = <T>(endpoint: Endpoint, call: CallContext, operation: (client: Client) => Promise<T>) =>
    withClientScope(dependencies, [endpoint], call, async (clientScope, context) =>
      operation(await clientScope.openClient(endpoint, context)),
    );

  const resolveEndpoint = (spec: SourceSpec | TargetSpec, side: 'from' | 'to') =>
    endpointResolver.resolveEndpoint(spec, { side, allowPrompt: true });

  const resolveSavedEndpoint = async (name: string) =>
    endpointResolver.resolveSecrets(await endpointResolver.getSavedConnection(name), { allowPrompt: true });

  return {
    listCatalog: async (name, parentPath, call) =>
      withClient(await resolveSavedEndpoint(name), call, (client) => client.listCatalog(parentPath)),

    listNamespaceEntries: async (name, call) =>
      withClient(await resolveSavedEndpoint(name), call, async (client) => {
        const namespaces = (await client.listCatalog([])).filter(({ kind }) => kind === 'namespace');
        const listings = await pLimit(LISTING_CONCURRENCY).map(namespaces, ({ path }) =>
          client.listCatalog(path).catch((error: unknown) => {
            // A namespace that the account may not list must not hide the others.
            if (error instanceof ForagerError && ['fatal', 'usage'].includes(error.record.class)) return [];
            throw error;
          }),
        );
        return listings.flat();
      }),

    describeSource: async (from, call) =>
      withClient(await resolveEndpoint(from, 'from'), call, (client) => client.createSource(from).getSchema()),

    async sampleSource(from, optionalFields, call, timezone) {
      const endpoint = await resolveEndpoint(from, 'from');
      return withClient(endpoint, call, async (client) => {
        const { source, schema, filter } = await openFilteredSource(client, from, timezone);
        const sampleKey = { connection: endpoint.connection, from, filter: filter?.conditions, schema, optionalFields };
        return {
          schema,
          sample: await sampleCache.cacheSample(
            sampleKey,
            source.readSample({ maxRows: SAMPLE_ROW_COUNT, optionalFields }),
          ),
        };
      });
    },

    countSource: async (from, effort, call, timezone) =>
      withClient(await resolveEndpoint(from, 'from'), call, async (client) => {
        const { source } = await openFilteredSource(client, from, timezone);
        return source.countRows(effort);
      }),

    summarizeField: async (from, { path, timezone, histogramTimezone }, call) =>
      withClient(await resolveEndpoint(from, 'from'), call, async (client) => {
        const { source } = await openFilteredSource(client, from, timezone);
        return (await source.summarizeField?.(path, histogramTimezone)) ?? null;
      }),

    describeTarget: async (to, call) =>
      withClient(await resolveEndpoint(to, 'to'), call, (client) => client.createTarget(toWriterSpec(to)).getSchema()),

    planWrite: async (to, writeSchema, example, call) =>
      withClient(await resolveEndpoint(to, 'to'), call, async (client) => {
        const target = client.createTarget(toWriterSpec(to));
        await target.getSchema();
        return {
          ...(await target.planWrite(writeSchema, 'cheap')),
          payload: example && target.previewPayload(writeSchema, example.batch, example.rows),
        };
      }),
  };
}

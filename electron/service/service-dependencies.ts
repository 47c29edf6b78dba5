import type { Endpoint } from '#shared/model/connection.ts';
import { ForagerError } from '#shared/model/errors.ts';
import { ClientScope } from '../engine/client-scope.ts';
import type { ConnectContext } from '../engine/open-transfer.ts';
import { sanitizeError, redactEndpointSecrets, redactMessageSecrets } from '../engine/sanitize-error.ts';
import type { SavedConnections } from '../persistence/connections/saved-connections.ts';
import type { JobMoves } from '../persistence/jobs/job-moves.ts';
import type { SavedJobs } from '../persistence/jobs/saved-jobs.ts';
import type { RunHistory } from '../persistence/runs/run-history.ts';
import type { EndpointResolver } from './endpoint-resolver.ts';
import type { SampleCache } from './sample-cache.ts';
import type { CallContext, ServiceOptions } from './service.ts';

/** The dependencies that all service operations share. */
export interface ServiceDependencies extends ServiceOptions {
  connections: SavedConnections;
  jobs: SavedJobs;
  jobMoves: JobMoves;
  history: RunHistory;
  endpointResolver: EndpointResolver;
  sampleCache: SampleCache;
}

/**
 * Runs `operation` with its own clients, so that cancelling it affects no other call. Secrets are redacted from errors
 * and activity.
 */
export async function withClientScope<T>(
  { loadConnector }: ServiceDependencies,
  endpoints: Endpoint[],
  call: CallContext,
  operation: (clientScope: ClientScope, context: ConnectContext, fail: (cause: unknown) => void) => Promise<T>,
): Promise<T> {
  const clientScope = new ClientScope(loadConnector);
  const abortController = new AbortController();
  const context: ConnectContext = {
    signal: AbortSignal.any([call.signal, abortController.signal]),
    onActivity: (activity, log) =>
      call.onActivity?.(redactMessageSecrets(activity, endpoints), log && redactEndpointSecrets(log, endpoints)),
  };
  try {
    return await operation(clientScope, context, (cause) => abortController.abort(cause));
  } catch (error) {
    throw ForagerError.from(sanitizeError(call.signal.aborted ? call.signal.reason : error, endpoints));
  } finally {
    await clientScope.close();
  }
}

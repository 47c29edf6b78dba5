import { NO_SIGNAL } from '#electron/connectors/api/call-options.ts';
import { discoverEndpoints } from './discover-endpoints.ts';
import type { HiveEndpoint } from './jdbc-url.ts';
import { getServerId } from './server-id.ts';
import type { HiveSessionPool } from './session-pool.ts';
import { HiveSession } from './session.ts';

/**
 * - `closed`: a server had the session and closed it, so its statement has stopped.
 * - `disconnected`: the session's own server no longer has it. That server may still be cancelling the statement.
 * - `unconfirmed`: the session's own server was not reached, so the statement may be queued or running.
 */
export type SessionCloseOutcome = 'closed' | 'disconnected' | 'unconfirmed';

/** A load balancer may send each connection to another server. */
const CLOSE_ATTEMPTS_PER_ENDPOINT = 6;

/**
 * Closes the session `sessionId`, whose connection was lost. `serverId` is the result of `getServerId` in that session.
 */
export async function closeLostSession(
  { url, context }: HiveSessionPool,
  sessionId: string,
  serverId: string | undefined,
): Promise<SessionCloseOutcome> {
  const closeOnEndpoint = async (hiveEndpoint: HiveEndpoint): Promise<SessionCloseOutcome> => {
    for (let attempt = 0; attempt < CLOSE_ATTEMPTS_PER_ENDPOINT; attempt++) {
      const session = await HiveSession.open(url, hiveEndpoint, context, NO_SIGNAL);
      try {
        // Over HTTP, two requests of one connection may reach different servers.
        const isOwner = !hiveEndpoint.http && serverId !== undefined && (await getServerId(session)) === serverId;
        if (await session.closeOtherSession(sessionId)) return 'closed';
        if (isOwner) return 'disconnected';
      } finally {
        await session.close();
      }
    }
    return 'unconfirmed';
  };
  const results = await Promise.allSettled((await discoverEndpoints(url)).map(closeOnEndpoint));
  const outcomes = results.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []));
  if (outcomes.length === 0) throw (results[0] as PromiseRejectedResult).reason;
  return (['closed', 'disconnected'] as const).find((outcome) => outcomes.includes(outcome)) ?? 'unconfirmed';
}

import type { Endpoint } from '#shared/model/connection.ts';
import { ForagerError, hasReason, type ErrorReason } from '#shared/model/errors.ts';
import { formatAddress } from '#electron/net/address.ts';
import { ConnectionPool } from './connection-pool.ts';
import type { Gateway } from './gateway.ts';
import { Thrift1Gateway } from './thrift1.ts';
import { isUnknownMethodError, Thrift2Gateway } from './thrift2.ts';
import { getGatewayAddress, listCandidateTransports, type GatewayTransport } from './transport.ts';

const PROBE_TIMEOUT_MS = 4000;
/** The failures that occur when the gateway uses a different framing or protocol than the request. */
const MISMATCH_REASONS: ErrorReason[] = [
  'connection-reset',
  'response-timeout',
  'protocol-mismatch',
  'unexpected-status',
];

interface DetectedGateway {
  transport: GatewayTransport;
  createClient(pool: ConnectionPool): Gateway;
}

/** Detects the gateway's transport and whether it runs Thrift1 or Thrift2. Both services default to the same port. */
export async function detectGateway(endpoint: Endpoint, signal: AbortSignal): Promise<DetectedGateway> {
  for (const transport of listCandidateTransports(endpoint)) {
    const pool = new ConnectionPool(endpoint, transport, signal);
    const createResult = (Service: new (pool: ConnectionPool) => Gateway) => ({
      transport,
      createClient: (pool: ConnectionPool) => new Service(pool),
    });
    try {
      // `closeScanner` exists in every Thrift2 version and not in Thrift1. With scanner id -1 it has no effect.
      await pool.executeCall({
        method: 'closeScanner',
        write: (request) => request.writeI32(1, -1),
        timeoutMs: PROBE_TIMEOUT_MS,
      });
      return createResult(Thrift2Gateway);
    } catch (error) {
      if (isUnknownMethodError(error)) return createResult(Thrift1Gateway);
      if (hasReason(error, 'execution-failed')) return createResult(Thrift2Gateway);
      if (!hasReason(error, ...MISMATCH_REASONS)) throw error;
    } finally {
      pool.close();
    }
  }
  throw new ForagerError('connection', 'hbase.noGateway', { address: formatAddress(getGatewayAddress(endpoint)) });
}

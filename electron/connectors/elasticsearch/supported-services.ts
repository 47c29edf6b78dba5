import type { Endpoint } from '#shared/model/connection.ts';
import { ForagerError } from '#shared/model/errors.ts';

/** Throws for Amazon OpenSearch Serverless, which lacks the refresh and scroll APIs that a verified run needs. */
export function assertSupportedService({ connection }: Endpoint): void {
  if (connection.aws?.service === 'aoss') throw new ForagerError('usage', 'es.serverlessUnsupported');
}

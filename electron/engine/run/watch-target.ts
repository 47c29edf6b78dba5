import { setTimeout as sleep } from 'node:timers/promises';
import { getReceivedChunkCount } from '#electron/net/received-chunks.ts';

/** Silence is counted in ticks, so that time in which this process did not run is not attributed to the server. */
const TICK_MS = 250;
const TICKS_BETWEEN_PROBES = 10;
/** Longer than the five seconds for which Hive delays the response to a status call. */
const MAX_SILENT_TICKS = 32;

/**
 * Resolves once nothing has been received for eight seconds, and rejects when `signal` aborts. If `isServerHealthy` is
 * given, it is called during a silence, and a result of true counts as a response.
 */
export async function waitUntilUnresponsive(
  signal: AbortSignal,
  isServerHealthy?: () => Promise<boolean>,
): Promise<void> {
  let chunkCount = getReceivedChunkCount();
  for (let silentTickCount = 0; silentTickCount < MAX_SILENT_TICKS;) {
    await sleep(TICK_MS, undefined, { signal });
    silentTickCount = chunkCount === getReceivedChunkCount() ? silentTickCount + 1 : 0;
    chunkCount = getReceivedChunkCount();
    if (silentTickCount > 0 && silentTickCount % TICKS_BETWEEN_PROBES === 0)
      void isServerHealthy?.().then((isHealthy) => isHealthy && (silentTickCount = 0));
  }
}

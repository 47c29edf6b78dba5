import type { Message } from '#shared/i18n/message.ts';
import { ForagerError } from '#shared/model/errors.ts';
import type { Bridge, Input, Method, Output } from '#shared/rpc/contract.ts';

export const bridge = (window as unknown as { forager: Bridge }).forager;

export interface CallOptions {
  /** Cancels the call, including its work on the server. The call then throws an error of class `cancelled`. */
  signal?: AbortSignal;
  /**
   * Receives progress updates. `log` contains the last `LOG_TAIL_LINE_COUNT` lines of the server's log for this call.
   */
  onActivity?: (activity: Message, log: string) => void;
}

const LOG_TAIL_LINE_COUNT = 3;

// Starts at the current time, so that a reloaded window does not reuse the IDs of calls that are still in progress.
let lastCallId = Date.now();

/** Calls `method` in the main process and returns its result. Throws a `ForagerError` if the call fails. */
export async function callRpc<Name extends Method>(
  method: Name,
  input: Input<Name>,
  { signal, onActivity }: CallOptions = {},
): Promise<Output<Name>> {
  if (signal?.aborted) throw new ForagerError('cancelled', 'error.cancelled');
  const callId = ++lastCallId;
  const cancelCall = () => bridge.cancel(callId);
  signal?.addEventListener('abort', cancelCall);
  let logLines: string[] = [];
  const unsubscribe =
    onActivity &&
    bridge.on('activity', (event) => {
      if (event.call !== callId) return;
      if (event.log) logLines = [...logLines, event.log].slice(-LOG_TAIL_LINE_COUNT);
      onActivity(event.activity, logLines.join('\n'));
    });
  try {
    const response = await bridge.call(callId, method, input);
    if (signal?.aborted) throw new ForagerError('cancelled', 'error.cancelled');
    if ('error' in response) throw ForagerError.from(response.error);
    return response.value as Output<Name>;
  } finally {
    signal?.removeEventListener('abort', cancelCall);
    unsubscribe?.();
  }
}

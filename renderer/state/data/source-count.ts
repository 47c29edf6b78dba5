import { useEffect } from 'react';
import { create } from 'zustand';
import { connectorDefinitions } from '#shared/connectors/registry.ts';
import { useJob } from '../job/job-store.ts';
import { createRequestHook } from '../job/request-hook.ts';
import { useEditorView } from '../mapping/view-store.ts';
import { callRpc } from '../rpc.ts';
import { useSourceState } from './source-context.ts';

const useCountRequest = createRequestHook<number | null>();
/** `key` identifies the source and the sample of the tab `sessionId` for which the user requested a count that may need a scan. */
const useExactCountRequest = create<{ key?: string; sessionId?: number }>(() => ({}));

/** Returns the number of source rows that pass the filter. A count that requires a scan runs only after `countExactly`. */
export function useSourceCount() {
  const { readInput, datasetKey } = useSourceState();
  const refreshCount = useEditorView((view) => view.refreshCount);
  const key = readInput && JSON.stringify([readInput, datasetKey, refreshCount]);
  const sessionId = useJob((job) => job.sessionId);
  const requestedKey = useExactCountRequest((state) => (state.sessionId === sessionId ? state.key : undefined));
  const effort = key !== undefined && requestedKey === key ? 'exact' : 'cheap';
  // A request applies once, so that returning to an earlier filter does not start another scan.
  useEffect(() => {
    if (requestedKey !== undefined && requestedKey !== key) useExactCountRequest.setState({ key: undefined });
  }, [requestedKey, key]);
  const request = useCountRequest(key && key + effort, (options) =>
    callRpc('countSource', { ...readInput!, effort }, options),
  );
  const rowCount = request.isPending ? undefined : (request.value ?? undefined);
  const isCheapCountExact = readInput && connectorDefinitions[readInput.from.store].source.isCheapCountExact;
  return {
    request,
    effort,
    rowCount,
    isExact: rowCount !== undefined && (effort === 'exact' || isCheapCountExact === true),
    countExactly: () => (effort === 'exact' ? request.retry() : useExactCountRequest.setState({ key, sessionId })),
    cancelCount: () => useExactCountRequest.setState({ key: undefined }),
  };
}

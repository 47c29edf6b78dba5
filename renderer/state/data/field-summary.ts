import { useMemo } from 'react';
import { connectorDefinitions } from '#shared/connectors/registry.ts';
import type { SampleTable } from '#shared/mapping/sample/sample-table.ts';
import { summarizeColumn } from '#shared/mapping/sample/summarize-column.ts';
import type { FieldSummary } from '#shared/model/field-summary.ts';
import { createRequestHook } from '../job/request-hook.ts';
import { callRpc } from '../rpc.ts';
import { useSourceState } from './source-context.ts';

/** Avoids a request for each column that the cursor passes. */
const SUMMARY_DEBOUNCE_MS = 120;

interface SummaryResult {
  summary?: FieldSummary;
  /** True if `summary` covers every row of the source that passes the filter, and not only the sample. */
  isWholeSource: boolean;
  /** True while the server computes the summary of the whole source. */
  isPending: boolean;
}

/**
 * Creates a hook that returns the summary of one column of `table`: the server's if it can compute one cheaply, and
 * otherwise the sample's. The server ignores the filter's condition at `ignoredConditionIndex`.
 */
export function createFieldSummaryHook() {
  const useServerSummary = createRequestHook<FieldSummary | null>(SUMMARY_DEBOUNCE_MS);
  return function useFieldSummary(
    table: SampleTable | undefined,
    columnIndex: number,
    ignoredConditionIndex?: number,
  ): SummaryResult {
    const { readInput, sample, timezone } = useSourceState();
    const column = table?.columns[columnIndex];
    const sampleSummary = useMemo(() => column && summarizeColumn(table, columnIndex), [table, column, columnIndex]);
    const filter = readInput?.from.filter?.filter((_, index) => index !== ignoredConditionIndex);
    const input =
      readInput && sample && column?.path && connectorDefinitions[readInput.from.store].source.summarizesFields
        ? { ...readInput, from: { ...readInput.from, filter }, histogramTimezone: timezone, path: column.path }
        : undefined;
    const request = useServerSummary(input && JSON.stringify([input, sample?.sampledAtMs]), (options) =>
      callRpc('summarizeField', input!, options),
    );
    const serverSummary = request.isPending ? undefined : request.value;
    return {
      summary: serverSummary ?? sampleSummary,
      isWholeSource: Boolean(serverSummary),
      isPending: request.isPending,
    };
  };
}
